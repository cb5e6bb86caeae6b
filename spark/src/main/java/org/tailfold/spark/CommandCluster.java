package org.tailfold.spark;

import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.SparkContext;
import org.tailfold.Engine;
import org.tailfold.cli.Cluster;
import org.tailfold.files.Sources;

/** The command's own connection to Spark. */
record CommandCluster(SparkContext context, SparkEngine spark) implements Cluster {
    @Override
    public Engine engine() {
        return spark.engine();
    }

    @Override
    public Object value(Sources sources, String text) {
        return spark.value(sources, text);
    }

    @Override
    public <T extends Task<R>, R extends Serializable> void forEach(List<T> tasks, BiConsumer<T, R> onResult) {
        spark.forEach(tasks, new Itself<T, R>(), onResult);
    }

    private record Itself<T extends Task<R>, R extends Serializable>() implements SparkEngine.Task<T, R> {
        @Override
        public R run(Engine engine, T task) {
            return task.run(engine);
        }
    }

    @Override
    public void close() {
        // Stopping waits for threads, which an interrupt would cut short.
        boolean wasInterrupted = Thread.interrupted();
        try (spark) {
            context.stop();
        } finally {
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
