package org.tailfold.cpu.schedule;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.codegen.LoopFission;
import org.tailfold.compiler.codegen.Strip;
import org.tailfold.compiler.codegen.Target;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.slide.Sides;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.slide.Stretches;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * Windows and running totals: a group is one stretch of outputs. Vectors work out the terms and the results; only
 * the two chains of margins between them are scalar.
 */
record WindowKernels(Target target) implements Slides.Kernels {

    @Override
    public int longestStretch(Stage stage, boolean threadsFollowAxis) {
        return threadsFollowAxis ? CpuTuning.LONGEST_STRETCH : CpuTuning.LONGEST_STRETCH_ACROSS;
    }

    @Override
    public int longestTotal(Stage stage, Axis axis, boolean threadsFollowAxis) {
        return !threadsFollowAxis && stage.points() / axis.length() >= CpuTuning.LONG_ROW
                ? CpuTuning.LONGEST_TOTAL_ACROSS
                : longestStretch(stage, threadsFollowAxis);
    }

    @Override
    public boolean foldsShortCores() {
        return false;
    }

    @Override
    public Launch launch(Stretches stretches) {
        return LaneWindows.launch(stretches, target.code(stretches.stage().graph()))
                .orElseGet(() -> scalarChains(stretches));
    }

    private Launch scalarChains(Stretches stretches) {
        Stage stage = stretches.stage();
        Code code = target.code(stage.graph());

        ThreadBinding binding = new ThreadBinding(
                code,
                stretches
                        .schedule()
                        .onGrid(
                                stretches.writesAlong()
                                        ? StrideAnalysis.withLast(stretches.threads(), stretches.stretch())
                                        : stretches.threads()));
        oneStretch(code, stretches);
        return binding.launch(stage);
    }

    /** The stretch's indices must be defined. */
    static void oneStretch(Code code, Stretches stretches) {
        for (Stretches.Way way : stretches.ways(code.let("core", stretches.core()))) {
            code.when(way.isTaken(), () -> walk(code, way.sides()));
        }
    }

    private static void walk(Code code, Sides sides) {
        Graph graph = code.graph();
        int size = sides.stretches().size();
        Expr outputs = code.declare("outputs", new Interval(1, size), sides.outputs());
        Expr lane = graph.index("lane", outputs);
        StructOfArrays lefts = StructOfArrays.ofSlots("left", Buffer.Role.LOCAL, sides.slots(), size);
        StructOfArrays rights = StructOfArrays.ofSlots("right", Buffer.Role.LOCAL, sides.slots(), size + 1L);
        if (sides.hasLeft()) {
            Expr count = graph.integer(size);
            chain(
                    code,
                    sides,
                    sides.empty(),
                    sides.left(lane),
                    lane,
                    count,
                    back -> count.minus(1).minus(back),
                    lefts::set);
        }
        code.store(rights.set(sides.core(), graph.integer(0)));
        Expr terms = sides.mayEnd() ? outputs.minus(1) : outputs;
        chain(
                code,
                sides,
                sides.core(),
                sides.right(lane),
                lane,
                terms,
                at -> at,
                (margin, at) -> rights.set(margin, at.plus(1)));
        Stage ending = sides.ending(lane, sides.hasLeft() ? lefts.at(lane) : sides.empty(), rights.at(lane));
        new Strip(code, sides.stretches().axis(), sides.first(), lane, outputs).finish(ending);
    }

    /** Adds terms to a margin in some order, and keeps the margin after each. */
    private static void chain(
            Code code,
            Sides sides,
            List<Expr> start,
            List<Expr> inputs,
            Expr lane,
            Expr count,
            UnaryOperator<Expr> order,
            BiFunction<List<Expr>, Expr, List<Write>> keep) {
        List<Expr> varying =
                inputs.stream().filter(input -> !input.isKnown()).distinct().toList();
        List<Expr> ready = Walk.replace(inputs, LoopFission.kept(code, "term", varying, lane, count));
        code.apart(() -> {
            List<Expr> margin = code.declare(sides.slots(), start);
            code.loop("step", count, step -> {
                code.assign(margin, sides.step(margin, Walk.replace(ready, Map.of(lane, order.apply(step)))));
                code.store(keep.apply(margin, order.apply(step)));
            });
        });
    }
}
