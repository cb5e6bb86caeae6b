package org.tailfold.compiler.lower;

import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;

/** Reads the elements that no back end knows, from their bits. */
final class StoredValues {
    private StoredValues() {}

    static Expr decode(Expr stored, Element element, Type type) {
        if (element == Element.F16) {
            return half(stored);
        }
        if (element == Element.U64 && type == Type.F64) {
            Expr high = stored.shiftRight(32).and(0xffff_ffffL).to(type);
            return high.times(high.constant(0x1p32))
                    .plus(stored.and(0xffff_ffffL).to(type));
        }
        return stored.to(type);
    }

    private static Expr half(Expr bits) {
        Expr magnitude = bits.and(0x7fff);
        Expr shifted = magnitude.shiftLeft(13);
        Expr normal = shifted.plus(magnitude.less(0x7c00).select(bits.constant(112 << 23), bits.constant(224 << 23)));
        Expr tiny = magnitude.to(Type.F32);
        Expr value = magnitude.less(0x400).select(tiny.times(tiny.constant(0x1p-24)), normal.fromBits(Type.F32));
        return bits.less(0x8000).select(value, value.negate());
    }
}
