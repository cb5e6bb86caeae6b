package org.tailfold.compiler.recur;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/** The launches of one scan, in order. */
final class Launches {
    private final Stage stage;
    private final LinearScan.Kernels kernels;
    private final List<Launch> all = new ArrayList<>();

    /** The stage has a point for each series. */
    Launches(Stage stage, LinearScan.Kernels kernels) {
        this.stage = stage;
        this.kernels = kernels;
    }

    List<Launch> all() {
        return all;
    }

    StateTable table(String name, long rows, AffineStep step) {
        return new StateTable(name, stage.axes(), rows, step.state().size(), step.precision());
    }

    void add(Chunks chunks) {
        all.add(kernels.launch(chunks));
    }

    /** A task for each series and each point of some more axes, with their indices defined. */
    void add(String name, List<Axis> more, double operationsEach, Consumer<Code> body) {
        List<Axis> axes = Stream.concat(stage.axes().stream(), more.stream()).toList();
        long count = Axis.points(axes);
        Tasks tasks = new Tasks(stage.graph(), stage.name(), count, operationsEach, (code, task) -> {
            code.defineIndices(axes, task);
            body.accept(code);
        });
        all.add(new Launch(
                stage.name(),
                kernels.kernel(tasks),
                Schedule.of(name),
                new Executable.Work(0, (double) count * operationsEach)));
    }

    /** Variables for reals. */
    static List<Expr> declare(Code code, List<Expr> initial) {
        return initial.stream()
                .map(value -> code.declare("state", value.range(), value))
                .toList();
    }
}
