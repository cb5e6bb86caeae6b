package org.tailfold.compiler.lower;

import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.polynomial.Powers;

/** The language's operators on reals, where they are more than one of the graph's operations. */
public final class RealArithmetic {
    /** Repeated squaring stays within 4 ulp up to here. */
    private static final int LONGEST_WRITTEN_POWER = 4;

    private final MathMode math;

    RealArithmetic(MathMode math) {
        this.math = math;
    }

    /** Differences are not contracted: users expect {@code a * b - a * b} to be 0. */
    public Expr add(Expr a, Expr b) {
        Expr product = contracts(b) ? b : a;
        return contracts(product) ? product.operand(0).fma(product.operand(1), product == b ? a : b) : a.plus(b);
    }

    private boolean contracts(Expr addend) {
        return !math.isExact() && addend.is(Op.MULTIPLY) && !addend.isKnown();
    }

    public Expr power(Expr base, Expr exponent) {
        if (exponent.isKnown() && !base.isKnown()) {
            double power = exponent.value().asDouble();
            if (power == -1) {
                return base.constant(1).over(base);
            }
            if (power >= 0 && power <= LONGEST_WRITTEN_POWER && power == Math.rint(power)) {
                return IntegerArithmetic.writtenPower(base, (long) power);
            }
            if (!math.isExact()) {
                return Powers.written(base, power).orElseGet(() -> base.apply(Op.POWER, exponent));
            }
        }
        return base.apply(Op.POWER, exponent);
    }

    public Expr modulo(Expr a, Expr b) {
        Expr remainder = a.remainder(b);
        return remainder
                .equalTo(0)
                .select(zeroWithSignOf(b), signsDiffer(remainder, b).select(remainder.plus(b), remainder));
    }

    /** The quotient that goes with the remainder, as NumPy has it. */
    public Expr floorDivide(Expr a, Expr b) {
        Expr remainder = a.remainder(b);
        Expr truncated = a.minus(remainder).over(b);
        Expr quotient = remainder.to(Type.BOOL).and(signsDiffer(remainder, b)).select(truncated.minus(1), truncated);
        Expr floor = quotient.apply(Op.FLOOR);
        Expr nearest = floor.constant(0.5).less(quotient.minus(floor)).select(floor.plus(1), floor);
        return b.equalTo(0).select(a.over(b), quotient.equalTo(0).select(zeroWithSignOf(a.over(b)), nearest));
    }

    private static Expr signsDiffer(Expr a, Expr b) {
        return a.less(0).xor(b.less(0));
    }

    private static Expr zeroWithSignOf(Expr value) {
        return value.bits().less(0).select(value.constant(-0.0), value.constant(0.0));
    }
}
