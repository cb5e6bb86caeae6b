package org.tailfold.bench;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import org.tailfold.Device;
import org.tailfold.DeviceInfo;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.MemoryException;
import org.tailfold.Options;
import org.tailfold.Output;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.TailfoldException;
import org.tailfold.Tensor;

/** Runs cases on one device: makes the inputs, checks the result, then measures the time. */
final class Harness implements AutoCloseable {
    /** A round of so many calls has the JIT compile the path that the next round times. */
    private static final int CALLS_IN_ROUND = 20_000;

    private static final long ROUND_NANOS = 500_000_000;
    private static final int WARM_ROUNDS = 4;
    private static final int NEW_FORMULAS = 5;

    /** Past this, the host's share of a run is too small to see. */
    private static final double SLOW_GPU_SECONDS = 0.1;

    /** Past this, the JIT has finished with the kernels in the first run. */
    private static final double SLOW_CPU_SECONDS = 2;

    private static final long STREAM_MEMORY = 256 << 20;

    /** The compiler's property for tests. Plans that were made under it get an engine of their own. */
    private static final String GUARDED = "tailfold.guarded";

    private record Setup(MathMode math, boolean streams, boolean isTermByTerm) {}

    private final Options options;
    private final long shrink;
    private final Map<Setup, Engine> engines = new HashMap<>();
    private final DeviceInfo device;

    /** Under {@code auto} the device is the best GPU, or else the CPU. */
    Harness(Device requested, Options options, long shrink) {
        this.options = options;
        this.shrink = shrink;
        Engine engine = Engine.open(requested, options);
        engines.put(new Setup(options.math(), false, false), engine);
        this.device = engine.deviceInfo();
    }

    DeviceInfo device() {
        return device;
    }

    Outcome run(Case benchmark) {
        boolean isTermByTerm = benchmark.timing() == Case.Timing.TERM_BY_TERM;
        Engine engine = engines.computeIfAbsent(
                new Setup(benchmark.math(), benchmark.timing() == Case.Timing.STREAM, isTermByTerm), this::open);
        if (isTermByTerm) {
            System.setProperty(GUARDED, "never");
        }
        try (Inputs inputs = new Inputs(engine, shrink)) {
            return measure(benchmark, engine, inputs);
        } catch (MemoryException e) {
            return new Outcome.Unmeasured(benchmark, "skipped", e.reason());
        } catch (TailfoldException e) {
            return new Outcome.Unmeasured(benchmark, "fail", e.reason());
        } finally {
            if (isTermByTerm) {
                System.clearProperty(GUARDED);
            }
        }
    }

    private Engine open(Setup setup) {
        Options own = options.withMath(setup.math);
        return Engine.open(
                device.device(), setup.streams ? own.withMemoryLimit(Math.max(1 << 20, STREAM_MEMORY / shrink)) : own);
    }

    private Outcome measure(Case benchmark, Engine engine, Inputs inputs) {
        Trial trial = benchmark.setUp().apply(inputs);
        Program program = Program.compile(salted(trial.formula()), benchmark.name());
        Map<String, ?> first = trial.rotation().getFirst();
        long bytes = inputBytes(first);
        Map<String, Tensor> outputs = new HashMap<>(trial.outputs());
        long values = 0;
        boolean isSparing = benchmark.timing() == Case.Timing.SPARING;
        for (Output output : engine.describe(program, first)) {
            bytes += output.bytes();
            values += output.bytes() / output.type().bytes();
            if ((isSparing || benchmark.timing().isOfKernels()) && output.isShapeKnown()) {
                outputs.computeIfAbsent(output.name(), _ -> inputs.allocate(output.type(), output.shape()));
            }
        }
        Check check = new Check();
        long start = System.nanoTime();
        double once;
        try (Results results = engine.run(program, first, outputs)) {
            once = secondsSince(start);
            trial.judge().accept(results, check);
        }
        if (isSparing && isSlow(once)) {
            // The first run may have been slow only for compiling.
            start = System.nanoTime();
            engine.run(program, first, outputs).close();
            once = secondsSince(start);
        }
        Case timed = isSparing || benchmark.timing().isOfKernels()
                ? benchmark.timedBy(isSparing && isSlow(once) ? Case.Timing.CALL : Case.Timing.DEVICE)
                : benchmark;
        double seconds = switch (benchmark.timing()) {
            case DEVICE, TERM_BY_TERM -> deviceSeconds(engine, program, trial, outputs);
            case SPARING -> isSlow(once) ? once : deviceSeconds(engine, program, trial, outputs);
            case CALL, STREAM -> callSeconds(engine, program, trial.rotation());
            case FIRST, CACHED -> firstSeconds(engine, trial, benchmark.timing() == Case.Timing.CACHED);
        };
        return new Outcome.Measured(timed, seconds, bytes, values, trial.terms(), check.worstShareOfBound());
    }

    private boolean isSlow(double seconds) {
        return seconds > (device.device().isGpu() ? SLOW_GPU_SECONDS : SLOW_CPU_SECONDS);
    }

    private static double secondsSince(long startNanos) {
        return (double) (System.nanoTime() - startNanos) / 1e9;
    }

    private static double deviceSeconds(Engine engine, Program program, Trial trial, Map<String, Tensor> outputs) {
        return engine.time(program, trial.rotation(), outputs).toNanos() / 1e9;
    }

    private static String salted(String formula) {
        return formula.replace(
                FirstResultJob.SALT, Double.toString(ThreadLocalRandom.current().nextDouble(1e-30, 1e-20)));
    }

    private double firstSeconds(Engine engine, Trial trial, boolean isOnDisk) {
        Map<String, ?> bindings = trial.rotation().getFirst();
        long[] nanos = new long[NEW_FORMULAS];
        try (Engine other = Engine.open(device.device(), options)) {
            Map<String, Tensor> copies = new HashMap<>();
            bindings.forEach((name, tensor) -> copies.put(name, other.upload((Tensor) tensor)));
            for (int at = 0; at < nanos.length; at++) {
                String formula = salted(trial.formula());
                if (isOnDisk) {
                    other.run(Program.compile(formula), copies).close();
                }
                long start = System.nanoTime();
                engine.run(Program.compile(formula), bindings).close();
                nanos[at] = System.nanoTime() - start;
            }
            copies.values().forEach(Tensor::close);
        }
        Arrays.sort(nanos);
        return nanos[nanos.length / 2] / 1e9;
    }

    private static long inputBytes(Map<String, ?> bindings) {
        return bindings.values().stream()
                .mapToLong(value -> value instanceof Tensor tensor
                        ? tensor.size() * tensor.type().bytes()
                        : 0)
                .sum();
    }

    private double callSeconds(Engine engine, Program program, List<Map<String, ?>> rotation) {
        for (int round = 0; round < WARM_ROUNDS; round++) {
            medianCallNanos(engine, program, rotation);
        }
        return medianCallNanos(engine, program, rotation) / 1e9;
    }

    private long medianCallNanos(Engine engine, Program program, List<Map<String, ?>> rotation) {
        String output = program.outputs().getFirst();
        long[] nanos = new long[CALLS_IN_ROUND];
        long roundStart = System.nanoTime();
        int calls = 0;
        do {
            nanos[calls] = callNanos(engine, program, rotation.get(calls % rotation.size()), output);
        } while (++calls < nanos.length && System.nanoTime() - roundStart < ROUND_NANOS / shrink);
        Arrays.sort(nanos, 0, calls);
        return nanos[calls / 2];
    }

    private static long callNanos(Engine engine, Program program, Map<String, ?> bindings, String output) {
        long start = System.nanoTime();
        try (Results results = engine.run(program, bindings)) {
            Tensor result = results.get(output);
            result.getDouble(new long[result.rank()]);
        }
        return System.nanoTime() - start;
    }

    @Override
    public void close() {
        engines.values().forEach(Engine::close);
    }
}
