package org.tailfold.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.Tensor;

class LiteralsTest {
    @AutoClose
    private final Sources sources = new Sources();

    @Test
    void aNumberWithNoPointOrExponentIsAnInteger() {
        assertThat(sources.value("-9223372036854775808")).isEqualTo(Long.MIN_VALUE);
        assertThat(sources.value("9223372036854775808")).isEqualTo(BigInteger.TWO.pow(63));
        assertThat(sources.value("+3")).isEqualTo(3L);
        assertThat(sources.value("3.")).isEqualTo(3.0);
        assertThat(sources.value("1e9")).isEqualTo(1e9);
        assertThat(sources.value("-.5E-1")).isEqualTo(-0.05);
        assertThat(sources.value("-inf")).isEqualTo(Double.NEGATIVE_INFINITY);
        assertThat(sources.value("nan")).isEqualTo(Double.NaN);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [1,2,3]             | i64[3]
            [1, 2.5]            | f64[2]
            [1, 2j]             | c128[2]
            [1e3]               | f64[1]
            [nan,1]             | f64[2]
            [[1,2],[3,4],[5,6]] | i64[3, 2]
            []                  | f64[0]
            [[],[]]             | f64[2, 0]
            """)
    void aListHasNumpysTypeAndShape(String text, String expected) {
        assertThat(sources.value(text)).hasToString(expected);
    }

    @ParameterizedTest
    @CsvSource({"1+2j, 1, 2", "-2i, 0, -2", "1e+3j, 0, 1000", "-1e-1-.5E+1J, -0.1, -5", "nan-infi, NaN, -Infinity"})
    void aComplexNumberEndsInJOrI(String text, double real, double imag) {
        assertThat(sources.value(text)).hasToString("c128[]");
        assertThat(((Tensor) sources.value(text)).parts().toDoubleArray()).containsExactly(real, imag);
    }

    @Test
    void aListKeepsEveryBitOfItsIntegers() {
        Tensor list = (Tensor) sources.value("[ [9007199254740993, -2], [3, 4] ]");
        assertThat(list.toLongArray()).containsExactly(9007199254740993L, -2, 3, 4);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            18446744073709551616  | 64 bits
            [9223372036854775808] | 64 bits
            [[1,2],[3]]           | ragged
            [1,[2]]               | ragged
            [1,2                  | its end
            [1 2]                 | character 4
            [1,,2]                | a number
            [1,oops]              | oops
            [1]x                  | the end
            1+j                   | not a number
            1.5.2j                | not a number
            [2j+1]                | a number
            1.5f                  | not a number
            ''                    | not a number
            """)
    void saysWhatIsWrong(String text, String words) {
        assertThatThrownBy(() -> sources.value(text))
                .isInstanceOf(FileException.class)
                .hasMessageContaining(words);
    }

    @Test
    void refusesEndlessNesting() {
        assertThatThrownBy(() -> sources.value("[".repeat(5000))).hasMessageContaining("nested");
    }
}
