package org.tailfold.gpu.driver;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.Optional;

/** A shared library that may be absent. Once loaded it stays loaded: drivers do not survive being unloaded. */
public final class NativeLibrary {
    public static final boolean ON_WINDOWS = System.getProperty("os.name", "").startsWith("Windows");
    public static final boolean ON_MAC = System.getProperty("os.name", "").startsWith("Mac");

    private final SymbolLookup symbols;
    private final Optional<String> whyMissing;

    private NativeLibrary(SymbolLookup symbols, Optional<String> whyMissing) {
        this.symbols = symbols;
        this.whyMissing = whyMissing;
    }

    /** Loads the first of these names or paths that the system's loader accepts. */
    @SuppressWarnings("restricted")
    public static NativeLibrary load(String... names) {
        String why = "";
        for (String name : names) {
            try {
                return new NativeLibrary(SymbolLookup.libraryLookup(name, Arena.global()), Optional.empty());
            } catch (IllegalArgumentException notLoadable) {
                why = names[0] + " could not be loaded";
            } catch (IllegalCallerException denied) {
                why = "this JVM denies native access (see java's --enable-native-access option)";
            }
        }
        return new NativeLibrary(_ -> Optional.empty(), Optional.of(why));
    }

    /** The C library. */
    public static NativeLibrary ofC() {
        return new NativeLibrary(Linker.nativeLinker().defaultLookup(), Optional.empty());
    }

    public Optional<String> whyMissing() {
        return whyMissing;
    }

    /** The first of these symbols that the library has. If it has none, the failure comes at the first call. */
    public NativeFunction function(String... names) {
        for (String name : names) {
            Optional<MemorySegment> symbol = symbols.find(name);
            if (symbol.isPresent()) {
                return new NativeFunction(name, symbol.get());
            }
        }
        return new NativeFunction(names[0], MemorySegment.NULL);
    }
}
