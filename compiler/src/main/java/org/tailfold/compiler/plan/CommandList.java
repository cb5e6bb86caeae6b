package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Scalars;
import org.tailfold.compiler.lower.FaultSites;

/** Steps that are compiled and ready to run. A temporary is allocated at its first step that runs, and freed after its last. */
public final class CommandList {
    /** The rate that copies are taken to have, for progress. */
    private static final double COPIED_BYTES_PER_SECOND = 5e9;

    private interface Action {
        void run(@Nullable Storage[] slots, Scalars scalars, Machine.Workspace workspace, Monitor monitor);
    }

    private record Allocation(int slot, long bytes, boolean isForHost) {}

    private record Entry(
            @Nullable Standby standby,
            List<Allocation> before,
            Action action,
            List<Integer> after,
            double doneBefore,
            double share) {}

    private final Machine machine;
    private final FaultSites sites;
    private final Map<Buffer, Integer> slots = new HashMap<>();
    private final List<Entry> entries = new ArrayList<>();
    private final int faultSlot;
    private final double seconds;

    /** The arrays are those that the caller provides; the samples of their storages have the same order. */
    CommandList(
            Machine machine,
            List<Step> inOrder,
            List<Buffer> arrays,
            List<Storage> samples,
            CodegenContext context,
            FaultSites sites) {
        this.machine = machine;
        this.sites = sites;
        arrays.forEach(array -> slots.put(array, slots.size()));
        Map<Buffer, Integer> lastUses = new HashMap<>();
        Set<Buffer> readByKernels = new HashSet<>();
        for (Step step : inOrder) {
            if (step instanceof Launch launch) {
                launch.buffers().stream().filter(launch.kernel()::reads).forEach(readByKernels::add);
            }
        }
        List<Step> steps = Step.Loop.gathered(inOrder, 0);
        for (int at = 0; at < steps.size(); at++) {
            for (Buffer buffer : steps.get(at).buffers()) {
                lastUses.put(buffer, at);
            }
        }
        lastUses.remove(context.faults());
        this.seconds = steps.stream().mapToDouble(this::seconds).sum();
        double done = 0;
        for (Step step : steps) {
            List<Allocation> before = new ArrayList<>();
            List<Integer> after = new ArrayList<>();
            for (Buffer buffer : step.buffers()) {
                boolean isTemporary = buffer.role() == Buffer.Role.TEMPORARY
                        && slots.getOrDefault(buffer, arrays.size()) >= arrays.size();
                slots.putIfAbsent(buffer, slots.size());
                if (isTemporary) {
                    before.add(new Allocation(
                            slot(buffer), buffer.layout().denseBytes(), !readByKernels.contains(buffer)));
                }
                if (isTemporary && lastUses.getOrDefault(buffer, -1) == entries.size()) {
                    after.add(slot(buffer));
                }
            }
            entries.add(new Entry(
                    step instanceof Launch launch && launch.test() != null
                            ? new Standby(launch.test(), this::slot)
                            : null,
                    before,
                    action(step, samples, context.math()),
                    after,
                    done / seconds,
                    seconds(step) / seconds));
            done += seconds(step);
        }
        this.faultSlot = slots.getOrDefault(context.faults(), -1);
    }

    private double seconds(Step step) {
        return switch (step) {
            case Launch launch -> launch.seconds(machine.facts());
            case Step.Loop loop ->
                (double) loop.rounds()
                        * loop.body().stream().mapToDouble(this::seconds).sum();
            case Step.Await _ -> 0;
            case Step.Fetch _, Step.Deliver _, Step.Clear _ ->
                (double) step.buffers().getFirst().layout().denseBytes() / COPIED_BYTES_PER_SECOND;
        };
    }

    private int slot(Buffer buffer) {
        return Objects.requireNonNull(slots.get(buffer));
    }

    private Action action(Step step, List<Storage> samples, MathMode math) {
        int[] used = step.buffers().stream().mapToInt(this::slot).toArray();
        return switch (step) {
            case Launch launch -> {
                List<@Nullable Storage> known = new ArrayList<>();
                Arrays.stream(used).forEach(slot -> known.add(slot < samples.size() ? samples.get(slot) : null));
                Machine.Compiled compiled = machine.compile(launch, known, math);
                long groups = launch.kernel().groups();
                long[] planned = launch.kernel().argumentBits(Scalars.PLANNED);
                yield (storages, scalars, _, monitor) -> {
                    @Nullable Storage[] buffers = new Storage[used.length];
                    for (int at = 0; at < used.length; at++) {
                        buffers[at] = storages[used[at]];
                    }
                    compiled.launch(
                            buffers,
                            scalars.equals(Scalars.PLANNED)
                                    ? planned
                                    : launch.kernel().argumentBits(scalars),
                            groups,
                            monitor);
                };
            }
            case Step.Loop loop -> repeating(loop, samples, math);
            case Step.Fetch fetch -> {
                Transfer transfer = new Transfer(fetch.array().layout(), fetch.box());
                int array = slot(fetch.array());
                yield (storages, _, workspace, _) ->
                        transfer.fetch(at(storages, array), at(storages, used[0]), workspace);
            }
            case Step.Deliver deliver -> {
                Transfer transfer = new Transfer(deliver.array().layout(), deliver.box());
                int array = slot(deliver.array());
                yield (storages, _, workspace, _) ->
                        transfer.deliver(at(storages, used[0]), at(storages, array), workspace);
            }
            case Step.Await _ -> (_, _, workspace, _) -> workspace.await();
            case Step.Clear _ -> (storages, _, workspace, _) -> workspace.clear(at(storages, used[0]));
        };
    }

    private Action repeating(Step.Loop loop, List<Storage> samples, MathMode math) {
        List<Action> body =
                loop.body().stream().map(step -> action(step, samples, math)).toList();
        double[] shares = loop.body().stream()
                .mapToDouble(step -> seconds(step) / seconds(loop))
                .toArray();
        return (storages, scalars, workspace, monitor) -> {
            double done = 0;
            for (long round = 0; round < loop.rounds(); round++) {
                for (int at = 0; at < shares.length; at++) {
                    monitor.stopIfCancelled();
                    body.get(at).run(storages, scalars, workspace, monitor.share(done, shares[at]));
                    done += shares[at];
                }
            }
        };
    }

    private static Storage at(@Nullable Storage[] storages, int slot) {
        return Objects.requireNonNull(storages[slot]);
    }

    public void run(List<Storage> arrays, Monitor monitor) {
        run(arrays, Scalars.PLANNED, monitor);
    }

    void run(List<Storage> arrays, Scalars scalars, Monitor monitor) {
        @Nullable Storage[] storages = arrays.toArray(new Storage[Math.max(slots.size(), arrays.size())]);
        try (Machine.Workspace workspace = machine.openWorkspace()) {
            for (Entry entry : entries) {
                monitor.stopIfCancelled();
                if (entry.standby == null || !entry.standby.isIdle(storages, scalars)) {
                    allocate(entry, storages, workspace);
                    entry.action.run(storages, scalars, workspace, monitor.share(entry.doneBefore, entry.share));
                }
                for (int slot : entry.after) {
                    if (storages[slot] != null) {
                        workspace.free(at(storages, slot));
                    }
                }
            }
            if (faultSlot >= 0) {
                sites.throwIfSet(fault -> workspace.download(at(storages, faultSlot), 0, fault));
            }
        }
        monitor.report(1);
    }

    /** All temporaries are allocated first, so that only the device's work is timed. */
    double time(List<List<Storage>> rotation) {
        @Nullable
        Storage[] storages =
                new Storage[Math.max(slots.size(), rotation.getFirst().size())];
        try (Machine.Workspace workspace = machine.openWorkspace()) {
            entries.forEach(entry -> allocate(entry, storages, workspace));
            Runnable cycle = () -> rotation.forEach(arrays -> {
                System.arraycopy(arrays.toArray(), 0, storages, 0, arrays.size());
                entries.forEach(entry -> entry.action.run(storages, Scalars.PLANNED, workspace, Monitor.NONE));
            });
            return machine.time(cycle, seconds * rotation.size()) / rotation.size();
        }
    }

    private static void allocate(Entry entry, @Nullable Storage[] storages, Machine.Workspace workspace) {
        for (Allocation allocation : entry.before) {
            if (storages[allocation.slot] == null) {
                storages[allocation.slot] = workspace.allocate(allocation.bytes, allocation.isForHost);
            }
        }
    }
}
