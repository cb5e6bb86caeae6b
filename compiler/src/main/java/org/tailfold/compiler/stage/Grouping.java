package org.tailfold.compiler.stage;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/**
 * Folds whose filter asks that a key of the term equal an output index. Each term then belongs to one output at most.
 *
 * @param equality the part of the filter that says so
 * @param bin the only position on the axis that the term can belong to
 * @param isInBin the equality for that position, in a form that may be cheaper
 */
public record Grouping(Axis axis, Expr equality, Expr bin, Expr isInBin) {
    /** With fewer, testing each term against each group costs less than a table does. */
    private static final int FEWEST_GROUPS = 8;

    private static final int FEWEST_TERMS = 64;

    /** An f32 holds the integers up to here, so that a real key equals one index at most. */
    private static final Interval EXACT_AS_REALS = new Interval(-1 << 24, 1 << 24);

    /** The way that all of these folds are grouped, if there is one. */
    static Optional<Grouping> of(Accumulation folds, List<Axis> axes) {
        return of(folds.foldings().getFirst(), axes).filter(grouping -> grouping.holdsFor(folds));
    }

    public static Optional<Grouping> of(FoldNode fold, List<Axis> axes) {
        if (!fold.count().isKnown() || fold.count().value().bits() < FEWEST_TERMS) {
            return Optional.empty();
        }
        return of(fold.filter(), fold.index().asVariable(), axes);
    }

    /** Along the longest of these axes that the filter compares with a key of the term. */
    public static Optional<Grouping> of(Expr filter, Variable term, List<Axis> axes) {
        return Conditions.conjuncts(filter).stream()
                .filter(test -> test.is(Op.EQUAL))
                .flatMap(test -> axes.stream()
                        .filter(axis -> axis.length() >= FEWEST_GROUPS)
                        .flatMap(axis -> of(test, axis, term).stream()))
                .max(Comparator.comparingLong(grouping -> grouping.axis.length()));
    }

    private static Optional<Grouping> of(Expr equality, Axis axis, Variable term) {
        int keySide = equality.operand(0).uses(axis.variable()) ? 1 : 0;
        Expr key = equality.operand(keySide);
        Expr label = equality.operand(1 - keySide);
        if (key.uses(axis.variable()) || !key.uses(term) || label.uses(term)) {
            return Optional.empty();
        }
        Expr isInBin = equality;
        if (label.is(Op.CONVERT)
                && label.operand(0).type() == Type.INT
                && label.operand(0).range().isWithin(EXACT_AS_REALS)) {
            label = label.operand(0);
            key = narrowed(key);
        } else if (key.is(Op.CONVERT) && key.type() == Type.INT && label.range().isWithin(EXACT_AS_REALS)) {
            key = narrowed(key.operand(0));
            isInBin = key.equalTo(label);
        }
        long step = label.type() == Type.INT && !label.range().isAny()
                ? Sliding.knownSlope(label, axis.variable()).orElse(0L)
                : 0;
        if (step < 1) {
            return Optional.empty();
        }
        Graph graph = key.graph();
        Expr distance = key.minus(Walk.replace(label, Map.of(axis.index(), graph.integer(0))));
        Expr position = step == 1 ? distance : distance.over(graph.argument("step", step));
        return Optional.of(
                new Grouping(axis, equality, position.max(0).min(axis.count().minus(1)), isInBin));
    }

    /** Other axes that have keys of their own, as in a histogram of several dimensions, become one with this. */
    Node.Group joined(Stage stage) {
        Accumulation folds = stage.accumulation().orElseThrow();
        Join join = join(folds, stage.axes()).orElse(null);
        if (join == null) {
            return new Node.Group(stage, this);
        }
        Map<Expr, Expr> joined = new HashMap<>();
        stage.folds()
                .forEach(node ->
                        joined.put(node, join.of(FoldNode.of(node)).results().get(FoldNode.resultOf(node))));
        Stage whole = stage.replacing(joined).replacing(join.indices()).over(join.among(stage.axes()), stage.reduced());
        return join.both.joined(whole);
    }

    /** With another of these axes that has a key of its own. */
    public Optional<Join> join(Accumulation folds, List<Axis> axes) {
        for (Axis other : Axis.without(axes, axis)) {
            for (Expr test : Conditions.conjuncts(folds.foldings().getFirst().filter())) {
                Optional<Grouping> second = test.is(Op.EQUAL)
                                && !test.uses(axis.variable())
                                && !equality.uses(other.variable())
                        ? of(test, other, folds.variable())
                                .filter(grouping -> grouping.holdsFor(folds)
                                        && !belongs().and(grouping.belongs()).isFalse())
                        : Optional.empty();
                if (second.isPresent()) {
                    boolean isOuter = axes.indexOf(axis) < axes.indexOf(other);
                    return Optional.of(isOuter ? Join.of(this, second.get()) : Join.of(second.get(), this));
                }
            }
        }
        return Optional.empty();
    }

    /** Two groupings, and the one along the box of their axes. */
    public record Join(Grouping outer, Grouping inner, Grouping both) {
        private static Join of(Grouping outer, Grouping inner) {
            Graph graph = outer.bin.graph();
            Axis both = Axis.of(
                    graph,
                    outer.axis.name() + " and " + inner.axis.name(),
                    Axis.points(List.of(outer.axis, inner.axis)));
            Expr bin = outer.bin.times(inner.axis.count()).plus(inner.bin);
            Expr isInBin = outer.belongs().and(inner.belongs());
            Expr equality = isInBin.select(bin, graph.integer(-1)).equalTo(both.index());
            return new Join(outer, inner, new Grouping(both, equality, bin, isInBin));
        }

        /** With one equality in place of two. */
        public FoldNode of(FoldNode fold) {
            Set<Expr> tests = Conditions.conjuncts(fold.filter());
            tests.removeAll(List.of(outer.equality, inner.equality));
            Expr filter = both.equality.and(Conditions.all(fold.filter().graph(), tests));
            return new FoldNode(fold.reducer(), fold.index(), fold.count(), filter, fold.terms());
        }

        /** The two indices, in terms of the joined one. */
        public Map<Expr, Expr> indices() {
            return Axis.indicesOf(List.of(outer.axis, inner.axis), both.axis.index());
        }

        /** The joined index, in terms of the two. */
        public Expr position() {
            return outer.axis.index().times(inner.axis.count()).plus(inner.axis.index());
        }

        public List<Axis> among(List<Axis> axes) {
            return StrideAnalysis.withLast(Axis.without(axes, outer.axis, inner.axis), both.axis);
        }
    }

    /** Whether a term has a group on this axis. */
    private Expr belongs() {
        return Walk.replace(isInBin, Map.of(axis.index(), bin));
    }

    private boolean holdsFor(Accumulation folds) {
        return folds.foldings().stream()
                .allMatch(fold -> Conditions.conjuncts(fold.filter()).contains(equality));
    }

    /** A real's whole part in 32 bits, which convert faster than 64. One that is far from every label stays so. */
    private static Expr narrowed(Expr real) {
        Expr far = real.constant(2 * EXACT_AS_REALS.high());
        return real.abs().atMost(far).select(real, far).to(Type.INT);
    }
}
