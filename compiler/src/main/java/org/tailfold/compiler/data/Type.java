package org.tailfold.compiler.data;

/** What a value is while it is computed. Integers are 64-bit and signed. */
public enum Type {
    BOOL,
    INT,
    F32,
    F64;

    public boolean isReal() {
        return this == F32 || this == F64;
    }

    /** How a result of this type is stored. */
    public Element element() {
        return switch (this) {
            case BOOL -> Element.BOOL;
            case INT -> Element.I64;
            case F32 -> Element.F32;
            case F64 -> Element.F64;
        };
    }
}
