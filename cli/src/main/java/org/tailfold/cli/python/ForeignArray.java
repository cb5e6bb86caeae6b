package org.tailfold.cli.python;

import static org.tailfold.cli.python.Request.MEMORY;
import static org.tailfold.cli.python.Request.wordsAt;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tailfold.ElementType;
import org.tailfold.Engine;
import org.tailfold.Tensor;
import org.tailfold.cli.BadArgument;

/** An array of another library, which keeps it alive through a call. Strides count elements, or a complex number's parts. */
final class ForeignArray {
    static final int HOST = -1;

    /** In NumPy's PyArrayInterface and in DLPack's DLTensor alike. */
    private static final int STRUCT_WORDS = 6;

    private static final int DLPACK_CPU = 1;
    private static final int DLPACK_CUDA = 2;
    private static final int DLPACK_CUDA_HOST = 3;
    private static final int DLPACK_CUDA_MANAGED = 13;

    /** NumPy's letter for each of DLPack's type codes. */
    private static final String KIND_OF_CODE = "iuf??cb";

    final int card;
    private final long address;
    final ElementType type;
    final long[] shape;
    private final long[] strides;

    /** What lies before the first element in memory, and what it spans, as strides count. */
    private final long before;

    private final long span;

    private ForeignArray(int card, long address, ElementType type, int rank, long shapeAt, long stridesAt, int unit) {
        this.card = card;
        this.address = address;
        this.type = type;
        this.shape = wordsAt(shapeAt, rank);
        this.strides = stridesAt == 0 ? new long[rank] : wordsAt(stridesAt, rank);
        long dense = type.isComplex() ? 2 : 1;
        long low = 0;
        long high = dense - 1;
        for (int axis = rank - 1; axis >= 0; axis--) {
            // Libraries give an axis of one element any stride. CuPy divides a negative stride as if it had no sign,
            // which the product undoes.
            strides[axis] = stridesAt == 0 || shape[axis] <= 1 ? dense : strides[axis] * unit / step();
            dense *= shape[axis];
            low += Math.min(0, (shape[axis] - 1) * strides[axis]);
            high += Math.max(0, (shape[axis] - 1) * strides[axis]);
        }
        this.before = dense == 0 ? 0 : -low;
        this.span = dense == 0 ? 0 : high - low + 1;
    }

    /** Python passes only aligned arrays of the types that there are. */
    static ForeignArray ofNumPy(long address) {
        // int two, nd; char typekind; int itemsize, flags; then shape, strides and data
        long[] words = wordsAt(address, STRUCT_WORDS);
        ElementType type = Objects.requireNonNull(typeOf((char) (words[1] & 0xff), high(words[1]) * Byte.SIZE));
        return new ForeignArray(HOST, words[5], type, high(words[0]), words[3], words[4], 1);
    }

    static ForeignArray ofDlPack(Supplier<String> name, long address) {
        // data; int device_type, device_id, ndim; u8 code, bits; u16 lanes; then shape, strides and byte_offset
        long[] words = wordsAt(address, STRUCT_WORDS);
        int card = switch ((int) words[1]) {
            case DLPACK_CPU, DLPACK_CUDA_HOST -> HOST;
            case DLPACK_CUDA, DLPACK_CUDA_MANAGED -> high(words[1]);
            default -> throw new BadArgument(name.get() + " is neither in the host's memory nor on a CUDA card");
        };
        int dtype = high(words[2]);
        int code = dtype & 0xff;
        ElementType type = code < KIND_OF_CODE.length() && dtype >> 16 == 1
                ? typeOf(KIND_OF_CODE.charAt(code), (dtype >> 8) & 0xff)
                : null;
        if (type == null) {
            throw new BadArgument(
                    name.get()
                            + " is of a type that is not read; use float16, float32, float64, complex64, complex128, an integer or bool");
        }
        ForeignArray array =
                new ForeignArray(card, words[0] + words[5], type, (int) words[2], words[3], words[4], type.bytes());
        if (words[0] == 0 && array.span > 0) {
            throw new BadArgument(name.get() + " has no memory");
        }
        return array;
    }

    /** The second of a word's two ints, on a little-endian machine. */
    private static int high(long word) {
        return (int) (word >> Integer.SIZE);
    }

    private static @Nullable ElementType typeOf(char kind, int bits) {
        return switch (bits) {
            case 8 -> kind == 'b' ? ElementType.BOOL : ofKind(kind, ElementType.I8, ElementType.U8, null);
            case 16 -> ofKind(kind, ElementType.I16, ElementType.U16, ElementType.F16);
            case 32 -> ofKind(kind, ElementType.I32, ElementType.U32, ElementType.F32);
            case 128 -> kind == 'c' ? ElementType.C128 : null;
            case 64 -> kind == 'c' ? ElementType.C64 : ofKind(kind, ElementType.I64, ElementType.U64, ElementType.F64);
            default -> null;
        };
    }

    private static @Nullable ElementType ofKind(
            char kind, ElementType signed, ElementType unsigned, @Nullable ElementType real) {
        return kind == 'i' ? signed : kind == 'u' ? unsigned : kind == 'f' ? real : null;
    }

    /** An empty array has no memory anywhere. */
    boolean needsCard() {
        return card != HOST && span > 0;
    }

    /** The bytes of a stride of 1. NumPy aligns complex numbers only as their parts. */
    private int step() {
        return type.partType().bytes();
    }

    private long start() {
        return address - before * step();
    }

    /** From its lowest address to its highest. */
    long bytes() {
        return span * step();
    }

    Tensor onHost() {
        MemorySegment memory = MEMORY.asSlice(start(), bytes());
        return typed(Tensor.strided(memory, type.partType(), withParts(shape, 2), withParts(strides, 1), before));
    }

    Tensor onCard(Engine engine) {
        return typed(engine.wrapCudaPointer(address, type.partType(), withParts(shape, 2), withParts(strides, 1)));
    }

    private long[] withParts(long[] axes, long last) {
        if (!type.isComplex()) {
            return axes;
        }
        long[] longer = Arrays.copyOf(axes, axes.length + 1);
        longer[axes.length] = last;
        return longer;
    }

    private Tensor typed(Tensor parts) {
        return (type.isComplex() ? parts.asComplex() : parts).keepingType();
    }

    boolean mayOverlap(ForeignArray other) {
        return card == other.card && start() < other.start() + other.bytes() && other.start() < start() + bytes();
    }

    /** Of all but its address. */
    int layoutHash() {
        return ((card * 31 + type.hashCode()) * 31 + Arrays.hashCode(shape)) * 31 + Arrays.hashCode(strides);
    }

    @Override
    public int hashCode() {
        return layoutHash() * 31 + Long.hashCode(address);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof ForeignArray array
                && card == array.card
                && address == array.address
                && type == array.type
                && Arrays.equals(shape, array.shape)
                && Arrays.equals(strides, array.strides);
    }
}
