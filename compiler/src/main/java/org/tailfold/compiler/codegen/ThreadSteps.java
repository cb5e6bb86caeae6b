package org.tailfold.compiler.codegen;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Stepping;
import org.tailfold.compiler.stage.Write;

/**
 * Recurrences on a card: a thread takes a series. Where steps are neighbours in memory, a group moves a slab of them
 * through shared memory, so that its loads and stores combine.
 */
final class ThreadSteps {
    private final Stepping node;
    private final Schedule schedule;
    private final Code code;
    private final Graph graph;
    private final ThreadBinding binding;
    private final StepCode step;
    private final AxisSplit split;
    private final int slab;
    private final List<Axis> across;

    private ThreadSteps(Stepping node, Schedule schedule, Target target) {
        this.node = node;
        this.schedule = schedule;
        this.graph = node.stage().graph();
        this.code = target.code(graph);
        this.binding = new ThreadBinding(code, schedule);
        this.step = new StepCode(node, binding, binding.thread());
        this.split = schedule.splitOf(step.index()).orElseThrow();
        this.slab = (int) (split.blockSize() / split.parts().get(1).size());
        this.across = schedule.splitWith(Level.THREADS).map(AxisSplit::axes).orElse(List.of());
    }

    /** Steps that the schedule cuts into rounds take a launch each, between which a run can be cancelled. */
    static List<Launch> launches(
            Stepping node, Schedule schedule, Target target, Function<Stage, List<Launch>> compiler) {
        ThreadSteps kernel = new ThreadSteps(node, schedule, target);
        Graph graph = kernel.graph;
        long rounds = Math.ceilDiv(node.steps().length(), kernel.split.blockSize());
        Buffer counter = Buffer.holding("round", Buffer.Role.TEMPORARY, Type.INT, Interval.below(rounds), List.of());
        kernel.write(rounds == 1 ? graph.integer(0) : graph.load(counter, List.of()));
        Launch launch = kernel.binding.launch(node.stage());
        return rounds == 1
                ? List.of(launch)
                : new Launch.Rounds(counter, rounds).of(List.of(launch.sharedBy(rounds)), graph, compiler);
    }

    /** The indices of a member of this group. Those past the end repeat the last point. */
    private Map<Expr, Expr> pointOf(Expr member) {
        Expr point = binding.group().times(binding.groupSize()).plus(member);
        return Axis.indicesOf(across, point.min(graph.argument("last", Axis.points(across) - 1)));
    }

    private void write(Expr round) {
        Map<Expr, Expr> own = new HashMap<>();
        pointOf(binding.thread())
                .forEach((index, value) ->
                        own.put(index, code.let(index.asVariable().name(), value)));
        List<Expr> fixed = step.invariants();
        own.putAll(Walk.zip(fixed, code.let("fixed", Walk.replace(fixed, own))));

        Expr count = node.steps().count();
        Expr each = graph.argument("steps_each", split.blockSize());
        Expr first = code.let("first", round.times(each));
        Expr end = round.isKnown() ? count : code.let("end", first.plus(each).min(count));
        List<Reducer.Slot> slots =
                Stream.concat(step.slots().stream(), step.totalSlots().stream()).toList();
        List<Expr> variables = code.declare(slots, graph.initial(slots));
        own.putAll(Walk.zip(
                Stream.concat(step.state().stream(), step.totals().stream()).toList(), variables));
        StructOfArrays carried = StructOfArrays.ofSlots(
                "carried", Buffer.Role.TEMPORARY, slots, schedule.groups() * binding.groupSize());
        Expr thread = binding.group().times(binding.groupSize()).plus(binding.thread());

        code.when(first.less(1).not(), () -> code.assign(variables, carried.at(thread)));
        if (step.totals().isEmpty() && !split.has(Level.STAGED)) {
            code.loop("step", first, end, graph.integer(1), unroll(), at -> take(own, at, step.afterStep()));
        } else {
            code.loop("start", first, end, graph.integer(slab), 1, start -> takeSlab(own, start, end));
        }
        code.when(end.less(count), () -> code.store(carried.set(variables, thread)));
        code.when(end.less(count).not(), () -> code.finish(step.atEnd().replacing(own)));
    }

    private int unroll() {
        return split.size(Level.UNROLLED);
    }

    private void take(Map<Expr, Expr> own, Expr at, Stage writing) {
        Map<Expr, Expr> here = ThreadBinding.joined(own, Map.of(step.index(), at));
        code.assign(Walk.replace(step.state(), own), Walk.replace(step.next(), here));
        code.finish(writing.replacing(here));
    }

    private void takeSlab(Map<Expr, Expr> own, Expr start, Expr end) {
        Expr rows = code.declare("rows", new Interval(1, slab), end.minus(start).min(slab));
        // An odd row length keeps the threads on different banks.
        TurnedSteps tile = new TurnedSteps(node, step, schedule, List.of((long) binding.groupSize(), slab + 1L));
        if (tile.hasLoads()) {
            together(start, rows, tile::filling);
        }
        if (split.has(Level.STAGED)) {
            code.add(new Statement.Barrier());
        }
        code.loop(
                "row",
                graph.integer(0),
                rows,
                graph.integer(1),
                unroll(),
                row -> take(
                        ThreadBinding.joined(own, tile.loads(binding.thread(), row)),
                        stepAt(start, row),
                        tile.afterStep(binding.thread(), row)));
        if (split.has(Level.STAGED)) {
            code.add(new Statement.Barrier());
        }
        if (tile.hasWrites()) {
            together(start, rows, tile::emptying);
        }
        if (!step.totals().isEmpty()) {
            code.assign(Walk.replace(step.totals(), own), Walk.replace(step.flushed(), own));
            code.assign(Walk.replace(step.runs(), own), step.emptyRuns());
        }
    }

    private Expr stepAt(Expr start, Expr row) {
        return code.declare("step", step.index().range(), start.plus(row));
    }

    /** Neighbouring threads take neighbouring steps of one member. Rows past the end repeat the last. */
    private void together(Expr start, Expr rows, BiFunction<Expr, Expr, List<Write>> writesAt) {
        int members = binding.groupSize() / slab;
        Expr row = code.let("row", binding.thread().remainder(slab).min(rows.minus(1)));
        Expr at = stepAt(start, row);
        code.loop("pass", graph.integer(0), graph.integer(slab), graph.integer(1), slab / 4, pass -> {
            Expr member = pass.times(members).plus(binding.thread().over(slab));
            List<Write> writes = writesAt.apply(member, row);
            Map<Expr, Expr> here = ThreadBinding.joined(pointOf(member), Map.of(step.index(), at));
            code.store(Write.replacing(writes, here));
        });
    }
}
