package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Stepping;
import org.tailfold.compiler.stage.Write;

/** Tiles through which a slab of steps is read and written, where memory has the steps of a series together. */
final class TurnedSteps {
    private final StepCode step;
    private final List<Expr> loads;
    private final List<Write> writes;
    private final StructOfArrays read;
    private final StructOfArrays written;

    /** It has none unless the schedule stages the steps. Its methods take subscripts for tiles of this shape. */
    TurnedSteps(Stepping node, StepCode step, Schedule schedule, List<Long> shape) {
        boolean isStaged = schedule.splitWith(Level.STAGED).isPresent();
        this.step = step;
        this.loads = schedule.shared();
        this.writes = step.afterStep().writes().stream()
                .filter(write -> isStaged && node.followsSteps(write.place()))
                .limit(Stepping.MOST_TURNED)
                .toList();
        this.read = StructOfArrays.of("read", Buffer.Role.LOCAL, loads, shape);
        this.written = StructOfArrays.of("written", Buffer.Role.LOCAL, values(), shape);
    }

    private List<Expr> values() {
        return writes.stream().map(Write::value).toList();
    }

    boolean hasLoads() {
        return !loads.isEmpty();
    }

    boolean hasWrites() {
        return !writes.isEmpty();
    }

    List<Write> filling(Expr major, Expr minor) {
        return read.set(loads, major, minor);
    }

    /** What stands for each load. */
    Map<Expr, Expr> loads(Expr major, Expr minor) {
        return Walk.zip(loads, read.at(major, minor));
    }

    /** As {@link StepCode#afterStep}, with the tiles in place of memory. */
    Stage afterStep(Expr major, Expr minor) {
        Stage all = step.afterStep();
        List<Write> own = new ArrayList<>(all.writes());
        own.removeAll(writes);
        own.addAll(written.set(values(), major, minor));
        return new Stage(all.name(), all.axes(), null, own, all.fault());
    }

    List<Write> emptying(Expr major, Expr minor) {
        List<Expr> values = written.at(major, minor);
        return IntStream.range(0, writes.size())
                .mapToObj(
                        at -> new Write(writes.get(at).buffer(), writes.get(at).subscripts(), values.get(at)))
                .toList();
    }
}
