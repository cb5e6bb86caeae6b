package org.tailfold.compiler.interpret;

import java.math.BigInteger;
import java.util.List;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Term;

/** Compares integers exactly where {@code + - * ^} take them past 64 bits. Every other term must still fit in i64. */
final class WideEquality {
    private static final int MOST_BITS = 1 << 20;

    /** Wider elements are remembered only by the comparison that made them, which bounds the memory. */
    private static final int SMALL_BITS = 1 << 10;

    private final Evaluator evaluator;
    private Memo<BigInteger> elements = new Memo<>();
    private boolean holdsLargeElements;

    WideEquality(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    boolean holds(Term left, Term right) {
        boolean isEqual = evaluate(left).equals(evaluate(right));
        if (holdsLargeElements) {
            elements = new Memo<>();
            holdsLargeElements = false;
        }
        return isEqual;
    }

    private BigInteger evaluate(Term term) {
        if (term instanceof Term.Read read && read.array() instanceof Definition definition) {
            long[] indices = evaluator.subscriptsInside(read);
            BigInteger element = elements.get(definition, indices, () -> evaluate(evaluator.bind(definition, indices)));
            holdsLargeElements |= element.bitLength() > SMALL_BITS;
            return element;
        }
        BigInteger value = term instanceof Term.Apply apply ? apply(apply) : narrow(term);
        if (value.abs().bitLength() > MOST_BITS) {
            throw Faults.tooWide(MOST_BITS, term.span());
        }
        return value;
    }

    private BigInteger apply(Term.Apply apply) {
        Builtin builtin = apply.builtin();
        List<Term> operands = apply.operands();
        if (builtin == Builtin.ADD) {
            return evaluate(operands.getFirst()).add(evaluate(operands.getLast()));
        }
        if (builtin == Builtin.SUBTRACT) {
            return evaluate(operands.getFirst()).subtract(evaluate(operands.getLast()));
        }
        if (builtin == Builtin.MULTIPLY) {
            return evaluate(operands.getFirst()).multiply(evaluate(operands.getLast()));
        }
        if (builtin == Builtin.POWER) {
            return power(evaluate(operands.getFirst()), evaluate(operands.getLast()), apply.span());
        }
        return builtin == Builtin.NEGATE ? evaluate(operands.getFirst()).negate() : narrow(apply);
    }

    private BigInteger narrow(Term term) {
        return BigInteger.valueOf(evaluator.evaluate(term).bits());
    }

    private static BigInteger power(BigInteger base, BigInteger exponent, Span span) {
        if (exponent.signum() < 0) {
            throw Faults.negativePower(span);
        }
        long bitsPerFactor = base.abs().bitLength() - 1L;
        if (bitsPerFactor <= 0) {
            // Powers of 0, 1 and -1 repeat.
            return base.pow(exponent.testBit(0) ? 1 : 2 * exponent.signum());
        }
        if (exponent.bitLength() >= Integer.SIZE || bitsPerFactor * exponent.intValue() >= MOST_BITS) {
            throw Faults.tooWide(MOST_BITS, span);
        }
        return base.pow(exponent.intValue());
    }
}
