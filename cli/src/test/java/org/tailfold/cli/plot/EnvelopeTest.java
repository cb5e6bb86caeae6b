package org.tailfold.cli.plot;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.Tensor;

class EnvelopeTest {
    @ParameterizedTest
    @CsvSource({"1, 1, false", "3, 5000, false", "5000, 3, true", "23, 4099, true", "4099, 1, false", "7, 9, false"})
    void eachBinHoldsTheExtremesOfItsCellsInEitherOrder(int rows, int columns, boolean isColumnMajor) {
        double[] values =
                new SplittableRandom(1).doubles((long) rows * columns, -1, 1).toArray();
        Tensor matrix = isColumnMajor ? Tensor.of(values, columns, rows).transpose() : Tensor.of(values, rows, columns);
        Envelope envelope = Envelope.ofMatrix(matrix, 7, 11, false);
        assertThat(envelope.size()).isEqualTo(Math.min(rows, 7) * Math.min(columns, 11));
        for (int bin = 0; bin < envelope.size(); bin++) {
            int down = bin / envelope.columns();
            int across = bin % envelope.columns();
            double[] cells = matrix.slice(0, down * rows / envelope.rows(), (down + 1) * rows / envelope.rows())
                    .slice(1, across * columns / envelope.columns(), (across + 1) * columns / envelope.columns())
                    .toDoubleArray();
            Arrays.sort(cells);
            assertThat(envelope.low(bin)).isEqualTo(cells[0]);
            assertThat(envelope.high(bin)).isEqualTo(cells[cells.length - 1]);
        }
    }

    @Test
    void complexNumbersGiveTheirMagnitudes() {
        Tensor pairs = Tensor.of(new float[] {3, 0, -4, -2}, 2, 2);
        assertThat(Envelope.ofVector(pairs.transpose().asComplex(), 2, false).span())
                .isEqualTo(new Span(2, 5));
        assertThat(Envelope.ofMatrix(pairs.asComplex().reshape(2, 1), 2, 1, false)
                        .low(0))
                .isEqualTo(3);
    }

    @Test
    void infinitiesAndNanAreKeptOutOfTheExtremes() {
        float inf = Float.POSITIVE_INFINITY;
        Envelope envelope = Envelope.ofVector(
                Tensor.of(new float[] {inf, 2, Float.NaN, -3, Float.NaN, Float.NaN, -inf, -inf}), 4, false);
        assertThat(envelope.span()).isEqualTo(new Span(-3, 2));
        assertThat(envelope.hasPlusInfinity(0)).isTrue();
        assertThat(envelope.high(1)).isEqualTo(-3);
        assertThat(envelope.hasFinite(2) || envelope.hasFinite(3)).isFalse();
        assertThat(envelope.hasMinusInfinity(3)).isTrue();
    }
}
