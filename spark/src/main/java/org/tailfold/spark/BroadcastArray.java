package org.tailfold.spark;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.runtime.Packing;
import org.tailfold.files.Sources;

/** An array that travels in chunks, so that no executor's heap has to hold all of it. */
record BroadcastArray(Layout layout, List<Broadcast<byte[]>> chunks) implements Delivery {
    static BroadcastArray of(SparkContext context, HostArray array) {
        List<Broadcast<byte[]>> chunks = new ArrayList<>();
        Packing.pack(
                array,
                chunk -> chunks.add(JavaSparkContext.fromSparkContext(context).broadcast(chunk)));
        return new BroadcastArray(array.layout(), chunks);
    }

    @Override
    public Storage open(Sources sources, Arena arena) {
        return Packing.unpack(layout, chunks.stream().map(Broadcast::value).iterator(), arena);
    }

    @Override
    public void withdraw() {
        chunks.forEach(Broadcast::destroy);
    }
}
