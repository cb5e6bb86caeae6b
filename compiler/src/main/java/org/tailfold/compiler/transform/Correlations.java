package org.tailfold.compiler.transform;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.guarded.Pipeline;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.reduce.WideSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Circular correlations, {@code y[j] = sum(k: conj(w[k]) * s[j + k])}, each with a bound on its error. Three transforms err by at most
 * 3 e |w| |s| in any output, for a transform's {@link Transforms#error} and the norms of the two.
 *
 * <p>That is too much for f64 results. There each operand is split into a multiple of a quantum and a small rest. The multiples'
 * correlation errs by less than half a quantum's square, so rounding makes it exact, and only the rests' errors remain.
 */
final class Correlations {
    /** In a norm over its quantum. The square of that, times the error of the longest transform, is below a half. */
    private static final int EXACT_BITS = 21;

    /** A smaller square counts as this, so that underflow hides nothing from a norm. */
    private static final double LEAST_SQUARE = 0x1p-900;

    /** A sequence along the element, and its norm. Both may vary with the rows. */
    private record Operand(Complex value, Expr norm) {}

    /** The most that any output errs by, and the product of the norms. */
    record Bound(Expr error, Expr size) {}

    record Result(Transforms.Rows values, Bound bound) {}

    private final Pipeline pipeline;
    private final Transforms transforms;
    private final List<Axis> rows;
    private final Axis element;
    private final boolean isSplit;
    private final Map<Complex, Operand> operands = new HashMap<>();
    private final Map<Complex, Complex> filters = new HashMap<>();

    Correlations(Pipeline pipeline, Transforms transforms, List<Axis> rows, Axis element, boolean isSplit) {
        this.pipeline = pipeline;
        this.transforms = transforms;
        this.rows = rows;
        this.element = element;
        this.isSplit = isSplit;
    }

    /** Hands each output to a sink, which is made for the bound. Not for split ones. */
    void into(Complex weights, Complex signal, Function<Bound, Transforms.Sink> sink) {
        Operand w = operand(weights);
        Operand s = operand(signal);
        Expr size = w.norm.times(s.norm);
        correlate(w.value, s.value, sink.apply(new Bound(error(size), size)));
    }

    /** The first so many outputs. */
    Result stored(Complex weights, Complex signal, long count) {
        Operand w = operand(weights);
        Operand s = operand(signal);
        Expr size = w.norm.times(s.norm);
        Transforms.Rows values = transforms.rows("sums", usedBy(weights, signal), count);
        if (!isSplit) {
            correlate(w.value, s.value, values::set);
            return new Result(values, new Bound(error(size), size));
        }
        Complex coarseWeights = rounded(w.value, quantum(w));
        Complex coarseSignal = rounded(s.value, quantum(s));
        Transforms.Sink adding = (at, value) -> values.set(at, values.at(at).plus(value));
        correlate(
                coarseWeights,
                coarseSignal,
                (at, value) -> values.set(at, rounded(value, quantum(w).times(quantum(s)))));
        correlate(w.value.minus(coarseWeights), coarseSignal, adding);
        correlate(w.value, s.value.minus(coarseSignal), adding);
        Expr ofRests = rest(w).times(s.norm.plus(rest(s))).plus(w.norm.times(rest(s)));
        return new Result(values, new Bound(error(ofRests), size));
    }

    private Expr error(Expr size) {
        return size.times(size.constant(3 * Transforms.error(element.length()) + 8 * Sums.ROUNDOFF));
    }

    private static Expr quantum(Operand operand) {
        Expr norm = operand.norm.max(operand.norm.constant(Math.sqrt(LEAST_SQUARE)));
        return norm.bits().and(0x7ff0_0000_0000_0000L).fromBits(Type.F64).over(1L << (EXACT_BITS - 1));
    }

    /** The most that the rest's norm is. */
    private Expr rest(Operand operand) {
        return quantum(operand)
                .times(operand.norm.constant(Math.sqrt((double) element.length() / 2)))
                .min(operand.norm);
    }

    private static Complex rounded(Complex value, Expr quantum) {
        Expr rounder = quantum.times(quantum.constant(0x1.8p52));
        return value.map(part -> part.isConstant(0) ? part : part.plus(rounder).minus(rounder));
    }

    private void correlate(Complex weights, Complex signal, Transforms.Sink sink) {
        Complex filter = filters.computeIfAbsent(
                weights,
                _ -> transforms
                        .spectrum(
                                usedBy(weights),
                                element,
                                weights.map(part -> part.times(part.constant(1.0 / (double) element.length()))))
                        .at(element.index())
                        .conjugate());
        transforms.filter(usedBy(weights, signal), element, signal, filter, sink);
    }

    /** A split one is stored, since kernels that each worked it out might round it differently. */
    private Operand operand(Complex given) {
        return operands.computeIfAbsent(given, _ -> {
            List<Axis> own = usedBy(given);
            Complex value = !isSplit
                    ? given
                    : given.map(part -> part.isConstant(0)
                            ? part
                            : pipeline.stored("operand", StrideAnalysis.withLast(own, element), part));
            Expr square = value.squared();
            if (isSplit) {
                Expr isZero = value.re().equalTo(0).and(value.im().equalTo(0));
                square = isZero.select(square, square.max(square.constant(LEAST_SQUARE)));
            }
            Expr norm = Sums.fold(new WideSum(), element, square).apply(Op.SQRT).times(square.constant(1.001));
            return new Operand(value, pipeline.stored("norm", own, norm));
        });
    }

    private List<Axis> usedBy(Complex... values) {
        return rows.stream()
                .filter(row -> Stream.of(values).anyMatch(value -> value.uses(row)))
                .toList();
    }
}
