package org.tailfold.gpu.schedule;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.codegen.ShiftedLoads;
import org.tailfold.compiler.codegen.WideLoads;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.slide.Sides;
import org.tailfold.compiler.stage.Stage;

/**
 * One thread's way through its stretch. It goes backwards through the left terms, keeping a suffix for each batch of
 * outputs, then forwards; the suffixes inside a batch are worked out again, in registers.
 */
final class StretchWalk {
    private final Code code;
    private final Sides sides;
    private final int batch;
    private final GpuTarget target;
    private final StructOfArrays suffixes;
    private final List<Expr> right;

    StretchWalk(Code code, Sides sides, int batch, GpuTarget target) {
        this.code = code;
        this.sides = sides;
        this.batch = batch;
        this.target = target;
        this.suffixes = StructOfArrays.ofSlots(
                "suffix", Buffer.Role.PRIVATE, sides.slots(), sides.stretches().size() / batch);
        this.right = code.declare(sides.slots(), sides.core());
    }

    /** A batch of one keeps its own suffix; a longer one keeps that of the batch after it. */
    void backwards() {
        if (!sides.hasLeft()) {
            return;
        }
        Graph graph = code.graph();
        int last = sides.stretches().size() / batch - 1;
        int lag = batch == 1 ? 0 : 1;
        List<Expr> left = code.declare(sides.slots(), sides.empty());
        if (lag == 1) {
            code.store(suffixes.set(left, graph.integer(last)));
        }
        code.loop("back", graph.integer(0), graph.integer(last + 1L - lag), graph.integer(1), 1, back -> {
            Expr number = graph.integer(last).minus(back);
            List<Expr> after = left;
            for (List<Expr> inputs : inputs(number, sides::left).reversed()) {
                after = sides.step(after, inputs);
            }
            code.assign(left, after);
            code.store(suffixes.set(left, number.minus(lag)));
        });
    }

    /** Does the batches from one on, and hands each output's stage and number over for writing. */
    void forwards(Expr firstBatch, Expr batches, BiConsumer<Stage, Expr> writer) {
        Graph graph = code.graph();
        code.loop("batch", graph.integer(0), batches, graph.integer(1), 1, further -> {
            Expr number = firstBatch.plus(further);
            Deque<List<Expr>> lefts = new ArrayDeque<>(List.of(sides.hasLeft() ? suffixes.at(number) : sides.empty()));
            if (sides.hasLeft() && batch > 1) {
                inputs(number, sides::left)
                        .reversed()
                        .forEach(inputs -> lefts.push(code.let("left", sides.step(lefts.getFirst(), inputs))));
            }
            List<List<Expr>> rights = inputs(number, sides::right);
            for (int at = 0; at < batch; at++) {
                Expr output = number.times(batch).plus(at);
                writer.accept(sides.ending(output, sides.hasLeft() ? lefts.pop() : sides.empty(), right), output);
                List<Expr> inputs = rights.get(at);
                code.when(
                        sides.mayEnd() ? output.plus(1).less(sides.outputs()) : graph.bool(true),
                        () -> code.assign(right, sides.step(right, inputs)));
            }
        });
    }

    private List<List<Expr>> inputs(Expr number, Function<Expr, List<Expr>> side) {
        List<Expr> all = IntStream.range(0, batch)
                .mapToObj(at -> side.apply(number.times(batch).plus(at)))
                .flatMap(List::stream)
                .toList();
        List<Expr> aligned = batch == 1 ? all : WideLoads.gather(code, all, target);
        Variable across = sides.stretches().threads().getLast().variable();
        List<Expr> loaded = ShiftedLoads.gather(code, aligned, across, target);
        int each = all.size() / batch;
        return IntStream.range(0, batch)
                .mapToObj(at -> loaded.subList(at * each, (at + 1) * each))
                .toList();
    }
}
