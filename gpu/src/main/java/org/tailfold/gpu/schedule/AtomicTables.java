package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.HistogramStrategy;
import org.tailfold.compiler.group.IntegerPasses;
import org.tailfold.compiler.group.IntegerPasses.Total;
import org.tailfold.compiler.group.Nest;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * For reducers that are {@link IntegerPasses}: all threads share one table, atomically, through their block's
 * {@link TableCache}. A block takes a box of rows and columns. Each thread holds a few columns, and goes down the rows.
 *
 * @param axes the stage's, in the order of the tables
 */
record AtomicTables(Groups groups, Nest nest, List<Axis> axes, IntegerPasses passes, GpuTarget target)
        implements HistogramStrategy {

    /** Empty where a reducer has no such form, or the later passes would cost more than other tables do. */
    static Optional<HistogramStrategy> of(Groups groups, GpuTarget target) {
        Nest nest = Nest.of(groups, GpuTuning.FEWEST_COLUMNS);
        List<Axis> axes = StrideAnalysis.withLast(
                groups.stage().axes(),
                groups.vectorAxis().orElse(groups.grouping().axis()));
        double affordable = groups.bins() <= GpuTuning.MOST_PRIVATE_BINS
                ? GpuTuning.PRIVATE_SLOT_COST * groups.folds().stateSlots().size()
                : GpuTuning.BLOCK_TERM_COST;
        double passCost = GpuTuning.ATOMIC_TERM_COST + Walk.cost(groups.folds().inputs());
        return IntegerPasses.of(groups, nest, axes)
                .filter(passes -> passes.tables() <= GpuTuning.MOST_ATOMIC_TABLES
                        && passes.bytes() <= target.context().scratchBytes()
                        && (passes.count() - 1) * passCost <= affordable)
                .map(passes -> new AtomicTables(groups, nest, axes, passes, target));
    }

    @Override
    public List<Launch> launches(Function<Stage, List<Launch>> compiler) {
        return passes.launches(this::launch, compiler);
    }

    private Launch launch(List<Total> totals) {
        Graph graph = groups.stage().graph();
        Axis bins = groups.grouping().axis();
        List<Expr> values = Stream.concat(
                        Stream.of(nest.bin(), nest.belongs()),
                        totals.stream().map(total -> Walk.replace(total.amount(), Map.of(bins.index(), nest.bin()))))
                .toList();
        TermBlocks blocks = TermBlocks.choose(groups, nest, totals, Walk.cost(values), target);
        Axis rowPart = Axis.of(graph, "rows", Math.ceilDiv(nest.row().length(), blocks.rows()));
        Axis columnPart = Axis.of(graph, "columns", Math.ceilDiv(nest.column().length(), blocks.columns()));
        Axis slice = Axis.of(graph, "slice", Math.ceilDiv(groups.sets(), blocks.width()));

        Code code = target.code(graph);
        ThreadBinding binding = new ThreadBinding(
                code,
                Schedule.of("tables")
                        .onGrid(List.of(rowPart, columnPart, slice))
                        .split(nest.column(), SERIAL.rest(), THREADS.of(blocks.size())));
        Expr lane = code.let("lane", binding.thread().over(blocks.width()));
        Expr member = code.let("member", binding.thread().remainder(blocks.width()));
        Expr set = slice.index().times(blocks.width()).plus(member);
        Expr sets = graph.argument("sets", groups.sets());
        code.defineIndices(Axis.without(axes, bins), set.min(sets.minus(1)));
        Expr hasPoint = code.let("has_point", set.less(sets).and(lane.less(blocks.lanes())));
        Span rows = Span.of(code, nest.row(), rowPart, blocks.rows());
        Span columns = Span.of(code, nest.column(), columnPart, blocks.columns());

        TableCache cache = new TableCache(code, blocks, lane, member, bins, axes, totals);
        Expr sample = Walk.replace(nest.bin(), Map.of(nest.row().index(), rows.sample(lane, blocks.lanes())));
        cache.open(Walk.replace(sample, Map.of(nest.column().index(), columns.sample(lane, blocks.lanes()))));
        Expr step = graph.integer((long) blocks.lanes() * blocks.held());
        code.when(
                hasPoint,
                () -> code.loop("column", columns.first.plus(lane), columns.end, step, 0, first -> {
                    List<Expr> places = Stream.iterate(first, place -> place.plus(blocks.lanes()))
                            .limit(blocks.held())
                            .toList();
                    addColumns(code, cache, atColumns(values, places), rows, places, columns.end);
                }));
        cache.flush(hasPoint);
        return Launch.of(groups.stage(), binding.kernel(groups.stage().name()), groups.schedule(reason()));
    }

    /** A block's part of an axis. */
    private record Span(Expr first, Expr end, long length) {
        static Span of(Code code, Axis axis, Axis part, long length) {
            Expr each = code.graph().argument(axis.name() + "s_each", length);
            Expr first = code.let("first", part.index().times(each));
            return new Span(first, code.let("end", first.plus(each).min(axis.count())), length);
        }

        /** Spread evenly. */
        Expr sample(Expr lane, int lanes) {
            return first.plus(
                            lane.times(first.graph().argument("length", length)).over(lanes))
                    .min(end.minus(1));
        }
    }

    private void addColumns(Code code, TableCache cache, List<Expr> values, Span rows, List<Expr> places, Expr end) {
        List<Expr> inRow = nest.row().length() > 1
                ? Invariants.hoisted(code, values, nest.row().variable())
                : values;
        Expr meetsRow = nest.firstColumn()
                .atMost(places.getLast())
                .and(places.getFirst().less(nest.endOfColumns()));
        code.loop("row", rows.first, rows.end, code.graph().integer(1), 0, row -> {
            code.define(nest.row().index(), row);
            code.when(meetsRow, () -> add(code, cache, inRow, places, end));
        });
    }

    private List<Expr> atColumns(List<Expr> values, List<Expr> places) {
        Expr last = nest.column().count().minus(1);
        return places.stream()
                .flatMap(place -> Walk.replace(values, Map.of(nest.column().index(), place.min(last))).stream())
                .toList();
    }

    /** Loads come first for all of a thread's columns, so that they are in flight together. */
    private static void add(Code code, TableCache cache, List<Expr> all, List<Expr> places, Expr end) {
        int each = all.size() / places.size();
        List<Expr> early = new ArrayList<>(Walk.nodes(all, node -> !node.isKnown() && !Walk.isFold(node)).stream()
                .filter(node -> Walk.isFold(node) || node.head() instanceof Head.Load)
                .toList());
        for (int at = 0; at < all.size(); at += each) {
            early.addAll(all.subList(at, at + 2));
        }
        List<Expr> ready = Walk.replace(all, Walk.zip(early, code.let("early", early)));
        for (int at = 0; at < places.size(); at++) {
            List<Expr> own = ready.subList(at * each, (at + 1) * each);
            code.when(
                    places.get(at).less(end).and(own.get(1)),
                    () -> cache.add(own.getFirst(), code.let("amount", own.subList(2, own.size()))));
        }
    }

    private String reason() {
        return passes.count() == 1
                ? "Integers combine in any order, so all threads share a table."
                : String.format(
                        Locale.ROOT,
                        "In each of %d passes the terms become integers, which combine in any order, so all threads share a table.",
                        passes.count());
    }
}
