package org.tailfold.agreement;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.tailfold.Tensor;

/**
 * An input of a {@link Job}. The view is taken after any upload, so that a device sees its strides and offset.
 *
 * <p>Values are few bits wide and never zero. Their sums are exact in any order, so that one lost term shows.
 */
record Operand(String name, Tensor whole, UnaryOperator<Tensor> view) {
    /** Eighths, at most 2 in size. */
    static Operand f32(String name, long... shape) {
        long[] numerators = numerators(name, shape).toArray();
        float[] values = new float[numerators.length];
        for (int at = 0; at < values.length; at++) {
            values[at] = (float) numerators[at] / 8;
        }
        return of(name, Tensor.of(values, shape));
    }

    static Operand f64(String name, long... shape) {
        return of(name, Tensor.of(f32(name, shape).whole.toDoubleArray(), shape));
    }

    static Operand c64(String name, long... shape) {
        return of(name, f32(name, withParts(shape)).whole.asComplex());
    }

    static Operand c128(String name, long... shape) {
        return of(name, f64(name, withParts(shape)).whole.asComplex());
    }

    private static long[] withParts(long[] shape) {
        return LongStream.concat(Arrays.stream(shape), LongStream.of(2)).toArray();
    }

    /** At most 16 times the scale in size. */
    static Operand i64(String name, long scale, long... shape) {
        return of(
                name,
                Tensor.of(numerators(name, shape).map(value -> value * scale).toArray(), shape));
    }

    static Operand i8(String name, long... shape) {
        long[] numerators = numerators(name, shape).toArray();
        byte[] values = new byte[numerators.length];
        for (int at = 0; at < values.length; at++) {
            values[at] = (byte) numerators[at];
        }
        return of(name, Tensor.of(values, shape));
    }

    static Operand of(String name, Tensor tensor) {
        return new Operand(name, tensor, UnaryOperator.identity());
    }

    private static LongStream numerators(String name, long[] shape) {
        return new SplittableRandom(name.hashCode())
                .longs(Arrays.stream(shape).reduce(1, (a, b) -> a * b), -16, 16)
                .map(value -> value < 0 ? value : value + 1);
    }

    /** As f32, with one value at some row-major positions. */
    Operand with(float value, int... positions) {
        float[] values = whole.toFloatArray();
        for (int position : positions) {
            values[position] = value;
        }
        return new Operand(name, Tensor.of(values, whole.shape()), view);
    }

    Operand viewed(UnaryOperator<Tensor> view) {
        return new Operand(name, whole, view);
    }
}
