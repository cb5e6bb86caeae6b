package org.tailfold.gpu.driver;

/**
 * What a card allows. Strategies are chosen from these alone.
 *
 * @param units multiprocessors, or compute units
 * @param largestGroup threads in a block, or work-items in a work-group
 * @param localBytes shared, or local, memory that a kernel may declare
 * @param largestAllocation bytes
 */
public record GpuLimits(Language language, int units, int largestGroup, long localBytes, long largestAllocation) {
    /** The dialect of C that the card's compiler takes. */
    public enum Language {
        CUDA,
        OPENCL
    }
}
