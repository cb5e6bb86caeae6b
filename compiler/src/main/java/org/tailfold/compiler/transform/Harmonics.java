package org.tailfold.compiler.transform;

import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.reduce.Additions;
import org.tailfold.compiler.stage.Axis;

/**
 * A sum of {@code a cos + b sin} of one {@link Angle}, where a and b do not follow the frequency. With R their hypotenuse, a term's
 * magnitude is at least its square over R, which is (R + (a^2 - b^2) / R cos 2x + 2 a b / R sin 2x) / 2. So a transform at twice
 * the frequency bounds the terms' magnitudes from below.
 *
 * @param outside what multiplies the whole sum
 * @param isNarrow whether plain transforms in f64 are exact enough for a correlation, and have the range
 */
record Harmonics(
        FoldNode fold,
        Expr angle,
        @Nullable Signed cosine,
        @Nullable Signed sine,
        Expr outside,
        boolean isNarrow) {
    /** A signal in f64, apart from its sign, so that the parts of a complex sum share their transforms. */
    record Signed(Expr value, boolean isNegated) {
        Expr times(Expr sum) {
            return isNegated ? sum.negate() : sum;
        }
    }

    /** A real signal's sums with the cosine and the sine. */
    record Waves(Expr cosine, Expr sine) {}

    /** The sums of a pair of signals: the first's at the angle, and the second's at twice that. */
    record Spectrum(Waves once, Waves twice, Expr error) {}

    /** Empty for any other fold. */
    static Optional<Harmonics> of(FoldNode fold, Axis along) {
        Variable index = fold.index().asVariable();
        Predicate<Expr> isSignal = node -> node.uses(index) && !node.uses(along.variable());
        Predicate<Expr> isOutside = node -> !node.uses(index);
        Predicate<Expr> isWave = isSignal.or(isOutside).negate().and(node -> wave(node) != null);
        List<Product> products = Product.in(fold, isSignal.or(isOutside).or(isWave));
        if (products.isEmpty() || products.size() > 2) {
            return Optional.empty();
        }
        Graph graph = fold.index().graph();
        Map<Head, Signed> signals = new HashMap<>();
        Set<Expr> angles = new HashSet<>();
        for (Product product : products) {
            Product waves = product.those(isWave);
            if (waves.parts().count() != 1
                    || waves.above().isEmpty()
                    || !product.those(isOutside).equals(products.getFirst().those(isOutside))) {
                return Optional.empty();
            }
            Expr wave = Objects.requireNonNull(wave(waves.above().getFirst()));
            signals.put(wave.head(), new Signed(product.those(isSignal).value(graph), product.isNegated()));
            angles.add(wave.operand(0));
        }
        return angles.size() > 1 || signals.size() < products.size()
                ? Optional.empty()
                : Optional.of(new Harmonics(
                        fold,
                        angles.iterator().next(),
                        signals.get(Op.COS),
                        signals.get(Op.SIN),
                        products.getFirst().those(isOutside).value(graph),
                        fold.terms().getFirst().type() == Type.F32
                                && products.stream()
                                        .allMatch(product ->
                                                product.those(isSignal).isNarrow())));
    }

    /** The sine or cosine that a node stands for, if it does. */
    private static @Nullable Expr wave(Expr node) {
        Expr plain = node.is(Op.SPECULATE) ? node.operand(2) : node;
        return plain.is(Op.SIN) || plain.is(Op.COS) ? plain : null;
    }

    /** The signals, in an order that the sum of their conjugate shares. */
    private List<Expr> signals() {
        return Stream.of(cosine, sine)
                .filter(Objects::nonNull)
                .map(Signed::value)
                .sorted(Comparator.comparingInt(Expr::number))
                .toList();
    }

    /** R. */
    Expr amplitude() {
        List<Expr> signals = signals();
        return signals.size() == 1
                ? signals.getFirst().abs()
                : signals.getFirst().apply(Op.HYPOT, signals.getLast());
    }

    /** The pairs to transform: each signal, with one that bounds the magnitudes. */
    List<Complex> pairs() {
        List<Expr> signals = signals();
        Expr p = signals.getFirst();
        Expr q = signals.getLast();
        Expr size = amplitude();
        if (signals.size() == 1) {
            return List.of(new Complex(p, size));
        }
        Expr safe = size.equalTo(0).select(size.constant(1), size);
        return List.of(
                new Complex(p, p.minus(q).times(p.plus(q).over(safe))),
                new Complex(q, p.times(q.over(safe)).times(2)));
    }

    /**
     * The fold's results.
     *
     * @param total the sum of the amplitudes
     * @param isLevel whether all terms have one sine and cosine, but for the sign
     */
    WindowSums.Results results(List<Spectrum> spectra, Expr total, Expr isLevel) {
        Expr sum = total.constant(0);
        Expr squares = total;
        Spectrum first = spectra.getFirst();
        Spectrum last = spectra.getLast();
        boolean leadsWithCosine = cosine != null && cosine.value == signals().getFirst();
        if (cosine != null) {
            sum = cosine.times((leadsWithCosine ? first : last).once.cosine);
        }
        if (sine != null) {
            sum = Additions.add(sum, sine.times((leadsWithCosine ? last : first).once.sine));
        }
        squares = leadsWithCosine ? squares.plus(first.twice.cosine) : squares.minus(first.twice.cosine);
        if (cosine != null && sine != null) {
            squares =
                    cosine.isNegated == sine.isNegated ? squares.plus(last.twice.sine) : squares.minus(last.twice.sine);
        }
        Expr error = spectra.stream().map(Spectrum::error).reduce(Expr::plus).orElseThrow();
        Expr tolerance = Sums.tolerance(fold);
        Expr isSure = Sums.outweighs(squares, error.times(2), tolerance);
        if (spectra.size() == 1) {
            isSure = isSure.or(isLevel.and(error.atMost(total.times(tolerance))));
        }
        Expr value = sum.times(outside);
        return new WindowSums.Results(
                Sums.results(fold, value),
                isSure.and(value.isFinite()).and(error.isFinite()),
                total.graph().bool(false));
    }
}
