package org.tailfold.compiler.group;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Sliding;

/**
 * A grouped stage's terms as rows and columns. A fold over several indices comes flattened, and taking it apart again
 * spares each term its divisions. A fold over one index is one row.
 *
 * @param bin the only group that a term can belong to
 * @param belongs whether it does, and passes the tests that all folds share
 * @param inputs the folds', without those tests; they may use the group's index
 */
public record Nest(Axis row, Axis column, Expr bin, Expr belongs, List<Expr> inputs) {
    private static final Interval FAR_FROM_WRAPPING = new Interval(-1L << 60, 1L << 60);

    /** Rows with fewer columns than that are not worth having. */
    public static Nest of(Groups groups, int fewestColumns) {
        Nest flat = flat(groups);
        return Walk.nodes(flat.values()).stream()
                .filter(node -> (node.is(Op.REMAINDER) || node.is(Op.QUOTIENT))
                        && node.operand(0) == flat.column.index()
                        && node.operand(1).isKnown())
                .map(node -> node.operand(1))
                .filter(width -> width.value().bits() >= fewestColumns
                        && groups.terms() % width.value().bits() == 0)
                .findFirst()
                .map(width -> flat.divided(width, fewestColumns).unsheared())
                .orElse(flat);
    }

    private static Nest flat(Groups groups) {
        Graph graph = groups.stage().graph();
        Grouping grouping = groups.grouping();
        List<FoldNode> folds = groups.folds().foldings();
        List<Expr> shared = Conditions.conjuncts(folds.getFirst().filter()).stream()
                .filter(test -> folds.stream()
                        .allMatch(fold -> Conditions.conjuncts(fold.filter()).contains(test)))
                .toList();
        Expr belongs = Conditions.all(
                graph,
                shared.stream()
                        .map(test -> test == grouping.equality() ? grouping.isInBin() : test)
                        .toList());
        return new Nest(
                Axis.of(graph, "row", 1),
                groups.folds().axis(),
                grouping.bin(),
                Walk.replace(belongs, Map.of(grouping.axis().index(), grouping.bin())),
                folds.stream()
                        .flatMap(
                                fold -> Stream.concat(Stream.of(without(fold.filter(), shared)), fold.terms().stream()))
                        .toList());
    }

    private static Expr without(Expr filter, List<Expr> tests) {
        return Conditions.all(
                filter.graph(),
                Conditions.conjuncts(filter).stream()
                        .filter(test -> !tests.contains(test))
                        .toList());
    }

    /** The bin, whether the term belongs to it, and then the inputs. */
    public List<Expr> values() {
        return Stream.concat(Stream.of(bin, belongs), inputs.stream()).toList();
    }

    /** The last index gives the columns, unless a matrix is stored along the other. */
    private Nest divided(Expr width, int fewestColumns) {
        Graph graph = width.graph();
        Axis outer = Axis.of(graph, "outer", column.length() / width.value().bits());
        Axis inner = Axis.of(graph, "inner", width.value().bits());
        Expr point = column.index();
        Map<Expr, Expr> parts = new HashMap<>();
        parts.put(point.over(width), outer.index());
        parts.put(point.remainder(width), inner.index());
        parts.put(point, outer.index().times(width).plus(inner.index()));
        List<Expr> values = Walk.replace(values(), parts);
        boolean isTurned = outer.length() >= fewestColumns
                && Walk.loads(values).stream()
                        .map(LoadNode::of)
                        .anyMatch(load ->
                                load.isContiguous(outer.variable()) && load.step(inner.variable()) >= fewestColumns);
        return isTurned ? of(inner, outer, values) : of(outer, inner, values);
    }

    private static Nest of(Axis row, Axis column, List<Expr> values) {
        return new Nest(row, column, values.get(0), values.get(1), values.subList(2, values.size()));
    }

    /**
     * Where each row starts one further on in the arrays, as in {@code j in i + 1..<n}, all rows can share columns. The
     * points that this adds are safe to work out, since no integer's range grows.
     */
    private Nest unsheared() {
        Nest box = shifted(row.length() + column.length() - 1);
        if (!mixesRowAndColumn() || box.mixesRowAndColumn()) {
            return this;
        }
        Nest nest = shifted(Math.max(1, box.endOfColumns().range().high()));
        Expr place = nest.column.index().minus(row.index());
        return new Nest(
                row,
                nest.column,
                nest.bin,
                Conditions.isBelow(place, column.count()).and(nest.belongs),
                nest.inputs);
    }

    private Nest shifted(long columns) {
        Axis shared = Axis.of(bin.graph(), column.name(), columns);
        return of(
                row,
                shared,
                Walk.replace(values(), Map.of(column.index(), shared.index().minus(row.index()))));
    }

    private boolean mixesRowAndColumn() {
        return Walk.nodes(values()).stream()
                .anyMatch(node -> node.type() == Type.INT
                        && node.uses(row.variable())
                        && Linear.of(node).multiples().containsKey(column.index()));
    }

    /** No term of the row belongs before this column, as in a triangle, for any value of some variables. */
    public Expr firstColumn(Variable... free) {
        return margins(-1, free).map(margin -> margin.plus(1)).reduce(bin.constant(0), Expr::max);
    }

    /** Nor from this one on. */
    public Expr endOfColumns(Variable... free) {
        return margins(1, free).map(Expr::negate).reduce(column.count(), Expr::min);
    }

    /** For each test that holds where {@code slope * column + margin} is negative. */
    private Stream<Expr> margins(long slope, Variable... free) {
        return Conditions.conjuncts(belongs).stream().flatMap(test -> {
            Expr less = test.is(Op.NOT) ? test.operand(0) : test;
            if (!less.is(Op.LESS)
                    || less.hasFold()
                    || Stream.of(free).anyMatch(less::uses)
                    || !less.operands().stream()
                            .allMatch(side ->
                                    side.type() == Type.INT && side.range().isWithin(FAR_FROM_WRAPPING))) {
                return Stream.empty();
            }
            Expr difference = less.operand(0).minus(less.operand(1));
            Expr margin = less == test ? difference : difference.negate().minus(1);
            return Sliding.knownSlope(margin, column.variable()).orElse(0L) == slope
                    ? Stream.of(Walk.replace(margin, Map.of(column.index(), margin.constant(0))))
                    : Stream.empty();
        });
    }
}
