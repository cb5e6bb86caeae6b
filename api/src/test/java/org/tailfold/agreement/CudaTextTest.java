package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.tailfold.agreement.Operand.f32;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.CardlessCuda;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.Plan;
import org.tailfold.Program;
import org.tailfold.Suite;
import org.tailfold.gpu.cuda.Nvrtc;

/** NVRTC takes the kernels that a large card would get. No card is needed. */
class CudaTextTest {
    private static final int HOPPER = 90;
    private static final int RANDOM_FORMULAS = 40;

    private final List<String> compiled = new CopyOnWriteArrayList<>();

    @Test
    void aLargeCardGetsEachStrategy() {
        try (Engine engine = CardlessCuda.open(_ -> {})) {
            for (Job job : StrategyTable.JOBS) {
                Plan plan = engine.plan(job.program(), job.bindings());
                assertThat(Strategies.missing(job.phrases(true), plan.explain(), plan.source()))
                        .as("%s", job)
                        .isEmpty();
            }
        }
    }

    @Test
    void eachStrategyCompiles() {
        try (Engine engine = open(MathMode.ACCURATE)) {
            for (Job job : StrategyTable.JOBS) {
                assertThatCode(() -> engine.run(job.program(), job.bindings()).close())
                        .as("%s", job)
                        .doesNotThrowAnyException();
            }
        }
        assertThat(String.join("", compiled)).contains("__shfl_xor_sync", "__threadfence", "Pack<float, 4>");
    }

    @Test
    @Tag("soak")
    void randomFormulasCompile() {
        try (Engine engine = open(MathMode.ACCURATE)) {
            for (long seed = 4000; seed < 4000 + RANDOM_FORMULAS; seed++) {
                Example example = Example.of(seed);
                assertThatCode(() -> engine.run(Program.compile(example.text()), example.bindings())
                                .close())
                        .as("seed %d%n%s", seed, example)
                        .doesNotThrowAnyException();
            }
        }
        assertThat(compiled).hasSizeGreaterThan(RANDOM_FORMULAS);
    }

    /** The A100 has a smaller instruction than the H100. */
    @ParameterizedTest
    @ValueSource(ints = {80, HOPPER})
    void tensorCoresCompile(int architecture) {
        Job job = TensorCoresTest.JOBS.getFirst();
        System.setProperty("tailfold.simulated.tensorCores", "true");
        try (Engine engine = open(MathMode.ACCURATE, architecture)) {
            engine.run(job.program(), job.bindings()).close();
        } finally {
            System.clearProperty("tailfold.simulated.tensorCores");
        }
        assertThat(compiled).singleElement().asString().contains("mma(total");
    }

    /** A window, a Fourier sum and a sweep. */
    @ParameterizedTest
    @ValueSource(ints = {4, 19, 24})
    void guardedMethodsCompile(int seed) {
        BoundedSums sums = RandomGuardedSums.of(seed, true);
        System.setProperty("tailfold.guarded", "always");
        try (Engine engine = open(MathMode.ACCURATE)) {
            sums.on(engine);
        } finally {
            System.clearProperty("tailfold.guarded");
        }
        assertThat(String.join("", compiled)).contains("doubt");
    }

    /** Each tile's count is the data's, and is cut into parts. */
    @Test
    void guardedProductsCompile() {
        Job job = new Job(
                "F[i, d] = sum(j: A[i, j] * (x[i, d] - y[j, d]))",
                f32("A", 128, 4400),
                f32("x", 128, 64),
                f32("y", 4400, 64));
        System.setProperty("tailfold.simulated.tensorCores", "true");
        try (Engine engine = open(MathMode.ACCURATE)) {
            engine.run(job.program(), job.bindings()).close();
        } finally {
            System.clearProperty("tailfold.simulated.tensorCores");
        }
        assertThat(String.join("", compiled)).contains("doubt", "mma(total");
    }

    @Test
    void theHardwaresFunctionsCompile() {
        Job job = new Job(
                "r[i] = sin(x[i]) + cos(x[i]) + exp(x[i]) + log(x[i]) + log2(x[i]) + log10(x[i]) + log(1 + x[i])",
                f32("x", 9));
        try (Engine engine = open(MathMode.FAST)) {
            engine.run(job.program(), job.bindings()).close();
        }
        assertThat(compiled).singleElement().asString().contains("__sinf", "__log10f", "* 0.6931472f");
    }

    @Test
    void wideIntegersAndRandomNumbersCompile() {
        try (Engine engine = open(MathMode.ACCURATE)) {
            engine.run(Program.compile(IntegersTest.REMAINDERS), IntegersTest.OPERANDS)
                    .close();
            engine.run(Program.compile(IntegersTest.TOWERS), IntegersTest.OPERANDS)
                    .close();
            engine.run(Program.compile("r[i in 0..99] = rand(1, i) + randn(1, i)"), Map.of())
                    .close();
            for (IntegerMomentsTest.Form form : IntegerMomentsTest.FORMS) {
                engine.run(Program.compile(form.formula()), IntegerMomentsTest.bindings())
                        .close();
            }
        }
        assertThat(String.join("", compiled)).contains("integer_congruent_sum", "integer_totient");
    }

    private Engine open(MathMode math) {
        return open(math, HOPPER);
    }

    private Engine open(MathMode math, int architecture) {
        if (Nvrtc.find().isEmpty()) {
            Suite.skipOutsideCi(Nvrtc.howToGet());
        }
        Nvrtc nvrtc = Nvrtc.find().orElseThrow();
        return CardlessCuda.open(Options.defaults().withMath(math), source -> {
            nvrtc.compile(source, architecture);
            compiled.add(source);
        });
    }
}
