package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.stage.Stage;

/**
 * Does without an intermediate array that is too large to store. Each stage that reads it is cut into tiles, and
 * before each tile, the stage that defines the array works out just the box that the tile reads.
 */
final class Bands {
    private final long storageBytes;
    private final String limit;
    private final Map<Buffer, Stage> producers = new LinkedHashMap<>();
    private final List<Stage> banded = new ArrayList<>();

    private Bands(long storageBytes, String limit) {
        this.limit = limit;
        this.storageBytes = storageBytes;
    }

    /** @param limit what bounds the storage, for messages */
    static List<Stage> of(List<Stage> stages, long storageBytes, String limit) {
        Bands bands = new Bands(storageBytes, limit);
        for (Stage stage : stages) {
            if (isBanded(stage)) {
                stage.writes().forEach(write -> bands.producers.put(write.buffer(), stage));
            } else {
                bands.add(stage);
            }
        }
        return bands.banded;
    }

    static boolean isBanded(Stage stage) {
        return !stage.writes().isEmpty() && stage.writes().getFirst().buffer().role() == Buffer.Role.BANDED;
    }

    private void add(Stage stage) {
        if (Collections.disjoint(stage.reads(), producers.keySet())) {
            banded.add(stage);
            return;
        }
        Tiles tiles = new Tiles(producers.keySet(), storageBytes / 4, limit);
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
