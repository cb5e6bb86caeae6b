package org.tailfold.compiler.gradient;

import java.util.Map;
import java.util.TreeMap;

/**
 * An integer as a constant plus multiples of <em>atoms</em>: indices, and any terms that are no sums. Arithmetic that
 * overflows throws.
 *
 * @param factors by each atom's {@linkplain Algebra#number number}; none is 0
 */
record Affine(long constant, Map<Integer, Long> factors) {
    static Affine of(long constant) {
        return new Affine(constant, Map.of());
    }

    Affine plus(Affine other) {
        Map<Integer, Long> sum = new TreeMap<>(factors);
        other.factors.forEach((atom, factor) -> sum.merge(atom, factor, Math::addExact));
        sum.values().removeIf(factor -> factor == 0);
        return new Affine(Math.addExact(constant, other.constant), sum);
    }

    Affine plus(long more) {
        return plus(of(more));
    }

    Affine minus(Affine other) {
        return plus(other.times(-1));
    }

    Affine times(long scale) {
        Map<Integer, Long> product = new TreeMap<>(scale == 0 ? Map.of() : factors);
        product.replaceAll((_, factor) -> Math.multiplyExact(factor, scale));
        return new Affine(Math.multiplyExact(constant, scale), product);
    }

    Affine without(int atom) {
        Map<Integer, Long> rest = new TreeMap<>(factors);
        rest.remove(atom);
        return new Affine(constant, rest);
    }
}
