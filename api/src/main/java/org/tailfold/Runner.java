package org.tailfold;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.runtime.Leader;

/** Takes a call through its steps: check, choose a device, plan, allocate, run. A warm run builds no text. */
final class Runner {
    private final Devices devices;
    private final MathMode math;
    private final Checks checks;

    Runner(Devices devices, MathMode math) {
        this.devices = devices;
        this.math = math;
        this.checks = new Checks(this, math);
    }

    List<Output> describe(Call call, Monitor monitor) {
        return checks.similar(call, new Shares(monitor)).outputs();
    }

    Plan plan(Call call, Monitor monitor) {
        List<DevicePlan> plans = new ArrayList<>();
        CheckedProgram program = checks.check(call, new Shares(monitor), plans::add);
        OpenDevice device = deviceFor(program, call);
        plans.add(program.plan(device));
        List<Plan.Part> parts = new ArrayList<>();
        if (!program.derivation().statements().isEmpty()) {
            String text = "With the derivatives written out:\n"
                    + program.derivation().text().indent(2);
            parts.add(new Plan.Part(text, "", () -> "", new Executable.Work(0, 0)));
        }
        plans.forEach(plan -> parts.addAll(plan.parts()));
        if (device.backend() instanceof Leader leader) {
            parts.add(new Plan.Part(leader.explain(), "", () -> "", new Executable.Work(0, 0)));
        }
        return new Plan(device.id(), program.outputs(), parts);
    }

    /** Whether the call needs a {@link Worker}'s stack. The text of a {@code grad} counts as deep, but its terms seldom are. */
    boolean isDeep(Call call) {
        if (!call.program().isDeep()) {
            return false;
        }
        CheckedProgram checked = checks.latest(call);
        return checked == null || checked.mayBeDeep();
    }

    /** Empty if a run has more to do than to execute one plan. */
    Optional<PreparedRun.Ready> ready(Call call, Monitor monitor) {
        for (String name : call.program().outputs()) {
            if (call.output(name) == null) {
                throw new Problem(Problem.Kind.INPUT, "a prepared run needs a tensor for the output " + name);
            }
        }
        CheckedProgram program = checks.check(call, new Shares(monitor), _ -> {});
        boolean readsValues = !checks.ignoresArrayValues(program, call)
                || !call.reals().containsAll(program.scalars().keySet());
        if (readsValues || isDeep(call)) {
            return Optional.empty();
        }
        Tensor[] outputs = program.computed().stream()
                .map(output -> call.output(output.name()))
                .toArray(Tensor[]::new);
        return Optional.of(new PreparedRun.Ready(
                program.executable(deviceFor(program, call)), arguments(program, call, outputs), call.buffers()));
    }

    Results run(Call call, Monitor monitor) {
        monitor.stopIfCancelled();
        Shares shares = new Shares(monitor);
        Results results = execute(
                call.journal().equals(Journal.NONE)
                        ? checks.similar(call, shares)
                        : checks.check(call, shares, _ -> {}),
                call,
                true,
                shares);
        monitor.report(1);
        return results;
    }

    Results run(Call call, Path checkpoint, Monitor monitor) {
        if (call.signature().outputs().keySet().stream()
                .map(call::output)
                .anyMatch(tensor -> tensor != null && tensor.isResident())) {
            throw new Problem(Problem.Kind.INPUT, "a run with a checkpoint needs its outputs in the host's memory");
        }
        try (CheckpointFile file = CheckpointFile.open(checkpoint, new Fingerprint(call, math, monitor))) {
            call.recordIn(file);
            return run(call, monitor);
        }
    }

    /** @param isMain false for what the checker has worked out on the way */
    Results execute(CheckedProgram program, Call call, boolean isMain, Shares shares) {
        requireRoomForResults(program, call);
        OpenDevice device = deviceFor(program, call);
        Tensor[] computed = new Tensor[program.computed().size()];
        List<Tensor> owned = new ArrayList<>();
        try {
            for (int number = 0; number < computed.length; number++) {
                Output output = program.computed().get(number);
                Tensor tensor = isMain ? call.output(output.name()) : null;
                if (tensor == null) {
                    tensor = devices.host()
                            .allocate(program.resultName(number), output.rowMajor())
                            .as(output.type());
                    owned.add(tensor);
                }
                computed[number] = tensor;
            }
            if (!program.searches().isEmpty()) {
                device = searchAll(program, device, call, shares);
            }
            if (computed.length > 0) {
                Journal journal = isMain ? call.journal() : Journal.NONE;
                device = compute(program, arguments(program, call, computed), journal, device, call, shares.next(1));
            }
            program.noteRunOn(device.id());
            return results(program, call, computed, owned, device);
        } catch (RuntimeException | Error e) {
            owned.forEach(Tensor::close);
            throw e;
        }
    }

    /** Returns the device that did it, as the next two do. */
    private OpenDevice compute(
            CheckedProgram program,
            Executable.Arguments arguments,
            Journal journal,
            OpenDevice device,
            Call call,
            Monitor monitor) {
        monitor.stopIfCancelled();
        double spent = monitor.budget().spent();
        try {
            Map<String, Value> scalars = call.scalars(program.scalars().keySet());
            if (scalars.equals(program.scalars())) {
                program.executable(device).run(arguments, journal, monitor);
            } else if (!program.executable(device).tryRun(arguments, scalars, monitor)) {
                CheckedProgram own = checks.check(call, new Shares(monitor), _ -> {});
                own.executable(device).run(arguments, journal, monitor);
                own.noteRunOn(device.id());
            }
            return device;
        } catch (Problem problem) {
            OpenDevice other = insteadOf(device, call, problem);
            monitor.budget().rewindTo(spent);
            return compute(program, arguments, journal, other, call, monitor);
        }
    }

    /** Each search's share of the progress is its share of the operations. */
    private OpenDevice searchAll(CheckedProgram program, OpenDevice first, Call call, Shares shares) {
        DevicePlan plan = program.plan(first);
        OpenDevice device = first;
        double left = plan.work().operations() + program.searches().size();
        for (Search search : program.searches()) {
            double own = plan.searcher(search).work().operations() + 1;
            device = search(program, search, device, call, shares.next(own < left ? own / left : 1));
            left -= own;
        }
        return device;
    }

    /** Leaves the rows with the call. */
    OpenDevice search(CheckedProgram program, Search search, OpenDevice device, Call call, Monitor monitor) {
        monitor.stopIfCancelled();
        double spent = monitor.budget().spent();
        Hits hits = new Hits(search, devices.host());
        try (hits) {
            program.plan(device)
                    .searcher(search)
                    .run(
                            storages(search.formula().inputs(), call),
                            hits::add,
                            call.journal().within("find " + search.name()),
                            monitor);
            call.keepFound(search.name(), hits.sorted(monitor));
            return device;
        } catch (Problem problem) {
            if (hits.hasOverflowed()) {
                throw problem;
            }
            OpenDevice other = insteadOf(device, call, problem);
            monitor.budget().rewindTo(spent);
            return search(program, search, other, call, monitor);
        }
    }

    /** A resident tensor ties a run to its device. */
    private OpenDevice insteadOf(OpenDevice failed, Call call, Problem problem) {
        if (call.residence() != null) {
            throw problem;
        }
        return devices.insteadOf(failed, problem);
    }

    /** Puts the finds' rows among the computed outputs. */
    private static Results results(
            CheckedProgram program, Call call, Tensor[] computed, List<Tensor> owned, OpenDevice device) {
        if (computed.length == program.outputs().size()) {
            return new Results(program.outputs(), computed, owned, device.id());
        }
        Output[] outputs = program.outputs().toArray(Output[]::new);
        Tensor[] tensors = new Tensor[outputs.length];
        int next = 0;
        for (int number = 0; number < outputs.length; number++) {
            if (outputs[number].isShapeKnown()) {
                tensors[number] = computed[next++];
            } else {
                tensors[number] = call.takeFound(outputs[number].name());
                owned.add(tensors[number]);
                outputs[number] = outputs[number].withRows(tensors[number].shape()[0]);
            }
        }
        return new Results(List.of(outputs), tensors, owned, device.id());
    }

    private void requireRoomForResults(CheckedProgram program, Call call) {
        MemoryBudget budget = devices.host().budget();
        if (program.resultBytes() > budget.limit()) {
            for (int number = 0; number < program.computed().size(); number++) {
                Output output = program.computed().get(number);
                if (call.output(output.name()) == null) {
                    budget.requireWithinLimit(program.resultName(number), output.bytes());
                }
            }
            budget.requireWithinLimit("the set of results", program.resultBytes());
        }
    }

    Duration time(List<Call> rotation, Monitor monitor) {
        Call first = rotation.getFirst();
        CheckedProgram program = checks.check(first, new Shares(monitor), _ -> {});
        if (rotation.size() > 1 && !checks.ignoresArrayValues(program, first)) {
            throw new Problem(
                    Problem.Kind.INPUT, "a formula whose plan depends on an array's values takes one set of bindings");
        }
        OpenDevice device = deviceFor(program, first);
        List<Tensor> owned = new ArrayList<>();
        try {
            Tensor[] tensors = new Tensor[program.computed().size()];
            for (int number = 0; number < tensors.length; number++) {
                Output output = program.computed().get(number);
                Tensor tensor = first.output(output.name());
                if (tensor == null) {
                    tensor = devices.allocate(device, program.resultName(number), output.rowMajor())
                            .as(output.type());
                    owned.add(tensor);
                }
                tensors[number] = tensor;
            }
            List<Executable.Arguments> arguments = new ArrayList<>();
            for (Call call : rotation) {
                arguments.add(arguments(program, call, tensors));
                requireTimeable(program, first, call, device, arguments.getLast());
            }
            if (monitor.budget().isLimited()) {
                // Timed runs have no monitor.
                arguments.forEach(each -> program.plan(device).rehearse(program.searches(), each, monitor));
            }
            return Duration.ofNanos(Math.round(1e9 * program.plan(device).time(program.searches(), arguments)));
        } finally {
            owned.forEach(Tensor::close);
        }
    }

    private static void requireTimeable(
            CheckedProgram program, Call first, Call call, OpenDevice device, Executable.Arguments arguments) {
        if (!call.signature().equals(first.signature())
                || !call.scalars(program.scalars().keySet()).equals(program.scalars())
                || !Objects.equals(call.residence(), first.residence())) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    "all bindings of a rotation must have the same scalars, types, shapes, strides, offsets and device");
        }
        if (device.backend() instanceof Leader leader) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    "only one device can be timed, not " + leader.pool().name());
        }
        if (device.id().isGpu() && !(areResident(arguments.inputs()) && areResident(arguments.outputs()))) {
            throw new Problem(Problem.Kind.INPUT, "to be timed on " + device.id() + ", all tensors must be resident");
        }
    }

    private static boolean areResident(List<Storage> storages) {
        return storages.stream().allMatch(Storage.Resident.class::isInstance);
    }

    private static Executable.Arguments arguments(CheckedProgram program, Call call, Tensor[] outputs) {
        List<Storage> written = new ArrayList<>(outputs.length);
        for (Tensor output : outputs) {
            written.add(Call.unconfined(output).buffer().storage());
            if (output.type().isComplex()) {
                // Each part is an output of the formula.
                written.add(written.getLast());
            }
        }
        return new Executable.Arguments(storages(program.inputs(), call), written);
    }

    private static List<Storage> storages(List<Input> inputs, Call call) {
        List<Storage> read = new ArrayList<>(inputs.size());
        for (Input input : inputs) {
            read.add(call.input(input.name()).buffer().storage());
        }
        return read;
    }

    OpenDevice deviceFor(CheckedProgram program, Call call) {
        OpenDevice residence = call.residence();
        if (residence == null) {
            OpenDevice chosen = devices.choose(program);
            try {
                program.plan(chosen);
                return chosen;
            } catch (Problem problem) {
                return devices.insteadOf(chosen, problem);
            }
        }
        if (!devices.owns(residence)) {
            throw new Problem(Problem.Kind.INPUT, "a tensor is resident on another engine's " + residence.id());
        }
        return residence;
    }
}
