package org.tailfold.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Op;

/** The simulator's own loops must not drift from {@link Evaluation}. */
class OperationsTest {
    private static final double[] REALS = {
        0, -0.0, 1, -1.5, 0.1, 1 + 0x1p-23, 1e-45, 3e38, 1e300, Double.NaN, Double.NEGATIVE_INFINITY
    };
    private static final long[] INTEGERS = {1, -1, 3, 31, 1L << 40, Long.MIN_VALUE, Long.MAX_VALUE};

    @ParameterizedTest
    @CsvSource({
        "INT, INT, 2, ADD SUBTRACT MULTIPLY MIN MAX QUOTIENT REMAINDER AND OR XOR SHIFT_LEFT SHIFT_RIGHT",
        "INT, BOOL, 2, LESS EQUAL",
        "BOOL, BOOL, 2, AND OR XOR",
        "BOOL, BOOL, 1, NOT",
        "BOOL, BOOL, 3, SELECT SPECULATE",
        "F32, F32, 2, ADD SUBTRACT MULTIPLY DIVIDE",
        "F64, F64, 2, ADD SUBTRACT MULTIPLY DIVIDE",
        "F32, F32, 3, FMA",
        "F64, F64, 3, FMA",
        "F32, BOOL, 2, LESS EQUAL",
        "F32, F32, 1, ABS",
        "F32, F64, 1, CONVERT",
        "F64, F32, 1, CONVERT SIN"
    })
    void theLoopsGiveTheValuesOfEvaluation(Type operand, Type result, int count, String ops) {
        List<Value> values = samples(operand);
        int size = values.size();
        int[] threads = IntStream.range(0, size * size * size).toArray();
        List<List<Value>> cases = Arrays.stream(threads)
                .mapToObj(at ->
                        List.of(values.get(at % size), values.get(at / size % size), values.get(at / size / size)))
                .toList();
        long[][] columns = IntStream.range(0, 3)
                .mapToObj(column -> cases.stream()
                        .mapToLong(each -> each.get(column).bits())
                        .toArray())
                .toArray(long[][]::new);
        for (String name : ops.split(" ", -1)) {
            Op op = Op.valueOf(name);
            long[] actual = new long[threads.length];
            Operations.of(op, result, Collections.nCopies(count, operand))
                    .run(threads, actual, columns[0], columns[1], columns[2]);
            for (int at : threads) {
                List<Value> operands = cases.get(at).subList(0, count);
                // As text, in which all NaNs are equal.
                assertThat(new Value(result, actual[at]))
                        .as("%s of %s", op, operands)
                        .hasToString(Evaluation.apply(op, result, operands).toString());
            }
        }
    }

    private static List<Value> samples(Type type) {
        return switch (type) {
            case BOOL -> List.of(Value.of(false), Value.of(true));
            case INT -> Arrays.stream(INTEGERS).mapToObj(Value::of).toList();
            case F32, F64 ->
                Arrays.stream(REALS).mapToObj(value -> Value.real(type, value)).toList();
        };
    }
}
