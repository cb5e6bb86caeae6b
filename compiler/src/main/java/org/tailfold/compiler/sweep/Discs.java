package org.tailfold.compiler.sweep;

import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.reduce.Additions;

/**
 * Takes a {@link Disc} of the swept value through the terms. Each operation widens its disc by more than its own rounding and
 * underflow can move it. A test must come out the same on the whole disc, or what it chooses has no bound.
 */
final class Discs {
    /** Roundings, in units of 2^-53: of a function that is promised within 4 ulp, and within 16. */
    private static final int FUNCTION = 8;

    private static final int LOOSE_FUNCTION = 32;
    private static final Set<Op> TIGHT = EnumSet.of(
            Op.EXP, Op.EXPM1, Op.LOG, Op.LOG1P, Op.LOG2, Op.LOG10, Op.SIN, Op.COS, Op.SINH, Op.COSH, Op.ASIN, Op.ACOS);

    private record Test(Expr holds, Expr isDecided) {
        Test not() {
            return new Test(holds.not(), isDecided);
        }

        Test and(Test other) {
            Expr either = isDecided.and(holds.not()).or(other.isDecided.and(other.holds.not()));
            return new Test(
                    holds.and(other.holds), isDecided.and(other.isDecided).or(either));
        }
    }

    private final SweptTerms terms;
    private final Type type;
    private final boolean isWide;
    private final Map<Expr, Optional<Disc>> discs = new HashMap<>();
    private final Map<Expr, Test> tests = new HashMap<>();

    /** @param isWide false for a point, in a disc that has been through here already */
    Discs(SweptTerms terms, Disc swept, boolean isWide) {
        this.terms = terms;
        this.type = swept.centre().type();
        this.isWide = isWide;
        discs.put(terms.swept(), Optional.of(swept));
    }

    /** A value in a type that may not hold it. */
    static Disc around(Expr value, Type type, boolean isWide) {
        Disc disc = Disc.exactly(value.to(type));
        boolean fitsF64 = value.type().isReal() || value.range().isWithin(SweptTerms.EXACT_IN_F64);
        boolean fits = type == Type.F64
                ? fitsF64
                : value.type() == Type.F32
                        || (value.isConstant() && disc.centre().to(value.type()) == value);
        return new Disc(
                disc.centre(), fits || !isWide ? disc.radius() : slack(disc), fitsF64 ? disc.error() : disc.reach());
    }

    private static Expr slack(Disc disc) {
        Expr like = disc.centre();
        boolean isSingle = like.type() == Type.F32;
        return disc.reach()
                .fma(like.constant(isSingle ? 0x1p-19 : 0x1p-48), like.constant(isSingle ? 0x1p-100 : 0x1p-900));
    }

    boolean hasAll(List<Expr> nodes) {
        return nodes.stream().allMatch(node -> of(node).isPresent());
    }

    List<Disc> of(List<Expr> nodes) {
        return nodes.stream().map(node -> of(node).orElseThrow()).toList();
    }

    /** Empty where there is no rule. */
    private Optional<Disc> of(Expr node) {
        Optional<Disc> disc = discs.get(node);
        if (disc == null) {
            boolean isTruncated = node.type() == Type.INT && node.is(Op.CONVERT);
            disc = terms.varies(node)
                    ? Optional.ofNullable(isTruncated ? null : of(terms.call(node)))
                    : Optional.of(around(node, type, isWide));
            discs.put(node, disc);
        }
        return disc;
    }

    private @Nullable Disc of(Call call) {
        List<Expr> operands = call.operands();
        if (call.function() == Op.SELECT) {
            return chosen(operands);
        }
        if (operands.isEmpty() || operands.getFirst().type() == Type.BOOL || !hasAll(operands)) {
            return null;
        }
        List<Disc> given = of(operands);
        Disc a = given.getFirst();
        Disc b = given.getLast();
        if (call.function() instanceof Call.Composite function) {
            return rounded(a.mapped(function.apply(a.centre()), Slopes.of(function, a)), LOOSE_FUNCTION);
        }
        Op op = (Op) Objects.requireNonNull(call.function());
        return switch (op) {
            case CONVERT -> a;
            case NEGATE -> a.negate();
            case ADD -> rounded(a.plus(b), 1);
            case SUBTRACT -> rounded(a.plus(b.negate()).with(a.centre().minus(b.centre())), 1);
            case MULTIPLY -> rounded(a.times(b), 1);
            case FMA ->
                rounded(
                        a.times(given.get(1))
                                .plus(b)
                                .with(a.centre().fma(given.get(1).centre(), b.centre())),
                        1);
            case DIVIDE -> rounded(a.over(b), 1);
            case ABS -> a.with(a.centre().abs()).onlyIf(isClearOfZero(a));
            case MIN -> chosen(less(a, b), a, b);
            case MAX -> chosen(less(a, b), b, a);
            case HYPOT -> mapped(Op.SQRT, rounded(rounded(a.times(a), 1).plus(rounded(b.times(b), 1)), 1));
            case ATAN2 -> angle(a, b);
            case POWER -> operands.getFirst().type().isReal() ? power(a, b, operands.getLast()) : null;
            case BESSEL_J -> terms.varies(operands.getFirst()) ? null : bessel(operands.getFirst(), b);
            default -> mapped(op, a);
        };
    }

    private @Nullable Disc mapped(Op function, Disc x) {
        Expr slope = Slopes.of(function, x);
        if (slope == null) {
            return null;
        }
        Disc y = x.mapped(x.centre().apply(function), slope);
        return function == Op.LOG_GAMMA
                ? nearZeros(y)
                : rounded(y, function == Op.SQRT ? 1 : TIGHT.contains(function) ? FUNCTION : LOOSE_FUNCTION);
    }

    private @Nullable Disc power(Disc base, Disc exponent, Expr written) {
        if (!terms.varies(written) && exponent.radius().isConstant(0)) {
            Expr value = Slopes.power(base.centre(), exponent.centre());
            return rounded(
                    base.mapped(value, Slopes.ofPower(base, exponent.centre())),
                    written.isConstant() ? FUNCTION : LOOSE_FUNCTION);
        }
        Disc logarithm = Objects.requireNonNull(mapped(Op.LOG, base));
        return mapped(Op.EXP, rounded(logarithm.times(exponent), 1));
    }

    private Disc bessel(Expr order, Disc x) {
        Expr value = order.apply(Op.BESSEL_J, x.centre().to(Type.F64)).to(type);
        return nearZeros(x.mapped(value, Objects.requireNonNull(Slopes.of(Op.BESSEL_J, x))));
    }

    /** It is a logarithm of x + iy less one of x - iy, and has a cut left of 0. */
    private Disc angle(Disc y, Disc x) {
        Disc both = y.plus(x);
        Expr slope = y.centre().constant(1).over(both.less(y.centre().apply(Op.HYPOT, x.centre())));
        Expr missesCut = isWide
                ? x.radius().less(x.centre()).or(isClearOfZero(y))
                : slope.graph().bool(true);
        return rounded(both.mapped(y.centre().apply(Op.ATAN2, x.centre()), slope), LOOSE_FUNCTION)
                .onlyIf(missesCut);
    }

    private Disc rounded(Disc exact, int units) {
        Expr error = Additions.add(exact.error(), exact.reach().times(units));
        return new Disc(exact.centre(), isWide ? exact.radius().plus(slack(exact)) : exact.radius(), error);
    }

    /** For a function whose error counts in ulp of 1 where it is small. */
    private Disc nearZeros(Disc exact) {
        Disc one = Disc.exactly(exact.centre().constant(1));
        return rounded(exact, LOOSE_FUNCTION).plus(rounded(one, LOOSE_FUNCTION)).with(exact.centre());
    }

    /** An arm that has no rule is as good as a pole, which costs nothing where it is not chosen. */
    private @Nullable Disc chosen(List<Expr> operands) {
        Test test = test(operands.getFirst());
        List<Optional<Disc>> arms = List.of(of(operands.get(1)), of(operands.get(2)));
        if (test == null || arms.stream().allMatch(Optional::isEmpty)) {
            return null;
        }
        Disc none = Disc.exactly(test.holds.graph().constant(Value.real(type, Double.NaN)));
        Disc unbounded = none.onlyIf(test.holds.graph().bool(false));
        return chosen(test, arms.getFirst().orElse(unbounded), arms.getLast().orElse(unbounded));
    }

    private static Disc chosen(Test test, Disc ifTrue, Disc ifFalse) {
        return Disc.select(test.holds, ifTrue, ifFalse).onlyIf(test.isDecided);
    }

    private @Nullable Test test(Expr node) {
        if (!terms.varies(node)) {
            return new Test(node, node.graph().bool(true));
        }
        Test test = tests.get(node);
        if (test == null && node.head() instanceof Op op) {
            test = node.operand(0).type() == Type.BOOL ? logic(op, node.operands()) : comparison(op, node.operands());
            if (test != null) {
                tests.put(node, test);
            }
        }
        return test;
    }

    private @Nullable Test logic(Op op, List<Expr> operands) {
        Test a = test(operands.getFirst());
        Test b = test(operands.getLast());
        if (a == null || b == null) {
            return null;
        }
        return switch (op) {
            case NOT -> a.not();
            case AND -> a.and(b);
            case OR -> a.not().and(b.not()).not();
            case XOR -> new Test(a.holds.xor(b.holds), a.isDecided.and(b.isDecided));
            default -> null;
        };
    }

    private @Nullable Test comparison(Op op, List<Expr> operands) {
        if (!hasAll(operands)) {
            return null;
        }
        Disc a = of(operands).getFirst();
        Disc b = of(operands).getLast();
        Expr isDecided = operands.getFirst() == operands.getLast() ? isBounded(a) : less(a, b).isDecided;
        return new Test(a.centre().graph().apply(op, Type.BOOL, List.of(a.centre(), b.centre())), isDecided);
    }

    private Test less(Disc a, Disc b) {
        return new Test(
                a.centre().less(b.centre()),
                isClearOfZero(a.plus(b).with(a.centre().minus(b.centre()))));
    }

    private Expr isClearOfZero(Disc x) {
        return isWide ? x.radius().less(x.centre().abs()) : x.centre().graph().bool(true);
    }

    private Expr isBounded(Disc x) {
        return isWide ? x.radius().isFinite() : x.centre().graph().bool(true);
    }
}
