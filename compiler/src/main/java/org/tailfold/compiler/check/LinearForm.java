package org.tailfold.compiler.check;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;

/** A constant plus a multiple of each index. Arithmetic that overflows throws, and so does an error in a constant. */
record LinearForm(long constant, Map<Index, Long> factors) {
    static LinearForm of(Index index) {
        return new LinearForm(0, Map.of(index, 1L));
    }

    static Optional<LinearForm> of(Term term, FixedValues fixed) {
        if (fixed.isFixed(term)) {
            return constant(term, fixed).map(value -> new LinearForm(value, Map.of()));
        }
        if (term instanceof Term.IndexValue value) {
            return Optional.of(of(value.index()));
        }
        if (!(term instanceof Term.Apply apply)) {
            return Optional.empty();
        }
        Term left = apply.operands().getFirst();
        Term right = apply.operands().getLast();
        if (apply.builtin() == Builtin.NEGATE) {
            return of(left, fixed).map(form -> form.times(-1));
        }
        if (apply.builtin() == Builtin.ADD || apply.builtin() == Builtin.SUBTRACT) {
            long sign = apply.builtin() == Builtin.ADD ? 1 : -1;
            return of(left, fixed).flatMap(a -> of(right, fixed).map(b -> a.plus(b.times(sign))));
        }
        if (apply.builtin() == Builtin.MULTIPLY) {
            boolean scalesRight = fixed.isFixed(left);
            return constant(scalesRight ? left : right, fixed)
                    .flatMap(scale -> of(scalesRight ? right : left, fixed).map(form -> form.times(scale)));
        }
        return Optional.empty();
    }

    /** An integer's value, if it takes no run to find. */
    static Optional<Long> constant(Term term, FixedValues fixed) {
        return fixed.isAtHand(term) ? Optional.of(fixed.valueOf(term).bits()) : Optional.empty();
    }

    LinearForm plus(LinearForm other) {
        Map<Index, Long> sum = new LinkedHashMap<>(factors);
        other.factors.forEach((index, factor) -> sum.merge(index, factor, Math::addExact));
        sum.values().removeIf(factor -> factor == 0);
        return new LinearForm(Math.addExact(constant, other.constant), sum);
    }

    LinearForm times(long scale) {
        Map<Index, Long> product = new LinkedHashMap<>(factors);
        product.replaceAll((_, factor) -> Math.multiplyExact(factor, scale));
        return new LinearForm(Math.multiplyExact(constant, scale), product);
    }
}
