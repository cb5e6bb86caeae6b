package org.tailfold.compiler.lower;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.reduce.Extreme;

/**
 * Integer equality, exact past 64 bits. Sides that differ modulo 2^64 are unequal, and sides that agree and never
 * overflowed are equal. That leaves a rare case, which a loop settles: a difference that enough consecutive moduli
 * divide is smaller than their least common multiple, and so is 0.
 */
final class Equalities {
    private static final int MOST_BITS = 1 << 20;

    /** Up to here, the loop's length comes from the ranges, which spares each point its logarithms. */
    private static final int FEW_BITS = 1 << 14;

    /** The least common multiple of n neighbours below 2^31 is at least their product over (n - 1)!: past 2^14n, for n to 2^17. */
    private static final int BITS_PER_MODULUS = 14;

    /** A wide integer, and the errors other than overflow in working it out. */
    record Side(WideInteger value, FaultTests faults) {}

    private record Reading(Definition definition, List<Expr> subscripts) {}

    private final Context context;
    private final BiFunction<Term, Map<Index, Expr>, Checked> lowering;
    private final Map<Reading, Side> elements = new HashMap<>();

    Equalities(Context context, BiFunction<Term, Map<Index, Expr>, Checked> lowering) {
        this.context = context;
        this.lowering = lowering;
    }

    static boolean covers(Term term) {
        return term instanceof Term.Apply apply
                && (apply.builtin() == Builtin.EQUAL || apply.builtin() == Builtin.NOT_EQUAL)
                && apply.operands().getFirst().type() == Type.INT;
    }

    /** The left side less the right. */
    Side difference(Term.Apply comparison, Map<Index, Expr> scope) {
        return combined(
                Op.SUBTRACT,
                side(comparison.operands().getFirst(), scope),
                side(comparison.operands().getLast(), scope),
                comparison);
    }

    Checked compare(Term.Apply comparison, Map<Index, Expr> scope) {
        Side left = side(comparison.operands().getFirst(), scope);
        Side right = side(comparison.operands().getLast(), scope);
        Checked equal = Checked.safe(left.value.wrapped().equalTo(right.value.wrapped()));
        Expr overflows = left.value.overflows().or(right.value.overflows());
        if (!overflows.isFalse()) {
            equal = confirmed(
                    equal.value(), overflows, combined(Op.SUBTRACT, left, right, comparison).value, comparison.span());
        }
        Expr value = comparison.builtin() == Builtin.EQUAL
                ? equal.value()
                : equal.value().not();
        return new Checked(value, left.faults.and(right.faults).and(equal.faults()));
    }

    private Checked confirmed(Expr seemsEqual, Expr overflows, WideInteger difference, Span span) {
        Graph graph = context.graph();
        Expr bits = graph.argument("bits", (long) Math.min(difference.mostBits(), FEW_BITS));
        FaultTests faults = FaultTests.NONE;
        if (difference.mostBits() > FEW_BITS) {
            Expr estimate = difference.bits();
            Expr fits = estimate.less(MOST_BITS + 2L);
            bits = fits.select(estimate, estimate.constant(0))
                    .to(Type.INT)
                    .max(0)
                    .min(MOST_BITS + 2L);
            // Where the ranges rule the error out, a join may skip points.
            if (difference.mostBits() > MOST_BITS) {
                faults = context.sites().when(fits.not(), () -> Faults.tooWide(MOST_BITS, span));
            }
        }
        Expr count = seemsEqual
                .and(overflows)
                .not()
                .speculate(graph.integer(0), bits.over(BITS_PER_MODULUS).plus(2));
        Expr step = graph.index("modulus", count);
        Expr differs =
                difference.residue(graph.integer(Integer.MAX_VALUE).minus(step)).to(Type.BOOL);
        Expr anyDiffers = graph.fold(
                        Extreme.ANY, step.asVariable(), count, graph.bool(true), List.of(differs.to(Type.INT)))
                .getFirst();
        return new Checked(seemsEqual.and(anyDiffers.equalTo(0)), faults);
    }

    private Side side(Term term, Map<Index, Expr> scope) {
        Op op = operation(term);
        if (op != null && term instanceof Term.Apply apply) {
            Term first = apply.operands().getFirst();
            Term last = apply.operands().getLast();
            Side left = apply.builtin() == Builtin.NEGATE
                    ? leaf(Checked.safe(context.graph().integer(0)))
                    : side(first, scope);
            return combined(
                    op,
                    left,
                    op == Op.POWER ? exponent(lowering.apply(last, scope), apply.span()) : side(last, scope),
                    apply);
        }
        Checked narrow = lowering.apply(term, scope);
        boolean mayBeWide = !narrow.faults().isNone()
                && term instanceof Term.Read read
                && read.array() instanceof Definition definition
                && isRing(definition);
        return mayBeWide ? element((Term.Read) term, scope) : leaf(narrow);
    }

    private static boolean isRing(Definition definition) {
        return operation(definition.body()) != null
                || (definition.body() instanceof Term.Read read
                        && read.array() instanceof Definition other
                        && isRing(other));
    }

    private Side element(Term.Read read, Map<Index, Expr> scope) {
        Definition definition = (Definition) read.array();
        List<Checked> subscripts = read.subscripts().stream()
                .map(subscript -> lowering.apply(subscript, scope))
                .toList();
        Access access = Access.of(context.graph(), definition, Checked.values(subscripts), Checked.faults(subscripts));
        Reading reading = new Reading(definition, access.subscripts());
        Side element = elements.get(reading);
        if (element == null) {
            element = side(definition.body(), Definitions.scopeOf(definition, access.subscripts()));
            elements.put(reading, element);
        }
        return new Side(
                element.value,
                access.subscriptFaults()
                        .and(access.outside(context.sites(), read))
                        .and(element.faults.onlyIf(access.isInside())));
    }

    private Side exponent(Checked exponent, Span span) {
        FaultTests negative = context.sites().when(exponent.value().less(0), () -> Faults.negativePower(span));
        return leaf(new Checked(exponent.value().max(0), exponent.faults().and(negative)));
    }

    private static Side leaf(Checked value) {
        return new Side(WideInteger.of(value.value()), value.faults());
    }

    private Side combined(Op op, Side left, Side right, Term place) {
        return new Side(
                left.value.apply(op, right.value, new IntegerArithmetic(context.sites(), place.span())),
                left.faults.and(right.faults));
    }

    private static @Nullable Op operation(Term term) {
        if (!(term instanceof Term.Apply apply)) {
            return null;
        }
        return switch (apply.builtin()) {
            case ADD -> Op.ADD;
            case SUBTRACT, NEGATE -> Op.SUBTRACT;
            case MULTIPLY -> Op.MULTIPLY;
            case POWER -> Op.POWER;
            default -> null;
        };
    }
}
