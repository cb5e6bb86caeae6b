package org.tailfold;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Layout;

/** The arithmetic of views: which elements of its memory a layout reaches, and the layouts of its parts. */
final class Layouts {
    private Layouts() {}

    /** Of the parts, for a complex type. So is the next. */
    static Layout rowMajor(ElementType type, long[] shape) {
        Layout layout = Layout.rowMajor(type.element(), checkedShape(shape));
        return type.isComplex() ? Layout.rowMajor(type.element(), with(layout.shape(), 2)) : layout;
    }

    static Layout strided(ElementType type, long[] shape, long[] strides, long offset) {
        if (shape.length != strides.length) {
            throw new IllegalArgumentException(shape.length + " axes cannot have " + strides.length + " strides");
        }
        if (!type.isComplex()) {
            return new Layout(type.element(), checkedShape(shape), toList(strides), offset);
        }
        List<Long> doubled = Arrays.stream(strides).mapToObj(Layouts::twice).toList();
        return new Layout(type.element(), with(checkedShape(shape), 2), with(doubled, 1), twice(offset));
    }

    /** What would overflow stays outside any memory. */
    private static long twice(long elements) {
        return 2 * Math.clamp(elements, Long.MIN_VALUE / 2, Long.MAX_VALUE / 2);
    }

    private static List<Long> with(List<Long> values, long last) {
        List<Long> longer = new ArrayList<>(values);
        longer.add(last);
        return longer;
    }

    static List<Long> checkedShape(long[] shape) {
        List<Long> lengths = toList(shape);
        for (long length : lengths) {
            if (length < 0) {
                throw new IllegalArgumentException("the shape " + lengths + " has a negative length");
            }
        }
        return lengths;
    }

    static void requireInside(Layout layout, long memoryBytes) {
        if (!isInside(layout, memoryBytes / layout.element().bytes())) {
            throw new IllegalArgumentException(describe(layout) + " with strides " + layout.strides() + " and offset "
                    + layout.offset() + " reaches outside its " + memoryBytes + " bytes");
        }
    }

    private static boolean isInside(Layout layout, long capacity) {
        if (isEmpty(layout)) {
            return true;
        }
        try {
            return lowest(layout) >= 0 && highest(layout) < capacity;
        } catch (ArithmeticException pastAnyMemory) {
            return false;
        }
    }

    /** Whether so many elements reach from its lowest to its highest. */
    static boolean spansAtMost(Layout layout, long elements) {
        double span = 1;
        for (int axis = 0; axis < layout.rank(); axis++) {
            span += (double) (layout.shape().get(axis) - 1)
                    * Math.abs((double) layout.strides().get(axis));
        }
        return isEmpty(layout) || span <= (double) elements;
    }

    static boolean isEmpty(Layout layout) {
        return layout.shape().contains(0L);
    }

    /** The first element of the memory that a layout with any elements reaches. */
    static long lowest(Layout layout) {
        long element = layout.offset();
        for (int axis = 0; axis < layout.rank(); axis++) {
            element = Math.addExact(element, Math.min(0, reach(layout, axis)));
        }
        return element;
    }

    static long highest(Layout layout) {
        long element = layout.offset();
        for (int axis = 0; axis < layout.rank(); axis++) {
            element = Math.addExact(element, Math.max(0, reach(layout, axis)));
        }
        return element;
    }

    /** How far an axis's last element lies from its first. */
    static long reach(Layout layout, int axis) {
        return Math.multiplyExact(layout.shape().get(axis) - 1, layout.strides().get(axis));
    }

    /** The axes with more than one element, from the shortest stride to the longest. */
    static List<Integer> axesByStride(Layout layout) {
        return IntStream.range(0, layout.rank())
                .filter(axis -> layout.shape().get(axis) > 1)
                .boxed()
                .sorted(Comparator.comparingLong(
                        axis -> Math.abs(layout.strides().get(axis))))
                .toList();
    }

    /** Whether the elements fill one block, each once, in some order of the axes. */
    static boolean isDense(Layout layout) {
        long expected = 1;
        for (int axis : axesByStride(layout)) {
            if (layout.strides().get(axis) != expected) {
                return false;
            }
            expected = Layout.saturatedProduct(expected, layout.shape().get(axis));
        }
        return true;
    }

    static boolean isRowMajor(Layout layout) {
        return isEmpty(layout) || haveSameStrides(layout, Layout.rowMajor(layout.element(), layout.shape()));
    }

    /** For two layouts of one shape. The stride of an axis of one element means nothing. */
    static boolean haveSameStrides(Layout a, Layout b) {
        for (int axis = 0; axis < a.rank(); axis++) {
            if (a.shape().get(axis) > 1
                    && !a.strides().get(axis).equals(b.strides().get(axis))) {
                return false;
            }
        }
        return true;
    }

    /** The layout of a copy: a dense array keeps its storage order, and any other becomes row-major. */
    static Layout compacted(Layout layout) {
        return isDense(layout) ? withOffset(layout, 0) : Layout.rowMajor(layout.element(), layout.shape());
    }

    static Layout withOffset(Layout layout, long offset) {
        return new Layout(layout.element(), layout.shape(), layout.strides(), offset);
    }

    static Layout slice(Layout layout, int axis, long from, long to, long step) {
        long length = layout.shape().get(Objects.checkIndex(axis, layout.rank()));
        if (step == 0) {
            throw new IllegalArgumentException("a slice's step cannot be 0");
        }
        boolean isInside = step > 0 ? 0 <= from && from <= to && to <= length : -1 <= to && to <= from && from < length;
        if (!isInside) {
            throw new IndexOutOfBoundsException("the slice from " + from + " to " + to + " by " + step
                    + " does not fit axis " + axis + " of " + describe(layout));
        }
        long count = Math.ceilDiv(to - from, step);
        long stride = layout.strides().get(axis);
        List<Long> shape = new ArrayList<>(layout.shape());
        List<Long> strides = new ArrayList<>(layout.strides());
        shape.set(axis, count);
        strides.set(axis, count > 1 ? stride * step : stride);
        return new Layout(layout.element(), shape, strides, layout.offset() + (count > 0 ? from * stride : 0));
    }

    static Layout select(Layout layout, int axis, long position) {
        return layout.at(
                axis, Objects.checkIndex(position, layout.shape().get(Objects.checkIndex(axis, layout.rank()))));
    }

    static Layout permute(Layout layout, int[] axes) {
        List<Integer> order = Arrays.stream(axes).boxed().toList();
        if (!order.stream()
                .sorted()
                .toList()
                .equals(IntStream.range(0, layout.rank()).boxed().toList())) {
            throw new IllegalArgumentException(order + " is not an order of the axes of " + describe(layout));
        }
        return new Layout(
                layout.element(),
                order.stream().map(layout.shape()::get).toList(),
                order.stream().map(layout.strides()::get).toList(),
                layout.offset());
    }

    /** @param reshaped row-major, with no offset */
    static Layout reshape(Layout layout, Layout reshaped) {
        if (reshaped.count() != layout.count()) {
            throw new IllegalArgumentException(layout.count() + " elements do not make the shape " + reshaped.shape());
        }
        if (!isRowMajor(layout)) {
            throw new IllegalArgumentException("only a dense row-major tensor can be reshaped");
        }
        return withOffset(reshaped, layout.offset());
    }

    /** The number, in its memory, of the element at a position. */
    static long locate(Layout layout, long[] position) {
        if (position.length != layout.rank()) {
            throw new IllegalArgumentException(
                    describe(layout) + " takes " + layout.rank() + " subscripts, not " + position.length);
        }
        long element = layout.offset();
        for (int axis = 0; axis < position.length; axis++) {
            element += Objects.checkIndex(position[axis], layout.shape().get(axis))
                    * layout.strides().get(axis);
        }
        return element;
    }

    /** Such as {@code f32[3, 4]}. */
    static String describe(Layout layout) {
        return describe(ElementType.of(layout.element()), layout);
    }

    static String describe(ElementType type, Layout layout) {
        return type.toString() + layout.shape().subList(0, layout.rank() - (type.isComplex() ? 1 : 0));
    }

    static List<Long> toList(long[] values) {
        Long[] boxed = new Long[values.length];
        for (int i = 0; i < boxed.length; i++) {
            boxed[i] = values[i];
        }
        return List.of(boxed);
    }

    static long[] toArray(List<Long> values) {
        long[] plain = new long[values.size()];
        Arrays.setAll(plain, values::get);
        return plain;
    }
}
