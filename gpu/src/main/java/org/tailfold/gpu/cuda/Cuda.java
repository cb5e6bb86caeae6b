package org.tailfold.gpu.cuda;

import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.driver.Gpu;
import org.tailfold.gpu.driver.GpuListing;

/** Finds and opens CUDA devices. */
public final class Cuda {
    private Cuda() {}

    /** Never throws. */
    public static GpuListing list() {
        return GpuListing.missing("this build has no CUDA runtime");
    }

    /** Throws a NO_DEVICE problem if the device is missing or unfit. */
    public static Gpu open(int number) {
        throw new Problem(Problem.Kind.NO_DEVICE, "cuda:" + number + " is not available in this build");
    }
}
