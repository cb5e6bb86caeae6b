package org.tailfold.gpu.driver;

/** A kernel of a {@link ManagedGpu}. */
final class ManagedKernel implements GpuKernel {
    final Card.Function function;
    final Parameters parameters;
    private final ManagedGpu owner;

    ManagedKernel(ManagedGpu owner, Card.Function function, Parameters parameters) {
        this.owner = owner;
        this.function = function;
        this.parameters = parameters;
    }

    void checkGrid(long groups, int groupSize) {
        if (groups < 0 || groups > Integer.MAX_VALUE || groupSize < 1 || groupSize > largestGroup()) {
            throw new IllegalArgumentException("cannot launch " + groups + " groups of " + groupSize
                    + "; the kernel's largest group is " + largestGroup());
        }
    }

    @Override
    public int largestGroup() {
        return Math.min(function.largestGroup(), owner.limits().largestGroup());
    }

    @Override
    public void close() {
        owner.unload(this);
    }
}
