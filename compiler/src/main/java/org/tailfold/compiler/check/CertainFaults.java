package org.tailfold.compiler.check;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Extent;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;

/**
 * Reports, before the run, the reads outside an array that are sure to happen: those with linear subscripts, under no
 * guard, inside ranges that are fixed and not empty. Such a subscript is least and greatest at corners of the ranges.
 */
final class CertainFaults {
    private final FixedValues fixed;
    private final Map<Index, Extent> extents = new HashMap<>();
    private final Set<Definition> visited = new HashSet<>();
    private final Set<Term.Shared> visitedTerms = new HashSet<>();

    /** A constant plus a multiple of each index. Arithmetic that overflows throws. */
    private record Linear(long constant, Map<Index, Long> factors) {
        Linear plus(Linear other) {
            Map<Index, Long> sum = new LinkedHashMap<>(factors);
            other.factors.forEach((index, factor) -> sum.merge(index, factor, Math::addExact));
            return new Linear(Math.addExact(constant, other.constant), sum);
        }

        Linear times(long scale) {
            Map<Index, Long> product = new LinkedHashMap<>(factors);
            product.replaceAll((_, factor) -> Math.multiplyExact(factor, scale));
            return new Linear(Math.multiplyExact(constant, scale), product);
        }
    }

    CertainFaults(FixedValues fixed) {
        this.fixed = fixed;
    }

    /** Every element of the definition is needed. */
    void check(Definition definition) {
        if (visited.add(definition) && !definition.shape().contains(0L)) {
            for (int axis = 0; axis < definition.axes().size(); axis++) {
                extents.put(definition.axes().get(axis).index(), Extent.of(definition, axis));
            }
            visit(definition.body());
        }
    }

    /** Every term of the reducer, which lies inside no other, is needed. */
    void check(Term.Reduce reduce) {
        visitReduce(reduce);
    }

    private void visit(Term term) {
        switch (term) {
            case Term.Literal _, Term.Scalar _, Term.IndexValue _ -> {}
            case Term.Read read -> visitRead(read);
            case Term.Has has -> visitAll(has.read().subscripts());
            case Term.OrElse orElse -> visitAll(orElse.read().subscripts());
            case Term.Shared shared -> {
                if (visitedTerms.add(shared)) {
                    visit(shared.term());
                }
            }
            case Term.Convert convert -> visit(convert.operand());
            case Term.Apply apply -> visitAll(apply.operands());
            case Term.Where where -> visit(where.test());
            case Term.Reduce reduce -> visitReduce(reduce);
        }
    }

    private void visitAll(List<Term> terms) {
        for (Term term : terms) {
            visit(term);
        }
    }

    private void visitReduce(Term.Reduce reduce) {
        for (Index index : reduce.indices()) {
            visitAll(List.of(index.first(), index.bound(), index.step()));
            Optional<Extent> extent = extentOf(index);
            if (extent.isEmpty() || extent.get().count() == 0) {
                return;
            }
            extents.put(index, extent.get());
        }
        visit(reduce.filter());
        if (reduce.filter() instanceof Term.Literal literal && literal.value().isTrue()) {
            visitAll(reduce.bodies());
        }
    }

    private Optional<Extent> extentOf(Index index) {
        Optional<Long> first = constant(index.first());
        Optional<Long> bound = constant(index.bound());
        Optional<Long> step = constant(index.step());
        if (step.isPresent() && step.get() < 1) {
            throw Faults.stepBelowOne(index, step.get());
        }
        if (first.isEmpty() || bound.isEmpty() || step.isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.of(Extent.between(first.get(), bound.get(), index.includesBound(), step.get()));
        } catch (ArithmeticException _) {
            return Optional.empty();
        }
    }

    private void visitRead(Term.Read read) {
        visitAll(read.subscripts());
        for (int axis = 0; axis < read.subscripts().size(); axis++) {
            for (long value : extremes(read.subscripts().get(axis))) {
                if (!Extent.of(read.array(), axis).contains(value)) {
                    throw Faults.outside(read, axis, value);
                }
            }
        }
        if (read.array() instanceof Definition definition && readsAllOf(definition, read.subscripts())) {
            check(definition);
        }
    }

    private boolean readsAllOf(Definition definition, List<Term> subscripts) {
        Set<Index> used = new HashSet<>();
        for (int axis = 0; axis < subscripts.size(); axis++) {
            if (!(subscripts.get(axis) instanceof Term.IndexValue value)
                    || !used.add(value.index())
                    || !Extent.of(definition, axis).equals(extents.get(value.index()))) {
                return false;
            }
        }
        return true;
    }

    /** The least and greatest values of a subscript, or none if they are not known. */
    private List<Long> extremes(Term subscript) {
        try {
            return linear(subscript)
                    .map(form -> List.of(corner(form, false), corner(form, true)))
                    .orElse(List.of());
        } catch (ArithmeticException _) {
            return List.of();
        }
    }

    private long corner(Linear form, boolean seeksGreatest) {
        long value = form.constant();
        for (Map.Entry<Index, Long> entry : form.factors().entrySet()) {
            Extent extent = Objects.requireNonNull(extents.get(entry.getKey()));
            long end = (entry.getValue() > 0) == seeksGreatest ? extent.last() : extent.start();
            value = Math.addExact(value, Math.multiplyExact(entry.getValue(), end));
        }
        return value;
    }

    private Optional<Linear> linear(Term term) {
        if (fixed.isFixed(term)) {
            return constant(term).map(value -> new Linear(value, Map.of()));
        }
        if (term instanceof Term.IndexValue value) {
            return Optional.of(new Linear(0, Map.of(value.index(), 1L)));
        }
        if (!(term instanceof Term.Apply apply)) {
            return Optional.empty();
        }
        Term left = apply.operands().getFirst();
        Term right = apply.operands().getLast();
        if (apply.builtin() == Builtin.NEGATE) {
            return linear(left).map(form -> form.times(-1));
        }
        if (apply.builtin() == Builtin.ADD || apply.builtin() == Builtin.SUBTRACT) {
            long sign = apply.builtin() == Builtin.ADD ? 1 : -1;
            return linear(left).flatMap(a -> linear(right).map(b -> a.plus(b.times(sign))));
        }
        if (apply.builtin() == Builtin.MULTIPLY) {
            boolean scalesRight = fixed.isFixed(left);
            return constant(scalesRight ? left : right)
                    .flatMap(scale -> linear(scalesRight ? right : left).map(form -> form.times(scale)));
        }
        return Optional.empty();
    }

    /** An error in working it out is certain too, since only terms that are reached come here. */
    private Optional<Long> constant(Term term) {
        return fixed.isAtHand(term) ? Optional.of(fixed.valueOf(term).bits()) : Optional.empty();
    }
}
