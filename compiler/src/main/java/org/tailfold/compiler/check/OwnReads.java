package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Recurrence;
import org.tailfold.compiler.formula.Term;

/** A statement's reads of itself, which make it a recurrence: the rule for them, and the order that they set. */
final class OwnReads {
    private final String name;
    private final List<Definition.Axis> axes;
    private final FixedValues fixed;

    private Sort sort = Sort.WEAK_BOOL;
    private boolean isComplex;
    private Recurrence.@Nullable Order order;

    OwnReads(String name, List<Definition.Axis> axes, FixedValues fixed) {
        this.name = name;
        this.axes = axes;
        this.fixed = fixed;
    }

    /** The statement's body. If it reads itself, it is checked again until its sort holds every step. */
    Operand body(Supplier<Operand> check) {
        Operand step = firstTry(check);
        if (order == null) {
            return step;
        }
        while (sort.join(step.sort()) != sort || (step instanceof Complex && !isComplex)) {
            sort = sort.join(step.sort());
            isComplex |= step instanceof Complex;
            step = check.get();
        }
        Span span = step.span();
        if (step instanceof Typed real && !isComplex) {
            return new Typed(
                    new Term.Recurrent(new Recurrence(axes, order, List.of(real.as(sort.type()))), 0, span), sort);
        }
        Complex z = Complex.of(step, sort, span);
        Recurrence parts = new Recurrence(axes, order, List.of(z.re().term(), z.im().term()));
        return z.with(new Real(new Term.Recurrent(parts, 0, span)), new Real(new Term.Recurrent(parts, 1, span)));
    }

    /** A subscript cannot be a bool, so a statement that serves as its own starts as an integer. */
    private Operand firstTry(Supplier<Operand> check) {
        try {
            return check.get();
        } catch (Problem problem) {
            if (order == null || problem.kind() != Problem.Kind.INPUT) {
                throw problem;
            }
            sort = Sort.WEAK_INT;
            return check.get();
        }
    }

    String name() {
        return name;
    }

    Reading read(List<Term> subscripts, Span span) {
        List<Recurrence.Order> moves = new ArrayList<>();
        try {
            for (int axis = 0; axis < axes.size(); axis++) {
                move(axis, subscripts.get(axis), span).ifPresent(moves::add);
            }
        } catch (ArithmeticException _) {
            throw refusal("too far away", span);
        }
        if (moves.size() != 1) {
            throw refusal(moves.isEmpty() ? "at the element that it defines" : "along several indices", span);
        }
        Recurrence.Order move = moves.getFirst();
        if (order != null && order.axis() != move.axis()) {
            throw refusal("along several indices", span);
        }
        if (order != null && order.isReversed() != move.isReversed()) {
            throw refusal("in both directions", span);
        }
        order = order == null || move.longestLag() > order.longestLag() ? move : order;
        Term.Read real = part(0, subscripts, span);
        return isComplex
                ? new Reading(real, part(1, subscripts, span), Complex.Parts.BOTH, sort)
                : new Reading(real, null, Complex.Parts.REAL, sort);
    }

    private Term.Read part(int component, List<Term> subscripts, Span span) {
        return new Term.Read(new Earlier(name, axes, component), subscripts, sort.type(), span);
    }

    /** Empty if the subscript is the axis's own index. */
    private Optional<Recurrence.Order> move(int axis, Term subscript, Span span) {
        Definition.Axis own = axes.get(axis);
        LinearForm ahead =
                linear(subscript, span).plus(LinearForm.of(own.index()).times(-1));
        if (ahead.equals(new LinearForm(0, Map.of()))) {
            return Optional.empty();
        }
        long mostAhead = greatest(ahead, span);
        long mostBehind = greatest(ahead.times(-1), span);
        if (mostAhead >= 0 && mostBehind >= 0) {
            throw refusal("at a distance that may be 0", span);
        }
        boolean isReversed = mostAhead >= 0;
        long lag = (isReversed ? mostAhead : mostBehind) / own.step();
        return Optional.of(new Recurrence.Order(axis, isReversed, Math.clamp(lag, 0, Math.max(0, own.count() - 1))));
    }

    /** Over the ranges of the reducers around the read. */
    private long greatest(LinearForm form, Span span) {
        for (Map.Entry<Index, Long> entry : form.factors().entrySet()) {
            Index index = entry.getKey();
            if (axes.stream().noneMatch(axis -> axis.index() == index)) {
                LinearForm end = entry.getValue() < 0
                        ? linear(index.first(), span)
                        : linear(index.bound(), span).plus(new LinearForm(index.includesBound() ? 0 : -1, Map.of()));
                return greatest(
                        form.plus(end.plus(LinearForm.of(index).times(-1)).times(entry.getValue())), span);
            }
        }
        if (!form.factors().isEmpty()) {
            throw refusal("at no fixed distance", span);
        }
        return form.constant();
    }

    private LinearForm linear(Term term, Span span) {
        return LinearForm.of(term, fixed).orElseThrow(() -> refusal("at no fixed distance", span));
    }

    private Problem refusal(String where, Span span) {
        return new Problem(Problem.Kind.FORMULA, name + " reads itself " + where, span, Recurrence.RULE);
    }
}
