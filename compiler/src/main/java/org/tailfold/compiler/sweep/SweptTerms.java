package org.tailfold.compiler.sweep;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;

/** The terms of some sums, as functions of one value that follows an output axis and nothing else. */
final class SweptTerms {
    /** Longer ones would take too long to search and to compile. */
    private static final int MOST_NODES = 2000;

    static final Interval EXACT_IN_F64 = new Interval(-1L << 53, 1L << 53);

    private final Variable index;
    private final List<Expr> terms;
    private final Map<Expr, Call> calls = new HashMap<>();
    private final Expr swept;

    private SweptTerms(Accumulation folds, Axis along) {
        this.index = along.variable();
        this.terms = folds.foldings().stream()
                .map(fold -> fold.filter()
                        .select(fold.terms().getFirst(), fold.terms().getFirst().constant(0)))
                .toList();
        this.swept = reached(null).reversed().stream()
                .filter(node -> node.variables().equals(List.of(index)))
                .filter(node -> node.type().isReal()
                        || (node.type() == Type.INT && node.range().isWithin(EXACT_IN_F64)))
                .filter(node -> reached(node).stream()
                        .noneMatch(other -> other != node && call(other).function() == null))
                .findFirst()
                .orElse(along.index());
    }

    /** Empty unless all the terms are analytic in such a value, but for kinks, steps and poles. */
    static Optional<SweptTerms> of(Accumulation folds, Axis along) {
        return Optional.of(folds)
                .filter(_ -> Walk.nodes(folds.inputs()).size() <= MOST_NODES)
                .filter(_ -> folds.foldings().stream()
                        .allMatch(fold -> fold.terms().getFirst().uses(along.variable())))
                .map(_ -> new SweptTerms(folds, along))
                .filter(SweptTerms::areAnalytic);
    }

    private boolean areAnalytic() {
        return new Discs(this, Disc.exactly(swept.to(Type.F64)), false).hasAll(terms);
    }

    /** The nodes that follow the axis, operands first. It does not look inside the given one. */
    private List<Expr> reached(@Nullable Expr cut) {
        Set<Expr> found = new LinkedHashSet<>();
        terms.forEach(term -> reach(term, cut, found));
        return List.copyOf(found);
    }

    private void reach(Expr node, @Nullable Expr cut, Set<Expr> found) {
        if (varies(node) && !found.contains(node)) {
            if (node != cut) {
                call(node).operands().forEach(operand -> reach(operand, cut, found));
            }
            found.add(node);
        }
    }

    boolean varies(Expr node) {
        return node.uses(index);
    }

    Call call(Expr node) {
        return calls.computeIfAbsent(node, _ -> Call.of(node, index));
    }

    /** The node through which the terms follow the axis. */
    Expr swept() {
        return swept;
    }

    /** Each term in f64, with the swept value at a point. */
    List<Disc> at(Expr value) {
        return new Discs(this, Disc.exactly(value), false).of(terms);
    }

    /** Each term in the disc's type, with the swept value anywhere in that disc. */
    List<Disc> over(Disc disc) {
        return new Discs(this, disc, true).of(terms);
    }
}
