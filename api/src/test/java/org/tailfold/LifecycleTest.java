package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Starting, cancelling and closing, and memory that may not be used. */
class LifecycleTest {
    private static final Program SUM = Program.compile("total = sum(i: x[i])");

    private final FakeMachine machine = FakeMachine.withCuda();
    private final Engine engine = machine.engine(Device.cuda(0));
    private final Tensor x = Tensor.of(new float[] {1, 2, 3});

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void aStartedRunGivesResultsThatOutliveItAndTheEngine() {
        Run run = engine.start(SUM, Map.of("x", x));
        try (Results results = run.results()) {
            assertThat(run.isDone()).isTrue();
            assertThat(run.progress()).isEqualTo(1);
            run.close();
            engine.close();
            assertThat(results.get("total").getDouble()).isEqualTo(6);
        }
    }

    @Test
    void aStartedRunThrowsItsTypedError() {
        try (Run run = engine.start(SUM, Map.of("y", x))) {
            assertThatThrownBy(run::results).isInstanceOf(InputException.class);
        }
    }

    @Test
    void closingARunCancelsItAndWaits() throws InterruptedException {
        CountDownLatch begun = machine.runUntilCancelled();
        Run run = engine.start(SUM, Map.of("x", x));
        begun.await();
        assertThat(run.progress()).isEqualTo(0.5);
        run.close();
        assertThat(machine.running).hasValue(0);
        assertThatThrownBy(run::results).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void closingTheEngineCancelsEveryRunAndFreesTheDevice() throws InterruptedException {
        Tensor resident = engine.upload(x);
        CountDownLatch begun = machine.runUntilCancelled();
        CompletableFuture<Results> blocking =
                CompletableFuture.supplyAsync(() -> engine.run(SUM, Map.of("x", resident)));
        begun.await();
        Run started = engine.start(SUM, Map.of("x", resident));
        engine.close();
        assertThat(machine.running).hasValue(0);
        assertThat(machine.liveBlocks).hasValue(0);
        assertThat(machine.closed).containsExactly(Device.cuda(0));
        assertThatThrownBy(started::results).isInstanceOf(CancellationException.class);
        assertThatThrownBy(blocking::join).hasCauseInstanceOf(CancellationException.class);
        assertThatThrownBy(resident::toFloatArray).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void closingATensorWaitsForTheRunThatUsesIt() throws InterruptedException {
        Tensor resident = engine.upload(x);
        CountDownLatch begun = machine.runUntilCancelled();
        try (Run run = engine.start(SUM, Map.of("x", resident))) {
            begun.await();
            Thread closer = Thread.ofPlatform().start(resident::close);
            while (closer.isAlive() && closer.getState() != Thread.State.WAITING) {
                Thread.sleep(1);
            }
            assertThat(machine.liveBlocks).hasValue(1);
            run.cancel();
            closer.join();
            assertThat(machine.liveBlocks).hasValue(0);
        }
    }

    @Test
    void anInterruptCancelsAndStaysSet() {
        machine.beforeRun = monitor -> {
            Thread.currentThread().interrupt();
            monitor.stopIfCancelled();
        };
        assertThatThrownBy(() -> engine.run(SUM, Map.of("x", x))).isInstanceOf(CancellationException.class);
        assertThat(Thread.interrupted()).isTrue();
    }

    @Test
    void useAfterCloseIsAnException() {
        Results results = engine.run(SUM, Map.of("x", x));
        Tensor total = results.get("total");
        results.close();
        assertThatThrownBy(() -> results.get("total")).hasMessage("the results are closed");
        assertThatThrownBy(total::getDouble).hasMessage("the tensor is closed");

        Tensor resident = engine.upload(x);
        resident.close();
        resident.close();
        assertThat(machine.liveBlocks).hasValue(0);
        assertThatThrownBy(() -> engine.run(SUM, Map.of("x", resident))).hasMessage("the tensor is closed");

        Tensor freed;
        try (Arena arena = Arena.ofShared()) {
            freed = Tensor.of(arena.allocate(12), ElementType.F32, 3);
        }
        assertThatThrownBy(() -> engine.run(SUM, Map.of("x", freed))).hasMessage("the tensor's arena is closed");

        engine.close();
        assertThatThrownBy(() -> engine.run(SUM, Map.of("x", x))).hasMessage("the engine is closed");
        assertThatThrownBy(() -> engine.start(SUM, Map.of("x", x))).hasMessage("the engine is closed");
        assertThatThrownBy(() -> engine.upload(x)).hasMessage("the engine is closed");
    }

    @Test
    void aConfinedSegmentServesOnlyItsOwnersBlockingRuns() {
        try (Arena arena = Arena.ofConfined()) {
            Map<String, ?> bindings =
                    Map.of("x", Tensor.of(arena.allocateFrom(ValueLayout.JAVA_INT, 4, 5), ElementType.I32, 2));
            assertThat(engine.run(SUM, bindings).get("total").getLong()).isEqualTo(9);
            assertThatThrownBy(() -> engine.start(SUM, bindings)).isInstanceOf(WrongThreadException.class);
            assertThatThrownBy(CompletableFuture.supplyAsync(() -> engine.run(SUM, bindings))::join)
                    .hasCauseInstanceOf(WrongThreadException.class);
        }
    }
}
