package org.tailfold;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.backend.Backend;
import org.tailfold.gpu.GpuBackend;
import org.tailfold.gpu.driver.GpuLimits;
import org.tailfold.gpu.driver.GpuListing;
import org.tailfold.simulator.SimulatedGpu;

/** A machine whose CUDA and OpenCL devices are simulated. Its other devices are the real ones. */
public final class SimulatedCards extends InstalledBackends {
    private SimulatedCards() {}

    public static Engine engine(Device device, Options options) {
        return Engine.open(device, options, new SimulatedCards());
    }

    @Override
    public GpuListing list(Device.Kind kind) {
        return GpuListing.of(List.of(new GpuListing.Entry(
                0, card(kind).facts(), "Tailfold", false, Optional.empty(), Optional.empty(), Optional.empty())));
    }

    @Override
    public Backend open(Device device, Options options) {
        return switch (device.kind()) {
            case CUDA, OPENCL -> new GpuBackend(card(device.kind()));
            default -> super.open(device, options);
        };
    }

    private static SimulatedGpu card(Device.Kind kind) {
        return new SimulatedGpu(kind == Device.Kind.CUDA ? GpuLimits.Language.CUDA : GpuLimits.Language.OPENCL);
    }
}
