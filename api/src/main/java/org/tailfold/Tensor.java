package org.tailfold;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Elements;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;

/**
 * An array of any rank: a type, a shape and strides over memory of the host or of a GPU.
 *
 * <p>The {@code of} methods borrow the caller's memory and copy nothing, so a later change to it shows in the next
 * run. Slices and transposes are views too. A tensor and its views share one memory: closing any of them closes all.
 * Any thread may use a tensor, unless its segment is confined.
 *
 * <p>Complex elements are read through {@link #real}, {@link #imag} or {@link #parts}.
 */
public final class Tensor implements AutoCloseable {
    private static final int LARGEST_ARRAY = Integer.MAX_VALUE - 8;

    private final Buffer buffer;
    private final Layout layout;
    private final boolean isComplex;
    private final boolean keepsType;

    Tensor(Buffer buffer, Layout layout) {
        this(buffer, layout, false, false);
    }

    private Tensor(Buffer buffer, Layout layout, boolean isComplex, boolean keepsType) {
        this.buffer = buffer;
        this.layout = layout;
        this.isComplex = isComplex;
        this.keepsType = keepsType;
    }

    /** A row-major view of a whole array; with no shape, a vector. */
    public static Tensor of(float[] values, long... shape) {
        return ofArray(MemorySegment.ofArray(values), ElementType.F32, shape);
    }

    /** A row-major view of a whole array; with no shape, a vector. */
    public static Tensor of(double[] values, long... shape) {
        return ofArray(MemorySegment.ofArray(values), ElementType.F64, shape);
    }

    /** A row-major view of a whole array; with no shape, a vector. */
    public static Tensor of(long[] values, long... shape) {
        return ofArray(MemorySegment.ofArray(values), ElementType.I64, shape);
    }

    /** A row-major view of a whole array; with no shape, a vector. */
    public static Tensor of(int[] values, long... shape) {
        return ofArray(MemorySegment.ofArray(values), ElementType.I32, shape);
    }

    /** A row-major view of a whole array; with no shape, a vector. */
    public static Tensor of(short[] values, long... shape) {
        return ofArray(MemorySegment.ofArray(values), ElementType.I16, shape);
    }

    /** A row-major view of a whole array, as signed bytes; with no shape, a vector. */
    public static Tensor of(byte[] values, long... shape) {
        return ofArray(MemorySegment.ofArray(values), ElementType.I8, shape);
    }

    /** A complex scalar. It is c128 and weak, like a {@code Double}. */
    public static Tensor complex(double real, double imag) {
        return of(new double[] {real, imag}).asComplex();
    }

    /** A row-major view of the start of a segment, which need not be aligned; with no shape, a scalar. */
    public static Tensor of(MemorySegment memory, ElementType type, long... shape) {
        return borrow(memory, Layouts.rowMajor(type, shape)).as(type);
    }

    /**
     * A view whose element {@code [i, j]} is number {@code offset + i * strides[0] + j * strides[1]} of the segment.
     * Strides count elements, and may be zero or negative.
     *
     * @throws IllegalArgumentException if an element lies outside the segment
     */
    public static Tensor strided(MemorySegment memory, ElementType type, long[] shape, long[] strides, long offset) {
        return borrow(memory, Layouts.strided(type, shape, strides, offset)).as(type);
    }

    private static Tensor ofArray(MemorySegment memory, ElementType type, long[] shape) {
        Tensor vector = of(memory, type, memory.byteSize() / type.bytes());
        return shape.length == 0 ? vector : vector.reshape(shape);
    }

    private static Tensor borrow(MemorySegment memory, Layout layout) {
        Layouts.requireInside(layout, memory.byteSize());
        return new Tensor(Buffer.Host.borrowing(memory), layout);
    }

    public ElementType type() {
        ElementType part = ElementType.of(layout.element());
        return isComplex ? part.complexType() : part;
    }

    public int rank() {
        return isComplex ? layout.rank() - 1 : layout.rank();
    }

    public long[] shape() {
        return Layouts.toArray(layout.shape().subList(0, rank()));
    }

    public long length(int axis) {
        return layout.shape().get(Objects.checkIndex(axis, rank()));
    }

    /** The number of elements, or {@code Long.MAX_VALUE} if there are more. */
    public long size() {
        return (isComplex ? Layouts.select(layout, rank(), 0) : layout).count();
    }

    /**
     * In elements.
     *
     * @throws UnsupportedOperationException if complex elements lie in no whole places, as when their parts are
     *     apart; then ask {@link #parts}
     */
    public long[] strides() {
        long[] strides = new long[rank()];
        Arrays.setAll(strides, axis -> inElements(layout.strides().get(axis)));
        return strides;
    }

    /**
     * The number of the first element in {@link #segment}.
     *
     * @throws UnsupportedOperationException as {@link #strides} does
     */
    public long offset() {
        return inElements(layout.offset());
    }

    private long inElements(long parts) {
        if (isComplex && (layout.strides().getLast() != 1 || parts % 2 != 0)) {
            throw new UnsupportedOperationException("only the parts of " + this + " have strides and an offset");
        }
        return isComplex ? parts / 2 : parts;
    }

    /** Whether the elements lie side by side, the last axis varying fastest. */
    public boolean isRowMajor() {
        return Layouts.isRowMajor(layout);
    }

    /** Whether the elements are in a GPU's memory. */
    public boolean isResident() {
        return buffer instanceof Buffer.Resident;
    }

    public boolean isReadOnly() {
        return buffer instanceof Buffer.Host host && host.segment().isReadOnly();
    }

    /**
     * The whole memory that {@link #offset} and {@link #strides} refer to, valid until the tensor is closed.
     *
     * @throws UnsupportedOperationException if the tensor is resident
     */
    public MemorySegment segment() {
        buffer.requireOpen();
        if (buffer instanceof Buffer.Host host) {
            return host.lend();
        }
        throw new UnsupportedOperationException("the tensor is in a GPU's memory; copy it to the host first");
    }

    /**
     * The address of the first element, for the caller's own kernels, valid until the tensor is closed.
     *
     * @throws UnsupportedOperationException unless the tensor is resident on a CUDA device
     */
    public long cudaPointer() {
        buffer.requireOpen();
        if (buffer instanceof Buffer.Resident resident && resident.device().id().kind() == Device.Kind.CUDA) {
            resident.device().keep(resident);
            return resident.memory().address()
                    + layout.offset() * layout.element().bytes();
        }
        throw new UnsupportedOperationException("the tensor is not in a CUDA device's memory");
    }

    /** A view of the positions {@code from} up to, but not including, {@code to}. */
    public Tensor slice(int axis, long from, long to) {
        return slice(axis, from, to, 1);
    }

    /**
     * A view of the positions {@code from}, {@code from + step} and so on, stopping before {@code to}. Positions never
     * count from the end: {@code slice(0, n - 1, -1, -1)} reverses an axis of length n.
     */
    public Tensor slice(int axis, long from, long to, long step) {
        return view(Layouts.slice(layout, Objects.checkIndex(axis, rank()), from, to, step));
    }

    /** A view of one position of an axis, without that axis. */
    public Tensor select(int axis, long position) {
        return view(Layouts.select(layout, Objects.checkIndex(axis, rank()), position));
    }

    /** A view with the axes reversed. Column-major data is {@code Tensor.of(values, columns, rows).transpose()}. */
    public Tensor transpose() {
        return permute(IntStream.range(0, rank()).map(axis -> rank() - 1 - axis).toArray());
    }

    /** A view whose axis {@code k} is this tensor's axis {@code axes[k]}. */
    public Tensor permute(int... axes) {
        if (!isComplex) {
            return view(Layouts.permute(layout, axes));
        }
        int[] withParts = Arrays.copyOf(axes, axes.length + 1);
        withParts[axes.length] = rank();
        return view(Layouts.permute(layout, withParts));
    }

    /** A view of a {@linkplain #isRowMajor row-major} tensor with another shape of the same size. */
    public Tensor reshape(long... shape) {
        return view(Layouts.reshape(layout, Layouts.rowMajor(type(), shape)));
    }

    /**
     * A view of f32 or f64 as complex numbers. The last axis has the length 2 and any stride, and holds the real and the
     * imaginary part.
     */
    public Tensor asComplex() {
        if (isComplex || rank() == 0 || layout.shape().getLast() != 2) {
            throw new IllegalArgumentException(this + " has no last axis of 2 reals");
        }
        buffer.requireOpen();
        return as(type().complexType());
    }

    /** A view of complex numbers as reals, with a last axis of 2: the inverse of {@link #asComplex}. Any other tensor stays as it is. */
    public Tensor parts() {
        buffer.requireOpen();
        return as(type().partType());
    }

    /** A view of the real parts of complex numbers. */
    public Tensor real() {
        return part(0);
    }

    /** A view of the imaginary parts of complex numbers. */
    public Tensor imag() {
        return part(1);
    }

    private Tensor part(int number) {
        if (!isComplex) {
            throw new UnsupportedOperationException(this + " is not complex");
        }
        return parts().select(rank(), number);
    }

    /**
     * A view that keeps its type where a formula reads it as a scalar, as a NumPy scalar does. So do its own views. Any
     * other scalar is weak: it takes the type of the real that it meets.
     */
    public Tensor keepingType() {
        buffer.requireOpen();
        return new Tensor(buffer, layout, isComplex, true);
    }

    /** An element of any type but a complex one, rounded if need be. A scalar takes no position. */
    public double getDouble(long... position) {
        return realAt(fetch(position), 0);
    }

    /**
     * An integer element, or 0 or 1 for a bool.
     *
     * @throws UnsupportedOperationException if the elements are reals
     * @throws ArithmeticException for a u64 that a long cannot hold
     */
    public long getLong(long... position) {
        return integerAt(fetch(position), 0);
    }

    /** Whether an element is other than 0. */
    public boolean getBoolean(long... position) {
        return getDouble(position) != 0;
    }

    /** A row-major copy, rounded if need be. */
    public float[] toFloatArray() {
        float[] values = new float[arrayLength()];
        if (layout.element() == Element.F32) {
            copyRowMajor(MemorySegment.ofArray(values));
        } else {
            MemorySegment copy = rowMajorCopy();
            for (int i = 0; i < values.length; i++) {
                values[i] = (float) realAt(copy, i);
            }
        }
        return values;
    }

    /** A row-major copy, rounded if need be. */
    public double[] toDoubleArray() {
        double[] values = new double[arrayLength()];
        if (layout.element() == Element.F64) {
            copyRowMajor(MemorySegment.ofArray(values));
        } else {
            MemorySegment copy = rowMajorCopy();
            for (int i = 0; i < values.length; i++) {
                values[i] = realAt(copy, i);
            }
        }
        return values;
    }

    /** A row-major copy, of elements as {@link #getLong} gives them. */
    public long[] toLongArray() {
        long[] values = new long[arrayLength()];
        if (layout.element() == Element.I64) {
            copyRowMajor(MemorySegment.ofArray(values));
        } else {
            MemorySegment copy = rowMajorCopy();
            for (int i = 0; i < values.length; i++) {
                values[i] = integerAt(copy, i);
            }
        }
        return values;
    }

    /** A row-major copy, of elements as {@link #getBoolean} gives them. */
    public boolean[] toBooleanArray() {
        boolean[] values = new boolean[arrayLength()];
        MemorySegment copy = rowMajorCopy();
        for (int i = 0; i < values.length; i++) {
            values[i] = realAt(copy, i) != 0;
        }
        return values;
    }

    /** Copies the elements into a tensor of the same type and shape. Either may be resident, with any strides. */
    public void copyTo(Tensor target) {
        if (type() != target.type() || !layout.shape().equals(target.layout.shape())) {
            throw new IllegalArgumentException("cannot copy " + this + " to " + target);
        }
        buffer.hold();
        try {
            target.buffer.hold();
            try {
                if (target.isReadOnly() || Overlap.within(target.layout) || Overlap.between(this, target)) {
                    throw new IllegalArgumentException("the target is read-only, or overlaps itself or the source");
                }
                Copier.copy(buffer, layout, target.buffer, target.layout);
            } finally {
                target.buffer.release();
            }
        } catch (Problem problem) {
            throw Diagnosis.exceptionFor(problem);
        } finally {
            buffer.release();
        }
    }

    /**
     * Waits for the runs that use this memory, and frees it if an engine allocated it. Borrowed memory stays the
     * caller's, and such a tensor need not be closed.
     */
    @Override
    public void close() {
        try {
            buffer.close();
        } catch (Problem problem) {
            throw Diagnosis.exceptionFor(problem);
        }
    }

    /** The type and the shape, such as {@code f32[3, 4]}. */
    @Override
    public String toString() {
        return Layouts.describe(type(), layout);
    }

    Buffer buffer() {
        return buffer;
    }

    /** Of the {@link #parts}, if it is complex. */
    Layout layout() {
        return layout;
    }

    /** For a tensor whose layout was made for that type. */
    Tensor as(ElementType type) {
        return new Tensor(buffer, layout, type.isComplex(), keepsType);
    }

    /** The same view of another buffer. */
    Tensor over(Buffer other) {
        return new Tensor(other, layout, isComplex, keepsType);
    }

    boolean isTypedScalar() {
        return keepsType && size() == 1;
    }

    private Tensor view(Layout part) {
        buffer.requireOpen();
        return new Tensor(buffer, part, isComplex, keepsType);
    }

    private void requireNotComplex() {
        if (isComplex) {
            throw new UnsupportedOperationException(this + " is complex; read its real(), imag() or parts()");
        }
    }

    /** The caller holds the buffer. */
    Value firstImaginary() {
        return new Tensor(buffer, layout.at(rank(), 1)).first();
    }

    /** The first element, or its real part. The caller holds the buffer. */
    Value first() {
        return Elements.read(fetchHeld(new long[layout.rank()]), layout.element(), 0);
    }

    private double realAt(MemorySegment memory, long number) {
        Value value = Elements.read(memory, layout.element(), number);
        return layout.element() == Element.U64 ? Elements.unsignedToDouble(value.bits()) : value.asDouble();
    }

    private long integerAt(MemorySegment memory, long number) {
        Value value = Elements.read(memory, layout.element(), number);
        if (value.type().isReal()) {
            throw new UnsupportedOperationException("the elements of " + this + " are not integers");
        }
        if (layout.element() == Element.U64 && value.bits() < 0) {
            throw new ArithmeticException("a long cannot hold " + Long.toUnsignedString(value.bits()));
        }
        return value.bits();
    }

    private MemorySegment fetch(long[] position) {
        requireNotComplex();
        buffer.hold();
        try {
            return fetchHeld(position);
        } catch (Problem problem) {
            throw Diagnosis.exceptionFor(problem);
        } finally {
            buffer.release();
        }
    }

    private MemorySegment fetchHeld(long[] position) {
        int bytes = layout.element().bytes();
        long at = Layouts.locate(layout, position) * bytes;
        MemorySegment element = MemorySegment.ofArray(new byte[bytes]);
        switch (buffer) {
            case Buffer.Host host -> MemorySegment.copy(host.segment(), at, element, 0, bytes);
            case Buffer.Resident resident -> resident.device().heap().download(resident.memory(), at, element);
        }
        return element;
    }

    private int arrayLength() {
        requireNotComplex();
        if (size() > LARGEST_ARRAY) {
            throw new UnsupportedOperationException(this + " is too large for a Java array; take slices, or copyTo");
        }
        return (int) size();
    }

    private MemorySegment rowMajorCopy() {
        MemorySegment copy = MemorySegment.ofArray(new long[(int) Math.ceilDiv(layout.denseBytes(), Long.BYTES)]);
        copyRowMajor(copy);
        return copy;
    }

    private void copyRowMajor(MemorySegment target) {
        copyTo(borrow(target, Layout.rowMajor(layout.element(), layout.shape())));
    }
}
