package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.runtime.Blocks;
import org.tailfold.compiler.runtime.StagingBuffer;
import org.tailfold.compiler.stage.Stage;

/**
 * Does without an intermediate array that is too large to store. Each stage that reads it is cut into blocks, and
 * before each block, the stage that defines the array works out just the box that the block reads.
 */
final class CutIntoBands {
    private final Passes.Limits limits;
    private final Map<Buffer, Stage> producers = new LinkedHashMap<>();
    private final List<Stage> banded = new ArrayList<>();

    private CutIntoBands(Passes.Limits limits) {
        this.limits = limits;
    }

    static Program in(Program program, Passes.Limits limits) {
        CutIntoBands bands = new CutIntoBands(limits);
        for (Stage stage : program.stages()) {
            if (stage.isBanded()) {
                stage.writes().forEach(write -> bands.producers.put(write.buffer(), stage));
            } else {
                bands.add(stage);
            }
        }
        return program.withStages(bands.banded);
    }

    private void add(Stage stage) {
        if (Collections.disjoint(stage.reads(), producers.keySet())) {
            banded.add(stage);
            return;
        }
        Blocks blocks = new Blocks(producers.keySet(), limits.bandBytes(), limits.cause());
        for (Stage block : blocks.asSmallAsHelps(stage)) {
            blocks.requireFew(stage, banded.size());
            Map<Stage, Box> needed = new LinkedHashMap<>();
            blocks.boxes(block)
                    .forEach(
                            (array, box) -> needed.merge(Objects.requireNonNull(producers.get(array)), box, Box::hull));
            Map<Buffer, StagingBuffer> staged = new HashMap<>();
            needed.forEach((producer, box) -> {
                Stage band = producer;
                for (int axis = 0; axis < box.shape().size(); axis++) {
                    band = band.restricted(
                            axis, box.origin().get(axis), box.shape().get(axis));
                }
                Map<Buffer, StagingBuffer> written = new HashMap<>();
                producer.writes().forEach(write -> written.put(write.buffer(), StagingBuffer.of(write.buffer(), box)));
                add(StagingBuffer.through(band, written));
                staged.putAll(written);
            });
            banded.add(StagingBuffer.through(block, staged));
        }
    }
}
