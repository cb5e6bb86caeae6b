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
import org.tailfold.compiler.runtime.Blocks;
import org.tailfold.compiler.runtime.StagingBuffer;
import org.tailfold.compiler.stage.Chain;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * Turns stages into a command list. Arrays that kernels cannot address pass through staging buffers: whole ones,
 * which stay for the run, if all fit in memory, and otherwise one set for each block.
 */
public final class CommandListBuilder {
    private final Machine machine;
    private final long memoryBytes;
    private final List<Buffer> arrays;
    private final List<Storage> samples;
    private final Set<Buffer> remote = new HashSet<>();
    private final CodegenContext context;
    private final Blocks blocks;
    private final List<Step> steps = new ArrayList<>();

    /** The arrays are those that the caller provides; the samples of their storages have the same order. */
    public CommandListBuilder(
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
        this.context = CodegenContext.of(machine, settings, unaligned, storageBytes);
        this.blocks = new Blocks(
                remote, Math.min(memoryBytes / 4, machine.largestWindow()), machine.tighterLimit(memoryBytes / 4));
    }

    /** For stages that write their arrays whole. */
    public CommandList of(List<Stage> stages, FaultSites sites) {
        double remoteBytes = remote.stream()
                .mapToDouble(array -> (double) array.layout().denseBytes())
                .sum();
        if (remoteBytes > 0.75 * (double) memoryBytes
                || remote.stream().anyMatch(array -> array.layout().denseBytes() > machine.largestWindow())) {
            return inBoxes(stages, sites);
        }
        Map<Buffer, StagingBuffer> whole = new HashMap<>();
        for (Chain chain : Chain.all(stages, arrays)) {
            for (Stage stage : chain.stages()) {
                Map<Buffer, Box> boxes = new LinkedHashMap<>(blocks.boxes(stage));
                boxes.replaceAll((array, _) -> Box.whole(array.layout().shape()));
                fetch(stage, boxes, whole);
            }
            steps.addAll(machine.launches(chain.map(stage -> through(stage, whole)), context));
            chain.stages().forEach(stage -> steps.addAll(deliveries(stage, whole)));
        }
        return commands(sites);
    }

    /** Moves only the boxes that the stages touch. */
    CommandList inBoxes(List<Stage> stages, FaultSites sites) {
        for (Stage stage : stages) {
            stream(stage);
        }
        return commands(sites);
    }

    /** While a block's kernels run, the last block's results leave and the next one's inputs arrive, if two blocks fit. */
    private void stream(Stage stage) {
        Map<Buffer, StagingBuffer> gathered = smallResults(stage);
        Map<Buffer, StagingBuffer> running = Map.of();
        List<Step> undelivered = List.of();
        long mostBytes = Math.min(memoryBytes, Layout.saturatedProduct(2, machine.largestWindow()));
        for (Stage block : blocks.of(stage, mostBytes, machine.tighterLimit(memoryBytes / 2))) {
            Map<Buffer, Box> boxes = blocks.boxes(block);
            boxes.keySet().removeAll(gathered.keySet());
            Map<Buffer, StagingBuffer> staged = new HashMap<>(running);
            staged.entrySet().removeIf(staging -> !staging.getValue().box().equals(boxes.get(staging.getKey())));
            boolean overlaps = Blocks.bytes(boxes) <= 0.375 * (double) memoryBytes;
            if (!overlaps) {
                steps.addAll(undelivered);
                undelivered = List.of();
            }
            fetch(block, boxes, staged);
            if (overlaps && !running.isEmpty()) {
                steps.add(new Step.Await(
                        running.values().stream().map(StagingBuffer::buffer).toList()));
            }
            Map<Buffer, StagingBuffer> all = new HashMap<>(staged);
            all.putAll(gathered);
            steps.addAll(machine.launches(through(block, all), context));
            steps.addAll(undelivered);
            undelivered = deliveries(block, staged);
            running = staged;
        }
        steps.addAll(undelivered);
        steps.addAll(deliveries(stage, gathered));
    }

    /** They leave once, after the last block: a delivery waits for the next block's inputs, and the bus then stands idle. */
    private Map<Buffer, StagingBuffer> smallResults(Stage stage) {
        Map<Buffer, Box> boxes = blocks.boxes(stage);
        boxes.keySet().retainAll(stage.writes().stream().map(Write::buffer).toList());
        Map<Buffer, StagingBuffer> staged = new HashMap<>();
        if (Blocks.bytes(boxes) <= (double) Math.min(memoryBytes / 64, machine.largestWindow())) {
            boxes.forEach((array, box) -> staged.put(array, StagingBuffer.of(array, box)));
        }
        return staged;
    }

    private CommandList commands(FaultSites sites) {
        if (steps.stream().anyMatch(step -> step.buffers().contains(context.faults()))) {
            steps.addFirst(new Step.Clear(context.faults()));
        }
        return new CommandList(machine, steps, arrays, samples, context, sites);
    }

    /** Adds the staging buffers that are missing. */
    private void fetch(Stage stage, Map<Buffer, Box> boxes, Map<Buffer, StagingBuffer> staged) {
        Set<Buffer> reads = stage.reads();
        boxes.forEach((array, box) -> staged.computeIfAbsent(array, _ -> {
            StagingBuffer staging = StagingBuffer.of(array, box);
            if (reads.contains(array)) {
                steps.add(new Step.Fetch(array, box, staging.buffer()));
            }
            return staging;
        }));
    }

    private static Stage through(Stage stage, Map<Buffer, StagingBuffer> staged) {
        return staged.isEmpty() ? stage : StagingBuffer.through(stage, staged);
    }

    private static List<Step> deliveries(Stage stage, Map<Buffer, StagingBuffer> staged) {
        List<Step> deliveries = new ArrayList<>();
        for (Write write : stage.writes()) {
            StagingBuffer staging = staged.get(write.buffer());
            if (staging != null) {
                deliveries.add(new Step.Deliver(staging.buffer(), write.buffer(), staging.box()));
            }
        }
        return deliveries;
    }
}
