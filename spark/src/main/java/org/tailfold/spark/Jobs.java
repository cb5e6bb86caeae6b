package org.tailfold.spark;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.serializer.JavaSerializer;
import org.apache.spark.serializer.SerializerInstance;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.error.Problem;
import scala.Function1;
import scala.collection.Iterator;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/** Runs a Spark job with a task for each item. Spark places the tasks, and repeats those that fail or are lost. */
record Jobs(SparkContext context) {
    private static final String INTERRUPT = "spark.job.interruptOnCancel";
    private static final long POLL_MILLISECONDS = 50;

    interface Work<T, R> extends Serializable {
        R run(T item);
    }

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Arrival(int item, byte[] result) {}

    /**
     * Returns whether the taker, which is called on this thread, had every result and still wanted more. If not, the
     * job is cancelled.
     */
    <T, R> boolean run(List<T> items, Work<T, R> work, BiPredicate<T, R> taker, Monitor monitor) {
        if (items.isEmpty()) {
            return true;
        }
        BlockingQueue<Arrival> arrivals = new LinkedBlockingQueue<>();
        SimpleFutureAction<?> job = submit(items, work, arrivals);
        try {
            for (int left = items.size(); left > 0; ) {
                monitor.stopIfCancelled();
                Arrival arrival = arrivals.poll(POLL_MILLISECONDS, TimeUnit.MILLISECONDS);
                if (arrival == null) {
                    if (job.isCompleted() && job.value().get().isFailure()) {
                        throw failure(job.value().get().failed().get());
                    }
                } else if (taker.test(items.get(arrival.item), fromBytes(arrival.result))) {
                    left--;
                } else {
                    return false;
                }
            }
            return true;
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            throw new CancellationException("the run was cancelled");
        } finally {
            if (!job.isCompleted()) {
                job.cancel();
            }
        }
    }

    private <T, R> SimpleFutureAction<?> submit(List<T> items, Work<T, R> work, BlockingQueue<Arrival> arrivals) {
        if (context.isStopped()) {
            throw stopped();
        }
        List<Object> all =
                IntStream.range(0, items.size()).mapToObj(item -> (Object) item).toList();
        String before = context.getLocalProperty(INTERRUPT);
        context.setLocalProperty(INTERRUPT, "true");
        try {
            return context.submitJob(
                    JavaSparkContext.fromSparkContext(context)
                            .parallelize(items.stream().map(Jobs::toBytes).toList(), items.size())
                            .rdd(),
                    new OneItem<>(work),
                    CollectionConverters.asScala(all).toSeq(),
                    (item, result) -> {
                        arrivals.add(new Arrival((Integer) item, result));
                        return BoxedUnit.UNIT;
                    },
                    () -> BoxedUnit.UNIT);
        } finally {
            context.setLocalProperty(INTERRUPT, before);
        }
    }

    static Problem stopped() {
        return new Problem(Problem.Kind.DEVICE_FAILURE, "the Spark session has stopped");
    }

    /** The lines after the first are a stack trace. */
    private static Problem failure(Throwable thrown) {
        Problem problem = new Problem(
                Problem.Kind.DEVICE_FAILURE,
                "Spark gave up: "
                        + String.valueOf(thrown.getMessage())
                                .lines()
                                .findFirst()
                                .orElse(""));
        problem.initCause(thrown);
        return problem;
    }

    private record OneItem<T, R>(Work<T, R> work) implements Function1<Iterator<byte[]>, byte[]>, Serializable {
        @Override
        public byte[] apply(Iterator<byte[]> partition) {
            return toBytes(work.run(fromBytes(partition.next())));
        }
    }

    /** Always by Java's serialisation: the session's own may be Kryo, which cannot make records. */
    static byte[] toBytes(@Nullable Object value) {
        ByteBuffer buffer = serializer().serialize(value, ClassTag.AnyRef());
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return bytes;
    }

    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    static <V> V fromBytes(byte[] bytes) {
        return (V) serializer()
                .deserialize(ByteBuffer.wrap(bytes), Thread.currentThread().getContextClassLoader(), ClassTag.AnyRef());
    }

    private static SerializerInstance serializer() {
        return new JavaSerializer(new SparkConf(false)).newInstance();
    }
}
