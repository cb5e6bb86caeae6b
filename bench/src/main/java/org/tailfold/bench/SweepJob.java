package org.tailfold.bench;

import java.util.List;
import java.util.Map;
import org.tailfold.Device;
import org.tailfold.MathMode;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Three sums over a million terms, for each step of t from 0 to 10. Term by term, a CPU takes a tenth of the steps. */
final class SweepJob implements Job {
    private static final String FORMULA = """
            param steps = 10000; param dt = 0.001
            let t[s in 0..steps] = s * dt
            A1[s] = sum(i: B[i] * C[i] * D[i] * t[s])
            A2[s] = sum(i: B[i] * C[i] * sin(D[i] * t[s]))
            A3[s] = sum(i: B[i] * log(1 + C[i] * D[i] * t[s]))
            """;

    /** Allowed for the hardware's sine and logarithm, whose errors are absolute. */
    private static final double APPROXIMATION_ERROR = 4e-6;

    @Override
    public String name() {
        return "sweep";
    }

    @Override
    public List<Case> cases(Device device) {
        Case interpolated = new Case("sweep/interpolated", inputs -> trial(inputs, 10_000, 0));
        if (!device.isGpu()) {
            return List.of(interpolated, termByTerm("sweep/1001-steps", MathMode.ACCURATE, 1000, 0));
        }
        return List.of(
                interpolated,
                termByTerm("sweep/accurate", MathMode.ACCURATE, 10_000, 0),
                termByTerm("sweep/fast", MathMode.FAST, 10_000, APPROXIMATION_ERROR));
    }

    private static Case termByTerm(String name, MathMode math, long steps, double functionError) {
        return new Case(name, math, Case.Timing.TERM_BY_TERM, inputs -> trial(inputs, steps, functionError));
    }

    private static Trial trial(Inputs inputs, long fullSteps, double functionError) {
        long length = inputs.scaled(1_000_000);
        long steps = inputs.scaled(fullSteps);
        double dt = 10.0 / steps;
        Tensor b = inputs.uniform(length);
        Tensor c = inputs.uniform(length);
        Tensor d = inputs.uniform(length);
        return new Trial(
                FORMULA,
                Map.of("B", b, "C", c, "D", d, "steps", steps, "dt", dt),
                3.0 * length * (steps + 1),
                (results, check) -> {
                    Terms terms = new Terms(b.toFloatArray(), c.toFloatArray(), d.toFloatArray(), functionError);
                    for (long step : Check.samples(steps + 1, 6)) {
                        terms.judge(results, check, step, step * dt);
                    }
                });
    }

    private static final class Terms {
        private final float[] b;
        private final float[] c;
        private final float[] d;
        private final double functionError;

        Terms(float[] b, float[] c, float[] d, double functionError) {
            this.b = b;
            this.c = c;
            this.d = d;
            this.functionError = functionError;
        }

        /** A term's error is 4 ulp for its function, and half an ulp for each rounding before and after it. */
        void judge(Results results, Check check, long step, double t) {
            HostSum a1 = new HostSum();
            HostSum a2 = new HostSum();
            HostSum a3 = new HostSum();
            for (int i = 0; i < b.length; i++) {
                double bc = (double) b[i] * c[i];
                double angle = d[i] * t;
                double sine = Math.sin(angle);
                double logarithm = Math.log1p(c[i] * angle);
                a1.add(bc * angle, bc * angle * 2 * Check.ULP);
                a2.add(bc * sine, bc * ((5 * Math.abs(sine) + angle) * Check.ULP + functionError));
                a3.add(b[i] * logarithm, b[i] * ((5 * logarithm + 2) * Check.ULP + functionError));
            }
            check.expect(results.get("A1").getDouble(step), a1);
            check.expect(results.get("A2").getDouble(step), a2);
            check.expect(results.get("A3").getDouble(step), a3);
        }
    }
}
