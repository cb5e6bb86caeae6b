package org.tailfold.agreement;

import java.util.EnumSet;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Typing;
import org.tailfold.compiler.interpret.Operations;
import org.tailfold.compiler.math.Polygamma;

/** The operators and functions of {@link Dual} numbers. It takes their values from {@link Builtin}, and never their derivatives. */
final class DualFunctions {
    private static final double ERF_SLOPE = 2 / Math.sqrt(Math.PI);

    private final Doubts doubts;
    private final Term.Apply apply;
    private final Dual a;
    private final Dual b;

    private DualFunctions(Doubts doubts, Term.Apply apply, List<Dual> operands) {
        this.doubts = doubts;
        this.apply = apply;
        this.a = operands.getFirst();
        this.b = operands.getLast();
    }

    static Dual apply(Term.Apply apply, List<Dual> operands, Doubts doubts) {
        DualFunctions call = new DualFunctions(doubts, apply, operands);
        if (apply.operands().stream().anyMatch(operand -> operand.type().isReal())) {
            return call.ofReals();
        }
        Value[] whole =
                operands.stream().map(each -> Value.of((long) each.value())).toArray(Value[]::new);
        double exact = apply.builtin() == Builtin.MODULO
                ? (double) Math.floorMod(whole[0].bits(), Operations.divisor(whole[1].bits(), apply.span()))
                : apply.builtin().value(whole, apply.span()).asDouble();
        boolean isArithmetic = EnumSet.of(Typing.ARITHMETIC, Typing.EXPONENTIATION, Typing.MAGNITUDE, Typing.EXTREME)
                .contains(apply.builtin().typing());
        return (isArithmetic && (call.a.varies() || call.b.varies()) ? call.ofReals() : Dual.ZERO)
                .with(new Rough(exact, apply.builtin() == Builtin.RANDN ? 4 : 0));
    }

    private Dual ofReals() {
        return switch (apply.builtin()) {
            case ADD -> a.plus(b);
            case SUBTRACT -> a.minus(b);
            case NEGATE -> a.negate();
            case MULTIPLY -> a.times(b);
            case DIVIDE -> a.over(b);
            case FLOOR_DIVIDE -> quotient();
            case MODULO -> a.minus(b.times(quotient()));
            case POWER -> power();
            case ABS -> doubts.isZero(a.rough()) ? a.times(Dual.ZERO) : a.value() < 0 ? a.negate() : a;
            case MIN, MAX -> extreme();
            case SIGN, FLOOR, CEIL, ROUND, ISNAN, ISFINITE -> Dual.of(doubts.stepOf(a.rough(), this::at));
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> {
                doubts.noteOrderOf(a.rough(), b.rough());
                yield Dual.of(at(a.value(), b.value()));
            }
            case SQRT -> a.sqrt();
            case EXP -> a.exp();
            case LOG -> a.log();
            case CBRT -> smooth(x -> at(x) / x / 3, x -> -2 * at(x) / x / x / 9);
            case EXPM1 -> smooth(StrictMath::exp, StrictMath::exp);
            case LOG1P -> smooth(x -> 1 / (1 + x), x -> -1 / square(1 + x));
            case LOG2, LOG10 -> smooth(x -> at(Math.E) / x, x -> -at(Math.E) / x / x);
            case SIN -> smooth(StrictMath::cos, x -> -at(x));
            case COS -> smooth(x -> -StrictMath.sin(x), x -> -at(x));
            case TAN -> smooth(x -> 1 / square(StrictMath.cos(x)), x -> 2 * at(x) / square(StrictMath.cos(x)));
            case ASIN -> smooth(x -> Math.pow(1 - x * x, -0.5), x -> x * Math.pow(1 - x * x, -1.5));
            case ACOS -> smooth(x -> -Math.pow(1 - x * x, -0.5), x -> -x * Math.pow(1 - x * x, -1.5));
            case ATAN -> atan(a);
            case ATAN2 -> angle();
            case SINH -> smooth(StrictMath::cosh, this::at);
            case COSH -> smooth(StrictMath::sinh, this::at);
            case TANH -> smooth(x -> square(1 / StrictMath.cosh(x)), x -> -2 * at(x) * square(1 / StrictMath.cosh(x)));
            case ASINH -> smooth(x -> Math.pow(1 + x * x, -0.5), x -> -x * Math.pow(1 + x * x, -1.5));
            case ACOSH -> smooth(x -> Math.pow(x * x - 1, -0.5), x -> -x * Math.pow(x * x - 1, -1.5));
            case ATANH -> smooth(x -> 1 / (1 - x * x), x -> 2 * x / square(1 - x * x));
            case ERF -> smooth(DualFunctions::bell, x -> -2 * x * bell(x));
            case ERFC -> smooth(x -> -bell(x), x -> 2 * x * bell(x));
            case GAMMA ->
                wavy(x -> at(x) * Polygamma.of(0, x), x -> at(x) * (square(Polygamma.of(0, x)) + Polygamma.of(1, x)));
            case LGAMMA -> polygamma(-1);
            case DIGAMMA -> polygamma(0);
            case POLYGAMMA -> polygamma(a.value());
            case SINC -> wavy(x -> sinc(1, x), x -> sinc(2, x));
            case BESSELJ ->
                wavy(x -> (bessel(-1, x) - bessel(1, x)) / 2, x -> (bessel(-2, x) - 2 * at(x) + bessel(2, x)) / 4);
            case HYPOT ->
                doubts.isZero(new Rough(
                                at(a.value(), b.value()),
                                a.rough().error() + b.rough().error()))
                        ? a.plus(b).tip()
                        : a.times(a).plus(b.times(b)).sqrt();
            default -> throw new AssertionError(apply.builtin() + " takes no reals");
        };
    }

    private double at(double x, double y) {
        Value first = apply.builtin().typing() == Typing.OF_ORDER ? Value.of((long) x) : Value.real(Type.F64, x);
        return apply.builtin()
                .value(new Value[] {first, Value.real(Type.F64, y)}, apply.span())
                .asDouble();
    }

    /** As a function of its last operand. */
    private double at(double x) {
        return at(apply.operands().size() == 1 ? x : a.value(), x);
    }

    private Dual smooth(DoubleUnaryOperator slope, DoubleUnaryOperator bend) {
        return b.map(this::at, slope, bend);
    }

    /** Next to its zeros, errors count in ulp of 1. */
    private Dual wavy(DoubleUnaryOperator slope, DoubleUnaryOperator bend) {
        return b.map(this::at, slope, bend, 2);
    }

    private Dual polygamma(double order) {
        return wavy(x -> Polygamma.of(order + 1, x), x -> Polygamma.of(order + 2, x));
    }

    private double bessel(int shift, double x) {
        return at(a.value() + shift, x);
    }

    private Dual quotient() {
        return Dual.of(doubts.stepOf(
                Rough.rounded(a.value() / b.value(), a.over(b).rough().error()), Math::floor));
    }

    private Dual extreme() {
        doubts.noteOrderOf(a.rough(), b.rough());
        return Double.isNaN(a.value()) || at(a.value(), b.value()) == a.value() ? a : b;
    }

    private Dual power() {
        if (b.varies() || b.rough().error() > 0) {
            Dual power = b.times(a.log()).exp();
            doubts.noteIf(a.value() <= 0);
            return power;
        }
        double n = b.value();
        return a.map(
                x -> at(x, n),
                x -> n == 0 ? 0 : n * at(x, n - 1),
                x -> n == 0 || n == 1 ? 0 : n * (n - 1) * at(x, n - 2));
    }

    private Dual angle() {
        boolean isOnAxis = b.value() <= 0 && doubts.isZero(a.rough());
        doubts.noteIf(isOnAxis);
        Dual turn = Math.abs(a.value()) <= Math.abs(b.value())
                ? atan(a.over(b))
                : atan(b.over(a)).negate();
        return turn.with(Rough.rounded(at(a.value(), b.value()), turn.rough().error()));
    }

    private static Dual atan(Dual slope) {
        return slope.map(StrictMath::atan, x -> 1 / (1 + x * x), x -> -2 * x / square(1 + x * x));
    }

    /** A derivative: by the Taylor series near 0, and elsewhere from that of {@code x sinc(x)}. */
    private double sinc(int order, double x) {
        double angle = Math.PI * x;
        if (Math.abs(x) > 0.5) {
            return order == 1
                    ? (StrictMath.cos(angle) - at(x)) / x
                    : (-Math.PI * StrictMath.sin(angle) - 2 * sinc(1, x)) / x;
        }
        double sum = 0;
        double coefficient = 1;
        for (int n = 2; n < 30; n += 2) {
            coefficient /= -n * (n + 1);
            sum += coefficient * (order == 1 ? n : n * (n - 1)) * Math.pow(angle, n - order);
        }
        return sum * Math.pow(Math.PI, order);
    }

    private static double bell(double x) {
        return ERF_SLOPE * StrictMath.exp(-x * x);
    }

    private static double square(double x) {
        return x * x;
    }
}
