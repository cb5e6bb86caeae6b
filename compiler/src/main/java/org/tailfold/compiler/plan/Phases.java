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
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.lower.Lowered;
import org.tailfold.compiler.lower.Lowering;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.runtime.Blocks;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** A formula as phases of tasks. The same formula, storage limit and numbers of tasks give the same cut on any device. */
final class Phases {
    /** How many tasks the stage with this number should have. */
    interface Sizing {
        long tasks(int stage, Executable.Work work, double writtenBytes);
    }

    /** A box of the array with this number. */
    record Piece(int array, Layout layout, Box box, String name) {}

    private static final int LARGEST_PIECE = 1 << 21;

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

    Phases(Formula formula, Settings settings, long storageBytes, Sizing sizing) {
        this.formula = formula;
        this.settings = settings;
        this.storageBytes = storageBytes;
        this.lowered = graph.exclusively(() -> Lowering.of(graph, formula, settings, storageBytes));
        arrays.addAll(lowered.inputs());
        arrays.addAll(lowered.outputs());
        graph.exclusively(() -> {
            List<Stage> stages = Passes.beforeBands(lowered, storageBytes);
            for (int number = 0; number < stages.size(); number++) {
                add(stages.get(number), number, sizing);
            }
            return stages;
        });
    }

    static Phases of(Job.OfPhase job) {
        return new Phases(
                job.formula(),
                job.settings(),
                job.storageBytes(),
                (stage, _, _) -> Objects.requireNonNull(job.tasksOfStages().get(stage)));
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
        if (stage.isBanded()) {
            banded.add(stage);
            return;
        }
        long tasks = sizing.tasks(number, withBands(stage), writtenBytes(stage));
        tasksOfStages.put(number, tasks);
        for (Phase phase : Phase.of(stage, tasks, storageBytes)) {
            phases.add(phase);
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

    private static double writtenBytes(Stage stage) {
        return stage.writes().stream()
                .mapToDouble(write -> (double) write.buffer().layout().denseBytes())
                .sum();
    }

    int count() {
        return phases.size();
    }

    long tasks(int phase) {
        return phases.get(phase).tasks();
    }

    Executable.Work work(int phase) {
        return works.get(phase);
    }

    /** The inputs, the outputs, and then what phases pass to later ones. */
    List<Buffer> arrays() {
        return arrays;
    }

    /** Whether this phase or a later one reads the array. */
    boolean isReadFrom(int phase, int array) {
        return graph.exclusively(
                () -> Stream.concat(banded.stream(), phases.stream().skip(phase).map(Phase::stage))
                        .anyMatch(stage -> stage.reads().contains(arrays.get(array))));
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

    /** What a task writes, in pieces of a few megabytes. */
    List<Piece> written(int phase, long task) {
        Map<Buffer, Box> boxes = graph.exclusively(() -> Blocks.boxes(
                phases.get(phase).task(task).writes().stream().map(Write::place).toList()));
        List<Piece> pieces = new ArrayList<>();
        boxes.forEach((buffer, whole) -> {
            int array = arrays.indexOf(buffer);
            for (Box box : whole.pieces(LARGEST_PIECE)) {
                String name = array + " " + buffer.name() + " " + buffer.element()
                        + buffer.layout().shape() + " at " + box.origin() + box.shape();
                pieces.add(new Piece(array, buffer.layout().slice(box), box, name));
            }
        });
        return pieces;
    }

    CommandList commands(Machine machine, Settings settings, int phase, long task, List<Storage> storages) {
        return graph.exclusively(() -> {
            List<Stage> stages = new ArrayList<>(bandsOf(phases.get(phase).stage()));
            stages.add(phases.get(phase).task(task));
            List<Buffer> inputs = new ArrayList<>(arrays);
            stages.getLast().writes().forEach(write -> inputs.remove(write.buffer()));
            CommandListBuilder builder = new CommandListBuilder(machine, settings, storageBytes, arrays, storages);
            return builder.inBoxes(
                    Passes.inBands(stages, inputs, storageBytes, Plan.storageLimit(machine, settings)),
                    lowered.sites());
        });
    }
}
