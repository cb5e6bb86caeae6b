package org.tailfold;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Backend;
import org.tailfold.compiler.backend.Closing;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.driver.GpuListing;

/** An engine's devices: opens each at its first use, and chooses among them for {@code auto}. */
final class Devices {
    private final Device requested;
    private final Options options;
    private final Backends backends;
    private final HostMemory host;
    private final Map<Device, OpenDevice> open = new ConcurrentHashMap<>();
    private final @Nullable OpenDevice named;

    /** The GPUs that {@code auto} may use, best first; null until the drivers are asked. */
    private volatile @Nullable List<Candidate> candidates;

    private record Candidate(Device id, DeviceFacts facts) {}

    Devices(Device requested, Options options, Backends backends) {
        this.requested = requested;
        this.options = options;
        this.backends = backends;
        this.host = new HostMemory(options.memoryLimit().orElseGet(() -> PhysicalMemory.bytes() / 4 * 3));
        this.named = requested.kind() == Device.Kind.AUTO ? null : get(requested);
    }

    HostMemory host() {
        return host;
    }

    boolean owns(OpenDevice device) {
        return device.equals(open.get(device.id()));
    }

    /** Where tensors are uploaded: the named device, or else the best GPU, or else the CPU. */
    OpenDevice home() {
        if (named != null) {
            return named;
        }
        for (Candidate candidate : candidates()) {
            OpenDevice gpu = tryToOpen(candidate);
            if (gpu != null) {
                return gpu;
            }
        }
        return get(Device.cpu());
    }

    OpenDevice cuda() {
        OpenDevice home = home();
        if (home.id().kind() == Device.Kind.CUDA) {
            return home;
        }
        if (named != null) {
            throw new Problem(Problem.Kind.NO_DEVICE, "an engine on " + requested + " cannot use a CUDA pointer");
        }
        return get(Device.cuda(0));
    }

    /** In the memory that the device works in. */
    Tensor allocate(OpenDevice device, String what, Layout layout) {
        return device.id().isGpu() ? device.allocate(what, layout) : host.allocate(what, layout);
    }

    /** On the {@linkplain #home home} device; under {@code auto}, on the host if that has no room. */
    Tensor allocateAtHome(String what, Layout layout) {
        OpenDevice home = home();
        try {
            return allocate(home, what, layout);
        } catch (Problem problem) {
            return allocate(insteadOf(home, problem), what, layout);
        }
    }

    /** The CPU, if {@code auto} chose a card that had no room. Any other problem is thrown. */
    OpenDevice insteadOf(OpenDevice failed, Problem problem) {
        if (named != null || !failed.id().isGpu() || problem.kind() != Problem.Kind.MEMORY) {
            throw problem;
        }
        return get(Device.cpu());
    }

    /** The device for a run with no resident tensors. */
    OpenDevice choose(CheckedProgram program) {
        return named != null ? named : fastest(program);
    }

    private OpenDevice fastest(CheckedProgram program) {
        OpenDevice cpu = get(Device.cpu());
        Estimate estimate = program.estimate(cpu);
        double cpuSeconds = estimate.computeSeconds(cpu.backend().facts());
        if (candidates == null && cpuSeconds <= estimate.gpuOverheadSeconds(false, false)) {
            return cpu;
        }
        for (Candidate candidate : candidates()) {
            double gpuSeconds = estimate.computeSeconds(candidate.facts())
                    + estimate.gpuOverheadSeconds(open.containsKey(candidate.id()), program.hasRunOn(candidate.id()));
            if (cpuSeconds <= gpuSeconds || estimate.transferBytes() > gpuLimit(candidate.facts())) {
                return cpu;
            }
            OpenDevice gpu = tryToOpen(candidate);
            if (gpu != null) {
                return gpu;
            }
        }
        return cpu;
    }

    private List<Candidate> candidates() {
        List<Candidate> known = candidates;
        return known != null ? known : findCandidates();
    }

    /** The first back end with a usable GPU wins, so a machine with CUDA never loads OpenCL. */
    private synchronized List<Candidate> findCandidates() {
        List<Candidate> found = candidates;
        if (found == null) {
            found = List.of();
            for (Device.Kind kind : Backends.GPU_KINDS) {
                found = found.isEmpty() ? usableGpus(kind) : found;
            }
            candidates = found;
        }
        return found;
    }

    private List<Candidate> usableGpus(Device.Kind kind) {
        List<Candidate> gpus = new ArrayList<>();
        for (GpuListing.Entry entry : backends.list(kind).devices()) {
            boolean suitsMath =
                    options.math() != MathMode.EXACT || entry.whyInexact().isEmpty();
            if (!entry.isCpu() && entry.whyUnusable().isEmpty() && suitsMath) {
                gpus.add(new Candidate(new Device(kind, entry.number()), entry.facts()));
            }
        }
        gpus.sort(Comparator.comparingDouble(gpu -> -gpu.facts().operationsPerSecond()));
        return gpus;
    }

    /** A card that is listed may still refuse, as when another process holds it. It is not tried again. */
    private @Nullable OpenDevice tryToOpen(Candidate candidate) {
        try {
            return get(candidate.id());
        } catch (Problem refusal) {
            synchronized (this) {
                candidates = candidates().stream()
                        .filter(other -> !other.equals(candidate))
                        .toList();
            }
            return null;
        }
    }

    private OpenDevice get(Device id) {
        OpenDevice device = open.get(id);
        return device != null ? device : openOnce(id);
    }

    private synchronized OpenDevice openOnce(Device id) {
        OpenDevice device = open.get(id);
        if (device == null) {
            Backend backend = backends.open(id, options);
            device = new OpenDevice(id, backend, id.isGpu() ? budgetOf(id, backend.facts()) : host.budget());
            open.put(id, device);
        }
        return device;
    }

    private MemoryBudget budgetOf(Device gpu, DeviceFacts facts) {
        long limit = gpuLimit(facts);
        return new MemoryBudget(
                gpu.toString(), limit, limit == facts.usableBytes() ? " (nine tenths of the card)" : "");
    }

    private long gpuLimit(DeviceFacts facts) {
        return Math.min(options.memoryLimit().orElse(Long.MAX_VALUE), facts.usableBytes());
    }

    /** Closes every device, even if one fails. */
    void close() {
        Closing.all(open.values(), OpenDevice::close);
    }
}
