package org.tailfold.compiler.polynomial;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.math.Bessel;

/** Against the interpreter's functions, which share no code with these, and are themselves off by a few ulp. */
class SpecialsTest {
    private static final double BOUND = 12;

    @ParameterizedTest
    @CsvSource({
        "ERFC, 0, -6, 28",
        "CBRT, 0, -30, 30",
        "GAMMA, 0, -169, 169",
        "LOG_GAMMA, 0, 0, 30",
        "BESSEL_J, 0, -30, 30",
        "BESSEL_J, 1, -30, 30",
        "BESSEL_J, -1, -30, 30"
    })
    void staysWithinTheBound(Op op, int order, double low, double high) {
        for (Type type : op == Op.BESSEL_J ? new Type[] {Type.F64} : new Type[] {Type.F32, Type.F64}) {
            Expansion expansion = expansion(op, order, type);
            double[] usual = new SplittableRandom(1).doubles(1500, low, high).toArray();
            DoubleStream arguments = Stream.of(Samples.hard(type), Samples.random(type, 500), DoubleStream.of(usual))
                    .flatMapToDouble(part -> part);

            assertThat(DoubleStream.of(usual).filter(x -> !expansion.isFast(x))).isEmpty();
            assertThat(arguments.filter(x -> !(error(expansion, order, x) < BOUND)))
                    .isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"F32", "F64"})
    void givesTheExactValuesThatUsersExpect(Type type) {
        Expansion gamma = expansion(Op.GAMMA, 0, type);
        double factorial = 1;
        for (int n = 1; n <= 23; factorial *= n++) {
            assertThat(gamma.at(n)).isEqualTo(Value.real(type, factorial).asDouble());
        }
        Expansion cbrt = expansion(Op.CBRT, 0, type);
        for (int n = -255; n <= 255; n++) {
            assertThat(cbrt.at(n * n * n)).isEqualTo(n);
        }
        assertThat(DoubleStream.of(1, 2).map(expansion(Op.LOG_GAMMA, 0, type)::at))
                .containsOnly(0.0);
        assertThat(expansion(Op.ERFC, 0, type).at(0)).isEqualTo(1);
        assertThat(expansion(Op.BESSEL_J, 0, Type.F64).at(0)).isEqualTo(1);
    }

    private static Expansion expansion(Op op, int order, Type type) {
        Graph graph = new Graph();
        Expr x = graph.variable("x", type, Interval.ANY);
        Expr call = op == Op.BESSEL_J ? x.constant(order).apply(op, x) : x.apply(op);
        return new Expansion(
                op,
                x,
                graph.variable("y", type, Interval.ANY),
                Polynomials.approximate(call).orElseThrow());
    }

    /** A Bessel function's zeros count in ulp of 1. */
    private static double error(Expansion expansion, int order, double argument) {
        Op op = expansion.op();
        double x = Value.real(expansion.type(), argument).asDouble();
        double wanted = op == Op.BESSEL_J ? Bessel.j(order, x) : Reference.platform(op, x);
        double actual = expansion.at(x);
        if (op == Op.BESSEL_J && Math.abs(x) >= Math.abs(order)) {
            return Math.abs(actual - wanted) / Math.ulp(1.0);
        }
        return actual == wanted ? 0 : Expansion.ulps(expansion.type(), actual, Wide.of(wanted));
    }
}
