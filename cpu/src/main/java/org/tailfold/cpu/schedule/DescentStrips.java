package org.tailfold.cpu.schedule;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.order.Descents;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/** Takes a strip of outputs down a wavelet matrix together, a level at a time, so that no step waits for the last. */
final class DescentStrips {
    /** Scalar operations, for one descent in one level. */
    private static final double STEP_COST = 100;

    private DescentStrips() {}

    static Launch launch(Descents descents, Function<Tasks, Kernel> kernels) {
        Stage stage = descents.stage();
        Graph graph = stage.graph();
        Axis along = descents.along();
        Axis level = descents.matrix().level();
        int width = CpuTuning.STRIP_OF_DESCENTS;
        Axis strip = Axis.of(graph, "strip", Math.ceilDiv(along.length(), width));
        List<Axis> axes = StrideAnalysis.withLast(Axis.without(stage.axes(), along), strip);
        double operationsEach =
                STEP_COST * (double) level.length() * descents.starts().size();
        Tasks tasks = new Tasks(
                graph,
                stage.name(),
                Axis.points(axes),
                operationsEach * (double) Math.min(width, along.length()),
                (code, task) -> {
                    code.defineIndices(axes, task);
                    Expr first = code.let("first", strip.index().times(width));
                    Expr count = code.declare(
                            "count",
                            new Interval(1, width),
                            along.count().minus(first).min(width));
                    Consumer<Consumer<Expr>> forEachPoint = body -> code.apart(() -> code.loop("at", count, at -> {
                        code.define(along.index(), first.plus(at));
                        body.accept(at);
                    }));
                    StructOfArrays rows = StructOfArrays.local("row", List.of(descents.row()), width);
                    Map<Expr, StructOfArrays> states = new LinkedHashMap<>();
                    Expr position = graph.variable(
                            "position", Type.INT, descents.matrix().ones().range());
                    StructOfArrays ones = StructOfArrays.local("ones", List.of(position, position), width);
                    descents.starts().forEach((element, start) -> {
                        Expr rank = graph.variable(
                                "rank", Type.INT, start.get(2).range().union(Interval.of(0)));
                        states.put(
                                element,
                                StructOfArrays.local("state", List.of(position, position, rank, element), width));
                    });
                    forEachPoint.accept(at -> {
                        List<Write> writes = new ArrayList<>(rows.set(List.of(descents.row()), at));
                        states.forEach((element, state) -> writes.addAll(state.set(
                                Objects.requireNonNull(descents.starts().get(element)), at)));
                        code.store(writes);
                    });
                    code.loop("level", level.count(), done -> {
                        Expr bit = code.let("bit", level.count().minus(1).minus(done));
                        for (StructOfArrays state : states.values()) {
                            // The gathers have short loops of their own, and vectors do the rest.
                            for (int end = 0; end < 2; end++) {
                                int own = end;
                                code.lanes(
                                        count,
                                        at -> code.store(
                                                ones.buffers().get(own),
                                                at,
                                                descents.onesBefore(
                                                        rows.at(at).getFirst(),
                                                        bit,
                                                        state.at(at).get(own))));
                            }
                            code.lanes(
                                    count,
                                    at -> code.store(state.set(
                                            descents.matrix()
                                                    .step(
                                                            state.at(at),
                                                            bit,
                                                            ones.at(at).getFirst(),
                                                            ones.at(at).getLast()),
                                            at)));
                        }
                    });
                    forEachPoint.accept(at -> {
                        states.forEach((element, state) ->
                                code.define(element, state.at(at).getLast()));
                        code.finish(stage);
                    });
                });
        Schedule schedule = Schedule.of(
                        "descents", "A thread follows a strip's ranges down the matrix, a level at a time.")
                .onGrid(axes);
        Launch plain = Launch.of(stage, kernels.apply(tasks), schedule);
        return new Launch(
                plain.subject(),
                plain.kernel(),
                schedule,
                new Executable.Work(plain.work().bytes(), operationsEach * (double) stage.points()));
    }
}
