package org.tailfold.bench;

import java.util.List;
import java.util.Map;
import java.util.function.LongToDoubleFunction;
import org.tailfold.Device;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** Recursive filters of one long signal, or of a few, beside a running sum of as many values. */
final class FiltersJob implements Job {
    private static final long LENGTH = 1 << 26;
    private static final int CHANNELS = 8;
    private static final int SAMPLES = 12;

    /** Each of these filters has forgotten all that is so many steps old. */
    private static final int MEMORY = 512;

    /** Their values stay below 10, and an error lasts for about 10 steps. */
    private static final double ULPS = 400;

    private static final String FIRST_ORDER = "y[t] = x[t] + 0.875 * (y[t - 1] ?? 0)";
    private static final String SECOND_ORDER = "y[t] = x[t] + 1.25 * (y[t - 1] ?? 0) - 0.625 * (y[t - 2] ?? 0)";

    @Override
    public String name() {
        return "filters";
    }

    @Override
    public boolean isDefault() {
        return false;
    }

    @Override
    public List<Case> cases(Device device) {
        return List.of(
                new Case("filters/running-sum", in -> WindowsJob.runningSum(in, LENGTH)),
                new Case("filters/first-order/f32", in -> single(FIRST_ORDER, in.uniform(in.scaled(LENGTH)), 0.875, 0)),
                new Case(
                        "filters/second-order/f32",
                        in -> single(SECOND_ORDER, in.uniform(in.scaled(LENGTH)), 1.25, -0.625)),
                new Case(
                        "filters/first-order/f64",
                        in -> single(FIRST_ORDER, in.positiveDoubles(in.scaled(LENGTH)), 0.875, 0)),
                new Case(
                        "filters/second-order/f64",
                        in -> single(SECOND_ORDER, in.positiveDoubles(in.scaled(LENGTH)), 1.25, -0.625)),
                new Case("filters/channels", FiltersJob::channels),
                new Case("filters/varying", FiltersJob::varying),
                new Case("filters/last", FiltersJob::last));
    }

    private static Trial single(String formula, Tensor x, double first, double second) {
        return new Trial(
                formula,
                Map.of("x", x),
                (double) x.size(),
                (results, check) -> judge(check, results.get("y"), x, _ -> first, second));
    }

    private static Trial channels(Inputs inputs) {
        Tensor x = inputs.uniform(CHANNELS, inputs.scaled(LENGTH / CHANNELS));
        String formula = SECOND_ORDER.replace("[t", "[c, t");
        return new Trial(formula, Map.of("x", x), (double) x.size(), (results, check) -> {
            for (int c = 0; c < CHANNELS; c++) {
                judge(check, results.get("y").select(0, c), x.select(0, c), _ -> 1.25, -0.625);
            }
        });
    }

    private static Trial varying(Inputs inputs) {
        Tensor x = inputs.uniform(inputs.scaled(LENGTH));
        Tensor a = inputs.uniform(x.size());
        return new Trial(
                "y[t] = x[t] + a[t] * (y[t - 1] ?? 0)",
                Map.of("x", x, "a", a),
                (double) x.size(),
                (results, check) -> judge(check, results.get("y"), x, a::getDouble, 0));
    }

    private static Trial last(Inputs inputs) {
        Tensor x = inputs.uniform(inputs.scaled(LENGTH));
        return new Trial(
                "let " + FIRST_ORDER + "\nlast = y[len(x) - 1]",
                Map.of("x", x),
                (double) x.size(),
                (results, check) -> check.expect(
                        results.get("last").getDouble(), filtered(x, x.size() - 1, _ -> 0.875, 0), bound(x)));
    }

    private static void judge(Check check, Tensor y, Tensor x, LongToDoubleFunction first, double second) {
        for (long t : Check.samples(x.size(), SAMPLES)) {
            check.expect(y.getDouble(t), filtered(x, t, first, second), bound(x));
        }
    }

    private static double filtered(Tensor x, long at, LongToDoubleFunction first, double second) {
        long t = Math.max(0, at - MEMORY);
        double last = 0;
        double before = 0;
        for (double term : x.slice(0, t, at + 1).toDoubleArray()) {
            double value = term + first.applyAsDouble(t++) * last + second * before;
            before = last;
            last = value;
        }
        return last;
    }

    private static double bound(Tensor x) {
        return ULPS * (x.type() == ElementType.F32 ? Check.ULP : Math.ulp(1.0));
    }
}
