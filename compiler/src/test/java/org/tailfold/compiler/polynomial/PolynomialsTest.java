package org.tailfold.compiler.polynomial;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;

class PolynomialsTest {
    private static final double BOUND = 3.5;
    private static final double INFINITY = Double.POSITIVE_INFINITY;
    private static final Set<Op> PLAIN = EnumSet.of(
            Op.ADD,
            Op.SUBTRACT,
            Op.MULTIPLY,
            Op.FMA,
            Op.DIVIDE,
            Op.SQRT,
            Op.NEGATE,
            Op.ABS,
            Op.LESS,
            Op.LESS_OR_EQUAL,
            Op.EQUAL,
            Op.SELECT,
            Op.BITS,
            Op.FROM_BITS,
            Op.AND,
            Op.OR,
            Op.XOR,
            Op.SHIFT_RIGHT);

    static Stream<Type> reals() {
        return Stream.of(Type.F32, Type.F64);
    }

    static Stream<Arguments> unary() {
        return reals().flatMap(type -> Expansion.unaryOps(type).stream().map(op -> Arguments.of(op, type)));
    }

    @ParameterizedTest
    @MethodSource("unary")
    void staysWithinTheBound(Op op, Type type) {
        Expansion expansion = Expansion.of(op, type);
        DoubleStream arguments = DoubleStream.concat(Samples.hard(type), Samples.random(type, 2000));
        assertThat(arguments.filter(x -> !(expansion.error(x) < BOUND))).isEmpty();
    }

    @ParameterizedTest
    @MethodSource("unary")
    void usesOnlyWhatVectorizes(Op op, Type type) {
        Expansion expansion = Expansion.of(op, type);
        Set<Op> allowed = EnumSet.copyOf(PLAIN);
        allowed.addAll(
                type == Type.F32
                        ? List.of(Op.ADD32, Op.SUBTRACT32, Op.SHIFT_LEFT32, Op.CONVERT)
                        : List.of(Op.SHIFT_LEFT));
        for (Expr node : Walk.nodes(List.of(expansion.test(), expansion.fast()))) {
            if (node.head() instanceof Op used) {
                assertThat(used).isIn(allowed);
            }
            if (type == Type.F32 && node.type() == Type.INT) {
                assertThat(node.isNarrow()).as("%s is narrow", node.head()).isTrue();
                assertThat(node.is(Op.CONVERT)).isFalse();
            }
        }
    }

    @ParameterizedTest
    @MethodSource("reals")
    void keepsOrdinaryArgumentsOnTheFastPath(Type type) {
        for (Op op : List.of(Op.SIN, Op.COS, Op.TAN)) {
            assertThat(List.of(-1e6, -0.0, 1e-40, 1e6)).allMatch(Expansion.of(op, type)::isFast);
        }
        for (Op op : List.of(Op.LOG, Op.LOG2, Op.LOG10)) {
            assertThat(List.of(2e-38, 1.0, 5e37)).allMatch(Expansion.of(op, type)::isFast);
        }
        assertThat(List.of(-0.999999, 0.0, 5e37)).allMatch(Expansion.of(Op.LOG1P, type)::isFast);
        assertThat(List.of(-INFINITY, 0.0, 87.0)).allMatch(Expansion.of(Op.EXPM1, type)::isFast);
        assertThat(List.of(Op.EXP, Op.TANH, Op.ATAN, Op.FLOOR, Op.CEIL, Op.ROUND))
                .noneMatch(op -> Expansion.of(op, type).root().is(Op.SPECULATE));
    }

    @ParameterizedTest
    @MethodSource("reals")
    void givesTheExactValuesThatUsersExpect(Type type) {
        assertThat(List.of(
                        Expansion.of(Op.EXP, type).at(0),
                        Expansion.of(Op.COS, type).at(0),
                        Expansion.of(Op.SIN, type).at(Math.PI / 2),
                        -Expansion.of(Op.COS, type).at(Math.PI),
                        Expansion.of(Op.TANH, type).at(INFINITY)))
                .containsOnly(1.0);
        for (Op op : List.of(Op.SIN, Op.TAN, Op.ATAN, Op.TANH, Op.LOG1P, Op.EXPM1)) {
            assertThat(Expansion.of(op, type).at(0x1.234p-70)).as("%s", op).isEqualTo(0x1.234p-70);
        }
        assertThat(List.of(-750.0, -1e30, -INFINITY).stream().map(Expansion.of(Op.EXP, type)::at))
                .containsOnly(0.0);
    }

    @ParameterizedTest
    @MethodSource("reals")
    void logarithmsOfPowersAreWhole(Type type) {
        Expansion log2 = Expansion.of(Op.LOG2, type);
        int most = type == Type.F32 ? Float.MAX_EXPONENT : Double.MAX_EXPONENT;
        for (int n = -most; n <= most; n++) {
            assertThat(log2.at(Math.scalb(1.0, n))).isEqualTo(n);
        }
        Expansion log10 = Expansion.of(Op.LOG10, type);
        int mostDecimal = type == Type.F32 ? 37 : 307;
        for (int n = -mostDecimal; n <= mostDecimal; n++) {
            assertThat(log10.at(Double.parseDouble("1e" + n))).isEqualTo(n);
        }
    }

    @ParameterizedTest
    @MethodSource("reals")
    void sineAndCosineNeverPassOne(Type type) {
        Expansion sin = Expansion.of(Op.SIN, type);
        Expansion cos = Expansion.of(Op.COS, type);
        double reach = type == Type.F32 ? 5e-4 : 2e-8;
        assertThat(new SplittableRandom(2)
                        .doubles(5000, -reach, reach)
                        .filter(x -> sin.at(Math.PI / 2 + x) > 1 || cos.at(x) > 1))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("reals")
    void hypotNeitherOverflowsNorUnderflows(Type type) {
        Expansion hypot = Expansion.of(Op.HYPOT, type);
        double[] edges = {
            0, 1e-310, 1e-160, 1e-152, 1e-42, 1e-22, 1e-18, 3, 1e19, 1e30, 1e154, 1e300, INFINITY, Double.NaN
        };
        double[] sides = DoubleStream.concat(DoubleStream.of(edges), Samples.random(type, 60))
                .map(x -> type == Type.F32 ? (float) x : x)
                .toArray();
        for (double x : sides) {
            for (double y : sides) {
                assertThat(Expansion.ulps(type, hypot.at(x, y), Wide.of(StrictMath.hypot(x, y))))
                        .as("hypot(%s, %s)", x, y)
                        .isLessThanOrEqualTo(2);
            }
        }
    }

    @ParameterizedTest
    @MethodSource("reals")
    void atan2HoldsInEveryQuadrant(Type type) {
        Expansion atan2 = Expansion.of(Op.ATAN2, type);
        double[] sides = DoubleStream.concat(
                        DoubleStream.of(0, 1e-310, 1e-42, 1, 3e38, 1e308, INFINITY, Double.NaN),
                        new SplittableRandom(1).doubles(60, 0, 3))
                .flatMap(x -> DoubleStream.of(x, -x))
                .map(x -> type == Type.F32 ? (float) x : x)
                .toArray();
        for (double y : sides) {
            for (double x : sides) {
                assertThat(Expansion.ulps(type, atan2.at(y, x), Wide.of(StrictMath.atan2(y, x))))
                        .as("atan2(%s, %s)", y, x)
                        .isLessThan(BOUND);
            }
        }
    }

    @Test
    void leavesOtherOperationsAndIntegersAlone() {
        Graph graph = new Graph();
        Expr real = graph.integer(1).to(Type.F64);
        assertThat(Polynomials.approximate(Op.ERF, real)).isEmpty();
        assertThat(Polynomials.approximate(Op.POWER, real, real)).isEmpty();
        assertThat(Polynomials.approximate(Op.FLOOR, graph.integer(1))).isEmpty();
    }

    @Test
    void theExhaustiveCheckEvaluatesAsTheCompilerDoes() {
        double[] arguments = Samples.random(Type.F32, StripEvaluator.LENGTH).toArray();
        for (Op op : Expansion.unaryOps(Type.F32)) {
            Expansion expansion = Expansion.of(op, Type.F32);
            StripEvaluator strip = new StripEvaluator(expansion);
            for (int lane = 0; lane < arguments.length; lane++) {
                strip.arguments()[lane] = (float) arguments[lane];
            }
            strip.run();
            for (int lane = 0; lane < arguments.length; lane++) {
                assertThat(strip.isFast(lane)).isEqualTo(expansion.isFast(arguments[lane]));
                if (strip.isFast(lane)) {
                    assertThat(Double.valueOf(strip.result(lane)))
                            .isEqualTo(Double.valueOf(expansion.at(arguments[lane])));
                }
            }
        }
    }
}
