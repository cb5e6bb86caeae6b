package org.tailfold.compiler.codegen;

/** Probes the Vector API, on first use: loading it takes longer than a small job does. */
public final class VectorWidth {
    private static final int BITS = probe();

    private VectorWidth() {}

    /** 0 if this JVM was started without the module. */
    public static int bits() {
        return BITS;
    }

    /** Before AVX-512, x86 has no conversions between 64-bit integers and reals. */
    static boolean convertsLongs() {
        return BITS == 512;
    }

    private static int probe() {
        try {
            Object species = Class.forName("jdk.incubator.vector.IntVector")
                    .getField("SPECIES_PREFERRED")
                    .get(null);
            int bits = (int) Class.forName("jdk.incubator.vector.VectorSpecies")
                    .getMethod("vectorBitSize")
                    .invoke(species);
            return bits < 128 ? 0 : Math.min(Integer.highestOneBit(bits), 512);
        } catch (ReflectiveOperationException missing) {
            System.getLogger("org.tailfold")
                    .log(
                            System.Logger.Level.WARNING,
                            "Tailfold runs scalar code, which is slower: start Java with --add-modules jdk.incubator.vector");
            return 0;
        }
    }
}
