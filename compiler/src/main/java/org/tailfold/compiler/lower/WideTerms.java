package org.tailfold.compiler.lower;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;

/** Lowers the integers that may pass i64, through lets too: the sides of an equality, and what {@code %} divides. */
final class WideTerms {
    /** A wide integer, and the errors other than overflow in working it out. */
    record Wide(WideInteger value, FaultTests faults) {}

    private record Reading(Definition definition, List<Expr> subscripts) {}

    private final Context context;
    private final Lowering lowering;
    private final Map<Reading, Wide> elements = new HashMap<>();

    WideTerms(Context context, Lowering lowering) {
        this.context = context;
        this.lowering = lowering;
    }

    Wide lower(Term term, Map<Index, Expr> scope) {
        Op op = operation(term);
        if (op != null && term instanceof Term.Apply apply) {
            return arithmetic(op, apply, scope);
        }
        if (term instanceof Term.Read read) {
            Access access = lowering.access(read, scope);
            FaultTests faults = access.subscriptFaults().and(access.outside(context.sites(), read));
            Wide element = element(read, access);
            return new Wide(element.value, faults.and(element.faults.onlyIf(access.isInside())));
        }
        if (term instanceof Term.OrElse orElse && orElse.read().type() == Type.INT) {
            Access access = lowering.access(orElse.read(), scope);
            Wide element = element(orElse.read(), access);
            Wide fallback = lower(orElse.fallback(), scope);
            Expr isInside = access.isInside();
            return new Wide(
                    WideInteger.select(isInside, element.value, fallback.value),
                    access.subscriptFaults()
                            .and(element.faults.onlyIf(isInside))
                            .and(fallback.faults.onlyIf(isInside.not())));
        }
        return leaf(lowering.lower(term, scope));
    }

    Wide combined(Op op, Wide left, Wide right, Term place) {
        return new Wide(left.value.apply(op, right.value, integers(place)), left.faults.and(right.faults));
    }

    private Wide arithmetic(Op op, Term.Apply apply, Map<Index, Expr> scope) {
        Wide left = apply.builtin() == Builtin.NEGATE
                ? leaf(Checked.safe(context.graph().integer(0)))
                : lower(apply.operands().getFirst(), scope);
        Wide right = lower(apply.operands().getLast(), scope);
        return op == Op.POWER ? power(left, right, apply) : combined(op, left, right, apply);
    }

    private Wide power(Wide base, Wide exponent, Term place) {
        if (exponent.value.overflows().isFalse()) {
            return power(base, new Checked(exponent.value.wrapped(), exponent.faults), place);
        }
        WideExponent wide = new WideExponent(exponent.value);
        FaultTests unknown = context.sites().when(wide.isUnknown(), () -> Faults.unknownExponent(place.span()));
        Wide power = power(base, new Checked(wide.narrowed(), exponent.faults.and(unknown)), place);
        return new Wide(power.value.withExponent(wide), power.faults);
    }

    private Wide power(Wide base, Checked exponent, Term place) {
        Checked natural =
                integers(place).naturalExponent(exponent.value(), base.value.wrapped(), base.value.overflows());
        return combined(Op.POWER, base, leaf(natural.after(exponent.faults())), place);
    }

    private Wide element(Term.Read read, Access access) {
        if (read.isUnsigned()) {
            return new Wide(WideInteger.unsigned(lowering.stored((Input) read.array(), access)), FaultTests.NONE);
        }
        Checked narrow = lowering.element(read, access);
        if (narrow.faults().isNone()
                || !(read.array() instanceof Definition definition)
                || !mayBeWide(definition.body())) {
            return leaf(narrow);
        }
        Reading reading = new Reading(definition, access.subscripts());
        Wide element = elements.get(reading);
        if (element == null) {
            element = lower(definition.body(), Definitions.scopeOf(definition, access.subscripts()));
            elements.put(reading, element);
        }
        // A let whose faults are all of other kinds may as well be read where it is stored.
        return element.value.overflows().isFalse() && !element.faults.isNone() ? leaf(narrow) : element;
    }

    private static boolean mayBeWide(Term term) {
        if (term instanceof Term.Read read) {
            return read.isUnsigned() || (read.array() instanceof Definition definition && mayBeWide(definition.body()));
        }
        return term instanceof Term.OrElse || operation(term) != null;
    }

    private IntegerArithmetic integers(Term place) {
        return new IntegerArithmetic(context.sites(), place.span());
    }

    private static Wide leaf(Checked value) {
        return new Wide(WideInteger.of(value.value()), value.faults());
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
