package org.tailfold.compiler.math;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class TotientTest {
    @Test
    void agreesWithASieve() {
        long[] sieve = LongStream.range(0, 100_000).toArray();
        for (int prime = 2; prime < sieve.length; prime++) {
            if (sieve[prime] == prime) {
                for (int multiple = prime; multiple < sieve.length; multiple += prime) {
                    sieve[multiple] -= sieve[multiple] / prime;
                }
            }
        }
        sieve[0] = 1;
        assertThat(LongStream.range(0, sieve.length).map(Totient::of).toArray()).isEqualTo(sieve);
    }

    @Test
    void factorsTheHardestNumbers() {
        long prime = Integer.MAX_VALUE;
        assertThat(Totient.of(prime * prime)).isEqualTo(prime * (prime - 1));
        assertThat(Totient.of(-prime * 4294967291L)).isEqualTo((prime - 1) * 4294967290L);
        assertThat(Totient.of(Long.MAX_VALUE - 24)).isEqualTo(Long.MAX_VALUE - 25);
        assertThat(Totient.of(Long.MIN_VALUE)).isEqualTo(1L << 62);
        // It passes the test for every base up to 31.
        assertThat(Totient.of(149491L * 747451 * 34233211)).isEqualTo(149490L * 747450 * 34233210);
    }
}
