package org.tailfold;

import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;

/**
 * How long a run should take, roughly: enough to tell which device finishes first.
 *
 * @param transferBytes the inputs and outputs in the host's memory
 */
record Estimate(Executable.Work work, double transferBytes) {
    /** Starting CUDA took 0.4 s and loading NVRTC 0.1 s on an H200. */
    private static final double START_SECONDS = 0.5;

    /** NVRTC took 0.09 s a kernel there. */
    private static final double COMPILE_SECONDS = 0.1;

    /** A launch, a copy each way and the wait. */
    private static final double CALL_SECONDS = 30e-6;

    /** Between pageable memory's 5 GB/s and pinned memory's 50. */
    private static final double TRANSFER_BYTES_PER_SECOND = 10e9;

    double computeSeconds(DeviceFacts facts) {
        return work.expectedSeconds(facts);
    }

    /** What any GPU takes beside computing, however fast it is. */
    double gpuOverheadSeconds(boolean isOpen, boolean isCompiled) {
        return (isOpen ? 0 : START_SECONDS)
                + (isCompiled ? 0 : COMPILE_SECONDS)
                + CALL_SECONDS
                + transferBytes / TRANSFER_BYTES_PER_SECOND;
    }
}
