package org.tailfold.compiler.expr;

import java.util.List;
import java.util.OptionalInt;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;

/** An array that kernels read or write. Equal only to itself. */
public final class Buffer {
    /** Who provides the memory. */
    public enum Role {
        INPUT,
        OUTPUT,
        /** Lives from the stage that writes it to the last one that reads it. */
        TEMPORARY,
        /** Too large to store: each block that reads it works out its own band. */
        BANDED,
        /** No memory: a load is a recurrence's value at a step less a lag, inside the fold that takes its steps. */
        EARLIER,
        /** A counter that the back end owns, and that kernels leave at 0. */
        COUNTER,
        /** Declared by a kernel: a GPU group's shared memory, or a CPU thread's scratch array. */
        LOCAL,
        /** Declared by a kernel, for one GPU thread or one CPU lane. */
        PRIVATE;

        public boolean isDeclared() {
            return this == LOCAL || this == PRIVATE;
        }
    }

    private final String name;
    private final Role role;
    private final Layout layout;
    private final Interval range;
    private final @Nullable Buffer interleaved;
    private final OptionalInt stepAxis;

    public Buffer(String name, Role role, Layout layout) {
        this(name, role, layout, Interval.of(layout.element()));
    }

    public Buffer(String name, Role role, Layout layout, Interval range) {
        this(name, role, layout, range, OptionalInt.empty(), null);
    }

    private Buffer(
            String name, Role role, Layout layout, Interval range, OptionalInt stepAxis, @Nullable Buffer interleaved) {
        this.interleaved = interleaved;
        this.stepAxis = stepAxis;
        this.name = name;
        this.role = role;
        this.layout = layout;
        this.range = range;
    }

    /** A row-major buffer of the narrowest element that holds such values. */
    public static Buffer holding(String name, Role role, Type type, Interval range, List<Long> shape) {
        boolean narrow = type == Type.BOOL || (type == Type.INT && range.isWithin(Interval.INT32));
        Layout layout = Layout.rowMajor(narrow ? Element.I32 : type.element(), shape);
        return new Buffer(name, role, layout, type == Type.BOOL ? new Interval(0, 1) : range);
    }

    /** A buffer like this one, for a recurrence along an axis. */
    public Buffer withStepsAlong(int axis) {
        return new Buffer(name, role, layout, range, OptionalInt.of(axis), null);
    }

    public OptionalInt stepAxis() {
        return stepAxis;
    }

    /** The axis that each band has all of. */
    public OptionalInt wholeAxis() {
        return role == Role.BANDED ? stepAxis : OptionalInt.empty();
    }

    /** Another array in this one's memory, as the imaginary parts of complex numbers are beside the real ones. */
    public Buffer sharingMemory(Layout other) {
        boolean isNext = other.strides().equals(layout.strides()) && other.offset() == layout.offset() + 1;
        return new Buffer(name, role, other, range, stepAxis, isNext ? this : null);
    }

    /** Whether each element lies directly after the same element of the other. */
    public boolean isInterleavedWith(Buffer first) {
        return first.equals(interleaved);
    }

    public String name() {
        return name;
    }

    public Role role() {
        return role;
    }

    public Layout layout() {
        return layout;
    }

    public Element element() {
        return layout.element();
    }

    /** The values that an integer buffer holds. */
    public Interval range() {
        return range;
    }

    /** The type of a load: bools and f16 come as their bits. */
    public Type loadedType() {
        return holdsReals() ? element().type() : Type.INT;
    }

    private boolean holdsReals() {
        return element() == Element.F32 || element() == Element.F64;
    }

    /** The number of the element at these subscripts. */
    public Expr offset(Graph graph, List<Expr> subscripts) {
        Expr offset = layout.offset() == 0 ? graph.integer(0) : graph.argument(name + "_offset", layout.offset());
        for (int axis = 0; axis < layout.rank(); axis++) {
            long stride = layout.strides().get(axis);
            // Vectors can be taken from every element, or from every other.
            boolean fixed = stride == 1 || (stride == 2 && holdsReals()) || role.isDeclared();
            Expr factor = fixed ? graph.integer(stride) : graph.argument(name + "_stride" + axis, stride);
            offset = offset.plus(subscripts.get(axis).times(factor));
        }
        return offset;
    }
}
