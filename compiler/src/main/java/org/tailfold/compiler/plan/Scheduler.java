package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.expr.Buffer;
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
            Window window = Window.of(array, box);
            if (reads.contains(array)) {
                steps.add(new Step.Fetch(array, box, window.buffer()));
            }
            return window;
        }));
        steps.addAll(machine.launches(boxes.isEmpty() ? stage : Window.through(stage, windows), workbench));
        for (Write write : stage.writes()) {
            Window window = windows.get(write.buffer());
            if (window != null) {
                steps.add(new Step.Deliver(window.buffer(), write.buffer(), window.box()));
            }
        }
    }
}
