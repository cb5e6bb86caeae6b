package org.tailfold.spark;

import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.error.Problem;
import org.tailfold.files.Sources;
import org.tailfold.tasks.TaskInterface;

/**
 * An engine whose tasks run in the caller's Spark session. Each executor keeps one engine of its own, on the GPU
 * that Spark assigns to it, or else on its CPU. Tailfold's jars must be on the executors' class path. Safe to share
 * between threads.
 *
 * {@snippet :
 * try (SparkEngine spark = SparkEngine.open(session);
 *         Results results = spark.engine().run(program, bindings)) {
 *     float[] sums = results.get("A1").toFloatArray();
 * }
 * }
 */
public final class SparkEngine implements AutoCloseable {
    /** Work for an executor. Spark may run it more than once. */
    public interface Task<T, R> extends Serializable {
        /** The engine is the executor's own, and stays open. */
        R run(Engine engine, T item);
    }

    private final Jobs jobs;
    private final EngineRecipe recipe;
    private final SharedFiles files = new SharedFiles();
    private final Engine engine;

    SparkEngine(SparkContext context, Options options) {
        // A local session that has started has no other executors to fail.
        if (!context.isLocal()) {
            SparkVersion.requireSupported(context.version());
        }
        this.jobs = new Jobs(context);
        this.recipe = EngineRecipe.of(context.getConf(), options);
        this.engine = TaskInterface.get().leading(new SparkPool(context, recipe, files), options);
    }

    /** With the {@linkplain Options#defaults default options}. */
    public static SparkEngine open(SparkSession session) {
        return open(session, Options.defaults());
    }

    /**
     * The math and the limits hold on the executors too. Their threads are Spark's to give.
     *
     * @throws IllegalArgumentException if the cluster's Spark is older than 4.2
     */
    public static SparkEngine open(SparkSession session, Options options) {
        return new SparkEngine(session.sparkContext(), options);
    }

    /** Its runs go to the cluster, but for work that the driver's CPU does in a moment. */
    public Engine engine() {
        return engine;
    }

    /**
     * As {@link Sources#value}, but a tensor from a file is read-only. Executors read a large array from its file, which must have the same path there. Every
     * other tensor is broadcast.
     */
    public Object value(Sources sources, String text) {
        return files.value(sources, text);
    }

    /**
     * Runs a task for each item, such as a batch's datasets, and passes the results on as they arrive, on this thread.
     *
     * @throws NoDeviceException if an executor's device is missing
     * @throws DeviceFailureException if Spark gives up on a task
     * @throws CancellationException if this thread is interrupted
     */
    public <T extends Serializable, R extends Serializable> void forEach(
            List<T> items, Task<T, R> task, BiConsumer<T, R> onResult) {
        try {
            jobs.run(
                    items,
                    new OnEngine<>(recipe, task),
                    (item, reply) -> {
                        onResult.accept(item, reply.get());
                        return true;
                    },
                    Monitor.cancelledIf(Thread.currentThread()::isInterrupted));
        } catch (Problem problem) {
            throw TaskInterface.get().exceptionFor(problem);
        }
    }

    /** Closes the engine, and leaves the session open. */
    @Override
    public void close() {
        engine.close();
    }

    private record OnEngine<T, R>(EngineRecipe recipe, Task<T, R> task) implements Jobs.Work<T, Reply<R>> {
        @Override
        public Reply<R> run(T item) {
            return Reply.of(() -> task.run(recipe.engine(), item));
        }
    }
}
