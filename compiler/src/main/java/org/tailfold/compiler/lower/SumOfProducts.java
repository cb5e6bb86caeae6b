package org.tailfold.compiler.lower;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;

/**
 * The sum, over a box of indices, of a product.
 *
 * @param tests the parts of its filter
 * @param writtenTerms the terms that it takes as written, for all values of the indices around it
 * @param innermost how many sums, which hold no other, were written inside it
 */
record SumOfProducts(List<Axis> axes, List<Expr> tests, Factors factors, double writtenTerms, int innermost) {
    /** Each factor adds a rounding, and shared products would take exponential time to open fully. */
    static final int MOST_FACTORS = 48;

    /** A range that varies becomes a test within its box. */
    static SumOfProducts of(Loops loops, Expr filter, Expr term) {
        List<Axis> axes = new ArrayList<>();
        List<Expr> tests = new ArrayList<>(Conditions.conjuncts(filter));
        for (Axis axis : loops.axes()) {
            axes.add(boxed(axis));
            if (!axis.count().isKnown()) {
                tests.add(axis.index().less(axis.count()));
            }
        }
        Factors factors = factors(term);
        double terms = Stream.of(tests, factors.all(), Axis.indices(axes))
                .flatMap(List::stream)
                .flatMap(part -> part.variables().stream())
                .distinct()
                .mapToDouble(index -> (double) index.range().size())
                .reduce(1, (a, b) -> a * b);
        return new SumOfProducts(axes, tests, factors, terms, 0);
    }

    /** The same index over all that it can be. */
    static Axis boxed(Axis axis) {
        return axis.count().isKnown()
                ? axis
                : new Axis(axis.index(), axis.index().graph().argument(axis.name() + "_count", axis.length()));
    }

    private static Factors factors(Expr term) {
        record Pending(Expr node, boolean divides) {}
        Factors factors = new Factors(new ArrayList<>(), new ArrayList<>(), term.constant(1));
        Deque<Pending> pending = new ArrayDeque<>(List.of(new Pending(term, false)));
        while (!pending.isEmpty()) {
            Pending next = pending.pop();
            Expr node = next.node;
            boolean opens = !node.isKnown() && factors.count() + pending.size() + 2 <= MOST_FACTORS;
            if (opens && node.is(Op.NEGATE)) {
                factors.above().add(term.constant(-1));
                pending.push(new Pending(node.operand(0), next.divides));
            } else if (opens && isNarrowedProduct(node)) {
                pending.push(new Pending(node.operand(0), next.divides));
            } else if (opens && (node.is(Op.MULTIPLY) || node.is(Op.DIVIDE))) {
                pending.push(new Pending(node.operand(1), next.divides != node.is(Op.DIVIDE)));
                pending.push(new Pending(node.operand(0), next.divides));
            } else {
                (next.divides ? factors.below() : factors.above()).add(node);
            }
        }
        return factors;
    }

    /** Weights that are worked out from indices are multiplied in f64 before they meet f32 data. */
    private static boolean isNarrowedProduct(Expr node) {
        return node.type() == Type.F32
                && node.is(Op.CONVERT)
                && !node.hasFold()
                && node.operand(0).type() == Type.F64
                && (node.operand(0).is(Op.MULTIPLY) || node.operand(0).is(Op.DIVIDE));
    }

    /** The factors and the tests. */
    List<Expr> parts() {
        return joined(factors.all(), tests);
    }

    /** With values in place of some outer indices, and new indices of its own, which nothing else binds. */
    SumOfProducts at(Map<Expr, Expr> values) {
        Map<Expr, Expr> all = new HashMap<>(values);
        List<Axis> fresh = axes.stream()
                .map(axis -> new Axis(axis.index().graph().index(axis.name(), axis.count()), axis.count()))
                .toList();
        all.putAll(Walk.zip(Axis.indices(axes), Axis.indices(fresh)));
        Factors moved =
                new Factors(Walk.replace(factors.above(), all), Walk.replace(factors.below(), all), factors.one());
        return new SumOfProducts(fresh, Walk.replace(tests, all), moved, writtenTerms, innermost);
    }

    SumOfProducts with(Factors others) {
        return new SumOfProducts(axes, tests, others, writtenTerms, innermost);
    }

    SumOfProducts over(Expr divisor) {
        return divisor.isConstant(1)
                ? this
                : with(new Factors(factors.above(), joined(factors.below(), List.of(divisor)), factors.one()));
    }

    /** One reader's share of a stored sum. */
    SumOfProducts sharedBy(int readers) {
        return new SumOfProducts(axes, tests, factors, writtenTerms / readers, innermost);
    }

    boolean isFlat() {
        return innermost == 0;
    }

    /** As one sum, where one of the factors is another. Its filter becomes factors, since it drops no NaN around it. */
    SumOfProducts opening(Expr factor, SumOfProducts inner, int innermostOfAll) {
        List<Expr> above = joined(factors.above(), inner.factors.above());
        above.remove(factor);
        Type narrow = factor.type().isReal() ? Type.F32 : Type.INT;
        inner.tests.forEach(test -> above.add(test.to(narrow)));
        return new SumOfProducts(
                joined(axes, inner.axes),
                tests,
                new Factors(above, joined(factors.below(), inner.factors.below()), factors.one()),
                writtenTerms + inner.writtenTerms,
                innermostOfAll);
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        List<T> both = new ArrayList<>(first);
        both.addAll(second);
        return both;
    }
}
