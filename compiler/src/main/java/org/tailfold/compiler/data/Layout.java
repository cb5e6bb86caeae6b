package org.tailfold.compiler.data;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * Where an array's elements lie: element {@code [i, j]} is number {@code offset + i * strides[0] + j * strides[1]}
 * of its memory. Strides count elements, and may be zero or negative.
 */
public record Layout(Element element, List<Long> shape, List<Long> strides, long offset) implements Serializable {
    public Layout {
        shape = List.copyOf(shape);
        strides = List.copyOf(strides);
    }

    public static Layout rowMajor(Element element, List<Long> shape) {
        Long[] strides = new Long[shape.size()];
        long stride = 1;
        for (int axis = shape.size() - 1; axis >= 0; axis--) {
            strides[axis] = stride;
            stride = saturatedProduct(stride, Math.max(1, shape.get(axis)));
        }
        return new Layout(element, shape, List.of(strides), 0);
    }

    public static Layout columnMajor(Element element, List<Long> shape) {
        return new Layout(
                element, shape, rowMajor(element, shape.reversed()).strides.reversed(), 0);
    }

    public int rank() {
        return shape.size();
    }

    /** The number of elements, or {@code Long.MAX_VALUE} if there are more. */
    public long count() {
        long count = 1;
        for (int axis = 0; axis < shape.size(); axis++) {
            count = saturatedProduct(count, shape.get(axis));
        }
        return count;
    }

    /** The bytes of a dense copy, or {@code Long.MAX_VALUE} if there are more. */
    public long denseBytes() {
        return saturatedProduct(count(), element.bytes());
    }

    /** The part of this array that a box covers, in the same memory. */
    public Layout slice(Box box) {
        long first = offset;
        for (int axis = 0; axis < rank(); axis++) {
            first += box.origin().get(axis) * strides.get(axis);
        }
        return new Layout(element, box.shape(), strides, first);
    }

    /** The elements at one position of an axis, without that axis. */
    public Layout at(int axis, long position) {
        List<Long> lengths = new ArrayList<>(shape);
        List<Long> steps = new ArrayList<>(strides);
        lengths.remove(axis);
        long first = offset + position * steps.remove(axis);
        return new Layout(element, lengths, steps, first);
    }

    /** The product of two sizes, held at {@code Long.MAX_VALUE}. */
    public static long saturatedProduct(long a, long b) {
        return Math.multiplyHigh(a, b) != 0 || a * b < 0 ? Long.MAX_VALUE : a * b;
    }
}
