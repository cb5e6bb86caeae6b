package org.tailfold.compiler.interpret;

import java.math.BigInteger;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Term;

/** Compares integers exactly where {@code + - * ^} take them past 64 bits. Every other term must still fit in i64. */
final class WideEquality {
    private static final int MOST_BITS = 1 << 20;

    private record Element(Definition definition, LongBuffer indices) {}

    private final Evaluator evaluator;
    private final Memo narrowElements = new Memo();

    /** Only the term that made them remembers them, which bounds the memory. */
    private Map<Element, BigInteger> wideElements = new HashMap<>();

    WideEquality(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    boolean holds(Term left, Term right) {
        return exactly(left).equals(exactly(right));
    }

    BigInteger exactly(Term term) {
        Map<Element, BigInteger> outer = wideElements;
        wideElements = new HashMap<>();
        BigInteger value = evaluate(term);
        wideElements = outer;
        return value;
    }

    private BigInteger element(Definition definition, long[] indices) {
        OptionalLong narrow = narrowElements.get(definition, indices);
        if (narrow.isPresent()) {
            return BigInteger.valueOf(narrow.getAsLong());
        }
        Element element = new Element(definition, LongBuffer.wrap(indices));
        BigInteger value = wideElements.get(element);
        if (value == null) {
            value = evaluate(evaluator.bind(definition, indices));
            if (value.bitLength() < Long.SIZE) {
                narrowElements.put(definition, indices, value.longValue());
            } else {
                wideElements.put(element, value);
            }
        }
        return value;
    }

    private BigInteger read(Term.Read read, long[] indices) {
        return read.array() instanceof Definition definition
                ? element(definition, indices)
                : evaluator.wideInput(read, indices);
    }

    private BigInteger evaluate(Term term) {
        if (term instanceof Term.Read read) {
            return read(read, evaluator.subscriptsInside(read));
        }
        if (term instanceof Term.OrElse orElse && orElse.read().type() == Type.INT) {
            return evaluator
                    .subscriptsIfInside(orElse.read())
                    .map(indices -> read(orElse.read(), indices))
                    .orElseGet(() -> evaluate(orElse.fallback()));
        }
        BigInteger value = term instanceof Term.Apply apply ? apply(apply) : narrow(term);
        evaluator.budget().spend(Math.ceilDiv(value.bitLength() + 1, Long.SIZE));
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
        if (exponent.signum() < 0 && !base.abs().equals(BigInteger.ONE)) {
            throw Faults.negativePower(span);
        }
        long bitsPerFactor = base.abs().bitLength() - 1L;
        if (bitsPerFactor <= 0) {
            // Powers of 0, 1 and -1 repeat.
            return base.pow(exponent.testBit(0) ? 1 : 2 * Math.abs(exponent.signum()));
        }
        if (exponent.bitLength() >= Integer.SIZE || bitsPerFactor * exponent.intValue() >= MOST_BITS) {
            throw Faults.tooWide(MOST_BITS, span);
        }
        return base.pow(exponent.intValue());
    }
}
