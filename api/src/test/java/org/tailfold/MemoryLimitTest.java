package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MemoryLimitTest {
    private static final Options MEBIBYTE = Options.defaults().withMemoryLimit(1 << 20);
    private static final Program OVER_HALF = Program.compile("a[i in 0..<70000] = i");

    @Test
    void openResultsCountUntilTheyAreClosed() {
        try (Engine engine = Engine.open(Device.cpu(), MEBIBYTE, new FakeMachine())) {
            Results first = engine.run(OVER_HALF, Map.of());
            assertThatThrownBy(() -> engine.run(OVER_HALF, Map.of()))
                    .isInstanceOf(MemoryException.class)
                    .hasMessageContaining("open tensors and results hold 546.9 KiB");
            first.close();
            try (Results second = engine.run(OVER_HALF, Map.of())) {
                assertThat(second.get("a").getLong(69_999)).isEqualTo(69_999);
            }
        }
    }

    @Test
    void droppedResultsAndTensorsStopCounting() {
        FakeMachine machine = FakeMachine.withCuda();
        try (Engine engine = Engine.open(Device.cuda(0), MEBIBYTE, machine)) {
            for (int run = 0; run < 3; run++) {
                assertThat(engine.run(OVER_HALF, Map.of()).get("a").segment().byteSize())
                        .isEqualTo(560_000);
                assertThat(engine.allocate(ElementType.I64, 70_000).isResident())
                        .isTrue();
            }
            assertThat(machine.liveBlocks.get()).isLessThan(2);
        }
        assertThat(machine.liveBlocks).hasValue(0);
    }

    @Test
    void aViewASegmentOrAPointerKeepsItsMemory() {
        try (Engine engine = Engine.open(Device.cuda(0), MEBIBYTE, FakeMachine.withCuda())) {
            Tensor view = engine.run(OVER_HALF, Map.of()).get("a").slice(0, 5, 9);
            assertThatThrownBy(() -> engine.run(OVER_HALF, Map.of())).isInstanceOf(MemoryException.class);
            MemorySegment closed = view.segment();
            view.close();
            assertThat(closed.scope().isAlive()).isFalse();

            MemorySegment part =
                    engine.run(OVER_HALF, Map.of()).get("a").segment().asSlice(80);
            assertThatThrownBy(() -> engine.run(OVER_HALF, Map.of())).isInstanceOf(MemoryException.class);
            assertThat(part.get(ValueLayout.JAVA_LONG, 0)).isEqualTo(10);

            assertThat(engine.allocate(ElementType.I64, 70_000).cudaPointer()).isNotZero();
            assertThatThrownBy(() -> engine.allocate(ElementType.I64, 70_000)).isInstanceOf(MemoryException.class);
        }
    }

    @Test
    void failedAndUnclaimedRunsGiveTheirMemoryBack() throws InterruptedException {
        try (Engine engine = Engine.open(Device.cpu(), MEBIBYTE, new FakeMachine())) {
            Program failing = Program.compile("a[i in 0..<70000] = 1 // (i - 5)");
            assertThatThrownBy(() -> engine.run(failing, Map.of())).isInstanceOf(DataException.class);
            try (Run run = engine.start(OVER_HALF, Map.of())) {
                assertThat(run.await(Duration.ofDays(1))).isTrue();
            }
            try (Tensor all = engine.allocate(ElementType.U8, 1 << 20)) {
                assertThat(all.size()).isEqualTo(1 << 20);
            }
        }
    }

    @Test
    void resultsPastTheLimitAreRefusedBeforeAnyPlan() {
        FakeMachine machine = new FakeMachine();
        Program pair = Program.compile("a[i in 0..<70000] = i; b[i] = a[i]");
        try (Engine engine = Engine.open(Device.cpu(), MEBIBYTE, machine)) {
            assertThatThrownBy(() -> engine.run(pair, Map.of()))
                    .isInstanceOf(MemoryException.class)
                    .hasMessageContaining("too large");
            assertThat(machine.prepared).isEmpty();
            try (Results results = engine.run(pair, Map.of(), Map.of("a", Tensor.of(new long[70_000])))) {
                assertThat(results.get("b").getLong(7)).isEqualTo(7);
            }
        }
    }

    @Test
    void aGpuHasItsOwnLimit() {
        FakeMachine machine = FakeMachine.withCuda();
        try (Engine engine = machine.engine(Device.cuda(0))) {
            assertThatThrownBy(() -> engine.allocate(ElementType.U8, FakeMachine.GPU_BYTES))
                    .isInstanceOf(MemoryException.class)
                    .hasMessageContaining("the memory limit on cuda:0 is 921.6 MiB (nine tenths of the card)");
            assertThat(machine.liveBlocks).hasValue(0);
        }
    }

    @Test
    void physicalMemoryIsTheLeastOfTheMachineAndItsControlGroups(@TempDir Path root) throws IOException {
        write(root.resolve("proc/meminfo"), "MemTotal:       4000 kB\nMemFree: 1 kB\n");
        write(root.resolve("proc/self/cgroup"), "4:memory:/old\n0::/jobs/mine\n");
        write(root.resolve("sys/fs/cgroup/jobs/mine/memory.max"), "max\n");
        assertThat(PhysicalMemory.onLinux(root.toFile())).isEqualTo(4000 * 1024);
        write(root.resolve("sys/fs/cgroup/jobs/memory.max"), "3000\n");
        assertThat(PhysicalMemory.onLinux(root.toFile())).isEqualTo(3000);
        write(root.resolve("sys/fs/cgroup/memory/memory.limit_in_bytes"), "2000\n");
        assertThat(PhysicalMemory.onLinux(root.toFile())).isEqualTo(2000);
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
