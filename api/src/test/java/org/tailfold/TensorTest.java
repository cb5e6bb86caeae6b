package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class TensorTest {
    private final float[] values = {0, 1, 2, 3, 4, 5};
    private final Tensor matrix = Tensor.of(values, 2, 3);

    @Test
    void borrowsAnArray() {
        values[4] = 40;
        assertThat(matrix.getDouble(1, 1)).isEqualTo(40);
        assertThat(matrix).hasToString("f32[2, 3]");
        assertThat(Tensor.of(values).shape()).containsExactly(6);
    }

    @Test
    void viewsShareMemory() {
        assertThat(matrix.transpose().toFloatArray()).containsExactly(0, 3, 1, 4, 2, 5);
        assertThat(matrix.slice(1, 0, 3, 2).toFloatArray()).containsExactly(0, 2, 3, 5);
        assertThat(matrix.slice(1, 2, -1, -1).toFloatArray()).containsExactly(2, 1, 0, 5, 4, 3);
        assertThat(matrix.select(0, 1).reshape(3, 1).toFloatArray()).containsExactly(3, 4, 5);
        assertThat(matrix.slice(0, 2, 2).toFloatArray()).isEmpty();
        Tensor column = matrix.select(1, 2);
        values[5] = 50;
        assertThat(column.toFloatArray()).containsExactly(2, 50);
    }

    @Test
    void refusesViewsThatLeaveTheMemory() {
        MemorySegment memory = MemorySegment.ofArray(values);
        long[] shape = {3};
        assertThatThrownBy(() -> Tensor.of(values, 2, 2)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> Tensor.of(values, -2, -3)).hasMessageContaining("negative");
        assertThatThrownBy(() -> Tensor.of(memory, ElementType.F64, 4)).hasMessageContaining("outside");
        assertThatThrownBy(() -> Tensor.of(memory, ElementType.F32, 1L << 32, 1L << 32))
                .hasMessageContaining("outside");
        for (long stride : new long[] {3, -1, Long.MAX_VALUE, Long.MIN_VALUE}) {
            assertThatThrownBy(() -> Tensor.strided(memory, ElementType.F32, shape, new long[] {stride}, 0))
                    .hasMessageContaining("outside");
        }
        assertThatThrownBy(() -> matrix.slice(1, 0, 4)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> matrix.select(0, 2)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> matrix.getDouble(0, 3)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> matrix.permute(0, 0)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> matrix.transpose().reshape(6)).hasMessageContaining("row-major");
    }

    @Test
    void extentsAre64Bit() {
        long length = 1L << 40;
        Tensor repeated =
                Tensor.strided(MemorySegment.ofArray(values), ElementType.F32, new long[] {length}, new long[] {0}, 5);
        assertThat(repeated.getDouble(length - 1)).isEqualTo(5);
        assertThatThrownBy(repeated::toFloatArray).hasMessageContaining("too large");
    }

    @Test
    void readsEveryTypeUnaligned() {
        MemorySegment ones = MemorySegment.ofArray(new byte[9]).fill((byte) -1).asSlice(1);
        double[] read = Arrays.stream(ElementType.values())
                .filter(type -> !type.isComplex())
                .mapToDouble(type -> Tensor.of(ones, type).getDouble())
                .toArray();
        assertThat(read)
                .containsExactly(1, -1, 255, -1, 65535, -1, 0x1p32 - 1, -1, 0x1p64, Double.NaN, Double.NaN, Double.NaN);
        MemorySegment half = MemorySegment.ofArray(new short[] {Float.floatToFloat16(1.5f)});
        assertThat(Tensor.of(half, ElementType.F16, 1).toFloatArray()).containsExactly(1.5f);
        assertThatThrownBy(() -> Tensor.of(ones, ElementType.U64).getLong()).isInstanceOf(ArithmeticException.class);
    }

    @Test
    void convertsToArrays() {
        Tensor integers = Tensor.of(new short[] {-2, 0, 7});
        assertThat(integers.toLongArray()).containsExactly(-2, 0, 7);
        assertThat(integers.toDoubleArray()).containsExactly(-2, 0, 7);
        assertThat(integers.toBooleanArray()).containsExactly(true, false, true);
        assertThatThrownBy(matrix::toLongArray).hasMessageContaining("not integers");
    }

    @Test
    void copiesOnlyToAFittingSeparateTensor() {
        float[] target = new float[6];
        matrix.copyTo(Tensor.of(target, 3, 2).transpose());
        assertThat(target).containsExactly(0, 3, 1, 4, 2, 5);
        assertThatThrownBy(() -> matrix.copyTo(Tensor.of(target))).hasMessageContaining("cannot copy");
        assertThatThrownBy(() -> matrix.copyTo(matrix.slice(0, 1, -1, -1))).hasMessageContaining("overlaps");
    }

    @Test
    void viewsPairsOfRealsAsComplexNumbers() {
        Tensor z = Tensor.of(new float[] {0, 1, 2, 3, 4, 5, 6, 7}, 2, 2, 2).asComplex();
        assertThat(z).hasToString("c64[2, 2]");
        assertThat(z.size()).isEqualTo(4);
        assertThat(z.transpose().strides()).containsExactly(1, 2);
        assertThat(z.transpose().parts().toFloatArray()).containsExactly(0, 1, 4, 5, 2, 3, 6, 7);
        assertThat(z.reshape(4).slice(0, 3, 0, -2).imag().toFloatArray()).containsExactly(7, 3);
        assertThat(z.select(0, 1).offset()).isEqualTo(2);
        assertThat(Tensor.strided(z.segment(), ElementType.C64, new long[] {2}, new long[] {-1}, 2)
                        .real()
                        .toFloatArray())
                .containsExactly(4, 2);
        assertThat(Tensor.complex(1, -2).imag().getDouble()).isEqualTo(-2);
        assertThatThrownBy(() -> z.getDouble(0, 0)).hasMessageContaining("complex");
        assertThatThrownBy(z::toFloatArray).hasMessageContaining("complex");
        assertThatThrownBy(() -> z.select(2, 0)).isInstanceOf(IndexOutOfBoundsException.class);
        assertThatThrownBy(() -> z.permute(0, 2)).isInstanceOf(IllegalArgumentException.class);
        assertThatThrownBy(() -> Tensor.of(z.segment(), ElementType.C128, 3)).hasMessageContaining("outside");
        assertThatThrownBy(matrix::asComplex).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void copiesComplexNumbersWhosePartsLieApart() {
        Tensor apart = matrix.transpose().asComplex();
        float[] target = new float[6];
        apart.copyTo(Tensor.of(MemorySegment.ofArray(target), ElementType.C64, 3));
        assertThat(target).containsExactly(0, 3, 1, 4, 2, 5);
        assertThatThrownBy(apart::strides).isInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> apart.copyTo(Tensor.of(target, 3, 2))).hasMessageContaining("cannot copy");
    }

    @Test
    void closingAViewClosesAll() {
        matrix.transpose().close();
        assertThatThrownBy(matrix::toFloatArray).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(matrix::segment).isInstanceOf(IllegalStateException.class);
        assertThatThrownBy(() -> matrix.getDouble(0, 0)).isInstanceOf(IllegalStateException.class);
    }
}
