package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.agreement.Operand.f32;
import static org.tailfold.agreement.Operand.i8;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.MathMode;
import org.tailfold.Options;

/** Rewrites that meet each other, an empty range or a memory limit. */
class CombinedRewritesTest {
    private static final Options LITTLE_MEMORY = Options.defaults().withMemoryLimit(1 << 14);

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void aSumMayBeItsOnlyTerm(String setup) {
        agree(setup, Options.defaults(), new Job("r[i] = sum(j in i..<i + 1: max(k: x[k] * x[i]))", f32("x", 40)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void aFilterMayBoundAnEmptyRange(String setup) {
        agree(setup, Options.defaults(), new Job("r[i, j] = sum(k if k < i: a[i, k] * a[j, k])", f32("a", 3, 0)));
    }

    /** The guard of the outer sum holds a second copy of the inner one. */
    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void aTileTakesOnlyTheFoldsInItsOwnTerms(String setup) {
        agree(
                setup,
                LITTLE_MEMORY.withMath(MathMode.EXACT),
                new Job(
                        "let s[i, j] = sum(d: (a[i, d] - b[j, d])^2); r[i, e] = sum(j: b[j, e] / (1 + s[i, j]))",
                        f32("a", 150, 20),
                        f32("b", 150, 20)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"cpu", "simulated-cuda", "cuda"})
    void anEmptyGroupsIntegerExtremeStaysInItsRange(String setup) {
        agree(
                setup,
                LITTLE_MEMORY,
                new Job("r[b in 0..<200] = sum(i if k[i] == b: int(x[i]))", i8("k", 4099), f32("x", 4099)),
                new Job("r[b in 0..<200] = x[argmax(i if k[i] == b: x[i])]", i8("k", 1031), f32("x", 1031)).failing());
    }

    @ParameterizedTest
    @ValueSource(strings = {"simulated-cuda", "cuda"})
    void aFilterStreamsThoughItsRangeCannot(String setup) {
        agree(
                setup,
                LITTLE_MEMORY,
                new Job("r[b] = sum(i if i < 50 * k[b]: x[i])", i8("k", 11), f32("x", 9001)),
                new Job("r[b in 0..<70] = max(i if i >= 100 * b: x[i])", f32("x", 9001)));
    }

    private static void agree(String setup, Options options, Job... jobs) {
        Engines.with(
                setup,
                options,
                engine -> assertThat(Job.differences(engine, List.of(jobs))).isEmpty());
    }
}
