package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Loading;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * Turns stages into steps. Arrays that kernels cannot address pass through windows: whole ones, which stay for the
 * run, if all fit in memory, and otherwise one set for each tile.
 */
final class Scheduler {
    private final Machine machine;
    private final Workbench workbench;
    private final Set<Buffer> remote;
    private final List<Step> steps = new ArrayList<>();

    private record Window(Buffer buffer, Box box) {}

    Scheduler(Machine machine, Workbench workbench, Set<Buffer> remote) {
        this.machine = machine;
        this.workbench = workbench;
        this.remote = remote;
    }

    List<Step> steps(List<Stage> stages, long memoryBytes) {
        long largest = machine.largestWindow();
        double remoteBytes = remote.stream()
                .mapToDouble(array -> (double) array.layout().denseBytes())
                .sum();
        boolean allFit = remoteBytes <= 0.75 * (double) memoryBytes
                && remote.stream().allMatch(array -> array.layout().denseBytes() <= largest);
        Tiles tiles = new Tiles(remote, Math.min(memoryBytes / 2, largest));
        Map<Buffer, Window> whole = new HashMap<>();
        for (Stage stage : stages) {
            if (allFit) {
                Map<Buffer, Box> boxes = new LinkedHashMap<>(tiles.boxes(stage));
                boxes.replaceAll((array, _) -> Box.whole(array.layout().shape()));
                add(stage, boxes, whole);
            } else {
                tiles.of(stage).forEach(tile -> add(tile, tiles.boxes(tile), new HashMap<>()));
            }
        }
        if (steps.stream().anyMatch(step -> step.buffers().contains(workbench.faults()))) {
            steps.addFirst(new Step.Clear(workbench.faults()));
        }
        return steps;
    }

    private void add(Stage stage, Map<Buffer, Box> boxes, Map<Buffer, Window> windows) {
        Set<Buffer> reads = stage.reads();
        boxes.forEach((array, box) -> windows.computeIfAbsent(array, _ -> {
            Buffer window = new Buffer(
                    array.name(),
                    Buffer.Role.TEMPORARY,
                    HostCopies.dense(array.layout().slice(box)),
                    array.range());
            if (reads.contains(array)) {
                steps.add(new Step.Fetch(array, box, window));
            }
            return new Window(window, box);
        }));
        steps.addAll(machine.launches(boxes.isEmpty() ? stage : throughWindows(stage, windows), workbench));
        for (Write write : stage.writes()) {
            Window window = windows.get(write.buffer());
            if (window != null) {
                steps.add(new Step.Deliver(window.buffer, write.buffer(), window.box));
            }
        }
    }

    private static Stage throughWindows(Stage stage, Map<Buffer, Window> windows) {
        Stage reading = stage.withRoots(Walk.rewrite(stage.roots(), node -> {
            Window window = node.head() instanceof Head.Load load ? windows.get(load.buffer()) : null;
            return window == null
                    ? node
                    : stage.graph()
                            .load(
                                    window.buffer,
                                    node.operand(0),
                                    within(window, Loading.of(node).subscripts()));
        }));
        List<Write> writes = reading.writes().stream()
                .map(write -> {
                    Window window = windows.get(write.buffer());
                    return window == null
                            ? write
                            : new Write(window.buffer, within(window, write.subscripts()), write.value());
                })
                .toList();
        return new Stage(reading.name(), reading.axes(), reading.reduced(), writes, reading.fault());
    }

    private static List<Expr> within(Window window, List<Expr> subscripts) {
        return IntStream.range(0, subscripts.size())
                .mapToObj(axis -> {
                    Expr subscript = subscripts.get(axis);
                    boolean isWhole = window.box.origin().stream().allMatch(first -> first == 0);
                    return isWhole
                            ? subscript
                            : subscript.minus(subscript
                                    .graph()
                                    .argument("origin", window.box.origin().get(axis)));
                })
                .toList();
    }
}
