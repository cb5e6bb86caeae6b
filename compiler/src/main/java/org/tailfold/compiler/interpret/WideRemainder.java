package org.tailfold.compiler.interpret;

import java.math.BigInteger;
import java.nio.LongBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BinaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Term;

/** The remainder of an integer that {@code + - * ^} may take past 64 bits. Every other term must still fit in i64. */
final class WideRemainder {
    /** A value itself until a step passes i64, and from then on one with the same remainder. */
    private record Residue(BigInteger value, boolean isExact) {}

    private record Element(Definition definition, LongBuffer indices) {}

    private final Evaluator evaluator;
    private final WideEquality exponents;
    private final Memo exactElements = new Memo();

    WideRemainder(Evaluator evaluator, WideEquality exponents) {
        this.exponents = exponents;
        this.evaluator = evaluator;
    }

    long of(Term.Apply modulo) {
        long divisor = evaluator.evaluate(modulo.operands().getLast()).bits();
        // An error in the dividend comes first.
        Residue dividend = new Dividend(divisor == 0 ? 1 : divisor)
                .evaluate(modulo.operands().getFirst());
        if (divisor == 0) {
            throw Faults.divisionByZero(modulo.span());
        }
        return Math.floorMod(dividend.value.longValueExact(), divisor);
    }

    private final class Dividend {
        private final BigInteger modulus;
        private final Map<Element, Residue> reducedElements = new HashMap<>();

        Dividend(long divisor) {
            this.modulus = BigInteger.valueOf(divisor).abs();
        }

        Residue evaluate(Term term) {
            return switch (term) {
                case Term.Read read -> read(read, evaluator.subscriptsInside(read));
                case Term.OrElse orElse
                when orElse.read().type() == Type.INT ->
                    evaluator
                            .subscriptsIfInside(orElse.read())
                            .map(indices -> read(orElse.read(), indices))
                            .orElseGet(() -> evaluate(orElse.fallback()));
                case Term.Apply apply -> apply(apply);
                default -> narrow(term);
            };
        }

        private Residue apply(Term.Apply apply) {
            List<Term> operands = apply.operands();
            return switch (apply.builtin()) {
                case ADD -> combine(operands, BigInteger::add);
                case SUBTRACT -> combine(operands, BigInteger::subtract);
                case MULTIPLY -> combine(operands, BigInteger::multiply);
                case NEGATE -> {
                    Residue operand = evaluate(operands.getFirst());
                    yield fitted(operand.value.negate(), operand.isExact);
                }
                case POWER -> power(apply);
                default -> narrow(apply);
            };
        }

        private Residue combine(List<Term> operands, BinaryOperator<BigInteger> operation) {
            Residue a = evaluate(operands.getFirst());
            Residue b = evaluate(operands.getLast());
            return fitted(operation.apply(a.value, b.value), a.isExact && b.isExact);
        }

        private Residue power(Term.Apply power) {
            Residue base = evaluate(power.operands().getFirst());
            boolean isUnit = base.isExact && base.value.abs().equals(BigInteger.ONE);
            BigInteger exponent = exponents.exactly(power.operands().getLast());
            if (isUnit) {
                return new Residue(exponent.testBit(0) ? base.value : BigInteger.ONE, true);
            }
            if (exponent.signum() < 0) {
                throw Faults.negativePower(power.span());
            }
            return exponent.compareTo(BigInteger.valueOf(Long.SIZE)) < 0
                    ? fitted(base.value.pow(exponent.intValue()), base.isExact)
                    : new Residue(base.value.modPow(exponent, modulus), false);
        }

        private Residue read(Term.Read read, long[] indices) {
            if (!(read.array() instanceof Definition definition)) {
                return fitted(evaluator.wideInput(read, indices), true);
            }
            OptionalLong exact = exactElements.get(definition, indices);
            if (exact.isPresent()) {
                return new Residue(BigInteger.valueOf(exact.getAsLong()), true);
            }
            Element element = new Element(definition, LongBuffer.wrap(indices));
            Residue residue = reducedElements.get(element);
            if (residue == null) {
                residue = evaluate(evaluator.bind(definition, indices));
                if (residue.isExact) {
                    exactElements.put(definition, indices, residue.value.longValueExact());
                } else {
                    reducedElements.put(element, residue);
                }
            }
            return residue;
        }

        private Residue narrow(Term term) {
            return new Residue(BigInteger.valueOf(evaluator.evaluate(term).bits()), true);
        }

        private Residue fitted(BigInteger value, boolean isExact) {
            return value.bitLength() < Long.SIZE ? new Residue(value, isExact) : new Residue(value.mod(modulus), false);
        }
    }
}
