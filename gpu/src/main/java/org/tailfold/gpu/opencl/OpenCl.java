package org.tailfold.gpu.opencl;

import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.driver.Gpu;
import org.tailfold.gpu.driver.GpuListing;

/** Finds and opens OpenCL devices. */
public final class OpenCl {
    private OpenCl() {}

    /** Never throws. */
    public static GpuListing list() {
        return GpuListing.missing("this build has no OpenCL runtime");
    }

    /** Throws a NO_DEVICE problem if the device is missing or unfit. */
    public static Gpu open(int number) {
        throw new Problem(Problem.Kind.NO_DEVICE, "opencl:" + number + " is not available in this build");
    }
}
