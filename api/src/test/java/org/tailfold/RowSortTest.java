package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.compiler.backend.Monitor;

class RowSortTest {
    @ParameterizedTest
    @CsvSource({"0, 2, 8", "1, 1, 8", "16, 3, 2", "17, 3, 2", "5000, 1, 64", "5000, 6, 1", "5000, 3, 64", "70000, 2, 11"
    })
    void agreesWithAComparisonSort(int count, int columns, int bits) {
        Random random = new Random(count + bits);
        long[][] rows = new long[count][];
        Arrays.setAll(
                rows,
                _ -> random.longs(columns).map(value -> value >> (64 - bits)).toArray());
        long[] matrix = flat(rows);
        RowSort.sort(MemorySegment.ofArray(matrix), count, columns, Monitor.NONE);
        Arrays.sort(rows, Arrays::compare);
        assertThat(matrix).isEqualTo(flat(rows));
    }

    private static long[] flat(long[][] rows) {
        return Arrays.stream(rows).flatMapToLong(Arrays::stream).toArray();
    }
}
