package org.tailfold.compiler.data;

/** What a value is in memory, in the machine's byte order. A bool is a byte, true unless it is 0. */
public enum Element {
    BOOL(1, Type.BOOL),
    I8(1, Type.INT),
    U8(1, Type.INT),
    I16(2, Type.INT),
    U16(2, Type.INT),
    I32(4, Type.INT),
    U32(4, Type.INT),
    I64(8, Type.INT),
    U64(8, Type.INT),
    F16(2, Type.F32),
    F32(4, Type.F32),
    F64(8, Type.F64);

    private final int bytes;
    private final Type type;

    Element(int bytes, Type type) {
        this.bytes = bytes;
        this.type = type;
    }

    public int bytes() {
        return bytes;
    }

    /** The type that a read gives. */
    public Type type() {
        return type;
    }
}
