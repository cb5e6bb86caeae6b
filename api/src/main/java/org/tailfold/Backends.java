package org.tailfold;

import java.util.List;
import org.tailfold.compiler.backend.Backend;
import org.tailfold.gpu.driver.GpuListing;

/** Where an engine gets its back ends. */
interface Backends {
    /** In the order of preference. */
    List<Device.Kind> GPU_KINDS = List.of(Device.Kind.CUDA, Device.Kind.OPENCL);

    /** Loads the driver of one of {@link #GPU_KINDS}. */
    GpuListing list(Device.Kind kind);

    /** Opens any device but {@code auto}. */
    Backend open(Device device, Options options);
}
