package org.tailfold;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.check.Bindings;
import org.tailfold.compiler.check.Checker;
import org.tailfold.compiler.check.Resolver;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Input;

/** Takes a call through its steps: check, choose a device, plan, allocate, run. A warm run builds no text. */
final class Runner {
    private final Devices devices;
    private final MathMode math;
    private final PlanCache cache = new PlanCache();

    Runner(Devices devices, MathMode math) {
        this.devices = devices;
        this.math = math;
    }

    List<Output> describe(Call call, Monitor monitor) {
        return check(call, monitor).outputs();
    }

    Plan plan(Call call, Monitor monitor) {
        CheckedProgram program = check(call, monitor);
        OpenDevice device = deviceFor(program, call);
        return new Plan(device.id(), program.outputs(), program.executable(device));
    }

    Results run(Call call, Monitor monitor) {
        monitor.stopIfCancelled();
        Results results = execute(check(call, monitor), call, true, monitor);
        monitor.report(1);
        return results;
    }

    private Results execute(CheckedProgram program, Call call, boolean usesPassedOutputs, Monitor monitor) {
        requireRoomForResults(program, call);
        OpenDevice device = deviceFor(program, call);
        Executable executable = program.executable(device);
        List<Output> outputs = program.outputs();
        Tensor[] tensors = new Tensor[outputs.size()];
        List<Tensor> owned = new ArrayList<>();
        Results results = new Results(outputs, tensors, owned, device.id());
        try {
            for (int number = 0; number < tensors.length; number++) {
                Output output = outputs.get(number);
                Tensor tensor = usesPassedOutputs ? call.output(output.name()) : null;
                if (tensor == null) {
                    tensor = devices.host().allocate(program.resultName(number), output.rowMajor());
                    owned.add(tensor);
                }
                tensors[number] = tensor;
            }
            monitor.stopIfCancelled();
            executable.run(arguments(program, call, tensors), monitor);
            program.noteRunOn(device.id());
            return results;
        } catch (RuntimeException | Error e) {
            results.close();
            throw e;
        }
    }

    private void requireRoomForResults(CheckedProgram program, Call call) {
        MemoryBudget budget = devices.host().budget();
        if (program.resultBytes() > budget.limit()) {
            for (int number = 0; number < program.outputs().size(); number++) {
                Output output = program.outputs().get(number);
                if (call.output(output.name()) == null) {
                    budget.requireWithinLimit(program.resultName(number), output.bytes());
                }
            }
            budget.requireWithinLimit("the set of results", program.resultBytes());
        }
    }

    Duration time(List<Call> rotation, Monitor monitor) {
        Call first = rotation.getFirst();
        CheckedProgram program = check(first, monitor);
        if (rotation.size() > 1 && !program.equals(cache.get(first.signature()))) {
            throw new Problem(
                    Problem.Kind.INPUT, "a formula whose plan depends on an array's values takes one set of bindings");
        }
        OpenDevice device = deviceFor(program, first);
        List<Tensor> owned = new ArrayList<>();
        try {
            Tensor[] tensors = new Tensor[program.outputs().size()];
            for (int number = 0; number < tensors.length; number++) {
                Output output = program.outputs().get(number);
                Tensor tensor = first.output(output.name());
                if (tensor == null) {
                    tensor = devices.allocate(device, program.resultName(number), output.rowMajor());
                    owned.add(tensor);
                }
                tensors[number] = tensor;
            }
            List<Executable.Arguments> arguments = new ArrayList<>();
            for (Call call : rotation) {
                arguments.add(arguments(program, call, tensors));
                requireTimeable(first, call, device, arguments.getLast());
            }
            return Duration.ofNanos(Math.round(1e9 * program.executable(device).time(arguments)));
        } finally {
            owned.forEach(Tensor::close);
        }
    }

    private static void requireTimeable(Call first, Call call, OpenDevice device, Executable.Arguments arguments) {
        if (!call.signature().equals(first.signature()) || !Objects.equals(call.residence(), first.residence())) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    "all bindings of a rotation must have the same scalars, types, shapes, strides, offsets and device");
        }
        if (device.id().isGpu() && !(areResident(arguments.inputs()) && areResident(arguments.outputs()))) {
            throw new Problem(Problem.Kind.INPUT, "to be timed on " + device.id() + ", all tensors must be resident");
        }
    }

    private static boolean areResident(List<Storage> storages) {
        return storages.stream().allMatch(Storage.Resident.class::isInstance);
    }

    private static Executable.Arguments arguments(CheckedProgram program, Call call, Tensor[] outputs) {
        List<Storage> read = new ArrayList<>(program.inputs().size());
        for (Input input : program.inputs()) {
            read.add(call.input(input.name()).buffer().storage());
        }
        List<Storage> written = new ArrayList<>(outputs.length);
        for (Tensor output : outputs) {
            written.add(Call.unconfined(output).buffer().storage());
        }
        return new Executable.Arguments(read, written);
    }

    private OpenDevice deviceFor(CheckedProgram program, Call call) {
        OpenDevice residence = call.residence();
        if (residence == null) {
            return devices.choose(program);
        }
        if (!devices.owns(residence)) {
            throw new Problem(Problem.Kind.INPUT, "a tensor is resident on another engine's " + residence.id());
        }
        return residence;
    }

    private CheckedProgram check(Call call, Monitor monitor) {
        Signature signature = call.signature();
        CheckedProgram known = cache.get(signature);
        if (known != null) {
            return known;
        }
        Lookups lookups = new Lookups(call, signature.bindings(), monitor);
        Formula formula = Checker.check(call.program().script(), lookups, lookups);
        CheckedProgram program = new CheckedProgram(formula, signature.outputs(), math);
        if (!lookups.sawValues) {
            cache.put(signature, program);
        }
        return program;
    }

    /** Answers the checker, and notes whether it saw an array's values, which the next run may find changed. */
    private final class Lookups implements Bindings, Resolver {
        private final Call call;
        private final Map<String, Binding> bindings;
        private final Monitor monitor;
        private boolean sawValues;

        Lookups(Call call, Map<String, Binding> bindings, Monitor monitor) {
            this.call = call;
            this.bindings = bindings;
            this.monitor = monitor;
        }

        @Override
        public Set<String> names() {
            return bindings.keySet();
        }

        @Override
        public Binding get(String name) {
            return Objects.requireNonNull(bindings.get(name));
        }

        @Override
        public Value element(String name) {
            sawValues = true;
            return call.input(name).first();
        }

        @Override
        public Value evaluate(Formula formula) {
            sawValues = true;
            try (Results results =
                    execute(new CheckedProgram(formula, Map.of(), math), call, false, new Unreported(monitor))) {
                return results.get(results.names().getFirst()).first();
            }
        }
    }

    /** For work that can be cancelled, and that is no share of the run's progress. */
    private record Unreported(Monitor run) implements Monitor {
        @Override
        public boolean isCancelled() {
            return run.isCancelled();
        }

        @Override
        public void report(double fractionDone) {}
    }
}
