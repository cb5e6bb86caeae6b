package org.tailfold.cpu.schedule;

import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.order.WaveletMatrix;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Write;

/** Fills a wavelet matrix with a task for each row, which stays in one thread's cache through all the levels. */
final class WaveletRows {
    /** Scalar operations, for an element in one level. */
    private static final double LEVEL_COST = 40;

    private WaveletRows() {}

    static Launch launch(WaveletMatrix matrix, Expr inverse, Function<Tasks, Kernel> kernels) {
        Graph graph = matrix.graph();
        Buffer orders = matrix.elements(2);
        long rows = Axis.points(matrix.rows());
        double operations = LEVEL_COST
                * (double) matrix.index().length()
                * (double) matrix.level().length();
        Kernel kernel = kernels.apply(new Tasks(graph, matrix.name(), rows, operations, (code, task) -> {
            code.defineIndices(matrix.rows(), task);
            code.apart(() -> code.loop("at", matrix.index().count(), at -> {
                code.define(matrix.index().index(), at);
                code.store(List.of(new Write(orders, matrix.subscripts(graph.integer(0), inverse), at)));
            }));
            code.loop("level", matrix.level().count(), level -> code.apart(() -> fill(code, matrix, orders, level)));
        }));
        return new Launch(
                matrix.name() + ": the bits of its ranks",
                kernel,
                Schedule.of("wavelet matrix", "A thread parts a row's ranks by each of their bits in turn.")
                        .onGrid(matrix.rows()),
                new Executable.Work(2.0 * (double) orders.layout().denseBytes(), (double) rows * operations));
    }

    private static void fill(Code code, WaveletMatrix matrix, Buffer orders, Expr level) {
        Graph graph = code.graph();
        Expr zero = graph.integer(0);
        Interval positions = matrix.ones().range();
        Expr bit = code.let("bit", matrix.level().count().minus(1).minus(level));
        Expr from = code.let("from", level.and(1));
        Expr to = code.let("to", from.xor(graph.integer(1)));
        Expr zeros = code.declare("zeros", positions, matrix.zeros(bit));
        Expr nextZero = code.declare("next_zero", positions, zero);
        Expr nextOne = code.declare("next_one", positions, zeros);
        BiConsumer<Expr, Expr> keep = (word, packed) -> code.store(List.of(
                new Write(matrix.words(), matrix.subscripts(bit, word), packed),
                new Write(matrix.ones(), matrix.subscripts(bit, word), nextOne.minus(zeros))));
        Expr spare = matrix.word().count().minus(1);
        code.loop("word", spare, word -> {
            Expr packed = code.declare("packed", Interval.INT32, zero);
            code.loop("place", graph.integer(WaveletMatrix.WORD), place -> {
                Expr element = code.let(
                        "element",
                        graph.load(
                                orders,
                                matrix.subscripts(
                                        from, word.times(WaveletMatrix.WORD).plus(place))));
                Expr one = code.let("one", WaveletMatrix.bitOf(element, bit));
                Expr position = nextZero.xor(nextZero.xor(nextOne).and(one.negate()));
                code.store(List.of(new Write(orders, matrix.subscripts(to, position), element)));
                code.assign(
                        List.of(packed, nextZero, nextOne),
                        List.of(
                                WaveletMatrix.extended(packed, one),
                                nextZero.plus(1).minus(one),
                                nextOne.plus(one)));
            });
            keep.accept(word, packed);
        });
        keep.accept(spare, zero);
    }
}
