package org.tailfold.gpu.driver;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.Arrays;
import org.tailfold.compiler.error.Problem;

/**
 * A C function whose parameters and result are all integers or pointers.
 *
 * <p>Linking a downcall costs milliseconds for each distinct signature, so all functions share one, of eleven 64-bit
 * words. The 64-bit calling conventions allow that: a narrower integer is the low part of its register or stack slot,
 * and the caller removes arguments that the callee ignores. Apple's arm64 packs narrow arguments on the stack, from the
 * ninth on; the functions that we call there have only pointers in those places.
 *
 * <p>Pointers are passed as plain addresses, so the caller keeps their memory alive.
 */
public final class NativeFunction {
    private static final int WORDS = 11;

    private final String name;
    private final MemorySegment entry;

    NativeFunction(String name, MemorySegment entry) {
        this.name = name;
        this.entry = entry;
    }

    /** A holder, so that a machine with no driver links nothing. */
    private static final class Downcall {
        static final MethodHandle HANDLE = link();

        @SuppressWarnings("restricted")
        private static MethodHandle link() {
            MemoryLayout[] words = new MemoryLayout[WORDS];
            Arrays.fill(words, JAVA_LONG);
            return Linker.nativeLinker().downcallHandle(FunctionDescriptor.of(JAVA_LONG, words));
        }
    }

    public String name() {
        return name;
    }

    public boolean exists() {
        return entry.address() != 0;
    }

    /** Calls a function that returns an {@code int} or an enum. */
    public int status(long... arguments) {
        return (int) call(arguments);
    }

    /** Calls a function that returns a pointer, or nothing. */
    public long call(long... arguments) {
        if (!exists()) {
            throw new Problem(Problem.Kind.NO_DEVICE, "the installed driver is too old: it lacks " + name);
        }
        long[] w = Arrays.copyOf(arguments, WORDS);
        try {
            return (long) Downcall.HANDLE.invokeExact(
                    entry, w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10]);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new IllegalStateException("a downcall threw a checked exception", e);
        }
    }

    /** Memory that a driver handed out. */
    @SuppressWarnings("restricted")
    public static MemorySegment memoryAt(long address, long bytes) {
        return MemorySegment.ofAddress(address).reinterpret(bytes);
    }

    /** A C string that a driver handed out. */
    public static String stringAt(long address) {
        return memoryAt(address, Integer.MAX_VALUE).getString(0);
    }
}
