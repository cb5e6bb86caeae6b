package org.tailfold.compiler.codegen;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/** What to do where the processor has no fused multiply-add, and {@link Math#fma} takes microseconds. */
final class Fma {
    /** The instruction passes a NaN's payload on, and the JDK's stand-in for it returns the canonical NaN. */
    static final boolean IS_IN_HARDWARE =
            Double.doubleToRawLongBits(Math.fma(Double.longBitsToDouble(0x7ff8_0000_0000_0001L), 1, 1))
                    != Double.doubleToRawLongBits(Double.NaN);

    private Fma() {}

    /** In f64, where the product of two f32s is exact. The product of two f64s is rounded. */
    static Expr unfused(Expr node) {
        return node.is(Op.FMA)
                ? node.operand(0)
                        .to(Type.F64)
                        .times(node.operand(1).to(Type.F64))
                        .plus(node.operand(2).to(Type.F64))
                        .to(node.type())
                : node;
    }
}
