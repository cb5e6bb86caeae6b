package org.tailfold.cli;

import java.util.Arrays;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.tailfold.Tensor;

/** Results as the shortest decimal text that reads back as the same value. */
final class NumberText {
    /** The one f32 whose shortest form changes in a reader that parses an f64 and then narrows it. */
    private static final float ROUNDED_TWICE = 7.038531e-26f;

    private NumberText() {}

    /** Each element of a small tensor, row-major. */
    static List<String> of(Tensor values) {
        return switch (values.type()) {
            case BOOL ->
                Arrays.stream(values.toLongArray())
                        .mapToObj(bit -> Boolean.toString(bit != 0))
                        .toList();
            case F16, F32 ->
                Arrays.stream(values.toDoubleArray())
                        .mapToObj(NumberText::ofF32)
                        .toList();
            case F64 ->
                Arrays.stream(values.toDoubleArray()).mapToObj(Double::toString).toList();
            case C64, C128 -> pairs(values, (real, imag) -> real + (imag.startsWith("-") ? "" : "+") + imag + "j");
            default ->
                Arrays.stream(values.toLongArray()).mapToObj(Long::toString).toList();
        };
    }

    /** Each element of a small complex tensor, from the texts of its parts. */
    static List<String> pairs(Tensor values, BinaryOperator<String> join) {
        List<String> parts = of(values.parts());
        return IntStream.range(0, parts.size() / 2)
                .mapToObj(at -> join.apply(parts.get(2 * at), parts.get(2 * at + 1)))
                .toList();
    }

    private static String ofF32(double value) {
        return Math.abs(value) == ROUNDED_TWICE ? Double.toString(value) : Float.toString((float) value);
    }
}
