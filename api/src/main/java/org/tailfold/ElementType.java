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
    F64(Element.F64);

    private final Element element;

    ElementType(Element element) {
        this.element = element;
    }

    public int bytes() {
        return element.bytes();
    }

    public boolean isReal() {
        return element.type().isReal();
    }

    /** The name that formulas and the command line use, such as {@code f32}. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    Element element() {
        return element;
    }

    static ElementType of(Element element) {
        return valueOf(element.name());
    }
}
