package org.tailfold.compiler.backend;

/**
 * A device, for people and for estimates.
 *
 * @param name as {@code --device} takes it: {@code cpu}, {@code cuda:0}
 * @param description the hardware, such as a card's name
 * @param bytesPerSecond the memory's peak bandwidth
 * @param operationsPerSecond the peak rate of f32 instructions, counted per lane
 * @param f64OperationsPerSecond that of f64 instructions, which on most cards is a 32nd or a 64th of it
 * @param isInLockstep whether its lanes run every function, and one that is done waits for its neighbours, as on a GPU
 * @param peakIsKnown whether the peaks come from the hardware's own figures, rather than a guess
 */
public record DeviceFacts(
        String name,
        String description,
        long memoryBytes,
        double bytesPerSecond,
        double operationsPerSecond,
        double f64OperationsPerSecond,
        boolean isInLockstep,
        boolean peakIsKnown) {
    /** On an EPYC core, pow takes 100 ns, asin, sinh and a real remainder 20 to 40, and gcd 30 to 60. */
    private static final double LIBRARY_SLOWDOWN = 27;

    /** The rate of the instructions in functions such as {@code pow}, which a CPU has no vectors for. */
    public double libraryOperationsPerSecond() {
        return isInLockstep ? operationsPerSecond : operationsPerSecond / LIBRARY_SLOWDOWN;
    }

    /** The rate of one thread's instructions, where each waits for the last. */
    public double serialOperationsPerSecond() {
        return isInLockstep ? 2e8 : 2e9;
    }

    /** The rest is left to the driver, and to other programs. */
    public long usableBytes() {
        return memoryBytes / 10 * 9;
    }
}
