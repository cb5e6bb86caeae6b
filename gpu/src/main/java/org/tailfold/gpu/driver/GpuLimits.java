package org.tailfold.gpu.driver;

/**
 * What a card allows. Strategies are chosen from these alone.
 *
 * @param units multiprocessors, or compute units
 * @param largestGroup threads in a block, or work-items in a work-group
 * @param localBytes shared, or local, memory that a kernel may declare
 * @param largestAllocation bytes
 * @param hasTensorCores whether it has them for f64, and they are as fast as its f32 lanes
 */
public record GpuLimits(
        Language language,
        int units,
        int largestGroup,
        long localBytes,
        long largestAllocation,
        boolean hasTensorCores) {
    /** The dialect of C that the card's compiler takes. */
    public enum Language {
        CUDA,
        OPENCL
    }

    /** By the properties {@code tailfold.gpu.units}, {@code .largestGroup} and {@code .largestAllocation}. */
    GpuLimits loweredForTests() {
        return new GpuLimits(
                language,
                (int) lowered("tailfold.gpu.units", units),
                (int) lowered("tailfold.gpu.largestGroup", largestGroup),
                localBytes,
                lowered("tailfold.gpu.largestAllocation", largestAllocation),
                hasTensorCores);
    }

    private static long lowered(String property, long limit) {
        return Math.min(Math.max(1, Long.getLong(property, limit)), limit);
    }
}
