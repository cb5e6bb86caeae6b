package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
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
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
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
 * Each match then probes the table of the next equation, if there is one.
 */
final class Join implements Sweep {
    /** Safe primes, under which powers seldom collide; small enough that two residues add in 32 bits. */
    static final List<Long> MODULI = List.of(1_073_740_439L, 1_073_740_127L);

    /** A probe's time, at a device's peak: 260 on an H200 with a table of 63,007, and 560 with one of 998,000. */
    private static final int OPERATIONS_PER_PROBE = 260;

    private static final int OPERATIONS_PER_UNCACHED_PROBE = 560;
    private static final int LARGEST_CACHED_TABLE = 1 << 18;

    /** A later join's table, the residues that fill it, and those that probe it. */
    private record Lookup(LaterJoin join, ResidueTable table, List<Buffer> tabledKeys, List<Expr> keys) {
        int size() {
            return (int) join.tabled().points();
        }
    }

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
    private final List<Lookup> lookups = new ArrayList<>();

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
        for (LaterJoin join : sides.later()) {
            lookups.add(new Lookup(
                    join,
                    new ResidueTable((int) join.tabled().points()),
                    tabulate("later", join.tabled(), graph.integer(0), true),
                    keys(join.probing(), false)));
        }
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
                + " in " + sides.slices(sides.inner()) + " x " + sides.slices(sides.tabled())
                + sides.later().stream()
                        .map(join -> " then " + join.probing().names() + " "
                                + join.tabled().names())
                        .collect(Collectors.joining());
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
                        * (1 + sides.laterProbes() / sides.mostProbes())
                + Walk.cost(outerKeys) / (double) sides.sliceLength(sides.inner());
    }

    @Override
    public double mostRowOperations() {
        return (double) passes() * mostProbes() * operationsPerTest();
    }

    /** Every probe may meet the fullest bucket. Proofs of wide equalities are left out: few probes reach one. */
    @Override
    public double mostMatchOperations(long pass, Function<Buffer, int[]> stored) {
        double test = mostOperations(List.of(search.test(), search.fault()));
        double eachMatch = test;
        for (Lookup lookup : lookups.reversed()) {
            int fullest = lookup.table.fullestBucket(stored.apply(lookup.tabledKeys.getFirst()), lookup.size());
            eachMatch = test
                    + (double) lookup.join.probing().points()
                            * (OPERATIONS_PER_PROBE + mostOperations(lookup.keys) + fullest * eachMatch);
        }
        return mostProbes() * table.fullestBucket(stored.apply(tabledKeys.getFirst()), tabledPoints(pass)) * eachMatch;
    }

    private double mostOperations(List<Expr> roots) {
        return graph.exclusively(() -> new OperationCount(
                        graph, count -> count.is(Op.SPECULATE) ? 0 : OperationCount.highest(count))
                .most(roots));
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
                    follow(code, lookups);
                }));
    }

    /** Goes on from a point that has passed the earlier joins. */
    private void follow(Code code, List<Lookup> left) {
        if (left.isEmpty()) {
            hits.test(code, search);
            return;
        }
        Lookup next = left.getFirst();
        JoinSides.Part probing = next.join.probing();
        Runnable probe = () -> {
            List<Expr> keys = code.let("key", next.keys);
            code.when(
                    next.table.mayHold(keys.get(0), keys.get(1)),
                    () -> next.table.forEachMatch(code, keys.get(0), keys.get(1), match -> {
                        code.defineIndices(next.join.tabled().axes(), match);
                        follow(code, left.subList(1, left.size()));
                    }));
        };
        code.when(
                mayLeadToHit(left),
                probing.axes().isEmpty()
                        ? probe
                        : () -> code.loop("point", graph.argument("later_points", probing.points()), point -> {
                            code.defineIndices(probing.axes(), point);
                            probe.run();
                        }));
    }

    /** The quick parts of the test that use no open index. One of them might hide an error that comes before it. */
    private Expr mayLeadToHit(List<Lookup> left) {
        List<Variable> open = left.stream()
                .flatMap(lookup -> lookup.join.axes().stream())
                .map(Axis::variable)
                .toList();
        return Conditions.all(
                graph,
                Conditions.conjuncts(search.test()).stream()
                        .filter(part -> search.fault().isConstant(0)
                                && !part.hasFold()
                                && open.stream().noneMatch(part::uses))
                        .toList());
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
        long later = lookups.stream().mapToLong(Lookup::size).sum();
        return (sides.sliceLength(sides.tabled()) + later) * ResidueTable.HEAP_BYTES_EACH;
    }

    @Override
    public Map<Buffer, MemorySegment> hostTables(long pass, Function<Buffer, int[]> stored, Monitor monitor) {
        Map<Buffer, MemorySegment> all = new HashMap<>(table.build(
                stored.apply(tabledKeys.get(0)), stored.apply(tabledKeys.get(1)), tabledPoints(pass), monitor));
        for (Lookup lookup : lookups) {
            List<int[]> keys = lookup.tabledKeys.stream().map(stored).toList();
            all.putAll(lookup.table.build(keys.get(0), keys.get(1), lookup.size(), monitor));
        }
        return all;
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
                                tests)
                        + sides.later().stream().map(Join::inWords).collect(Collectors.joining()),
                "The whole test, which is exact, runs only where two residues match.");
    }

    private static String inWords(LaterJoin join) {
        return String.format(
                Locale.ROOT,
                " Each match%s probes a table of %,d over %s.",
                join.probing().axes().isEmpty()
                        ? ""
                        : ", with every " + join.probing().names() + ",",
                join.tabled().points(),
                join.tabled().names());
    }
}
