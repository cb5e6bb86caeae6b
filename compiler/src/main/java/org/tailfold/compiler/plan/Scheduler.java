package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.lower.FaultSites;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * Turns stages into a schedule. Arrays that kernels cannot address pass through windows: whole ones, which stay for
 * the run, if all fit in memory, and otherwise one set for each tile.
 */
public final class Scheduler {
    private final Machine machine;
    private final long memoryBytes;
    private final List<Buffer> arrays;
    private final List<Storage> samples;
    private final Set<Buffer> remote = new HashSet<>();
    private final Workbench workbench;
    private final Tiles tiles;
    private final List<Step> steps = new ArrayList<>();

    /** The arrays are those that the caller provides; the samples of their storages have the same order. */
    public Scheduler(
            Machine machine, Settings settings, long storageBytes, List<Buffer> arrays, List<Storage> samples) {
        this.machine = machine;
        this.memoryBytes = settings.memoryBytes();
        this.arrays = arrays;
        this.samples = samples;
        Set<Buffer> unaligned = new HashSet<>();
        for (int at = 0; at < samples.size(); at++) {
            if (!machine.canAddress(samples.get(at))) {
                remote.add(arrays.get(at));
            } else if (!machine.isAligned(samples.get(at))) {
                unaligned.add(arrays.get(at));
            }
        }
        this.workbench = Workbench.of(machine, settings, unaligned, storageBytes);
        this.tiles = new Tiles(
                remote, Math.min(memoryBytes / 4, machine.largestWindow()), machine.tighterLimit(memoryBytes / 4));
    }

    /** For stages that write their arrays whole. */
    public Schedule of(List<Stage> stages, FaultSites sites) {
        double remoteBytes = remote.stream()
                .mapToDouble(array -> (double) array.layout().denseBytes())
                .sum();
        if (remoteBytes > 0.75 * (double) memoryBytes
                || remote.stream().anyMatch(array -> array.layout().denseBytes() > machine.largestWindow())) {
            return inBoxes(stages, sites);
        }
        Map<Buffer, Window> whole = new HashMap<>();
        for (Stage stage : stages) {
            Map<Buffer, Box> boxes = new LinkedHashMap<>(tiles.boxes(stage));
            boxes.replaceAll((array, _) -> Box.whole(array.layout().shape()));
            fetch(stage, boxes, whole);
            launch(stage, whole);
            steps.addAll(deliveries(stage, whole));
        }
        return schedule(sites);
    }

    /** Moves only the boxes that the stages touch. */
    Schedule inBoxes(List<Stage> stages, FaultSites sites) {
        for (Stage stage : stages) {
            stream(stage);
        }
        return schedule(sites);
    }

    /** While a tile's kernels run, the last tile's results leave and the next one's inputs arrive, if two tiles fit. */
    private void stream(Stage stage) {
        Map<Buffer, Window> gathered = smallResults(stage);
        Map<Buffer, Window> running = Map.of();
        List<Step> undelivered = List.of();
        long mostBytes = Math.min(memoryBytes, Layout.saturatedProduct(2, machine.largestWindow()));
        for (Stage tile : tiles.of(stage, mostBytes, machine.tighterLimit(memoryBytes / 2))) {
            Map<Buffer, Box> boxes = tiles.boxes(tile);
            boxes.keySet().removeAll(gathered.keySet());
            Map<Buffer, Window> windows = new HashMap<>(running);
            windows.entrySet().removeIf(window -> !window.getValue().box().equals(boxes.get(window.getKey())));
            boolean overlaps = Tiles.bytes(boxes) <= 0.375 * (double) memoryBytes;
            if (!overlaps) {
                steps.addAll(undelivered);
                undelivered = List.of();
            }
            fetch(tile, boxes, windows);
            if (overlaps && !running.isEmpty()) {
                steps.add(new Step.Await(
                        running.values().stream().map(Window::buffer).toList()));
            }
            Map<Buffer, Window> all = new HashMap<>(windows);
            all.putAll(gathered);
            launch(tile, all);
            steps.addAll(undelivered);
            undelivered = deliveries(tile, windows);
            running = windows;
        }
        steps.addAll(undelivered);
        steps.addAll(deliveries(stage, gathered));
    }

    /** They leave once, after the last tile: a delivery waits for the next tile's inputs, and the bus then stands idle. */
    private Map<Buffer, Window> smallResults(Stage stage) {
        Map<Buffer, Box> boxes = tiles.boxes(stage);
        boxes.keySet().retainAll(stage.writes().stream().map(Write::buffer).toList());
        Map<Buffer, Window> windows = new HashMap<>();
        if (Tiles.bytes(boxes) <= (double) Math.min(memoryBytes / 64, machine.largestWindow())) {
            boxes.forEach((array, box) -> windows.put(array, Window.of(array, box)));
        }
        return windows;
    }

    private Schedule schedule(FaultSites sites) {
        if (steps.stream().anyMatch(step -> step.buffers().contains(workbench.faults()))) {
            steps.addFirst(new Step.Clear(workbench.faults()));
        }
        return new Schedule(machine, steps, arrays, samples, workbench, sites);
    }

    /** Adds the windows that are missing. */
    private void fetch(Stage stage, Map<Buffer, Box> boxes, Map<Buffer, Window> windows) {
        Set<Buffer> reads = stage.reads();
        boxes.forEach((array, box) -> windows.computeIfAbsent(array, _ -> {
            Window window = Window.of(array, box);
            if (reads.contains(array)) {
                steps.add(new Step.Fetch(array, box, window.buffer()));
            }
            return window;
        }));
    }

    private void launch(Stage stage, Map<Buffer, Window> windows) {
        steps.addAll(machine.launches(windows.isEmpty() ? stage : Window.through(stage, windows), workbench));
    }

    private static List<Step> deliveries(Stage stage, Map<Buffer, Window> windows) {
        List<Step> deliveries = new ArrayList<>();
        for (Write write : stage.writes()) {
            Window window = windows.get(write.buffer());
            if (window != null) {
                deliveries.add(new Step.Deliver(window.buffer(), write.buffer(), window.box()));
            }
        }
        return deliveries;
    }
}
