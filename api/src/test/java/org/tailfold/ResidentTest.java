package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tensors in a GPU's memory. */
class ResidentTest {
    private static final Program SUM = Program.compile("total = sum(i: x[i])");
    private static final Program DOUBLE = Program.compile("y[i] = 2 * x[i]");

    private final FakeMachine machine = FakeMachine.withCuda();
    private final Engine engine = machine.engine(Device.cuda(0));

    @AfterEach
    void close() {
        engine.close();
    }

    @Test
    void resultsComeToTheHostUnlessAResidentTensorIsPassed() {
        Tensor x = engine.upload(Tensor.of(new float[] {1, 2}));
        Tensor y = engine.allocate(ElementType.F32, 2);
        assertThat(engine.run(DOUBLE, Map.of("x", x)).get("y").isResident()).isFalse();
        assertThat(engine.run(DOUBLE, Map.of("x", x), Map.of("y", y)).get("y").isResident())
                .isTrue();
        assertThat(y.toFloatArray()).containsExactly(2, 4);
        assertThatThrownBy(y::segment).isInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> engine.run(DOUBLE, Map.of("x", x), Map.of("y", x)))
                .hasMessageContaining("overlaps");
    }

    @Test
    void complexNumbersTravelBothWays() {
        Tensor apart =
                Tensor.of(new float[] {0, 1, 2, 3, 4, 5}, 2, 3).transpose().asComplex();
        Tensor z = engine.allocate(ElementType.C64, 3);
        engine.upload(apart).copyTo(z);
        assertThat(z).hasToString("c64[3]");
        assertThat(z.parts().toFloatArray()).containsExactly(0, 3, 1, 4, 2, 5);
        assertThat(engine.upload(z.slice(0, 2, -1, -2)).imag().toFloatArray()).containsExactly(5, 3);
    }

    @Test
    void viewsOfAnyStridesTravelBothWays() {
        long[] numbers = LongStream.range(0, 5L * 9000).toArray();
        Tensor host = Tensor.of(numbers, 5, 9000);
        Tensor resident = engine.upload(host);
        List<UnaryOperator<Tensor>> views = List.of(
                Tensor::transpose,
                tensor -> tensor.select(1, 7),
                tensor -> tensor.slice(1, 8999, 10, -1001),
                tensor -> tensor.slice(0, 4, -1, -2).slice(1, 3, 9).transpose(),
                tensor -> tensor.slice(0, 0, 0));
        for (var view : views) {
            long[] expected = view.apply(host).toLongArray();
            assertThat(view.apply(resident).toLongArray()).isEqualTo(expected);
            assertThat(engine.upload(view.apply(host)).toLongArray()).isEqualTo(expected);
            assertThat(engine.upload(view.apply(resident)).toLongArray()).isEqualTo(expected);

            Tensor written = engine.upload(Tensor.of(new long[numbers.length], 5, 9000));
            Tensor model = Tensor.of(new long[numbers.length], 5, 9000);
            view.apply(host).copyTo(view.apply(written));
            view.apply(host).copyTo(view.apply(model));
            assertThat(written.toLongArray()).isEqualTo(model.toLongArray());
        }
        assertThat(resident.getLong(4, 1)).isEqualTo(36_001);
    }

    @Test
    void wrapsACallersPointerWithNoCopy() {
        try (Arena arena = Arena.ofShared()) {
            MemorySegment card = arena.allocate(256, 256);
            long pointer = card.address() + 8;
            Tensor x = engine.wrapCudaPointer(pointer, ElementType.F32, 2);
            card.setAtIndex(ValueLayout.JAVA_FLOAT, 3, 7);
            assertThat(engine.run(SUM, Map.of("x", x)).get("total").getDouble()).isEqualTo(7);
            assertThat(x.cudaPointer()).isEqualTo(pointer);
            assertThat(machine.liveBlocks).hasValue(0);

            Tensor shifted = engine.wrapCudaPointer(pointer + 4, ElementType.F32, 2);
            assertThatThrownBy(() -> engine.run(DOUBLE, Map.of("x", x), Map.of("y", shifted)))
                    .hasMessageContaining("overlaps");
            assertThatThrownBy(() -> engine.wrapCudaPointer(pointer + 1, ElementType.F32, 2))
                    .isInstanceOf(IllegalArgumentException.class);
            assertThatThrownBy(() -> engine.wrapCudaPointer(0, ElementType.F32, 2))
                    .isInstanceOf(IllegalArgumentException.class);
        }
    }

    @Test
    void anotherEngineRefusesResidentTensorsAndPointers() {
        Tensor x = engine.upload(Tensor.of(new float[2]));
        try (Engine other = machine.engine(Device.cpu())) {
            assertThatThrownBy(() -> other.run(SUM, Map.of("x", x))).isInstanceOf(InputException.class);
            assertThatThrownBy(() -> other.wrapCudaPointer(x.cudaPointer(), ElementType.F32, 2))
                    .isInstanceOf(NoDeviceException.class);
        }
    }

    @Test
    void timesARotationOfLikeResidentTensors() {
        Tensor host = Tensor.of(new float[2]);
        Map<String, Tensor> first = Map.of("x", engine.upload(host));
        Map<String, Tensor> second = Map.of("x", engine.upload(host));
        assertThat(engine.time(SUM, List.of(first, second))).isEqualTo(Duration.ofNanos(2000));
        assertThat(machine.liveBlocks).hasValue(2);
        assertThatThrownBy(() -> engine.time(SUM, List.of(Map.of("x", host)))).hasMessageContaining("must be resident");
        assertThatThrownBy(() -> engine.time(SUM, List.of(first, Map.of("x", engine.allocate(ElementType.F32, 3)))))
                .hasMessageContaining("the same scalars, types, shapes");
    }
}
