package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Program;

/** The time that a plan expects on one thread, beside that of a plan with as many terms. */
class EstimatesTest {
    private static final Pattern SECONDS = Pattern.compile("Expect it to take \\D*([\\d.]+) (s|minutes)");

    private static double seconds(String text) {
        try (Engine engine = Engine.open(Device.cpu(), Options.defaults().withThreads(1))) {
            Matcher found =
                    SECONDS.matcher(engine.plan(Program.compile(text), Map.of()).explain());
            assertThat(found.find()).as(text).isTrue();
            return Double.parseDouble(found.group(1)) * (found.group(2).equals("s") ? 1 : 60);
        }
    }

    @Test
    void aFunctionWithNoVectorFormCostsFarMore() {
        String sum = "s = sum(i in 1..50000, j in 1..50000: %s(1 / (bitxor(i, j) + 1)))";
        assertThat(seconds(sum.formatted("asin"))).isGreaterThan(4 * seconds(sum.formatted("atan")));
    }

    @Test
    void aTriangleCostsAboutHalfOfItsSquare() {
        String sum = "s[i in 0..<300000] = sum(j in 0..<%s: sin(f32(bitxor(i, j))))";
        assertThat(seconds(sum.formatted("i")) / seconds(sum.formatted("300000")))
                .isBetween(0.4, 0.8);
    }

    @Test
    void anEqualityThatAlwaysNeedsItsProofCostsFarMore() {
        String count = "c = count(a in 1000..30000, b in 1000..30000: (a * b)^9 == a^9 * b^9 + %d)";
        assertThat(seconds(count.formatted(0))).isGreaterThan(10 * seconds(count.formatted(1)));
    }

    @Test
    void aGuardedMethodAlsoTellsWhatItsPlainSumsWouldCost() {
        try (Engine engine = Engine.open(Device.cpu())) {
            Program sweep = Program.compile("s[i in 0..<3000000] = sum(j in 0..<3000000: sin(f32(i * j)))");
            assertThat(engine.plan(sweep, Map.of()).explain())
                    .containsPattern("If a method's bound fails, it may take about [\\d.]+ (minutes|hours)");
        }
    }

    @Test
    void aLoopThatStopsEarlyCostsLess() {
        String divisors = "(d in 2..int(sqrt(n)): n % d != 0)";
        double whole = seconds("p = sum(n in 2..10000000: count" + divisors + ")");
        assertThat(seconds("p = count(n in 2..10000000: all" + divisors + ")")).isLessThan(whole / 3);
        assertThat(seconds("p = find(n in 2..10000000: all" + divisors + ")")).isLessThan(whole);
    }
}
