package org.tailfold;

import org.tailfold.compiler.backend.Backend;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.interpret.ReferenceBackend;
import org.tailfold.gpu.cuda.Cuda;
import org.tailfold.gpu.driver.GpuListing;
import org.tailfold.gpu.opencl.OpenCl;

/** The only class that names a back end. */
final class InstalledBackends implements Backends {
    @Override
    public GpuListing list(Device.Kind kind) {
        return kind == Device.Kind.CUDA ? Cuda.list() : OpenCl.list();
    }

    @Override
    public Backend open(Device device, Options options) {
        return switch (device.kind()) {
            case REFERENCE -> new ReferenceBackend();
            case CPU, CUDA, OPENCL ->
                throw new Problem(Problem.Kind.NO_DEVICE, "this build has no back end for " + device);
            case AUTO -> throw new IllegalArgumentException("auto is not one device");
        };
    }
}
