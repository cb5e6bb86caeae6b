package org.tailfold.bench;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.tailfold.Device;
import org.tailfold.MathMode;
import org.tailfold.Tensor;

/** The sum of a vector, at lengths that are multiples of nothing, and one past 32 bits. */
final class SumJob implements Job {
    private static final long CALL_LENGTH = 1_501_294;
    private static final long[] LENGTHS = {
        1 << 20, CALL_LENGTH, 3_135_229, 8_422_203, 14_680_102, 1 << 25, 1 << 28, (1L << 31) + 11
    };

    @Override
    public String name() {
        return "sum";
    }

    @Override
    public List<Case> cases(Device device) {
        List<Case> cases = new ArrayList<>();
        for (long length : LENGTHS) {
            cases.add(new Case("sum/" + length, inputs -> trial(inputs, length)));
        }
        cases.add(new Case("sum/call", MathMode.ACCURATE, Case.Timing.CALL, inputs -> trial(inputs, CALL_LENGTH)));
        return cases;
    }

    private static Trial trial(Inputs inputs, long length) {
        List<Tensor> vectors = inputs.rotationOfUniform(inputs.scaled(length));
        Tensor first = vectors.getFirst();
        return new Trial(
                "total = sum(i: x[i])",
                vectors.stream().<Map<String, ?>>map(x -> Map.of("x", x)).toList(),
                (double) first.size(),
                (results, check) -> check.expect(results.get("total").getDouble(), HostSum.of(first)));
    }
}
