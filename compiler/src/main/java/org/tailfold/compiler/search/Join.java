package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;

/**
 * For an equation whose summands fall into groups that share no index. The residues of one side go into a hash table;
 * each point of the other side probes it, and the whole test runs only where both residues match. The probing side is
 * an outer and an inner part, each tabulated, so a probe costs an addition and a look at a bit filter.
 */
final class Join implements Sweep {
    /** Safe primes, under which powers seldom collide; small enough that two residues add in 32 bits. */
    private static final long[] MODULI = {1_073_740_439, 1_073_740_127};

    private static final double FEWEST_SAVED_POINTS = 64;
    private static final int MOST_GROUPS = 12;
    private static final int OPERATIONS_PER_PROBE = 20;

    /** Indices, and the summands that use them alone. */
    private record Part(List<Axis> axes, List<UnaryOperator<Expr>> summands) {
        long points() {
            return Axis.points(axes);
        }
    }

    private final LoweredSearch search;
    private final Graph graph;
    private final Part outer;
    private final Part inner;
    private final Part tabled;
    private final int lanes;
    private final long[] moduli = MODULI.clone();
    private final List<Assignment> tables = new ArrayList<>();
    private final List<Expr> outerKeys;
    private final List<Buffer> innerKeys;
    private final List<Buffer> tabledKeys;
    private final ResidueTable table;

    private Join(LoweredSearch search, Part outer, Part inner, Part tabled, int mostLanes, long mostTabled) {
        this.search = search;
        this.graph = search.test().graph();
        this.outer = outer;
        this.inner = inner;
        this.tabled = tabled;
        this.lanes = Integer.highestOneBit(Math.clamp(inner.points() / 8, 1, mostLanes));
        Arrays.setAll(moduli, at -> Long.getLong("tailfold.search.modulus", MODULI[at]));
        this.outerKeys = outer.points() <= mostTabled && inner.points() > 1
                ? tabulate("outer", outer, false).stream()
                        .map(keys -> graph.load(keys, List.of(number(outer))))
                        .toList()
                : keys(outer, false);
        this.innerKeys = tabulate("inner", inner, false);
        this.tabledKeys = tabulate("tabled", tabled, true);
        this.table = new ResidueTable((int) tabled.points());
    }

    static Optional<Sweep> of(LoweredSearch search, int mostLanes, long mostTabled) {
        List<Part> groups = groups(search);
        if (groups.size() < 2 || groups.size() > MOST_GROUPS || search.test().isFalse()) {
            return Optional.empty();
        }
        // The largest table that is no larger than the side that probes it; of equals, the one of the latest indices.
        double all = search.axes().stream()
                .mapToDouble(axis -> (double) axis.length())
                .reduce(1, (a, b) -> a * b);
        Part tabled = null;
        for (int choice = 1; choice < 1 << groups.size(); choice++) {
            BitSet chosen = BitSet.valueOf(new long[] {choice});
            Part part = union(search, chosen.stream().mapToObj(groups::get).toList());
            double size = (double) part.points();
            if (size <= (double) mostTabled
                    && size * size <= all
                    && (tabled == null || part.points() >= tabled.points())) {
                tabled = part;
            }
        }
        if (tabled == null || all < FEWEST_SAVED_POINTS || tabled.points() < 2) {
            return Optional.empty();
        }
        Part table = tabled;
        Part inner = groups.reversed().stream()
                .filter(group -> Collections.disjoint(group.axes, table.axes) && group.points() <= mostTabled)
                .findFirst()
                .filter(group -> (double) group.points() * (double) table.points() < all)
                .orElse(new Part(List.of(), List.of()));
        Part outer = new Part(
                search.axes().stream()
                        .filter(axis -> !table.axes.contains(axis) && !inner.axes.contains(axis))
                        .toList(),
                search.equation().stream()
                        .filter(summand -> !table.summands.contains(summand) && !inner.summands.contains(summand))
                        .toList());
        return outer.points() < 1L << 54
                ? Optional.of(new Join(search, outer, inner, table, mostLanes, mostTabled))
                : Optional.empty();
    }

    /** The summands that use indices, gathered so that no two groups share one; ordered by their last index. */
    private static List<Part> groups(LoweredSearch search) {
        List<Part> groups = new ArrayList<>();
        for (UnaryOperator<Expr> summand : search.equation()) {
            Expr sample = summand.apply(search.test().graph().integer(MODULI[0]));
            Part own = new Part(
                    search.axes().stream()
                            .filter(axis -> sample.uses(axis.variable()))
                            .toList(),
                    List.of(summand));
            List<Part> touching = groups.stream()
                    .filter(group -> !Collections.disjoint(group.axes, own.axes))
                    .toList();
            if (!own.axes.isEmpty()) {
                groups.removeAll(touching);
                groups.add(union(
                        search, Stream.concat(touching.stream(), Stream.of(own)).toList()));
            }
        }
        groups.sort(Comparator.comparingInt(group -> search.axes().indexOf(group.axes.getLast())));
        return groups;
    }

    private static Part union(LoweredSearch search, List<Part> parts) {
        return new Part(
                search.axes().stream()
                        .filter(axis -> parts.stream().anyMatch(part -> part.axes.contains(axis)))
                        .toList(),
                parts.stream().flatMap(part -> part.summands.stream()).toList());
    }

    /** The part's sum, from 0 up to each modulus. */
    private List<Expr> keys(Part part, boolean isNegated) {
        return Arrays.stream(moduli)
                .mapToObj(graph::integer)
                .map(modulus -> {
                    Expr sum = part.summands.stream()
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

    private List<Buffer> tabulate(String name, Part part, boolean isNegated) {
        Axis point = Axis.of(graph, "point", part.points());
        List<Buffer> buffers = new ArrayList<>();
        for (Expr key : Walk.replace(keys(part, isNegated), Axis.indicesOf(part.axes, point.index()))) {
            Interval range = Interval.below(moduli[buffers.size()]);
            buffers.add(
                    Buffer.holding(name + "_residue", Buffer.Role.TEMPORARY, Type.INT, range, List.of(part.points())));
            tables.add(Assignment.to(buffers.getLast(), List.of(point), key));
        }
        return buffers;
    }

    private Expr number(Part part) {
        return part.axes.stream()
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
    public long rows() {
        return outer.points();
    }

    @Override
    public int lanes() {
        return lanes;
    }

    @Override
    public double operationsPerRow() {
        return (double) inner.points() * OPERATIONS_PER_PROBE + Walk.cost(outerKeys);
    }

    @Override
    public void write(Code code, Expr row, Expr lane, Hits hits) {
        code.defineIndices(outer.axes, row);
        List<Expr> ofRow = code.let("residue", outerKeys);
        BiFunction<Integer, Expr, Expr> key = (at, point) -> {
            Expr sum = ofRow.get(at).minus(moduli[at]).plus(graph.load(innerKeys.get(at), List.of(point)));
            // A branch here would be mispredicted half the time.
            return sum.plus(sum.shiftRight(31).and(moduli[at]));
        };
        code.sift(
                firstInner().plus(lane),
                graph.argument("inner_count", inner.points()),
                lanes,
                point -> table.mayHold(code.let("key", key.apply(0, point))),
                point -> table.forEachMatch(code, key.apply(0, point), key.apply(1, point), match -> {
                    code.defineIndices(inner.axes, point);
                    code.defineIndices(tabled.axes, match);
                    hits.test(code, search);
                }));
    }

    /** A triangular range lets each row skip the inner points before its own start. */
    private Expr firstInner() {
        if (inner.axes.isEmpty()) {
            return graph.integer(0);
        }
        Axis slowest = inner.axes.getFirst();
        Expr start = search.starts().get(search.axes().indexOf(slowest));
        boolean isOfRow = outer.axes.stream().map(Axis::variable).toList().containsAll(start.variables());
        return isOfRow
                ? start.max(0)
                        .min(slowest.count())
                        .times(graph.argument("inner_stride", inner.points() / slowest.length()))
                : graph.integer(0);
    }

    @Override
    public Map<Buffer, MemorySegment> hostTables(Function<Buffer, int[]> stored) {
        return table.build(stored.apply(tabledKeys.get(0)), stored.apply(tabledKeys.get(1)));
    }

    @Override
    public Strategy strategy() {
        return Strategy.of(
                "join",
                String.format(
                        Locale.ROOT,
                        "The residues of the summands over %s go into a table of %,d. The other points make up to %,.0f probes of it.",
                        tabled.axes.stream().map(Axis::name).collect(Collectors.joining(", ")),
                        tabled.points(),
                        (double) outer.points() * (double) inner.points()),
                "The whole test, which is exact, runs only where two residues match.");
    }
}
