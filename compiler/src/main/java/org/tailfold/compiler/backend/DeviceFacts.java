package org.tailfold.compiler.backend;

/**
 * A device, for people and for estimates.
 *
 * @param name as {@code --device} takes it: {@code cpu}, {@code cuda:0}
 * @param description the hardware, such as a card's name
 * @param bytesPerSecond the memory's peak bandwidth
 * @param operationsPerSecond the peak rate of f32 instructions, counted per lane
 * @param f64OperationsPerSecond that of f64 instructions, which on most cards is a 32nd or a 64th of it
 * @param libraryOperationsPerSecond that of the instructions in functions such as {@code pow}, which a CPU has no vectors for
 * @param peakIsKnown whether the peaks come from the hardware's own figures, rather than a guess
 */
public record DeviceFacts(
        String name,
        String description,
        long memoryBytes,
        double bytesPerSecond,
        double operationsPerSecond,
        double f64OperationsPerSecond,
        double libraryOperationsPerSecond,
        boolean peakIsKnown) {
    /** A device that runs every function in all its lanes. */
    public DeviceFacts(
            String name,
            String description,
            long memoryBytes,
            double bytesPerSecond,
            double operationsPerSecond,
            double f64OperationsPerSecond,
            boolean peakIsKnown) {
        this(
                name,
                description,
                memoryBytes,
                bytesPerSecond,
                operationsPerSecond,
                f64OperationsPerSecond,
                operationsPerSecond,
                peakIsKnown);
    }

    /** Whether a lane that is done waits for its neighbours, as on a GPU, so that stopping early saves little. */
    public boolean isInLockstep() {
        return libraryOperationsPerSecond == operationsPerSecond;
    }

    /** The rest is left to the driver, and to other programs. */
    public long usableBytes() {
        return memoryBytes / 10 * 9;
    }
}
