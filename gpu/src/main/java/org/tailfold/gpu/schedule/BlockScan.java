package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.slide.Sides;
import org.tailfold.compiler.slide.Stretches;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * Running totals along a contiguous axis: a group takes a stretch, a tile at a time. Terms and results pass through
 * shared memory, so that loads and stores combine while each thread adds up neighbouring terms. The threads' totals merge
 * in a fixed tree.
 */
final class BlockScan {
    /** A tile is {@code threads} times {@code each} outputs. */
    private record Shape(int threads, int each) {
        int tile() {
            return threads * each;
        }

        /** A spare element after each warp's worth keeps a warp on different banks, in both of its orders. */
        long padded() {
            return (long) tile() + tile() / GpuTuning.WARP;
        }
    }

    /**
     * A stage's writes, cut where they pass through shared memory.
     *
     * @param results the largest parts that depend on the state alone
     */
    private record Ending(Stage stage, List<Expr> state, List<Expr> results) {
        static Ending of(Stage stage) {
            Accumulation folds = stage.accumulation().orElseThrow();
            List<Expr> state = stage.graph().fresh(folds.stateSlots());
            Stage ending = stage.replacing(folds.results(state));
            Predicate<Expr> isOfState = node -> node.variables().stream()
                    .allMatch(variable -> state.contains(node.graph().of(variable)));
            return new Ending(
                    ending,
                    state,
                    Walk.nodes(ending.roots(), isOfState.negate()).stream()
                            .filter(isOfState.and(node -> !node.variables().isEmpty()))
                            .toList());
        }
    }

    private final Stretches stretches;
    private final Shape shape;
    private final Accumulation folds;
    private final Code code;
    private final ThreadBinding binding;
    private final Sides sides;
    private final Ending ending;

    private BlockScan(Stretches stretches, Shape shape, GpuTarget target) {
        this.stretches = stretches;
        this.shape = shape;
        this.folds = stretches.stage().accumulation().orElseThrow();
        this.code = target.code(stretches.stage().graph());
        Axis fromEnd = Axis.of(code.graph(), "stretch", stretches.stretch().length());
        this.binding = new ThreadBinding(
                code,
                Schedule.of(
                                "running total along " + stretches.axis().name(),
                                "A block takes up to " + stretches.size()
                                        + " neighbouring outputs, and starts from the total of all before them. Its threads' totals merge in a fixed order.")
                        .onGrid(StrideAnalysis.withLast(
                                Axis.without(stretches.stage().axes(), stretches.axis()), fromEnd))
                        .split(stretches.axis(), SERIAL.rest(), THREADS.of(shape.threads), REGISTERS.of(shape.each)));
        // The pass for the stretches' totals has left the last terms in the cache.
        code.define(stretches.stretch().index(), fromEnd.count().minus(1).minus(fromEnd.index()));
        this.sides =
                stretches.ways(code.let("core", stretches.core())).getLast().sides();
        this.ending = Ending.of(stretches.stage());
    }

    /** The outputs for a group, or empty if a thread for each stretch is better. */
    static OptionalInt stretch(Stage stage, Axis axis, GpuTarget target) {
        Shape shape = shape(stage, axis, target).orElse(null);
        if (shape == null) {
            return OptionalInt.empty();
        }
        // A group that takes a whole row needs no pass for the totals before it.
        boolean takesRow = stage.points() / axis.length()
                        >= (long) GpuTuning.SCANS_PER_UNIT * target.limits().units()
                && axis.length() <= GpuTuning.LONGEST_SCANNED_ROW;
        return OptionalInt.of(Math.max(shape.tile(), takesRow ? Teams.powerOfTwoFrom((double) axis.length()) : 0));
    }

    static Optional<Launch> launch(Stretches stretches, GpuTarget target) {
        return stretches.sliding().isWindow()
                ? Optional.empty()
                : shape(stretches.stage(), stretches.axis(), target)
                        .map(shape -> new BlockScan(stretches, shape, target).launch());
    }

    private static Optional<Shape> shape(Stage stage, Axis axis, GpuTarget target) {
        Accumulation folds = stage.accumulation().orElseThrow();
        Graph graph = stage.graph();
        boolean suits = axis.length() >= GpuTuning.SHORTEST_SCANNED_ROW
                && stage.writes().stream().allMatch(write -> write.place().isContiguous(axis.variable()))
                && StrideAnalysis.contiguousAxis(stage.loads(), folds.index(), Axis.without(stage.axes(), axis)) < 0
                && stage.folds()
                        .containsAll(Walk.nodes(stage.roots()).stream()
                                .filter(Walk::isFold)
                                .toList())
                && folds.stepCost() <= GpuTuning.CHEAP_POINT
                && Walk.cost(folds.merge(graph.fresh(folds.stateSlots()), graph.fresh(folds.stateSlots())))
                        <= GpuTuning.CHEAP_MERGE;
        if (!suits) {
            return Optional.empty();
        }
        long bytes = StructOfArrays.local("term", varying(folds.inputs()), 1).bytes()
                + StructOfArrays.local("result", Ending.of(stage).results, 1).bytes();
        long stateBytes = 2L * Long.BYTES * folds.stateSlots().size();
        int threads = target.groupSize(GpuTuning.SCAN_GROUP_SIZE, stateBytes);
        for (int each = GpuTuning.MOST_SCANNED_EACH; each >= GpuTuning.FEWEST_SCANNED_EACH; each /= 2) {
            Shape shape = new Shape(threads, each);
            if (threads >= GpuTuning.WARP
                    && (shape.tile() / 2 < axis.length() || each == GpuTuning.FEWEST_SCANNED_EACH)
                    && shape.padded() * bytes + threads * stateBytes
                            <= target.limits().localBytes() / 2) {
                return Optional.of(shape);
            }
        }
        return Optional.empty();
    }

    private static List<Expr> varying(List<Expr> inputs) {
        return inputs.stream().filter(input -> !input.isKnown()).distinct().toList();
    }

    private Launch launch() {
        Graph graph = code.graph();
        List<Expr> before = code.declare(folds.stateSlots(), sides.core());
        Expr outputs = code.let("outputs", sides.outputs());
        if (stretches.size() == shape.tile()) {
            tile(graph.integer(0), before);
        } else {
            code.loop("start", graph.integer(0), outputs, graph.integer(shape.tile()), 1, start -> tile(start, before));
        }
        return binding.launch(stretches.stage());
    }

    /** Does the outputs from one on, and adds their terms to the state before them. */
    private void tile(Expr start, List<Expr> before) {
        Expr left =
                code.let("left", stretches.axis().count().minus(sides.first()).minus(start));
        List<List<Expr>> terms = ownTerms(start);
        // The axis's last output has no term after it.
        IntFunction<Expr> isTerm =
                at -> binding.thread().times(shape.each).plus(at + 1L).less(left);
        List<Expr> run = folds.emptyRun();
        for (int at = 0; at < shape.each; at++) {
            // The sequence may take the fold's terms backwards.
            run = Accumulation.select(isTerm.apply(at), folds.stepInAnyOrder(run, terms.get(at)), run);
        }
        List<Expr> state = scanned(folds.widen(run), before);
        StructOfArrays results = StructOfArrays.local("result", ending.results, shape.padded());
        for (int at = 0; at < shape.each; at++) {
            code.store(results.set(Walk.replace(ending.results, Walk.zip(ending.state, state)), own(at)));
            if (at + 1 < shape.each) {
                List<Expr> after = sides.step(state, terms.get(at));
                code.when(isTerm.apply(at), () -> code.assign(state, after));
            }
        }
        code.add(new Statement.Barrier());
        for (int turn = 0; turn < shape.each; turn++) {
            Expr output = sides.first().plus(start).plus(inTurn(turn));
            Stage point = ending.stage
                    .replacing(Walk.zip(ending.results, results.at(slotInTurn(turn))))
                    .replacing(Map.of(stretches.axis().index(), stretches.indexOf(output)));
            code.when(inTurn(turn).less(left), () -> code.finish(point));
        }
    }

    /** The folds' inputs for each of this thread's neighbouring terms. */
    private List<List<Expr>> ownTerms(Expr start) {
        Expr last = stretches.axis().count().minus(2);
        Expr number = code.graph().index("term", last.plus(1));
        List<Expr> inputs = sides.right(number.minus(sides.first()));
        List<Expr> varying = varying(inputs);
        StructOfArrays terms = StructOfArrays.local("term", varying, shape.padded());
        List<Write> writes = new ArrayList<>();
        for (int turn = 0; turn < shape.each; turn++) {
            Expr position = sides.first().plus(start).plus(inTurn(turn)).min(last);
            writes.addAll(terms.set(
                    code.let("term", Walk.replace(varying, Map.of(number, position))), slotInTurn(turn)));
        }
        code.store(writes);
        code.add(new Statement.Barrier());
        return IntStream.range(0, shape.each)
                .mapToObj(at -> Walk.replace(inputs, Walk.zip(varying, code.let("term", terms.at(own(at))))))
                .toList();
    }

    /** Given each thread's total, returns variables with the state before its terms, and moves {@code before} past all. */
    private List<Expr> scanned(List<Expr> total, List<Expr> before) {
        Expr thread = binding.thread();
        StructOfArrays totals =
                StructOfArrays.ofSlots("scan", Buffer.Role.LOCAL, folds.stateSlots(), 2L * shape.threads);
        List<Expr> state = code.declare(folds.stateSlots(), total);
        int half = 0;
        for (int gap = 1; ; gap *= 2) {
            code.store(totals.set(state, thread.plus(half)));
            code.add(new Statement.Barrier());
            if (gap == shape.threads) {
                break;
            }
            List<Expr> earlier = totals.at(thread.plus(half - gap));
            code.when(thread.less(gap).not(), () -> code.assign(state, folds.merge(earlier, state)));
            half = shape.threads - half;
        }
        List<Expr> earlier = totals.at(thread.plus(half - 1));
        code.assign(state, before);
        code.when(thread.less(1).not(), () -> code.assign(state, folds.merge(before, earlier)));
        if (stretches.size() > shape.tile()) {
            code.assign(before, folds.merge(before, totals.at(thread.constant(half + shape.threads - 1))));
        }
        return state;
    }

    /** A position in the tile, where neighbouring threads take neighbouring ones. */
    private Expr inTurn(int turn) {
        return binding.thread().plus((long) turn * shape.threads);
    }

    private Expr slotInTurn(int turn) {
        return slot(binding.thread()).plus((long) turn * (shape.threads + shape.threads / GpuTuning.WARP));
    }

    /** The slot of one of this thread's neighbouring terms. */
    private Expr own(int at) {
        return slot(binding.thread().times(shape.each)).plus(at);
    }

    private static Expr slot(Expr position) {
        return position.plus(position.over(GpuTuning.WARP));
    }
}
