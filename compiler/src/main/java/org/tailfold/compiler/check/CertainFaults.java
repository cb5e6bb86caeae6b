package org.tailfold.compiler.check;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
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
            case Term.Recurrent recurrent -> visitAll(recurrent.recurrence().steps());
            case Term.Derivative derivative -> visitAll(derivative.sources());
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
            return LinearForm.of(subscript, fixed)
                    .map(form -> List.of(corner(form, false), corner(form, true)))
                    .orElse(List.of());
        } catch (ArithmeticException _) {
            return List.of();
        }
    }

    private long corner(LinearForm form, boolean seeksGreatest) {
        long value = form.constant();
        for (Map.Entry<Index, Long> entry : form.factors().entrySet()) {
            Extent extent = Objects.requireNonNull(extents.get(entry.getKey()));
            long end = (entry.getValue() > 0) == seeksGreatest ? extent.last() : extent.start();
            value = Math.addExact(value, Math.multiplyExact(entry.getValue(), end));
        }
        return value;
    }

    /** An error in working it out is certain too, since only terms that are reached come here. */
    private Optional<Long> constant(Term term) {
        return LinearForm.constant(term, fixed);
    }
}
