package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class OverlapTest {
    private static final int ELEMENTS = 60;

    private final Tensor matrix = Tensor.of(new float[ELEMENTS], 6, 10);

    @Test
    void separatesRowsColumnsAndHalves() {
        assertThat(Overlap.between(matrix.select(0, 0), matrix.select(0, 1))).isFalse();
        assertThat(Overlap.between(matrix.select(1, 0), matrix.select(1, 9))).isFalse();
        assertThat(Overlap.between(matrix.slice(1, 0, 5), matrix.slice(1, 5, 10)))
                .isFalse();
        assertThat(Overlap.between(matrix.slice(1, 0, 10, 2), matrix.slice(1, 1, 10, 2)))
                .isFalse();
        assertThat(Overlap.between(matrix, Tensor.of(new float[ELEMENTS]))).isFalse();
        assertThat(Overlap.within(matrix.slice(1, 9, -1, -3).transpose().layout()))
                .isFalse();
    }

    @Test
    void seesThroughReadOnlyViewsAndOtherTypes() {
        Tensor bytes = Tensor.of(matrix.segment().asReadOnly().asSlice(43), ElementType.U8, 1);
        assertThat(Overlap.between(bytes, matrix.select(1, 0))).isTrue();
        assertThat(Overlap.between(bytes, matrix.select(1, 1))).isFalse();
    }

    @Test
    void missesNoSharedElementOfRandomViews() {
        SplittableRandom random = new SplittableRandom(1);
        for (int trial = 0; trial < 20_000; trial++) {
            Tensor a = randomView(random);
            Tensor b = randomView(random);
            Set<Long> shared = elementsOf(a);
            if (shared.size() < a.size()) {
                assertThat(Overlap.within(a.layout())).as("%s", a.layout()).isTrue();
            }
            shared.retainAll(elementsOf(b));
            if (!shared.isEmpty()) {
                assertThat(Overlap.between(a, b))
                        .as("%s and %s", a.layout(), b.layout())
                        .isTrue();
            }
        }
    }

    private Tensor randomView(SplittableRandom random) {
        long[] shape = random.longs(2, 1, 5).toArray();
        long[] strides = random.longs(2, -4, 5).toArray();
        return Tensor.strided(matrix.segment(), ElementType.F32, shape, strides, random.nextLong(24, 36));
    }

    private static Set<Long> elementsOf(Tensor view) {
        Set<Long> elements = new HashSet<>();
        for (long i = 0; i < view.length(0); i++) {
            for (long j = 0; j < view.length(1); j++) {
                elements.add(view.offset() + i * view.strides()[0] + j * view.strides()[1]);
            }
        }
        return elements;
    }
}
