package org.tailfold.gpu.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.LongConsumer;
import org.tailfold.gpu.driver.Cleanup;

/** Times work as a CUDA graph, so that the host's cost for each launch stays out of the figure. */
final class GraphTimer implements AutoCloseable {
    /** While a blocking stream records, any use of the legacy default stream in the process is an error. */
    private static final int STREAM_NON_BLOCKING = 1;

    /** This mode lets a virtual thread end the capture on another carrier, and forbids nothing to other threads. */
    private static final int CAPTURE_RELAXED = 2;

    private final CudaContext context;
    private final Cleanup cleanup = new Cleanup();

    GraphTimer(CudaContext context) {
        this.context = context;
    }

    /** Records, and does not run, what {@code enqueue} puts on the stream that it is given. */
    long capture(LongConsumer enqueue) {
        long recorder = context.get(CudaApi.STREAM_CREATE, STREAM_NON_BLOCKING);
        cleanup.add(() -> context.call(CudaApi.STREAM_DESTROY, recorder));
        context.call(CudaApi.CAPTURE_BEGIN, recorder, CAPTURE_RELAXED);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment graph = arena.allocate(JAVA_LONG);
            try (Cleanup ending = new Cleanup()) {
                ending.add(() -> {
                    context.call(CudaApi.CAPTURE_END, recorder, graph.address());
                    long handle = graph.get(JAVA_LONG, 0);
                    cleanup.add(() -> context.call(CudaApi.GRAPH_DESTROY, handle));
                });
                enqueue.accept(recorder);
            }
            return graph.get(JAVA_LONG, 0);
        }
    }

    /** The seconds of each replay. All are queued behind a warm-up, so that the device does not wait for the host. */
    double[] replay(long graph, long stream, int repeats) {
        long instance = context.get(CudaApi.GRAPH_INSTANTIATE, graph, 0);
        cleanup.add(() -> context.call(CudaApi.GRAPH_INSTANCE_DESTROY, instance));
        long[] ends = new long[repeats + 1];
        for (int i = 0; i < ends.length; i++) {
            long event = context.get(CudaApi.EVENT_CREATE, 0);
            cleanup.add(() -> context.call(CudaApi.EVENT_DESTROY, event));
            ends[i] = event;
        }
        for (long end : ends) {
            context.call(CudaApi.GRAPH_LAUNCH, instance, stream);
            context.call(CudaApi.EVENT_RECORD, end, stream);
        }
        context.call(CudaApi.STREAM_WAIT, stream);
        double[] seconds = new double[repeats];
        for (int i = 0; i < repeats; i++) {
            int milliseconds = (int) context.get(CudaApi.EVENT_ELAPSED, ends[i], ends[i + 1]);
            seconds[i] = Float.intBitsToFloat(milliseconds) / 1e3;
        }
        return seconds;
    }

    @Override
    public void close() {
        cleanup.close();
    }
}
