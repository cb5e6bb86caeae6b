package org.tailfold;

import java.util.Locale;
import org.tailfold.compiler.data.Element;

/** What a tensor's elements are in memory, in the machine's byte order. Later releases may add types. */
public enum ElementType {
    /** One byte, true unless it is 0. */
    BOOL(Element.BOOL),
    I8(Element.I8),
    U8(Element.U8),
    I16(Element.I16),
    U16(Element.U16),
    I32(Element.I32),
    U32(Element.U32),
    I64(Element.I64),
    U64(Element.U64),
    F16(Element.F16),
    F32(Element.F32),
    F64(Element.F64),
    /** Two f32s: the real part, and then the imaginary part. */
    C64(Element.F32),
    /** Two f64s: the real part, and then the imaginary part. */
    C128(Element.F64);

    private final Element element;

    ElementType(Element element) {
        this.element = element;
    }

    public int bytes() {
        return isComplex() ? 2 * element.bytes() : element.bytes();
    }

    /** Whether it is f16, f32 or f64. */
    public boolean isReal() {
        return element.type().isReal() && !isComplex();
    }

    public boolean isComplex() {
        return this == C64 || this == C128;
    }

    /** The type of a complex number's real and imaginary parts. Any other type is its own. */
    public ElementType partType() {
        return of(element);
    }

    /**
     * The complex type whose parts have this type.
     *
     * @throws UnsupportedOperationException unless this is f32 or f64
     */
    public ElementType complexType() {
        return switch (this) {
            case F32 -> C64;
            case F64 -> C128;
            default -> throw new UnsupportedOperationException("no complex type has parts of " + this);
        };
    }

    /** The name that formulas and the command line use, such as {@code f32}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Of each part, for a complex type. */
    Element element() {
        return element;
    }

    static ElementType of(Element element) {
        return valueOf(element.name());
    }
}
