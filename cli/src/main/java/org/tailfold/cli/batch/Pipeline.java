package org.tailfold.cli.batch;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.tailfold.MemoryException;

/** Computes one dataset at a time, while it reads the next ones and writes the last ones. */
public final class Pipeline<T> {
    /** One for each of a reader, the computer and two writers, and one to even out their times. */
    private static final int LEAST_WIDTH = 5;

    /** More threads than this would only wait for the computer or the disk. */
    private static final int GREATEST_WIDTH = 34;

    /** No more datasets are opened if each would then have less memory than this. */
    private static final long LEAST_SHARE = 512 << 20;

    /** The memory to allow for each byte of a dataset's files, which may be compressed and may be widened. */
    private static final int GROWTH = 16;

    /** The greatest {@link #width} on this machine. */
    public static final int MOST_IN_FLIGHT =
            width(Runtime.getRuntime().maxMemory(), 0, Runtime.getRuntime().availableProcessors());

    /** The steps run in this order, each on its own thread. After a failure only {@link #close} runs. */
    public interface Steps extends AutoCloseable {
        /** Several datasets may be read at once. */
        void read();

        /** It is tried again, with nothing before it in flight, if the memory was too little. */
        void compute();

        /** Several datasets may be written at once. */
        void write();

        /** In the datasets' order, on the caller's thread. */
        default void report() {}

        @Override
        void close();
    }

    private record Flight<T>(T item, Steps steps, Future<?> written, CountDownLatch landed) {}

    private final ExecutorService reader;
    private final ExecutorService computer = Executors.newSingleThreadExecutor();

    private final ExecutorService writer;

    private final Deque<Flight<T>> flights = new ArrayDeque<>();

    private Pipeline(int width) {
        // Writing also pays for the picture and the record, so it has one thread more.
        int readers = (width - 3) / 2;
        this.reader = Executors.newFixedThreadPool(readers);
        this.writer = Executors.newFixedThreadPool(readers + 1);
    }

    /** How many datasets to hold open at once, if the files of each take up to so many bytes. */
    public static int width(long memory, long inputBytes) {
        return Math.min(
                MOST_IN_FLIGHT, width(memory, inputBytes, Runtime.getRuntime().availableProcessors()));
    }

    static int width(long memory, long inputBytes, int cores) {
        long shares = memory / GROWTH / Math.max(LEAST_SHARE / GROWTH, inputBytes);
        return Math.clamp(Math.min(shares, cores + 2L), LEAST_WIDTH, GREATEST_WIDTH);
    }

    /**
     * Takes each item through its steps.
     *
     * @param width as {@link #width} gives it
     * @param onEnd is told of each item in order, on this thread, with its failure if it had one
     * @throws CancellationException if this thread is interrupted, once all work has stopped and is closed
     */
    public static <T> void run(
            List<T> items, int width, Function<T, Steps> steps, BiConsumer<T, Optional<Throwable>> onEnd) {
        Pipeline<T> pipeline = new Pipeline<>(width);
        try {
            for (T item : items) {
                if (pipeline.flights.size() == width) {
                    pipeline.landOldest(onEnd);
                }
                pipeline.launch(item, steps.apply(item));
            }
            while (!pipeline.flights.isEmpty()) {
                pipeline.landOldest(onEnd);
            }
        } catch (InterruptedException interrupt) {
            throw new CancellationException();
        } finally {
            pipeline.stop();
        }
    }

    private void launch(T item, Steps steps) {
        CountDownLatch previous =
                flights.isEmpty() ? new CountDownLatch(0) : flights.getLast().landed();
        Future<?> read = reader.submit(steps::read);
        Future<?> computed = computer.submit(() -> {
            read.get();
            boolean isAlone = previous.getCount() == 0;
            try {
                steps.compute();
            } catch (MemoryException crowded) {
                if (isAlone) {
                    throw crowded;
                }
                previous.await();
                steps.compute();
            }
            return steps;
        });
        Future<?> written = writer.submit(() -> {
            computed.get();
            steps.write();
            return steps;
        });
        flights.add(new Flight<>(item, steps, written, new CountDownLatch(1)));
    }

    private void landOldest(BiConsumer<T, Optional<Throwable>> onEnd) throws InterruptedException {
        Flight<T> flight = flights.getFirst();
        Optional<Throwable> failure = Optional.empty();
        try {
            flight.written().get();
            flight.steps().report();
        } catch (ExecutionException | RuntimeException failed) {
            failure = Optional.of(origin(failed));
        }
        flights.removeFirst();
        try {
            flight.steps().close();
        } catch (RuntimeException failed) {
            failure = failure.or(() -> Optional.of(failed));
        }
        flight.landed().countDown();
        onEnd.accept(flight.item(), failure);
    }

    private static Throwable origin(Throwable failure) {
        return failure instanceof ExecutionException ? origin(Objects.requireNonNull(failure.getCause())) : failure;
    }

    private void stop() {
        List<ExecutorService> threads = List.of(writer, computer, reader);
        threads.forEach(ExecutorService::shutdownNow);
        threads.forEach(ExecutorService::close);
        flights.forEach(flight -> flight.steps().close());
    }
}
