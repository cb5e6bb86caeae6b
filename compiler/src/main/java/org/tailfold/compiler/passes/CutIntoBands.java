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
import org.tailfold.compiler.plan.Tiles;
import org.tailfold.compiler.plan.Window;
import org.tailfold.compiler.stage.Stage;

/**
 * Does without an intermediate array that is too large to store. Each stage that reads it is cut into tiles, and
 * before each tile, the stage that defines the array works out just the box that the tile reads.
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
        Tiles tiles = new Tiles(producers.keySet(), limits.storageBytes() / 4, limits.cause());
        for (Stage tile : tiles.asSmallAsHelps(stage)) {
            tiles.requireFew(stage, banded.size());
            Map<Stage, Box> needed = new LinkedHashMap<>();
            tiles.boxes(tile)
                    .forEach(
                            (array, box) -> needed.merge(Objects.requireNonNull(producers.get(array)), box, Box::hull));
            Map<Buffer, Window> windows = new HashMap<>();
            needed.forEach((producer, box) -> {
                Stage band = producer;
                for (int axis = 0; axis < box.shape().size(); axis++) {
                    band = band.restricted(
                            axis, box.origin().get(axis), box.shape().get(axis));
                }
                Map<Buffer, Window> written = new HashMap<>();
                producer.writes().forEach(write -> written.put(write.buffer(), Window.of(write.buffer(), box)));
                add(Window.through(band, written));
                windows.putAll(written);
            });
            banded.add(Window.through(tile, windows));
        }
    }
}
