package org.tailfold.bench;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.ObjDoubleConsumer;
import org.tailfold.Device;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** Small changes to the main jobs, to show that their speed has no cliffs. A CPU takes a tenth of the outputs. */
final class NeighboursJob implements Job {
    private static final long LENGTH = 1 << 28;
    private static final long POINTS = 100_000;
    private static final int HARMONICS = 10;
    private static final String DISTANCE = "let distance[i, j] = sum(k: (x[i, k] - y[j, k])^2)\n";

    @Override
    public String name() {
        return "neighbours";
    }

    @Override
    public boolean isDefault() {
        return false;
    }

    @Override
    public List<Case> cases(Device device) {
        long fewer = device.isGpu() ? 1 : 10;
        return List.of(
                new Case("neighbours/f64", NeighboursJob::doubles),
                new Case("neighbours/int16", NeighboursJob::shorts),
                new Case("neighbours/unaligned", NeighboursJob::unaligned),
                new Case("neighbours/var", NeighboursJob::variance),
                new Case("neighbours/argmax", NeighboursJob::argmax),
                new Case("neighbours/logsumexp", NeighboursJob::logSumExp),
                new Case("neighbours/ten-outputs", inputs -> tenOutputs(inputs, 1000 / fewer)),
                new Case("neighbours/gaussian", inputs -> gaussian(inputs, POINTS / fewer)),
                new Case("neighbours/nearest", inputs -> nearest(inputs, POINTS / fewer)));
    }

    private static Trial reduce(String reducer, Tensor x, ObjDoubleConsumer<Check> judge) {
        return new Trial(
                "r = " + reducer + "(i: x[i])",
                Map.of("x", x),
                (double) x.size(),
                (results, check) -> judge.accept(check, results.get("r").getDouble()));
    }

    private static Trial doubles(Inputs inputs) {
        Tensor x = inputs.positiveDoubles(inputs.scaled(LENGTH));
        return reduce("sum", x, (check, actual) -> {
            HostSum expected = HostSum.of(x);
            check.expect(actual, expected.value(), expected.f64Bound());
        });
    }

    /** No formula outputs 16-bit integers, so these come from the host, a block at a time. */
    private static Trial shorts(Inputs inputs) {
        Tensor x = inputs.allocate(ElementType.I16, inputs.scaled(LENGTH));
        SplittableRandom random = new SplittableRandom(1);
        short[] block = new short[1 << 20];
        long total = 0;
        for (long start = 0; start < x.size(); start += block.length) {
            int count = (int) Math.min(block.length, x.size() - start);
            for (int i = 0; i < count; i++) {
                block[i] = (short) random.nextInt();
                total += block[i];
            }
            Tensor.of(block).slice(0, 0, count).copyTo(x.slice(0, start, start + count));
        }
        double expected = (double) total;
        return reduce("sum", x, (check, actual) -> check.expect(actual, expected, 0));
    }

    private static Trial unaligned(Inputs inputs) {
        long length = inputs.scaled(LENGTH);
        Tensor x = inputs.uniform(length + 1).slice(0, 1, length + 1);
        return reduce("sum", x, (check, actual) -> check.expect(actual, HostSum.of(x)));
    }

    private static Trial variance(Inputs inputs) {
        Tensor x = inputs.uniform(inputs.scaled(LENGTH));
        return reduce("var", x, (check, actual) -> {
            double mean = HostSum.of(x).value() / x.size();
            double expected =
                    HostSum.of(x, value -> (value - mean) * (value - mean)).value() / (x.size() - 1);
            check.expect(actual, expected, 1e-5 * expected);
        });
    }

    private static Trial argmax(Inputs inputs) {
        Tensor x = inputs.uniform(inputs.scaled(LENGTH));
        return reduce("argmax", x, (check, actual) -> {
            long position = Math.clamp((long) actual, 0, x.size() - 1);
            double best = x.getDouble(position);
            HostSum greater = HostSum.of(x, value -> value > best ? 1 : 0);
            HostSum earlierTies = HostSum.of(x.slice(0, 0, position), value -> value == best ? 1 : 0);
            check.expect(actual, (double) position, 0);
            check.expect(greater.value() + earlierTies.value(), 0, 0);
        });
    }

    private static Trial logSumExp(Inputs inputs) {
        Tensor x = inputs.uniform(inputs.scaled(LENGTH));
        return reduce("logsumexp", x, (check, actual) -> {
            HostSum sum = HostSum.of(x, Math::exp);
            double expected = Math.log(sum.value());
            check.expect(actual, expected, sum.f32Bound() / sum.value() + 4 * Check.ULP * (1 + expected));
        });
    }

    private static Trial tenOutputs(Inputs inputs, long fullSteps) {
        StringBuilder formula = new StringBuilder("let t[s in 0..steps] = s * 0.001\n");
        for (int k = 1; k <= HARMONICS; k++) {
            formula.append("S" + k + "[s] = sum(i: B[i] * sin(" + k + " * D[i] * t[s]))\n");
        }
        long steps = inputs.scaled(fullSteps);
        Tensor b = inputs.uniform(inputs.scaled(1_000_000));
        Tensor d = inputs.uniform(b.size());
        double terms = (double) HARMONICS * b.size() * (steps + 1);
        return new Trial(formula.toString(), Map.of("B", b, "D", d, "steps", steps), terms, (results, check) -> {
            for (int k = 1; k <= HARMONICS; k++) {
                long step = steps * k / HARMONICS;
                HostSum expected = sines(b.toFloatArray(), d.toFloatArray(), k * step * 0.001);
                check.expect(results.get("S" + k).getDouble(step), expected);
            }
        });
    }

    private static HostSum sines(float[] weights, float[] rates, double time) {
        HostSum sum = new HostSum();
        for (int i = 0; i < weights.length; i++) {
            double angle = rates[i] * time;
            double term = weights[i] * Math.sin(angle);
            sum.add(term, (5 * Math.abs(term) + 2 * weights[i] * angle) * Check.ULP);
        }
        return sum;
    }

    private static Trial gaussian(Inputs inputs, long outputs) {
        Tensor x = inputs.uniform(inputs.scaled(outputs), 3);
        Tensor y = inputs.uniform(inputs.scaled(POINTS), 3);
        String formula = DISTANCE + "r[i] = sum(j: exp(-distance[i, j]))";
        return new Trial(formula, Map.of("x", x, "y", y), (double) x.length(0) * y.length(0), (results, check) -> {
            for (long i : Check.samples(x.length(0), 8)) {
                HostSum expected = new HostSum();
                for (double distance : distances(x.select(0, i), y)) {
                    expected.add(Math.exp(-distance), Math.exp(-distance) * (4 + 3 * distance) * Check.ULP);
                }
                check.expect(results.get("r").getDouble(i), expected);
            }
        });
    }

    /** Rounding may pick another point that is as near, so the distance is judged and not the index. */
    private static Trial nearest(Inputs inputs, long outputs) {
        Tensor x = inputs.uniform(inputs.scaled(outputs), 3);
        Tensor y = inputs.uniform(inputs.scaled(POINTS), 3);
        String formula = DISTANCE + "r[i] = argmin(j: distance[i, j])";
        return new Trial(formula, Map.of("x", x, "y", y), (double) x.length(0) * y.length(0), (results, check) -> {
            for (long i : Check.samples(x.length(0), 8)) {
                double[] distances = distances(x.select(0, i), y);
                double least = Arrays.stream(distances).min().orElseThrow();
                long found = results.get("r").getLong(i);
                boolean isPoint = found >= 0 && found < distances.length;
                check.expect(isPoint ? distances[(int) found] : Double.NaN, least, 6 * Check.ULP * least);
            }
        });
    }

    private static double[] distances(Tensor point, Tensor points) {
        double[] from = point.toDoubleArray();
        double[] to = points.toDoubleArray();
        double[] squares = new double[to.length / from.length];
        for (int at = 0; at < to.length; at++) {
            double difference = from[at % from.length] - to[at];
            squares[at / from.length] += difference * difference;
        }
        return squares;
    }
}
