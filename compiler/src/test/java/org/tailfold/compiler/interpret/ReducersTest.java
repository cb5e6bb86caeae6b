package org.tailfold.compiler.interpret;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.math.BigDecimal;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Value;

class ReducersTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            sum(i: x[i]) => F64 => '' => 0.0
            prod(i: x[i]) => F64 => '' => 1.0
            min(i: x[i]) => F32 => '' => Infinity
            max(i: x[i]) => F64 => '' => -Infinity
            mean(i: x[i]) => F64 => '' => NaN
            logsumexp(i: x[i]) => F64 => '' => -Infinity
            count(i: x[i] > 0) => F64 => '' => 0
            any(i: x[i] > 0) => F64 => '' => false
            all(i: x[i] > 0) => F64 => '' => true
            sum(i: x[i]) => F32 => 67108864 3 -67108864 2 => 5.0
            sum(i: x[i]) => F32 => 16777216 1 => 1.6777216E7
            sum(i: x[i]) => F32 => 16777216 1 1e-30 => 1.6777218E7
            sum(i: x[i]) => F32 => 3e38 3e38 => Infinity
            sum(i: x[i]) => F64 => 1e308 1e308 -1e308 => 1.0E308
            sum(i: x[i]) => F64 => 1e300 5e-324 -1e300 => 4.9E-324
            sum(i: x[i]) => F64 => Infinity 1 => Infinity
            sum(i: x[i]) => F64 => Infinity -Infinity => NaN
            sum(i: x[i]) => I64 => 6e18 6e18 -6e18 => 6000000000000000000
            prod(i: x[i]) => I64 => 6e18 6e18 6e18 0 => 0
            prod(i: x[i]) => F64 => 0x1p1000 0x1p1000 -0x1p-1000 0x1.8p-999 => -3.0
            prod(i: x[i]) => F64 => 1e-300 -1e-300 => -0.0
            prod(i: x[i]) => F64 => 1e300 1e300 0 => 0.0
            prod(i: x[i]) => F64 => Infinity 0 => NaN
            mean(i: x[i]) => F32 => 3e38 3e38 => 3.0E38
            mean(i: x[i]) => I64 => 6e18 6e18 => 6.0E18
            min(i: x[i]) => F64 => 1 NaN 0 => NaN
            argmin(i: x[i]) => F64 => 5 2 7 2 => 1
            argmax(i: x[i]) => F64 => 3 NaN 8 NaN => 1
            argmin(i: x[i]) => F64 => Infinity Infinity => 0
            argmax(k in -9..-7: x[k + 9]) => I32 => 1 5 2 => -8
            var(i: x[i]) => F64 => 4 => NaN
            var(i: x[i]) => F64 => 0.1 0.1 0.1 => 0.0
            var(i: x[i]) => F64 => 1000000000000001 1000000000000002 1000000000000006 => 7.0
            var(i: x[i]) => F64 => 1 Infinity => NaN
            std(i: x[i]) => F64 => -1e300 0 1e300 => 1.0E300
            std(i: x[i]) => F32 => 1 2 3 => 1.0
            cov(i: x[i], -2 * x[i]) => F64 => 1 2 3 => -2.0
            corr(i: x[i], -2 * x[i]) => F64 => 1e-200 2e-200 7e-200 => -1.0
            corr(i: x[i], i) => F64 => 1 3 2 => 0.5
            corr(i: x[i], 0.1) => F64 => 1 2 3 => NaN
            logsumexp(i: x[i]) => F64 => 1e308 1e308 => 1.0E308
            logsumexp(i: x[i]) => F64 => -Infinity -Infinity => -Infinity
            logsumexp(i: x[i]) => F64 => -Infinity 2 => 2.0
            logsumexp(i: x[i]) => F64 => Infinity Infinity => Infinity
            logsumexp(i: x[i]) => F64 => Infinity NaN => NaN
            sum(i if x[i] != 0: 12 // x[i]) => I32 => 3 0 4 => 7
            count(i in 9223372036854775806..9223372036854775807: x[0] > 0) => I32 => 1 => 2
            """)
    void meetsTheContract(String reducer, Element element, String values, String expected) {
        Number[] numbers = values.isEmpty()
                ? new Number[0]
                : Stream.of(values.split(" ", -1)).map(Double::valueOf).toArray(Number[]::new);
        assertThat(Trial.of("r = " + reducer).vector("x", element, numbers).printed())
                .isEqualTo(expected);
    }

    @Test
    void sumsAreCorrectlyRounded() {
        Random random = new Random(1);
        for (int round = 0; round < 300; round++) {
            boolean isSingle = round % 2 == 0;
            int scale = isSingle ? random.nextInt(-170, 90) : random.nextInt(-1100, 980);
            Number[] terms = new Number[20];
            BigDecimal exact = BigDecimal.ZERO;
            for (int at = 0; at < terms.length; at++) {
                double term = Math.scalb(random.nextGaussian(), scale + random.nextInt(30));
                terms[at] = isSingle ? (double) (float) term : term;
                exact = exact.add(new BigDecimal(terms[at].doubleValue()));
            }
            Value sum = Trial.of("r = sum(i: x[i])")
                    .vector("x", isSingle ? Element.F32 : Element.F64, terms)
                    .value();
            assertThat(sum.asDouble()).isEqualTo(isSingle ? (double) exact.floatValue() : exact.doubleValue());
        }
    }

    @Test
    void logsumexpOfManyRisingTermsIsAGeometricSeries() {
        double expected = Math.log(Math.expm1(5000 / 1024.0) / Math.expm1(1 / 1024.0));
        assertThat(Trial.of("r = logsumexp(i in 0..<5000: i / 1024)").value().asDouble())
                .isCloseTo(expected, within(4e-15));
    }
}
