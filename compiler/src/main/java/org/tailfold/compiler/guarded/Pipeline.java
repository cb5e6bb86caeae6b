package org.tailfold.compiler.guarded;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.runtime.Partition;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/** The launches of a method, in order. Arrays that are stored between two other launches may share their passes. */
public final class Pipeline {
    private final Device device;
    private final String subject;
    private final List<Assignment> pending = new ArrayList<>();
    private final List<Launch> launches = new ArrayList<>();

    public Pipeline(Device device, Stage stage) {
        this.device = device;
        this.subject = stage.writes().getFirst().buffer().name();
    }

    public Device device() {
        return device;
    }

    public String named(String part) {
        return subject + "_" + part;
    }

    /** A load of the value, in the same indices. */
    public Expr stored(String name, List<Axis> axes, Expr value) {
        Buffer buffer = buffer(name, value.type(), value.range(), Axis.shape(axes));
        pending.add(Assignment.to(buffer, axes, value));
        return value.graph().load(buffer, Axis.indices(axes)).to(value.type());
    }

    public Buffer buffer(String name, Type type, Interval range, List<Long> shape) {
        return Buffer.holding(named(name), Buffer.Role.TEMPORARY, type, range, shape);
    }

    /** Takes the stages of what has been stored since the last launch, for the caller to add. */
    public List<Stage> takeStages() {
        List<Stage> stages = pending.isEmpty()
                ? List.of()
                : Passes.whole(List.copyOf(pending), device.context().storageBytes());
        pending.clear();
        return stages;
    }

    public void add(Stage stage) {
        add(device.asWritten(stage));
    }

    public void add(List<Launch> more) {
        launches.addAll(Launch.ofAll(takeStages(), device::asWritten));
        launches.addAll(more);
    }

    public void addOnlyIf(Expr test, List<Launch> more) {
        add(more.stream().map(launch -> launch.onlyIf(test)).toList());
    }

    /** The first gives the method's description. */
    public List<Launch> launches(String method) {
        add(List.of());
        launches.set(0, launches.getFirst().because(method));
        return List.copyOf(launches);
    }

    /** The launches of a stage's halves, along the longest axis that may be cut. Empty if there is none. */
    public static Optional<List<Launch>> inHalves(Device device, Stage stage, Predicate<Axis> mayCut) {
        return stage.axes().stream()
                .filter(axis -> axis.length() > 1 && mayCut.test(axis))
                .max(Comparator.comparingLong(Axis::length))
                .map(axis -> Partition.whole(Axis.shape(stage.axes()))
                        .halved(stage.axes().indexOf(axis))
                        .blocks(stage))
                .map(halves -> Launch.ofAll(halves, device::balanced));
    }
}
