package org.tailfold.bench;

import static org.tailfold.bench.Bounded.sum;
import static org.tailfold.bench.Expected.vector;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.IntToDoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.Device;

/**
 * Transforms and interpolation, each three ways: {@code /plain} is term by term, {@code /default} is as the compiler chooses, and
 * {@code /doubted} is the same on a signal of NaNs, for which the guard fails everywhere.
 */
final class GuardedJob implements Job {
    private static final String FIR = "y[t in 0..len(x) - len(h)] = sum(k: h[k] * x[t + k])";
    private static final String NORMAL = "randn(seed, i)";

    /** @param setUp is given the formula of the signal's elements */
    private record Row(String name, String formula, BiFunction<Operands, String, Expected> setUp) {}

    private static final List<Row> ROWS = List.of(
            new Row("fir", FIR, (in, signal) -> fir(in, signal, in.size(1 << 24, 1 << 21), in.size(2048, 1024))),
            new Row(
                    "fir_f64",
                    FIR.replace("h[k]", "f64(h[k])"),
                    (in, signal) -> fir(in, signal, in.size(1 << 22, 1 << 19), in.size(8192))),
            new Row("variance", "y[t in 0..len(x) - len(h)] = var(k: x[t + k], h[k])", GuardedJob::variance),
            new Row("dft", "y[m in 0..<len(x)] = sum(k: x[k] * cos(2 * pi * m * k / len(x)))", GuardedJob::dft),
            new Row(
                    "welch",
                    "y[m in 0..len(h) // 2] = mean(s in 0..<len(x) // len(h):"
                            + " abs(sum(k: h[k] * x[len(h) * s + k] * exp(-2 * pi * 1j * m * k / len(h))))^2)",
                    GuardedJob::welch),
            new Row("density", "y[s] = sum(i: exp(-(h[s] - x[i])^2 * 32))", GuardedJob::density));

    @Override
    public String name() {
        return "guarded";
    }

    @Override
    public boolean isDefault() {
        return false;
    }

    @Override
    public List<Case> cases(Device device) {
        return ROWS.stream()
                .flatMap(row -> Stream.of(
                        asCase(row, "plain", NORMAL, device).timedBy(Case.Timing.TERM_BY_TERM),
                        asCase(row, "default", NORMAL, device),
                        asCase(row, "doubted", "nan * " + NORMAL, device)))
                .toList();
    }

    private Case asCase(Row row, String way, String signal, Device device) {
        return new Workload(row.name + "/" + way, row.formula, in -> row.setUp.apply(in, signal))
                .asCase(this, device)
                .timedBy(Case.Timing.DEVICE);
    }

    private static Expected fir(Operands in, String signal, int length, int taps) {
        HostArray x = in.drawn("x", signal, length), h = in.normal("h", taps);
        return vector((length - taps + 1.0) * taps, t -> sum(taps, k -> h.at(k).times(x.at(t + k))));
    }

    private static Expected variance(Operands in, String signal) {
        int length = in.size(1 << 22, 1 << 18), taps = Math.max(3, in.size(1024));
        HostArray x = in.drawn("x", signal, length), h = in.hann("h", taps);
        ToDoubleFunction<IntToDoubleFunction> weighted = term -> IntStream.range(0, taps)
                .mapToDouble(k -> h.at(k).value() * term.applyAsDouble(k))
                .sum();
        double weight = weighted.applyAsDouble(_ -> 1);
        double divisor = weight - weighted.applyAsDouble(k -> h.at(k).value()) / weight;
        return vector((length - taps + 1.0) * taps, t -> {
            double mean = weighted.applyAsDouble(k -> x.at(t + k).value()) / weight;
            double variance = weighted.applyAsDouble(k -> Math.pow(x.at(t + k).value() - mean, 2)) / divisor;
            return new Bounded(variance, 1e-5 * variance);
        });
    }

    private static Expected dft(Operands in, String signal) {
        int length = in.size(200_000, 44_100);
        HostArray x = in.drawn("x", signal, length);
        return vector(
                1.0 * length * length,
                m -> sum(length, k -> x.at(k).times(phase(m, k, length).cos())));
    }

    private static Expected welch(Operands in, String signal) {
        int taps = Math.max(3, in.size(2048)), frames = in.size(8192, 1024);
        HostArray x = in.drawn("x", signal, (long) frames * taps), h = in.hann("h", taps);
        Bounded.Term tapered = (s, k) -> h.at(k).times(x.at(s * taps + k));
        return vector(
                        (0.5 * taps + 1) * taps * frames,
                        m -> sum(
                                        frames,
                                        s -> sum(
                                                        taps,
                                                        k -> tapered.at(s, k)
                                                                .times(phase(m, k, taps)
                                                                        .cos()))
                                                .squared()
                                                .plus(sum(
                                                                taps,
                                                                k -> tapered.at(s, k)
                                                                        .times(phase(m, k, taps)
                                                                                .sin()))
                                                        .squared()))
                                .over(Bounded.exact(frames)))
                .sampling(3);
    }

    /** With the error that a phase is allowed. */
    private static Bounded phase(int m, int k, int length) {
        return new Bounded(2 * Math.PI * (double) ((long) m * k % length) / length, 1e-5);
    }

    private static Expected density(Operands in, String signal) {
        int length = in.size(1_000_000, 100_000), points = in.size(100_000, 50_000);
        HostArray x = in.drawn("x", signal, length), h = in.tabulated("h", points, s -> 8.0 * s / points - 4);
        return vector(
                        1.0 * length * points,
                        s -> sum(
                                length,
                                i -> h.at(s)
                                        .minus(x.at(i))
                                        .squared()
                                        .times(Bounded.exact(-32))
                                        .exp()))
                .sampling(8);
    }
}
