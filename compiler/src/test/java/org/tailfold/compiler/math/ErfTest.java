package org.tailfold.compiler.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErfTest {
    private static final MathContext DIGITS = new MathContext(60);
    private static final BigDecimal PI = new BigDecimal("3.14159265358979323846264338327950288419716939937510");

    @Test
    void isWithinTwoUlpOfTheSeriesInSixtyDigits() {
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            double x = switch (round % 4) {
                case 0 -> random.nextDouble(-7, 7);
                case 1 -> random.nextDouble(0.5, 1.5);
                case 2 -> Math.scalb(random.nextDouble(), -random.nextInt(60));
                default -> random.nextInt(1, 56) / 8.0 * (1 + random.nextInt(-1, 2) * 0x1p-52);
            };
            BigDecimal exact = series(new BigDecimal(x));
            double error = new BigDecimal(Erf.erf(x)).subtract(exact).abs().doubleValue();
            assertThat(error / Math.ulp(exact.doubleValue()))
                    .as("ulps at %s", x)
                    .isLessThan(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"0.0, 0.0", "-0.0, -0.0", "Infinity, 1.0", "-Infinity, -1.0", "NaN, NaN", "4.9E-324, 4.9E-324"})
    void hasTheSpecialValues(double x, String expected) {
        assertThat(Double.toString(Erf.erf(x))).isEqualTo(expected);
    }

    private static BigDecimal series(BigDecimal x) {
        BigDecimal ratio = x.multiply(x, DIGITS).negate();
        BigDecimal power = x;
        BigDecimal sum = BigDecimal.ZERO;
        for (int n = 0; power.abs().doubleValue() > 1e-45; n++) {
            sum = sum.add(power.divide(BigDecimal.valueOf(2L * n + 1), DIGITS), DIGITS);
            power = power.multiply(ratio).divide(BigDecimal.valueOf(n + 1L), DIGITS);
        }
        return sum.multiply(BigDecimal.TWO).divide(PI.sqrt(DIGITS), DIGITS);
    }
}
