package org.tailfold.bench;

import static org.tailfold.bench.Bounded.exact;
import static org.tailfold.bench.Bounded.sum;
import static org.tailfold.bench.Bounded.weak;
import static org.tailfold.bench.Expected.vector;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Options priced from 10^6 Monte Carlo paths of 250 steps, in 100 batches whose spread gives the error. */
final class PathsJob extends WorkloadJob {
    private static final int BATCHES = 100;
    private static final int STEPS = 250;
    private static final int BARRIER = 120;

    private static final String PATHS =
            "let S[b in 0..<100, p in 0..<n, t in 0..<250] = (S[b, p, t - 1] ?? 100) * exp(0.01 * randn(1, b * n + p, t))";

    private static final Program NOISE = Program.compile("z[p in 0..<n, t in 0..<250] = randn(1, b * n + p, t)");

    PathsJob() {
        super(
                "paths",
                List.of(
                        option("european", "max(S[b, p, 249] - 100, 0)", path -> call(path[STEPS - 1])),
                        option(
                                "asian",
                                "max(mean(t: S[b, p, t]) - 100, 0)",
                                path -> call(sum(STEPS, t -> path[t]).over(exact(STEPS)))),
                        option(
                                "barrier",
                                "where(any(t: S[b, p, t] > 120), 0, max(S[b, p, 249] - 100, 0))",
                                PathsJob::knockedOut)));
    }

    private static Workload option(String name, String payoff, Function<Bounded[], Bounded> ofPath) {
        return new Workload(name, PATHS + "\nprice[b] = mean(p: " + payoff + ")", in -> {
            int n = in.size(10_000);
            in.bindings().put("n", Tensor.of(new long[] {n}));
            return vector((double) BATCHES * n * STEPS, b -> {
                        float[] noise = noise(b, n);
                        return sum(n, p -> ofPath.apply(path(noise, p))).over(exact(n));
                    })
                    .sampling(3);
        });
    }

    private static float[] noise(int batch, int n) {
        try (Engine engine = Engine.open(Device.cpu());
                Results results = engine.run(NOISE, Map.of("b", batch, "n", n))) {
            return results.get("z").toFloatArray();
        }
    }

    private static Bounded[] path(float[] noise, int p) {
        Bounded[] path = new Bounded[STEPS];
        for (int t = 0; t < STEPS; t++) {
            Bounded factor = weak(0.01).times(exact(noise[p * STEPS + t])).exp();
            path[t] = (t == 0 ? exact(100) : path[t - 1]).times(factor);
        }
        return path;
    }

    private static Bounded call(Bounded price) {
        Bounded gain = price.minus(exact(100));
        return new Bounded(Math.max(gain.value(), 0), gain.error());
    }

    /** A path that comes within its error of the barrier may count or not. */
    private static Bounded knockedOut(Bounded[] path) {
        Bounded payoff = call(path[STEPS - 1]);
        if (Arrays.stream(path).anyMatch(price -> price.value() - price.error() > BARRIER)) {
            return exact(0);
        }
        boolean mayTouch = Arrays.stream(path).anyMatch(price -> price.value() + price.error() > BARRIER);
        return mayTouch ? new Bounded(payoff.value(), payoff.value() + payoff.error()) : payoff;
    }
}
