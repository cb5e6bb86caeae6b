package org.tailfold.gpu.strategy;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Columns;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;

/**
 * For terms that are generated from one array along the outputs and another along the reduced index. Each thread keeps
 * a few outputs in registers. What depends on the reduced index alone is worked out once for a group, into local
 * memory. A run first takes the polynomials on trust, and is done again if an argument was outside their domain.
 */
record AllPairs(Target target, Axis axis, int size, int each) implements FoldStrategy {
    private static final int GROUP_SIZE = 128;
    private static final int RUN = 32;

    /** Operations in the unrolled loop. On an H200, the sweep takes 12.8 ms with 400, 12.6 with 800, and 12.3 with 1600. */
    private static final int LONGEST_BODY = 1600;

    private static final int MOST_STAGED = 16;
    private static final int FEWEST_OUTPUTS = 96;

    static Optional<FoldStrategy> of(Stage stage, Accumulation folds, double terms, Target target) {
        List<Expr> loads = Walk.loads(folds.inputs());
        int size = target.groupSize(GROUP_SIZE, (long) Long.BYTES * MOST_STAGED);
        return Traffic.inMemoryOrder(stage).reversed().stream()
                .filter(axis -> axis.length() >= FEWEST_OUTPUTS
                        && terms >= RUN / 2.0
                        && !folds.count().uses(axis.variable()))
                .filter(axis ->
                        loads.stream().noneMatch(load -> load.uses(axis.variable()) && load.uses(folds.variable())))
                .filter(axis -> folds.inputs().stream().anyMatch(input -> input.uses(axis.variable())))
                .findFirst()
                .map(axis -> new AllPairs(target, axis, size, outputsEach(axis, folds, size)));
    }

    /** More outputs share each load from local memory, and cost registers. */
    private static int outputsEach(Axis axis, Accumulation folds, int size) {
        int each = 4;
        while (each > 1
                && (each * folds.stateSlots().size() > 16
                        || each * folds.stepCost() > 400
                        || axis.length() < 4L * size * each)) {
            each /= 2;
        }
        return each;
    }

    @Override
    public long groups(Stage stage) {
        return stage.points() / axis.length() * Math.ceilDiv(axis.length(), size * each);
    }

    @Override
    public long enoughGroups() {
        return 4 * target.residentThreads() / size;
    }

    @Override
    public int fewestTerms() {
        return 512;
    }

    @Override
    public int grain() {
        return RUN;
    }

    @Override
    public Launch launch(Stage stage) {
        Graph graph = stage.graph();
        Grid grid = Grid.of(graph, groups(stage), size);
        Code code = target.code(graph);
        Axis strips = Axis.of(graph, "strip", Math.ceilDiv(axis.length(), size * each));
        code.defineIndices(
                Traffic.withLast(
                        stage.axes().stream()
                                .filter(other -> !other.equals(axis))
                                .toList(),
                        strips),
                grid.group());
        Expr first = strips.index().times((long) size * each).plus(grid.thread());
        Stage own = stage.atEach(IntStream.range(0, each)
                .mapToObj(at -> Map.of(
                        axis.index(),
                        first.plus((long) at * size).min(axis.count().minus(1))))
                .toList());
        Accumulation folds = own.accumulation().orElseThrow();

        List<Expr> ofTerm = Invariants.of(folds.inputs(), grid.thread().asVariable()).stream()
                .filter(part -> part.uses(folds.variable()))
                .toList();
        List<Expr> staged = ofTerm.size() <= MOST_STAGED ? ofTerm : List.of();
        Columns tile = Columns.local("tile", staged, size);
        Expr start = graph.index("start", folds.count());
        Expr row = graph.index("row", graph.integer(size));
        Map<Expr, Expr> inTile = new HashMap<>(Walk.zip(staged, tile.at(row)));
        inTile.put(folds.index(), start.plus(row));
        List<Expr> inputs =
                Invariants.hoisted(code, Walk.replace(folds.inputs(), inTile), start.asVariable(), row.asVariable());

        Expr count = code.let("count", folds.count());
        List<Expr> state = code.declare(folds.stateSlots(), folds.emptyState());
        code.loop("first", graph.integer(0), count, graph.integer(size), 1, tileStart -> {
            code.define(start, tileStart);
            code.add(new Statement.Barrier());
            code.store(tile.set(
                    Walk.replace(
                            staged,
                            Map.of(folds.index(), start.plus(grid.thread()).min(count.minus(1)))),
                    grid.thread()));
            code.add(new Statement.Barrier());
            Expr rows = code.declare(
                    "rows", new Interval(1, size), count.minus(start).min(size));
            code.loop("from", graph.integer(0), rows, graph.integer(RUN), 1, from -> {
                Function<Expr, List<Expr>> inputsAt = at -> Walk.replace(inputs, Map.of(row, from.plus(at)));
                code.assign(state, folds.flush(state, run(code, folds, rows.minus(from), inputsAt)));
            });
        });
        code.finish(own.replacing(folds.results(state)));
        return grid.launch(
                stage,
                code,
                "all pairs of " + axis.name() + " and " + folds.variable().name(),
                "No term is read from memory. A thread keeps " + each + " values of " + axis.name()
                        + " in registers, and " + staged.size() + " values that depend on "
                        + folds.variable().name() + " alone pass through shared memory.",
                "Blocks are small and many, so that the last wave wastes little. Threads past the end repeat the last output.",
                "Runs of " + RUN + " terms join wider totals, which keeps both the accuracy and the speed.");
    }

    /** A whole run has a fixed length and no branch. A short one, or one that met a rare argument, takes the careful loop. */
    private List<Expr> run(Code code, Accumulation folds, Expr left, Function<Expr, List<Expr>> inputsAt) {
        Graph graph = code.graph();
        List<Expr> run = code.declare(folds.runSlots(), folds.emptyRun());
        Expr isDone = code.declare("done", Interval.ANY, left.less(RUN).not());
        int unroll = Integer.highestOneBit(Math.clamp((long) (LONGEST_BODY / folds.stepCost()), 1, 8));
        code.when(
                isDone,
                () -> code.loop("k", graph.integer(0), graph.integer(RUN), graph.integer(1), unroll, at -> {
                    List<Expr> trusted = new ArrayList<>(List.of(isDone));
                    List<Expr> after = Walk.rewrite(code.prepare(folds.step(run, inputsAt.apply(at))), node -> {
                        if (node.is(Op.SPECULATE)) {
                            trusted.add(node.operand(0));
                        }
                        return node.is(Op.SPECULATE) ? node.operand(1) : node;
                    });
                    code.assign(
                            Stream.concat(run.stream(), Stream.of(isDone)).toList(),
                            Stream.concat(after.stream(), Stream.of(Conditions.all(graph, trusted)))
                                    .toList());
                }));
        code.when(isDone.not(), () -> {
            code.assign(run, folds.emptyRun());
            code.loop(
                    "k",
                    graph.integer(0),
                    left.min(RUN),
                    graph.integer(1),
                    1,
                    at -> code.assign(run, folds.step(run, inputsAt.apply(at))));
        });
        return run;
    }
}
