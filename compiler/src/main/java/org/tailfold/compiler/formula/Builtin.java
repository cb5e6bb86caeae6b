package org.tailfold.compiler.formula;

import static org.tailfold.compiler.interpret.Operations.counters;
import static org.tailfold.compiler.interpret.Operations.divisor;
import static org.tailfold.compiler.interpret.Operations.exponent;
import static org.tailfold.compiler.interpret.Operations.floorDivide;
import static org.tailfold.compiler.interpret.Operations.isEqual;
import static org.tailfold.compiler.interpret.Operations.isLess;

import java.math.BigInteger;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.lower.Checked;
import org.tailfold.compiler.lower.IntegerArithmetic;
import org.tailfold.compiler.lower.IntegerFunctions;
import org.tailfold.compiler.lower.RandomNumbers;
import org.tailfold.compiler.lower.RealArithmetic;
import org.tailfold.compiler.math.Bessel;
import org.tailfold.compiler.math.Erf;
import org.tailfold.compiler.math.Gamma;
import org.tailfold.compiler.math.Integers;
import org.tailfold.compiler.math.Philox;
import org.tailfold.compiler.math.Polygamma;
import org.tailfold.compiler.math.Reals;
import org.tailfold.compiler.polynomial.Composites;

/**
 * The table of operators and functions. Each has a constant, a case in {@link #value} and in {@link #derivatives}, and either a primitive or a case
 * in {@link #expand}. Those are switches because a lambda or a body in each constant would be a class to load at
 * every start. {@code has} and {@code len} take arrays, and have nodes of their own.
 */
public enum Builtin {
    OR("or", Typing.SPECIAL_FORM),
    AND("and", Typing.SPECIAL_FORM),
    NOT("not", Typing.LOGICAL),
    EQUAL("==", Typing.EQUALITY),
    NOT_EQUAL("!=", Typing.EQUALITY),
    LESS("<", Typing.COMPARISON),
    LESS_OR_EQUAL("<=", Typing.COMPARISON),
    GREATER(">", Typing.COMPARISON),
    GREATER_OR_EQUAL(">=", Typing.COMPARISON),
    ADD("+", Typing.ARITHMETIC),
    SUBTRACT("-", Typing.ARITHMETIC),
    NEGATE("-", Typing.ARITHMETIC),
    MULTIPLY("*", Typing.ARITHMETIC),
    DIVIDE("/", Typing.DIVISION),
    FLOOR_DIVIDE("//", Typing.ARITHMETIC),
    MODULO("%", Typing.ARITHMETIC),
    POWER("^", Typing.EXPONENTIATION),

    ABS("abs", 1, Typing.MAGNITUDE),
    SIGN("sign", 1, Typing.ARITHMETIC),
    MIN("min", 2, Typing.EXTREME),
    MAX("max", 2, Typing.EXTREME),
    FLOOR("floor", 1, Typing.ROUNDING, Op.FLOOR),
    CEIL("ceil", 1, Typing.ROUNDING, Op.CEIL),
    ROUND("round", 1, Typing.ROUNDING, Op.ROUND),
    SQRT("sqrt", 1, Typing.REAL, Op.SQRT),
    EXP("exp", 1, Typing.REAL, Op.EXP),
    EXPM1("expm1", 1, Typing.REAL, Op.EXPM1),
    LOG("log", 1, Typing.REAL, Op.LOG),
    LOG1P("log1p", 1, Typing.REAL, Op.LOG1P),
    LOG2("log2", 1, Typing.REAL, Op.LOG2),
    LOG10("log10", 1, Typing.REAL, Op.LOG10),
    SIN("sin", 1, Typing.REAL, Op.SIN),
    COS("cos", 1, Typing.REAL, Op.COS),
    TAN("tan", 1, Typing.REAL, Op.TAN),
    ASIN("asin", 1, Typing.REAL, Op.ASIN),
    ACOS("acos", 1, Typing.REAL, Op.ACOS),
    ATAN("atan", 1, Typing.REAL, Op.ATAN),
    ATAN2("atan2", 2, Typing.REAL, Op.ATAN2),
    SINH("sinh", 1, Typing.REAL, Op.SINH),
    COSH("cosh", 1, Typing.REAL, Op.COSH),
    TANH("tanh", 1, Typing.REAL, Op.TANH),
    ERF("erf", 1, Typing.REAL, Op.ERF),
    ERFC("erfc", 1, Typing.REAL, Op.ERFC),
    GAMMA("gamma", 1, Typing.REAL),
    LGAMMA("lgamma", 1, Typing.REAL, Op.LOG_GAMMA),
    DIGAMMA("digamma", 1, Typing.REAL),
    POLYGAMMA("polygamma", 2, Typing.OF_ORDER),
    CBRT("cbrt", 1, Typing.REAL, Op.CBRT),
    ASINH("asinh", 1, Typing.REAL),
    ACOSH("acosh", 1, Typing.REAL),
    ATANH("atanh", 1, Typing.REAL),
    SINC("sinc", 1, Typing.REAL),
    BESSELJ("besselj", 2, Typing.OF_ORDER),
    HYPOT("hypot", 2, Typing.REAL, Op.HYPOT),
    ISNAN("isnan", 1, Typing.REAL_TEST),
    ISFINITE("isfinite", 1, Typing.REAL_TEST),
    GCD("gcd", 2, Typing.INTEGER),
    LCM("lcm", 2, Typing.INTEGER),
    ISQRT("isqrt", 1, Typing.INTEGER),
    ISPRIME("isprime", 1, Typing.INTEGER_TEST),
    BITAND("bitand", 2, Typing.INTEGER, Op.AND),
    BITOR("bitor", 2, Typing.INTEGER, Op.OR),
    BITXOR("bitxor", 2, Typing.INTEGER, Op.XOR),
    POPCOUNT("popcount", 1, Typing.INTEGER),
    F32("f32", 1, Typing.SPECIAL_FORM),
    F64("f64", 1, Typing.SPECIAL_FORM),
    INT("int", 1, Typing.SPECIAL_FORM),
    WHERE("where", 3, Typing.SPECIAL_FORM),
    GRAD("grad", 2, Typing.SPECIAL_FORM),
    IMAGINARY_UNIT("1j", Typing.COMPLEX),
    COMPLEX("complex", 2, Typing.COMPLEX),
    C64("c64", 1, Typing.COMPLEX),
    C128("c128", 1, Typing.COMPLEX),
    REAL("real", 1, Typing.COMPLEX),
    IMAG("imag", 1, Typing.COMPLEX),
    CONJ("conj", 1, Typing.COMPLEX),
    ANGLE("angle", 1, Typing.COMPLEX),
    RAND("rand", 2, Typing.RANDOM),
    RANDN("randn", 2, Typing.RANDOM);

    /**
     * The reference value, which must owe nothing to the expansion. An f32 operation is done in f64 and then rounded,
     * which for {@code + - * /} and {@code sqrt} gives the same bits as doing it in f32.
     *
     * @throws ArithmeticException if an integer overflows
     */
    public Value value(Value[] operands, Span span) {
        Value a = operands[0];
        Value b = operands[operands.length - 1];
        Type type = a.type();
        boolean isReal = type.isReal();
        double x = a.asDouble();
        double y = b.asDouble();
        long m = a.bits();
        long n = b.bits();
        return switch (this) {
            case ADD -> isReal ? Value.real(type, x + y) : Value.of(Math.addExact(m, n));
            case SUBTRACT -> isReal ? Value.real(type, x - y) : Value.of(Math.subtractExact(m, n));
            case MULTIPLY -> isReal ? Value.real(type, x * y) : Value.of(Math.multiplyExact(m, n));
            case FLOOR_DIVIDE -> isReal ? floorDivide(type, x, y) : Value.of(Math.floorDivExact(m, divisor(n, span)));
            case MODULO -> Value.real(type, Reals.modulo(x, y));
            case POWER ->
                isReal
                        ? Value.real(type, Reals.power(x, y))
                        : Value.of(Integers.power(m, exponent(n, m == 1 || m == -1, span)));
            case NEGATE -> isReal ? Value.real(type, -x) : Value.of(Math.negateExact(m));
            case ABS -> isReal ? Value.real(type, Math.abs(x)) : Value.of(Math.absExact(m));
            case SIGN -> isReal ? Value.real(type, Reals.sign(x)) : Value.of(Long.signum(m));
            case MIN -> isReal ? Value.real(type, Math.min(x, y)) : Value.of(Math.min(m, n));
            case MAX -> isReal ? Value.real(type, Math.max(x, y)) : Value.of(Math.max(m, n));
            case EQUAL -> Value.of(isEqual(a, b));
            case NOT_EQUAL -> Value.of(!isEqual(a, b));
            case LESS -> Value.of(isLess(a, b));
            case LESS_OR_EQUAL -> Value.of(isLess(a, b) || isEqual(a, b));
            case GREATER -> Value.of(isLess(b, a));
            case GREATER_OR_EQUAL -> Value.of(isLess(b, a) || isEqual(a, b));
            case DIVIDE -> Value.real(type, x / y);
            case FLOOR -> Value.real(type, Math.floor(x));
            case CEIL -> Value.real(type, Math.ceil(x));
            case ROUND -> Value.real(type, Math.rint(x));
            case SQRT -> Value.real(type, Math.sqrt(x));
            case EXP -> Value.real(type, StrictMath.exp(x));
            case EXPM1 -> Value.real(type, StrictMath.expm1(x));
            case LOG -> Value.real(type, StrictMath.log(x));
            case LOG1P -> Value.real(type, StrictMath.log1p(x));
            case LOG2 -> Value.real(type, Reals.log2(x));
            case LOG10 -> Value.real(type, StrictMath.log10(x));
            case SIN -> Value.real(type, StrictMath.sin(x));
            case COS -> Value.real(type, StrictMath.cos(x));
            case TAN -> Value.real(type, StrictMath.tan(x));
            case ASIN -> Value.real(type, StrictMath.asin(x));
            case ACOS -> Value.real(type, StrictMath.acos(x));
            case ATAN -> Value.real(type, StrictMath.atan(x));
            case ATAN2 -> Value.real(type, StrictMath.atan2(x, y));
            case SINH -> Value.real(type, StrictMath.sinh(x));
            case COSH -> Value.real(type, StrictMath.cosh(x));
            case TANH -> Value.real(type, StrictMath.tanh(x));
            case ERF -> Value.real(type, Erf.erf(x));
            case ERFC -> Value.real(type, Erf.erfc(x));
            case GAMMA -> Value.real(type, Gamma.gamma(x));
            case LGAMMA -> Value.real(type, Gamma.lgamma(x));
            case DIGAMMA -> Value.real(type, Polygamma.of(0, x));
            case POLYGAMMA -> {
                if (m < 0 || m > Polygamma.HIGHEST_ORDER) {
                    throw Faults.noSuchPolygamma(span);
                }
                yield Value.real(b.type(), Polygamma.of(x, y));
            }
            case CBRT -> Value.real(type, StrictMath.cbrt(x));
            case ASINH -> Value.real(type, Reals.asinh(x));
            case ACOSH -> Value.real(type, Reals.acosh(x));
            case ATANH -> Value.real(type, Reals.atanh(x));
            case SINC -> Value.real(type, Reals.sinc(x));
            case BESSELJ -> {
                if (Math.abs(x) > Bessel.HIGHEST_ORDER) {
                    throw Faults.highOrder(span);
                }
                yield Value.real(b.type(), Bessel.j(x, y));
            }
            case HYPOT -> Value.real(type, StrictMath.hypot(x, y));
            case ISNAN -> Value.of(Double.isNaN(x));
            case ISFINITE -> Value.of(Double.isFinite(x));
            case NOT -> Value.of(!a.isTrue());
            case GCD -> Value.of(Integers.gcd(m, n));
            case LCM -> Value.of(Integers.lcm(m, n));
            case ISQRT -> {
                if (m < 0) {
                    throw Faults.negativeRoot(span);
                }
                yield Value.of(BigInteger.valueOf(m).sqrt().longValue());
            }
            case ISPRIME -> Value.of(m > 0 && BigInteger.valueOf(m).isProbablePrime(100));
            case BITAND -> Value.of(m & n);
            case BITOR -> Value.of(m | n);
            case BITXOR -> Value.of(m ^ n);
            case POPCOUNT -> Value.of(Long.bitCount(Math.abs(m)));
            case RAND -> Value.real(Type.F32, Philox.rand(m, counters(operands)));
            case RANDN -> Value.real(Type.F32, Philox.randn(m, counters(operands)));
            case AND, OR, F32, F64, INT, WHERE, GRAD, IMAGINARY_UNIT, COMPLEX, C64, C128, REAL, IMAG, CONJ, ANGLE ->
                throw new IllegalStateException(this + " is a special form");
        };
    }

    /**
     * By each operand, in the language itself: the operands are {@code a} and {@code b}, and the value is {@code y}.
     * None for what is constant between its steps. A rule's factors join the chain from left to right.
     */
    public List<String> derivatives() {
        return switch (this) {
            case ADD -> List.of("1", "1");
            case SUBTRACT -> List.of("1", "-1");
            case NEGATE -> List.of("-1");
            case MULTIPLY -> List.of("b", "a");
            case DIVIDE -> List.of("1 / b", "-y / b");
            case MODULO -> List.of("1", "-(a // b)");
            case POWER -> List.of("b * where(a == 0 and b == 0, 1, a)^(b - 1)", "y * log(where(a == 0, 1, a))");
            case ABS -> List.of("sign(a)");
            case MIN -> List.of("a <= b or isnan(a)", "not (a <= b or isnan(a))");
            case MAX -> List.of("a >= b or isnan(a)", "not (a >= b or isnan(a))");
            case SQRT -> List.of("0.5 / y");
            case CBRT -> List.of("1 / (3 * y * y)");
            case EXP -> List.of("y");
            case EXPM1 -> List.of("exp(a)");
            case LOG -> List.of("1 / a");
            case LOG1P -> List.of("1 / (1 + a)");
            case LOG2 -> List.of("1 / a / log(2)");
            case LOG10 -> List.of("1 / a / log(10)");
            case SIN -> List.of("cos(a)");
            case COS -> List.of("-sin(a)");
            case TAN -> List.of("1 + y^2");
            case ASIN -> List.of("1 / sqrt((1 - a) * (1 + a))");
            case ACOS -> List.of("-1 / sqrt((1 - a) * (1 + a))");
            case ATAN -> List.of("1 / (1 + a^2)");
            case ATAN2 -> List.of("1 * (b / hypot(a, b)) / hypot(a, b)", "-1 * (a / hypot(a, b)) / hypot(a, b)");
            case SINH -> List.of("cosh(a)");
            case COSH -> List.of("sinh(a)");
            case TANH -> List.of("where(abs(a) < 1, 1 - y^2, exp(-2 * abs(a)) * (1 + abs(y))^2)");
            case ASINH -> List.of("1 / hypot(a, 1)");
            case ACOSH -> List.of("1 / sqrt(a - 1) / sqrt(a + 1)");
            case ATANH -> List.of("1 / ((1 - a) * (1 + a))");
            case ERF -> List.of("2 / sqrt(pi) * exp(-a^2)");
            case ERFC -> List.of("-2 / sqrt(pi) * exp(-a^2)");
            case GAMMA -> List.of("y * digamma(a)");
            case LGAMMA -> List.of("digamma(a)");
            case DIGAMMA -> List.of("polygamma(1, a)");
            case POLYGAMMA -> List.of("0", "polygamma(a + 1, b)");
            // Near 0 the difference cancels, so there it is a series.
            case SINC -> List.of("""
                    where(abs(a) < 0.125,
                      -pi^2 / 3 * a * (1 - (pi * a)^2 / 10 * (1 - (pi * a)^2 / 28 * (1 - (pi * a)^2 / 54 *
                        (1 - (pi * a)^2 / 88 * (1 - (pi * a)^2 / 130 * (1 - (pi * a)^2 / 180)))))),
                      (cos(pi * (a % 2)) - y) / a)""");
            case BESSELJ -> List.of("0", "0.5 * (besselj(a - 1, b) - besselj(a + 1, b))");
            case HYPOT -> List.of("1 * (a / where(y == 0, 1, y))", "1 * (b / where(y == 0, 1, y))");
            case FLOOR_DIVIDE,
                    SIGN,
                    FLOOR,
                    CEIL,
                    ROUND,
                    GCD,
                    LCM,
                    ISQRT,
                    BITAND,
                    BITOR,
                    BITXOR,
                    POPCOUNT,
                    RAND,
                    RANDN,
                    NOT,
                    EQUAL,
                    NOT_EQUAL,
                    LESS,
                    LESS_OR_EQUAL,
                    GREATER,
                    GREATER_OR_EQUAL,
                    ISNAN,
                    ISFINITE,
                    ISPRIME -> List.of();
            case AND, OR, F32, F64, INT, WHERE, GRAD, IMAGINARY_UNIT, COMPLEX, C64, C128, REAL, IMAG, CONJ, ANGLE ->
                throw new IllegalStateException(this + " is a special form");
        };
    }

    /** The same in the expression graph, where integers may fail. */
    public Checked lower(List<Expr> operands, IntegerArithmetic integers, RealArithmetic reals) {
        Expr a = operands.getFirst();
        Expr b = operands.getLast();
        if (a.type() != Type.INT) {
            return Checked.safe(expand(operands, reals));
        }
        return switch (this) {
            case ADD -> integers.add(a, b);
            case SUBTRACT -> integers.subtract(a, b);
            case MULTIPLY -> integers.multiply(a, b);
            case FLOOR_DIVIDE -> integers.floorDivide(a, b);
            case POWER -> integers.power(a, b);
            case NEGATE -> integers.subtract(a.constant(0), a);
            case ABS -> integers.abs(a);
            case GCD -> integers.gcd(a, b);
            case BESSELJ -> integers.besselJ(a, b);
            case POLYGAMMA -> integers.polygamma(a, b);
            case LCM -> integers.lcm(a, b);
            case ISQRT -> integers.isqrt(a);
            default -> Checked.safe(expand(operands, reals));
        };
    }

    /** For operands on which it cannot fail. */
    private Expr expand(List<Expr> operands, RealArithmetic reals) {
        Expr a = operands.getFirst();
        Expr b = operands.getLast();
        return switch (this) {
            case ADD -> reals.add(a, b);
            case SUBTRACT -> a.minus(b);
            case MULTIPLY -> a.times(b);
            case DIVIDE -> a.over(b);
            case FLOOR_DIVIDE -> reals.floorDivide(a, b);
            case MODULO -> reals.modulo(a, b);
            case POWER -> reals.power(a, b);
            case NEGATE -> a.negate();
            case ABS -> a.abs();
            case SIGN ->
                a.less(0)
                        .select(a.constant(-1), a.constant(0).less(a).select(a.constant(1), a.abs()))
                        .min(1);
            case MIN -> a.min(b);
            case MAX -> a.max(b);
            case EQUAL -> a.equalTo(b);
            case NOT_EQUAL -> a.equalTo(b).not();
            case LESS -> a.less(b);
            case LESS_OR_EQUAL -> a.atMost(b);
            case GREATER -> b.less(a);
            case GREATER_OR_EQUAL -> b.atMost(a);
            case ISNAN -> a.isNan();
            case ISFINITE -> a.isFinite();
            case NOT -> a.not();
            case GAMMA -> Composites.gamma(a);
            case DIGAMMA -> Composites.digamma(a);
            case ASINH -> Composites.asinh(a);
            case ACOSH -> Composites.acosh(a);
            case ATANH -> Composites.atanh(a);
            case SINC -> Composites.sinc(a);
            case ISPRIME -> a.apply(Op.IS_PRIME).to(Type.BOOL);
            case POPCOUNT -> IntegerFunctions.popcount(a);
            case RAND -> RandomNumbers.uniform(operands);
            case RANDN -> RandomNumbers.normal(operands);
            default -> a.graph().apply(primitive(), a.type(), operands);
        };
    }

    private final String spelling;
    private final int arity;
    private final Typing typing;
    private final @Nullable Op primitive;

    /** An operator, whose operands the grammar counts. */
    Builtin(String symbol, Typing typing) {
        this(symbol, 0, typing, null);
    }

    Builtin(String spelling, int arity, Typing typing) {
        this(spelling, arity, typing, null);
    }

    Builtin(String spelling, int arity, Typing typing, @Nullable Op primitive) {
        this.spelling = spelling;
        this.arity = arity;
        this.typing = typing;
        this.primitive = primitive;
    }

    public String spelling() {
        return spelling;
    }

    public boolean isFunction() {
        return arity > 0;
    }

    public int fewestArguments() {
        return arity;
    }

    public int mostArguments() {
        return typing == Typing.EXTREME || isRandom() ? Integer.MAX_VALUE : arity;
    }

    public Typing typing() {
        return typing;
    }

    public boolean isRandom() {
        return typing == Typing.RANDOM;
    }

    /** The one operation that a function with no expansion stands for. */
    public Op primitive() {
        return Objects.requireNonNull(primitive, spelling);
    }
}
