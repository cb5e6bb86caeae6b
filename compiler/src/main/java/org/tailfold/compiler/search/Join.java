package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.plan.OperationCount;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;

/**
 * For an equation whose summands fall into groups that share no index. The residues of one side go into a hash table;
 * each point of the other side probes it, and the whole test runs only where both residues match. The probing side is
 * an outer and an inner part, each tabulated, so a probe costs an addition and a look at a bit filter.
 */
final class Join implements Sweep {
    /** Safe primes, under which powers seldom collide; small enough that two residues add in 32 bits. */
    static final List<Long> MODULI = List.of(1_073_740_439L, 1_073_740_127L);

    /** A probe's time, at a device's peak: 260 on an H200 with a table of 63,007, and 560 with one of 998,000. */
    private static final int OPERATIONS_PER_PROBE = 260;

    private static final int OPERATIONS_PER_UNCACHED_PROBE = 560;
    private static final int LARGEST_CACHED_TABLE = 1 << 18;

    private final LoweredSearch search;
    private final Graph graph;
    private final JoinSides sides;
    private final Hits hits;
    private final int lanes;
    private final List<Long> moduli;
    private final List<Assignment> tables = new ArrayList<>();
    private final List<Expr> outerKeys;
    private final Expr innerStart;
    private final Expr tabledStart;
    private final List<Buffer> innerKeys;
    private final List<Buffer> tabledKeys;
    private final ResidueTable table;

    Join(LoweredSearch search, JoinSides sides, int mostLanes, Hits hits) {
        this.search = search;
        this.graph = search.test().graph();
        this.sides = sides;
        this.hits = hits;
        this.lanes = Integer.highestOneBit(Math.clamp(sides.sliceLength(sides.inner()) / 8, 1, mostLanes));
        this.moduli = MODULI.stream()
                .map(modulus -> Long.getLong("tailfold.search.modulus", modulus))
                .toList();
        JoinSides.Part outer = sides.outer();
        this.outerKeys = sides.slices(outer) == 1 && sides.inner().points() > 1
                ? tabulate("outer", outer, graph.integer(0), false).stream()
                        .map(keys -> graph.load(keys, List.of(number(outer))))
                        .toList()
                : keys(outer, false);
        Expr innerSlices = graph.argument("inner_slices", sides.slices(sides.inner()));
        this.innerStart = start(sides.inner(), hits.pass(graph).remainder(innerSlices));
        this.tabledStart = start(sides.tabled(), hits.pass(graph).over(innerSlices));
        this.innerKeys = tabulate("inner", sides.inner(), innerStart, false);
        this.tabledKeys = tabulate("tabled", sides.tabled(), tabledStart, true);
        this.table = new ResidueTable((int) sides.sliceLength(sides.tabled()));
    }

    /** The first point of a part's slice. */
    private Expr start(JoinSides.Part part, Expr slice) {
        return sides.slices(part) == 1
                ? graph.integer(0)
                : slice.min(graph.argument("last_slice", sides.slices(part) - 1))
                        .times(graph.argument("slice_length", sides.sliceLength(part)));
    }

    /** The part's sum, from 0 up to each modulus. */
    private List<Expr> keys(JoinSides.Part part, boolean isNegated) {
        return moduli.stream()
                .map(graph::integer)
                .map(modulus -> {
                    Expr sum = part.summands().stream()
                            .map(summand -> summand.apply(modulus))
                            .reduce(graph.integer(0), Expr::plus);
                    return sum.times(isNegated ? -1 : 1)
                            .remainder(modulus)
                            .plus(modulus)
                            .remainder(modulus)
                            .max(0);
                })
                .toList();
    }

    private List<Buffer> tabulate(String name, JoinSides.Part part, Expr start, boolean isNegated) {
        Axis point = Axis.of(graph, "point", sides.sliceLength(part));
        List<Buffer> buffers = new ArrayList<>();
        for (Expr key :
                Walk.replace(keys(part, isNegated), Axis.indicesOf(part.axes(), point(part, start, point.index())))) {
            Interval range = Interval.below(moduli.get(buffers.size()));
            buffers.add(
                    Buffer.holding(name + "_residue", Buffer.Role.TEMPORARY, Type.INT, range, List.of(point.length())));
            tables.add(Assignment.to(buffers.getLast(), List.of(point), key));
        }
        return buffers;
    }

    /** Past the end of the last slice, its last point. */
    private Expr point(JoinSides.Part part, Expr start, Expr inSlice) {
        return sides.slices(part) == 1
                ? inSlice
                : start.plus(inSlice).min(graph.argument("last_point", part.points() - 1));
    }

    private Expr number(JoinSides.Part part) {
        return part.axes().stream()
                .reduce(
                        graph.integer(0),
                        (number, axis) -> number.times(axis.count()).plus(axis.index()),
                        Expr::plus);
    }

    @Override
    public List<Assignment> tables() {
        return tables;
    }

    @Override
    public long passes() {
        return sides.passes();
    }

    @Override
    public List<Axis> rowAxes() {
        return sides.outer().axes();
    }

    @Override
    public String order() {
        return "join of "
                + Stream.of(sides.outer(), sides.inner(), sides.tabled())
                        .map(part -> part.names() + Axis.shape(part.axes()))
                        .collect(Collectors.joining(" "))
                + " in " + sides.slices(sides.inner()) + " x " + sides.slices(sides.tabled());
    }

    @Override
    public int lanes() {
        return lanes;
    }

    @Override
    public double testsInRow(Map<Expr, Expr> indices) {
        long skipped = Walk.replace(firstInner(), indices).range().low();
        return (double) (sides.inner().points() - skipped) / (double) sides.slices(sides.inner());
    }

    @Override
    public double operationsPerTest() {
        boolean isCached = sides.sliceLength(sides.tabled()) <= LARGEST_CACHED_TABLE;
        return (isCached ? OPERATIONS_PER_PROBE : OPERATIONS_PER_UNCACHED_PROBE)
                + Walk.cost(outerKeys) / (double) sides.sliceLength(sides.inner());
    }

    @Override
    public double mostRowOperations() {
        return (double) passes() * mostProbes() * operationsPerTest();
    }

    /** Every probe may meet the fullest bucket. Proofs of wide equalities are left out: few probes reach one. */
    @Override
    public double mostMatchOperations(long pass, Function<Buffer, int[]> stored) {
        double eachMatch = graph.exclusively(() -> new OperationCount(
                        graph, count -> count.is(Op.SPECULATE) ? 0 : OperationCount.highest(count))
                .most(List.of(search.test(), search.fault())));
        return mostProbes() * table.fullestBucket(stored.apply(tabledKeys.getFirst()), tabledPoints(pass)) * eachMatch;
    }

    /** In one pass. */
    private double mostProbes() {
        return (double) rows() * (double) sides.sliceLength(sides.inner());
    }

    @Override
    public void write(Code code, Expr row, Expr lane) {
        JoinSides.Part inner = sides.inner();
        code.defineIndices(rowAxes(), row);
        List<Expr> ofRow = code.let(
                "residue",
                IntStream.range(0, moduli.size())
                        .mapToObj(at -> outerKeys.get(at).minus(moduli.get(at)))
                        .toList());
        BiFunction<Integer, Expr, Expr> key = (at, point) -> {
            Expr sum = ofRow.get(at).plus(graph.load(innerKeys.get(at), List.of(point)));
            // A branch here would be mispredicted half the time.
            return sum.plus(sum.shiftRight(31).and(moduli.get(at)));
        };
        Expr length = graph.argument("inner_count", sides.sliceLength(inner));
        Expr count = sides.slices(inner) == 1
                ? length
                : graph.argument("inner_points", inner.points())
                        .minus(innerStart)
                        .min(length)
                        .max(0);
        code.sift(
                firstInner().minus(innerStart).max(0).min(length).plus(lane),
                count,
                lanes,
                point -> table.mayHold(code.let("key", key.apply(0, point)), key.apply(1, point)),
                point -> table.forEachMatch(code, key.apply(0, point), key.apply(1, point), match -> {
                    code.defineIndices(inner.axes(), point(inner, innerStart, point));
                    code.defineIndices(sides.tabled().axes(), point(sides.tabled(), tabledStart, match));
                    hits.test(code, search);
                }));
    }

    /** A triangular range lets each row skip the inner points before its own start. */
    private Expr firstInner() {
        JoinSides.Part inner = sides.inner();
        if (inner.axes().isEmpty()) {
            return graph.integer(0);
        }
        Axis slowest = inner.axes().getFirst();
        Expr start = search.starts().get(search.axes().indexOf(slowest));
        boolean isOfRow = rowAxes().stream().map(Axis::variable).toList().containsAll(start.variables());
        return isOfRow
                ? start.max(0)
                        .min(slowest.count())
                        .times(graph.argument("inner_stride", inner.points() / slowest.length()))
                : graph.integer(0);
    }

    @Override
    public long hostTablesOf(long pass) {
        return pass / sides.slices(sides.inner());
    }

    @Override
    public long hostTableHeapBytes() {
        return sides.sliceLength(sides.tabled()) * ResidueTable.HEAP_BYTES_EACH;
    }

    @Override
    public Map<Buffer, MemorySegment> hostTables(long pass, Function<Buffer, int[]> stored, Monitor monitor) {
        return table.build(
                stored.apply(tabledKeys.get(0)), stored.apply(tabledKeys.get(1)), tabledPoints(pass), monitor);
    }

    private int tabledPoints(long pass) {
        long length = sides.sliceLength(sides.tabled());
        return Math.clamp(sides.tabled().points() - hostTablesOf(pass) * length, 0, (int) length);
    }

    @Override
    public Schedule schedule(double tests) {
        long slices = sides.slices(sides.tabled());
        return Schedule.of(
                "join",
                String.format(
                        Locale.ROOT,
                        "The residues of the summands over %s go into a table of %,d%s. The other points make about %,.0f probes of it.",
                        sides.tabled().names(),
                        sides.tabled().points(),
                        slices == 1 ? "" : ", in " + slices + " slices that each fit in memory",
                        tests),
                "The whole test, which is exact, runs only where two residues match.");
    }
}
