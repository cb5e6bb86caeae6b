package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.tailfold.Tensor;

/** Terms at the ends of their type's range. Their signs alternate, so a lane that takes every other one would overflow. */
class HugeTermsTest {
    static final List<String> SETUPS = Engines.cardsAnd("cpu", "cpu cpu.vectorize=always", Engines.SLICED_CUDA);

    private static final List<Job> JOBS = Stream.of(
                    jobs(false, 0x1.8p127), jobs(true, 0x1.8p1023), jobs(false, 0x3p-149), jobs(true, 0x3p-1074))
            .flatMap(List::stream)
            .toList();

    @ParameterizedTest
    @FieldSource("SETUPS")
    void noOrderOfTheTermsOverflowsOrLosesThem(String setup) {
        Engines.with(setup, engine -> assertThat(Job.differences(engine, JOBS)).isEmpty());
    }

    private static List<Job> jobs(boolean isWide, double size) {
        return List.of(
                new Job("s = sum(i: x[i]); d = sum(i: x[i] * sign(i + 1))", alternating(isWide, size, 70_001)),
                new Job("r[a] = sum(i: x[a, i]); s = sum(a, i: x[a, i])", alternating(isWide, size, 5, 4099)),
                new Job("r[a] = sum(i: x[i, a])", alternating(isWide, size, 9001, 3)),
                new Job("r[a] = sum(i: x[i, a])", alternating(isWide, size, 601, 131)),
                new Job("r[b in 0..2] = sum(i if i % 3 == b: x[i])", alternating(isWide, size, 9001)),
                new Job("r[t in 0..<900] = sum(k in t..t + 100: x[k])", alternating(isWide, size, 1000)),
                new Job("r[t in 0..<3000] = sum(k in 0..t: x[k])", alternating(isWide, size, 3000)));
    }

    private static Operand alternating(boolean isWide, double size, long... shape) {
        int count = (int) (shape[0] * (shape.length > 1 ? shape[1] : 1));
        double[] wide = IntStream.range(0, count)
                .mapToDouble(at -> at % 2 == 0 ? size : -size)
                .toArray();
        float[] narrow = new float[count];
        IntStream.range(0, count).forEach(at -> narrow[at] = (float) wide[at]);
        return Operand.of("x", isWide ? Tensor.of(wide, shape) : Tensor.of(narrow, shape));
    }
}
