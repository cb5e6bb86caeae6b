package org.tailfold.compiler.check;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Typing;

/** The operators and functions that take or give a complex number. */
final class ComplexCalls {
    private final ComplexFunctions functions;

    ComplexCalls(Phases phases) {
        this.functions = new ComplexFunctions(phases);
    }

    static boolean covers(Builtin builtin, List<Operand> operands) {
        return builtin.typing() == Typing.COMPLEX || operands.stream().anyMatch(Complex.class::isInstance);
    }

    Operand call(Builtin builtin, List<Operand> operands, Span span) {
        if (builtin == Builtin.IMAGINARY_UNIT) {
            return Complex.unit(span);
        }
        if (builtin == Builtin.WHERE) {
            return where(real(operands.getFirst(), "a test"), operands.get(1), operands.get(2), span);
        }
        if (operands.getFirst() instanceof Typed x && (builtin == Builtin.REAL || builtin == Builtin.CONJ)) {
            return x;
        }
        if (operands.getFirst() instanceof Typed x && builtin == Builtin.IMAG) {
            return Typed.literal(Value.of(0), span).to(x.sort().numeric());
        }
        Sort sort = switch (builtin) {
            case C64 -> Sort.F32;
            case C128 -> Sort.F64;
            default ->
                operands.getFirst().sort().join(operands.getLast().sort()).smallestReal();
        };
        Complex z = Complex.of(operands.getFirst(), sort, span);
        Complex w = Complex.of(operands.getLast(), sort, span);
        return switch (builtin) {
            case ADD -> z.plus(w);
            case SUBTRACT -> z.minus(w);
            case MULTIPLY -> z.times(w);
            case DIVIDE -> z.over(w);
            case NEGATE -> z.negate();
            case POWER -> functions.power(z, w);
            case EQUAL -> z.giving(z.equalTo(w));
            case NOT_EQUAL -> z.giving(z.equalTo(w).not());
            case COMPLEX -> {
                operands.forEach(part -> real(part, "each part of complex(re, im)"));
                yield z.with(z.re(), w.re());
            }
            case C64, C128 -> z.with(z.re(), z.im());
            case REAL -> z.giving(z.re());
            case IMAG -> z.giving(z.im());
            case CONJ -> z.conjugate();
            case ABS -> z.giving(ComplexFunctions.abs(z));
            case ANGLE -> z.giving(ComplexFunctions.angle(z));
            case EXP -> functions.exp(z);
            case LOG -> ComplexFunctions.log(z);
            case SQRT -> ComplexFunctions.sqrt(z);
            case SIN -> functions.sin(z);
            case COS -> functions.cos(z);
            case ISNAN -> z.giving(z.re().isNan().or(z.im().isNan()));
            case ISFINITE -> z.giving(z.re().isFinite().and(z.im().isFinite()));
            default -> {
                operands.forEach(operand -> real(operand, builtin.spelling()));
                throw new IllegalArgumentException(builtin + " was given no complex number");
            }
        };
    }

    /** @param taker what needs it, for the message */
    static Typed real(Operand operand, String taker) {
        return switch (operand) {
            case Typed typed -> typed;
            case Complex complex -> throw complex.refusedBy(taker);
        };
    }

    private static Complex where(Typed test, Operand ifTrue, Operand ifFalse, Span span) {
        Sort sort = ifTrue.sort().join(ifFalse.sort()).chosenBy(test.sort());
        return Complex.of(ifTrue, sort, span).where(new Real.Test(test.as(Type.BOOL)), Complex.of(ifFalse, sort, span));
    }

    /** {@code read ?? fallback}, where either is complex. */
    static Complex orElse(Reading read, Operand fallback, Span span) {
        Complex other = Complex.of(fallback, read.sort().join(fallback.sort()), span);
        Term.Read imaginary = read.imaginary();
        Term im = imaginary != null
                ? new Term.OrElse(imaginary, other.im().term(), span)
                : new Term.Where(
                        new Term.Has(read.term(), span),
                        other.im().constant(0).term(),
                        other.im().term(),
                        span);
        return other.with(
                new Real(new Term.OrElse(read.term(), other.re().term(), span)),
                new Real(im),
                read.parts().or(other.parts()));
    }
}
