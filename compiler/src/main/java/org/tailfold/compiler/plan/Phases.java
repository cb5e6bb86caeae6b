package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.lower.Lowered;
import org.tailfold.compiler.lower.Lowering;
import org.tailfold.compiler.lower.Version1Lowering;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.runtime.Partition;
import org.tailfold.compiler.runtime.Phase;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** A formula as phases of tasks. The same formula, storage limit and numbers of tasks give the same cut on any device. */
final class Phases {
    /** How many tasks the stage with this number should have. */
    interface Sizing {
        long tasks(int number, Stage stage, StageDigests digests, Executable.Work work);
    }

    static final int MOST_TASKS = 4096;

    private static final int MOST_NODES = 200_000;

    private final Graph graph = new Graph();
    private final Formula formula;
    private final Settings settings;
    private final Map<Integer, Long> tasksOfStages = new HashMap<>();
    private final long storageBytes;
    private final Lowered lowered;
    private final List<Stage> banded = new ArrayList<>();
    private final List<Phase> phases = new ArrayList<>();
    private final List<Executable.Work> works = new ArrayList<>();
    private final List<Buffer> arrays = new ArrayList<>();
    private final StageDigests digests;

    /** For each phase, the number of the stage that it was cut from. */
    private final List<Integer> origins = new ArrayList<>();

    private final List<Stage> stages;

    Phases(Formula formula, Settings settings, long storageBytes, Sizing sizing) {
        this.formula = formula;
        this.settings = settings;
        this.storageBytes = storageBytes;
        this.lowered = graph.exclusively(() -> Lowering.of(graph, formula, settings, storageBytes));
        arrays.addAll(lowered.inputs());
        arrays.addAll(lowered.outputs());
        this.digests = new StageDigests(List.copyOf(arrays));
        this.stages = graph.exclusively(() -> {
            List<Stage> whole = Passes.beforeBands(lowered, storageBytes);
            for (int number = 0; number < whole.size(); number++) {
                add(whole.get(number), number, sizing);
            }
            return whole;
        });
    }

    static Phases of(Job.OfPhase job) {
        return new Phases(
                job.formula(),
                job.settings(),
                job.storageBytes(),
                (number, _, _, _) -> Objects.requireNonNull(job.tasksOfStages().get(number)));
    }

    /** All that another device needs to cut alike. */
    Job.OfPhase job(int phase) {
        return new Job.OfPhase(formula, settings.withPool(null), storageBytes, Map.copyOf(tasksOfStages), phase);
    }

    /** Planning a task adds nodes that are never freed, so after many it starts again. */
    Phases renewed() {
        return graph.size() > MOST_NODES ? of(job(0)) : this;
    }

    private void add(Stage stage, int number, Sizing sizing) {
        digests.add(stage);
        if (stage.isBanded()) {
            banded.add(stage);
            return;
        }
        long tasks = Math.clamp(sizing.tasks(number, stage, digests, withBands(stage)), 1, MOST_TASKS);
        tasksOfStages.put(number, tasks);
        for (Phase phase : Phase.of(stage, tasks, storageBytes)) {
            phases.add(phase);
            origins.add(number);
            digests.add(phase.stage());
            works.add(withBands(phase.stage()));
            phase.stage().writes().stream()
                    .map(Write::buffer)
                    .filter(buffer -> buffer.role() == Buffer.Role.TEMPORARY)
                    .forEach(arrays::add);
        }
    }

    private Executable.Work withBands(Stage stage) {
        boolean readsBands = stage.reads().stream().anyMatch(buffer -> buffer.role() == Buffer.Role.BANDED);
        return Executable.Work.total(Stream.concat(Stream.of(stage), readsBands ? banded.stream() : Stream.empty())
                .map(Stage::work)
                .toList());
    }

    int count() {
        return phases.size();
    }

    Partition partition(int phase) {
        return phases.get(phase).partition();
    }

    boolean mayFail(int phase) {
        return !phases.get(phase).stage().fault().isConstant(0);
    }

    String digest(int phase) {
        return graph.exclusively(() -> digests.of(phases.get(phase).stage()));
    }

    /** The digest of the stage that a phase was cut from, and the tasks that were asked of it. */
    Map.Entry<String, Long> cut(int phase) {
        int stage = origins.get(phase);
        return Map.entry(
                graph.exclusively(() -> digests.of(stages.get(stage))),
                Objects.requireNonNull(tasksOfStages.get(stage)));
    }

    /** What an array's boxes are recorded under. */
    String label(int array) {
        return graph.exclusively(() -> digests.label(arrays.get(array)));
    }

    boolean isLoweredAsInVersion1() {
        return graph.exclusively(() -> !graph.departsFromVersion1()
                && phases.stream().map(Phase::stage).noneMatch(Phases::joinsAxes)
                && Version1Lowering.isAlike(formula, lowered));
    }

    /** Such a stage was cut along all its keys but one. */
    private static boolean joinsAxes(Stage stage) {
        return Node.of(stage) instanceof Node.Group group
                && group.stage().axes().size() < stage.axes().size();
    }

    Executable.Work work(int phase) {
        return works.get(phase);
    }

    /** The inputs, the outputs, and then what phases pass to later ones. */
    List<Buffer> arrays() {
        return arrays;
    }

    /** What a phase does with each of the arrays. */
    List<Operand.Use> uses(int phase) {
        Stage stage = phases.get(phase).stage();
        return graph.exclusively(() -> {
            Set<Buffer> read = new HashSet<>(stage.reads());
            bandsOf(stage).forEach(band -> read.addAll(band.reads()));
            Map<Buffer, Operand.Use> uses = new HashMap<>();
            read.forEach(array -> uses.put(array, Operand.Use.READ));
            stage.writes().forEach(write -> uses.put(write.buffer(), Operand.Use.WRITTEN));
            return arrays.stream()
                    .map(array -> uses.getOrDefault(array, Operand.Use.NONE))
                    .toList();
        });
    }

    /** The banded stages that a stage reads, directly or not, in their order. */
    private List<Stage> bandsOf(Stage stage) {
        Set<Buffer> read = banded.isEmpty() ? new HashSet<>() : stage.reads();
        List<Stage> bands = new ArrayList<>();
        for (Stage band : banded.reversed()) {
            if (band.writes().stream().map(Write::buffer).anyMatch(read::contains)) {
                bands.addFirst(band);
                read.addAll(band.reads());
            }
        }
        return bands;
    }

    CommandList commands(Machine machine, Settings settings, int phase, long task, List<Storage> storages) {
        return graph.exclusively(() -> {
            Stage whole = phases.get(phase).stage();
            List<Stage> own = new ArrayList<>(bandsOf(whole));
            own.add(partition(phase).block(whole, task));
            List<Buffer> inputs = new ArrayList<>(arrays);
            whole.writes().forEach(write -> inputs.remove(write.buffer()));
            CommandListBuilder builder = new CommandListBuilder(machine, settings, storageBytes, arrays, storages);
            return builder.inBoxes(
                    Passes.inBands(own, inputs, storageBytes, Plan.storageLimit(machine, settings)), lowered.sites());
        });
    }
}
