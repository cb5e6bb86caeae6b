package org.tailfold.compiler.polynomial;

import java.util.Optional;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;

/**
 * Functions of reals as branch-free arithmetic, within 4 ulp. Where rare arguments need the platform's function, the
 * result is a {@link Op#SPECULATE} whose second arm is the operation itself: do not expand that again.
 */
public final class Polynomials {
    private Polynomials() {}

    /** Empty where there is no expansion for this operation and type. */
    public static Optional<Expr> approximate(Op op, Expr x) {
        if (!x.type().isReal()) {
            return Optional.empty();
        }
        return Optional.ofNullable(
                switch (op) {
                    case SIN -> Trigonometry.sin(x);
                    case COS -> Trigonometry.cos(x);
                    case TAN -> Trigonometry.tan(x);
                    case ATAN -> Trigonometry.atan(x);
                    case LOG -> Logarithms.log(x);
                    case LOG1P -> Logarithms.log1p(x);
                    case LOG2 -> Logarithms.log2(x);
                    case LOG10 -> Logarithms.log10(x);
                    case EXP -> Exponentials.exp(x);
                    case EXPM1 -> Exponentials.expm1(x);
                    case TANH -> Exponentials.tanh(x);
                    case ERF -> Reals.isSingle(x) ? Exponentials.erf(x) : null;
                    case FLOOR -> Rounding.floor(x);
                    case CEIL -> Rounding.ceil(x);
                    case ROUND -> Rounding.round(x);
                    default -> null;
                });
    }

    /** Whether a node is a long function with no expansion, so that vectors cannot hold it. */
    public static boolean needsLibrary(Expr node) {
        return node.head() instanceof Op op
                && switch (op) {
                    case ASIN, ACOS, SINH, COSH, POWER, POWER_MODULO, CONGRUENT_POWER, GCD, IS_PRIME, POLYGAMMA -> true;
                    case BESSEL_J -> !Specials.hasLowOrder(node);
                    case REMAINDER -> node.type().isReal();
                    case ERF -> !Reals.isSingle(node);
                    default -> false;
                };
    }

    /** About how many instructions a node's expansion takes. */
    public static int length(Expr node) {
        return switch ((Op) node.head()) {
            case GAMMA -> 120;
            case LOG_GAMMA, BESSEL_J -> 95;
            case ERFC -> 60;
            case CBRT -> 35;
            default -> 20;
        };
    }

    /** A node's expansion, which special functions have too. A phase's slow way, whose operand is wider than its result, has none. */
    public static Optional<Expr> approximate(Expr node) {
        if (!(node.head() instanceof Op op) || node.isKnown() || node.operand(0).type() != node.type()) {
            return Optional.empty();
        }
        Expr special = Specials.of(op, node);
        if (special != null) {
            return Optional.of(special);
        }
        return node.operands().size() == 1
                ? approximate(op, node.operand(0))
                : approximate(op, node.operand(0), node.operand(1));
    }

    /** {@code (-1)^n sin(rest)}, for a rest of up to about π/2, and n in the low bits of {@code shifted}. */
    public static Expr sine(Expr rest, Expr shifted) {
        return Trigonometry.signedSine(rest, shifted);
    }

    /** The same for an operation with two operands. */
    public static Optional<Expr> approximate(Op op, Expr x, Expr y) {
        return Optional.ofNullable(
                !x.type().isReal()
                        ? null
                        : switch (op) {
                            case HYPOT -> hypot(x, y);
                            case ATAN2 -> Trigonometry.atan2(x, y);
                            case MIN -> x.less(y).or(x.isNan()).select(x, y);
                            case MAX -> y.less(x).or(x.isNan()).select(x, y);
                            default -> null;
                        });
    }

    private static Expr hypot(Expr x, Expr y) {
        Expr square = x.fma(x, y.times(y));
        Expr isClearOfUnderflow = Reals.constant(x, 0x1p-120, 0x1p-1016).less(square);
        Expr isOrigin = x.abs().plus(y.abs()).equalTo(0);
        return square.isFinite()
                .and(isClearOfUnderflow.or(isOrigin))
                .speculate(square.apply(Op.SQRT), x.apply(Op.HYPOT, y));
    }
}
