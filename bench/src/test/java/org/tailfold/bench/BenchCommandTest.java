package org.tailfold.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.tailfold.Device;
import org.tailfold.Options;
import picocli.CommandLine;

class BenchCommandTest {
    private static final long SHRINK = 20_000;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    private int bench(String arguments) {
        return new CommandLine(new BenchCommand())
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(("--device reference --shrink " + SHRINK + " " + arguments).split(" "));
    }

    private static Outcome outcome(Options options, Function<Inputs, Trial> setUp) {
        try (Harness harness = new Harness(Device.reference(), options, SHRINK)) {
            return harness.run(new Case("a/case", setUp));
        }
    }

    @Test
    void everyCasePassesOnTheReference() {
        assertThat(
                        bench(
                                "sum sweep columns xcov shapes neighbours windows everyday tiles applied paths filters gradients guarded"))
                .as("%s%s", out, err)
                .isZero();
        assertThat(out.toString().lines().skip(2))
                .hasSize(9 + 2 + 3 + 6 + 16 + 9 + 11 + 21 + 11 + 7 + 3 + 8 + 12 + 18)
                .allMatch(line -> line.endsWith(" pass"));
    }

    @Test
    void jsonKeepsItsForm() {
        assertThat(bench("--json --threads 3 sum/1048576")).isZero();
        assertThat(out.toString().replaceAll("\\d+\\.\\d+(E-?\\d+)?", "#")).isEqualToIgnoringNewLines("""
                {"device": "reference", "description": "a plain interpreter with no rewrites", \
                "peak_bytes_per_second": #, "shrink": 20000, "threads": 3, "cases": [
                  {"case": "sum/1048576", "math": "accurate", "timing": "device", "status": "pass", \
                "seconds": #, "bytes": 212, "outputs": 1, "terms": #, "error_over_bound": #}
                ]}""");
    }

    @Test
    void anUnknownJobIsAUsageError() {
        assertThat(bench("sum/10")).isEqualTo(2);
        assertThat(err.toString()).contains("no job or case 'sum/10'", "sum, sweep, columns");
    }

    @Test
    void everyJudgeCatchesAWrongFormula() {
        Job.all().stream()
                .filter(job -> !(job instanceof ShapesJob || job instanceof WorkloadJob))
                .flatMap(job -> job.cases(job instanceof WindowsJob ? Device.cpu() : Device.cuda(0)).stream())
                // One more than NaN is NaN.
                .filter(each -> !each.name().endsWith("/doubted"))
                .forEach(each -> assertCaught(each, BenchCommandTest::offByOne));
    }

    @Test
    void aWorkedOutBoundCatchesAnErrorOfOneInAThousand() {
        List<String> ofIntegers = List.of(
                "everyday/pair_histogram", "tiles/argmin_d64", "tiles/knn_d3", "tiles/knn_d64", "applied/histogram_2d");
        Stream.of(new EverydayJob(), new TilesJob(), new AppliedJob())
                .flatMap(job -> job.cases(Device.cpu()).stream())
                .forEach(each -> assertCaught(
                        each,
                        ofIntegers.contains(each.name())
                                ? BenchCommandTest::offByOne
                                : formula -> formula.replaceFirst("] = (.*)$", "] = 1.001 * $1")));
    }

    @Test
    void aPriceThatIsOffByOneIsCaught() {
        new PathsJob().cases(Device.cpu()).forEach(each -> assertCaught(each, BenchCommandTest::offByOne));
    }

    @Test
    void aWrongOrderIsCaught() {
        // The interpreter would take seconds over the long window.
        new SortsJob()
                .cases(Device.cpu()).stream()
                        .filter(each -> !each.name().endsWith("10001"))
                        .forEach(each -> {
                            assertThat(outcome(Options.defaults(), each.setUp()).isFailure())
                                    .as(each.name())
                                    .isFalse();
                            assertCaught(
                                    each,
                                    formula -> formula.replace("smallest", "largest")
                                            .replace("median", "mean"));
                        });
    }

    private static String offByOne(String formula) {
        return formula.replaceAll(
                        "=\\s+(sum|count|mean|max|var|cov|logsumexp|argmax|argmin|argsmallest)\\(", "= 1 + $1(")
                .replace("= -0.05 *", "= 1 - 0.05 *")
                .replace("?? 0)", "?? 0) + 1")
                .replace("== c^z", "!= c^z");
    }

    private static void assertCaught(Case benchmark, UnaryOperator<String> spoil) {
        Outcome outcome = outcome(Options.defaults(), inputs -> {
            Trial trial = benchmark.setUp().apply(inputs);
            String wrong = spoil.apply(trial.formula());
            return new Trial(wrong, trial.rotation(), trial.outputs(), trial.terms(), trial.judge());
        });
        assertThat(outcome)
                .as(benchmark.name())
                .isInstanceOf(Outcome.Measured.class)
                .matches(Outcome::isFailure);
    }

    @Test
    void aCaseThatDoesNotFitIsSkipped() {
        Outcome outcome =
                outcome(Options.defaults().withMemoryLimit(1000), in -> ColumnsJob.sumOver(0, in.uniform(100, 100)));
        assertThat(outcome.status()).isEqualTo("skipped");
    }
}
