package org.tailfold.cli.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class PipelineTest {
    private final Phaser allThreeSteps = new Phaser(3);
    private final AtomicInteger open = new AtomicInteger();
    private final AtomicInteger mostOpen = new AtomicInteger();

    @Test
    void threeDatasetsAreWorkedOnAtOnceAndFewAreOpen() {
        List<String> ends = new ArrayList<>();
        Pipeline.run(
                IntStream.range(0, 50).boxed().toList(),
                5,
                Probe::new,
                (item, failure) -> ends.add(failure.map(Throwable::getMessage).orElse(item.toString())));
        assertThat(allThreeSteps.getPhase()).isEqualTo(1);
        assertThat(ends).hasSize(50).containsSequence("29", "unreadable", "31");
        assertThat(mostOpen).hasValueBetween(3, 5);
        assertThat(open).hasValue(0);
    }

    @Test
    void aWidePipelineReadsAndWritesManyAtOnceAndEndsInOrder() {
        Phaser readers = new Phaser(7);
        Phaser writers = new Phaser(8);
        List<Integer> items = IntStream.range(0, 56).boxed().toList();
        List<Object> ends = new ArrayList<>();

        Pipeline.run(
                items,
                18,
                _ -> new Pipeline.Steps() {
                    @Override
                    public void read() {
                        mostOpen.accumulateAndGet(open.incrementAndGet(), Math::max);
                        readers.arriveAndAwaitAdvance();
                    }

                    @Override
                    public void compute() {}

                    @Override
                    public void write() {
                        writers.arriveAndAwaitAdvance();
                    }

                    @Override
                    public void close() {
                        open.decrementAndGet();
                    }
                },
                (item, failure) -> ends.add(failure.isPresent() ? failure : item));

        assertThat(ends).isEqualTo(items);
        assertThat(mostOpen).hasValueBetween(8, 18);
        assertThat(open).hasValue(0);
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            # GiB of memory, MiB of files, cores, width
            96,   25,   2,  5
            96,   25,  16, 18
            96,   25, 128, 34
            96, 1024,  16,  6
             4,    1,  16,  8
             1,    1,  16,  5
            """)
    void theWidthFollowsTheCoresWhileMemoryLasts(long memory, long files, int cores, int width) {
        assertThat(Pipeline.width(memory << 30, files << 20, cores)).isEqualTo(width);
    }

    /** Writing 10, computing 11 and reading 12 each wait for the other two. */
    private final class Probe implements Pipeline.Steps {
        private final int item;

        Probe(int item) {
            this.item = item;
        }

        @Override
        public void read() {
            mostOpen.accumulateAndGet(open.incrementAndGet(), Math::max);
            meetAt(12);
            if (item == 30) {
                throw new BatchException("unreadable");
            }
        }

        @Override
        public void compute() {
            meetAt(11);
        }

        @Override
        public void write() {
            meetAt(10);
        }

        @Override
        public void close() {
            open.decrementAndGet();
        }

        private void meetAt(int meeting) {
            if (item == meeting) {
                allThreeSteps.arriveAndAwaitAdvance();
            }
        }
    }
}
