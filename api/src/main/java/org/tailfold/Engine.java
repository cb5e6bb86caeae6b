package org.tailfold;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;

/**
 * Runs programs on a device, and keeps their plans and kernels. Safe to share between threads.
 *
 * <p><em>Bindings</em> map each input, and any param, to a {@link Tensor}, a {@link Number} or a {@link Boolean}. A
 * number of an integer class is an integer; any other is a real.
 *
 * <p>A fault of the formula, the data or the device is a {@link TailfoldException}, after which the engine stays
 * usable. A closed engine, tensor or arena gives an {@link IllegalStateException}, and a segment that is confined to
 * another thread a {@link WrongThreadException}.
 */
public final class Engine implements AutoCloseable {
    private final Gate gate = new Gate("engine");
    private final Device device;
    private final Options options;
    private final Devices devices;
    private final Runner runner;

    private Engine(Device device, Options options, Backends backends) {
        this.device = device;
        this.options = options;
        this.devices = new Devices(device, options, backends);
        this.runner = new Runner(devices, options.math());
    }

    /** Opens an engine with the {@linkplain Options#defaults default options}. */
    public static Engine open(Device device) {
        return open(device, Options.defaults());
    }

    /**
     * Opens a named device now. {@link Device#auto} opens each device when a run first needs it.
     *
     * @throws NoDeviceException if a named device is missing or unfit; no other takes its place
     */
    public static Engine open(Device device, Options options) {
        return open(device, options, new InstalledBackends());
    }

    static Engine open(Device device, Options options, Backends backends) {
        try {
            return new Engine(device, options, backends);
        } catch (Problem problem) {
            throw Diagnosis.exceptionFor(problem);
        }
    }

    /** The device that was asked for, which may be {@link Device#auto}. */
    public Device device() {
        return device;
    }

    public Options options() {
        return options;
    }

    /** In the host's memory: that of the options, or else the default. */
    public long memoryLimit() {
        return devices.host().budget().limit();
    }

    /** The device that {@link #upload} and {@link #allocate} use: under {@code auto}, the best GPU if there is one, while it has room. */
    public DeviceInfo deviceInfo() {
        return whileOpen(() -> {
            OpenDevice home = devices.home();
            return new DeviceInfo(home.id(), home.backend().facts(), Optional.empty());
        });
    }

    /**
     * Computes all outputs into new row-major tensors in the host's memory. A segment may be confined to the calling
     * thread.
     *
     * @throws CancellationException if the thread is interrupted, or the engine is closed, during the run
     */
    public Results run(Program program, Map<String, ?> bindings) {
        return run(program, bindings, Map.of());
    }

    /**
     * As {@link #run(Program, Map)}, writing some or all outputs into the caller's tensors, which may be resident and
     * may have any strides.
     *
     * @throws InputException if such a tensor has the wrong type or shape, is read-only, or overlaps an input, another
     *     output or itself, or if it is passed for a {@code find}
     */
    public Results run(Program program, Map<String, ?> bindings, Map<String, Tensor> outputs) {
        return perform(program, bindings, outputs, runner::run);
    }

    /**
     * As {@link #run(Program, Map, Map)}, recording each finished tile in a file, and skipping those that are there
     * already. The file survives a kill at any moment, serves on any device, and stays after the run.
     *
     * @throws InputException if the file was made for another formula, math mode or inputs, is no checkpoint or is in
     *     use, or if an output is resident
     */
    public Results run(Program program, Map<String, ?> bindings, Map<String, Tensor> outputs, Path checkpoint) {
        Objects.requireNonNull(checkpoint);
        return perform(program, bindings, outputs, (call, monitor) -> runner.run(call, checkpoint, monitor));
    }

    /**
     * Checks and plans a run once, for a loop that repeats it on the same tensors with the same scalars. That spares a
     * small run half its time.
     *
     * @throws InputException unless a tensor is passed for every output
     */
    public PreparedRun prepare(Program program, Map<String, ?> bindings, Map<String, Tensor> outputs) {
        Map<String, ?> inputs = new LinkedHashMap<>(bindings);
        Map<String, Tensor> written = Map.copyOf(outputs);
        return new PreparedRun(
                gate,
                program,
                options.workLimit(),
                perform(program, inputs, written, runner::ready).orElse(null),
                () -> run(program, inputs, written).close());
    }

    /** As {@link #run(Program, Map)}, in the background. No segment may be confined, even to the calling thread. */
    public Run start(Program program, Map<String, ?> bindings) {
        return start(program, bindings, Map.of());
    }

    /** As {@link #run(Program, Map, Map)}, in the background. No segment may be confined. */
    public Run start(Program program, Map<String, ?> bindings, Map<String, Tensor> outputs) {
        return inBackground(program, bindings, outputs, runner::run);
    }

    /** As {@link #run(Program, Map, Map, Path)}, in the background. No segment may be confined. */
    public Run start(Program program, Map<String, ?> bindings, Map<String, Tensor> outputs, Path checkpoint) {
        Objects.requireNonNull(checkpoint);
        return inBackground(program, bindings, outputs, (call, monitor) -> runner.run(call, checkpoint, monitor));
    }

    private Run inBackground(
            Program program,
            Map<String, ?> bindings,
            Map<String, Tensor> outputs,
            BiFunction<Call, Monitor, Results> step) {
        Call call;
        try {
            call = Call.open(gate, program, bindings, outputs, false);
        } catch (Problem problem) {
            throw program.exceptionFor(problem);
        }
        Progress progress = new Progress(gate, null, options.workLimit());
        try {
            return new Run(progress, () -> {
                try (call) {
                    return step.apply(call, progress);
                } catch (Problem problem) {
                    throw program.exceptionFor(problem);
                }
            });
        } catch (RuntimeException | Error noThread) {
            call.close();
            throw noThread;
        }
    }

    /** Checks the bindings, and gives the outputs' types, shapes and axes. It computes only ranges that read arrays, and finds that later statements read. */
    public List<Output> describe(Program program, Map<String, ?> bindings) {
        return perform(program, bindings, Map.of(), runner::describe);
    }

    /** The device and the plan that {@link #run(Program, Map)} would use now, with its reasons and its kernels. */
    public Plan plan(Program program, Map<String, ?> bindings) {
        return plan(program, bindings, Map.of());
    }

    /** The plan of {@link #run(Program, Map, Map)}. */
    public Plan plan(Program program, Map<String, ?> bindings, Map<String, Tensor> outputs) {
        return perform(program, bindings, outputs, runner::plan);
    }

    /** As {@link #time(Program, List, Map)}, with outputs that are thrown away. */
    public Duration time(Program program, List<? extends Map<String, ?>> rotation) {
        return time(program, rotation, Map.of());
    }

    /**
     * The median time that a warm run takes on the device, without the host's share of a launch. The runs cycle
     * through the bindings, so that enough of them keep the inputs out of the caches. All must have the same scalars
     * and layouts, and on a GPU all tensors must be resident. A {@code find} is timed by the host's clock, without its sorting, and not at all if later statements read it. It cannot be cancelled.
     */
    public Duration time(Program program, List<? extends Map<String, ?>> rotation, Map<String, Tensor> outputs) {
        if (rotation.isEmpty()) {
            throw new IllegalArgumentException("the rotation is empty");
        }
        List<Call> calls = new ArrayList<>();
        try {
            for (Map<String, ?> bindings : rotation) {
                calls.add(Call.open(gate, program, bindings, outputs, true));
            }
            Progress progress = new Progress(gate, Thread.currentThread(), options.workLimit());
            return Worker.call(() -> runner.time(calls, progress), progress::cancel);
        } catch (Problem problem) {
            throw program.exceptionFor(problem);
        } finally {
            calls.forEach(Call::close);
        }
    }

    /**
     * Copies a tensor to {@linkplain #deviceInfo the device}, where it stays between runs until it is closed. A dense
     * tensor keeps its storage order; any other becomes row-major. A resident tensor ties its runs to its device, and
     * closes with the engine.
     */
    public Tensor upload(Tensor tensor) {
        return whileOpen(() -> {
            Tensor copy = allocate(Layouts.compacted(tensor.layout())).as(tensor.type());
            try {
                tensor.copyTo(copy);
                return copy;
            } catch (RuntimeException | Error e) {
                copy.close();
                throw e;
            }
        });
    }

    /** A row-major tensor where {@link #upload} would put it, to pass as an output. Its values are unspecified. */
    public Tensor allocate(ElementType type, long... shape) {
        return whileOpen(() -> allocate(Layouts.rowMajor(type, shape)).as(type));
    }

    OpenDevice home() {
        return whileOpen(devices::home);
    }

    private Tensor allocate(Layout layout) {
        return devices.allocateAtHome("the tensor " + Layouts.describe(layout), layout);
    }

    /**
     * A row-major view of device memory that the caller allocated in the card's primary context, as the CUDA runtime
     * does. Nothing is copied, and closing the tensor frees nothing. The caller finishes its own kernels before a run,
     * and keeps the memory until it has closed the tensor.
     *
     * @throws NoDeviceException if the engine has no CUDA device
     */
    public Tensor wrapCudaPointer(long pointer, ElementType type, long... shape) {
        return whileOpen(() ->
                devices.cuda().wrap(pointer, Layouts.rowMajor(type, shape)).as(type));
    }

    /** As {@link #wrapCudaPointer(long, ElementType, long...)}, with strides in elements. The pointer is to element 0. */
    public Tensor wrapCudaPointer(long pointer, ElementType type, long[] shape, long[] strides) {
        return whileOpen(() -> devices.cuda()
                .wrap(pointer, Layouts.strided(type, shape, strides, 0))
                .as(type));
    }

    /** Cancels all runs, waits until none uses any memory, and frees the devices with their resident tensors. */
    @Override
    public void close() {
        try {
            gate.close(devices::close);
        } catch (Problem problem) {
            throw Diagnosis.exceptionFor(problem);
        }
    }

    private <T> T perform(
            Program program, Map<String, ?> bindings, Map<String, Tensor> outputs, BiFunction<Call, Monitor, T> step) {
        try (Call call = Call.open(gate, program, bindings, outputs, true)) {
            Progress progress = new Progress(gate, Thread.currentThread(), options.workLimit());
            return runner.isDeep(call)
                    ? Worker.call(() -> step.apply(call, progress), progress::cancel)
                    : step.apply(call, progress);
        } catch (Problem problem) {
            throw program.exceptionFor(problem);
        }
    }

    private <T> T whileOpen(Supplier<T> action) {
        gate.enter();
        try {
            return action.get();
        } catch (Problem problem) {
            throw Diagnosis.exceptionFor(problem);
        } finally {
            gate.leave();
        }
    }
}
