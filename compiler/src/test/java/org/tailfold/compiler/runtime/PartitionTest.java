package org.tailfold.compiler.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.data.Box;

class PartitionTest {
    private static final List<Long> SHAPE = List.of(7L, 10L);

    @Test
    void blocksAreNumberedRowMajorAndShortAtTheEdges() {
        Partition partition = new Partition(SHAPE, List.of(4L, 3L));
        assertThat(partition.count()).isEqualTo(8);
        assertThat(partition.box(1)).isEqualTo(new Box(List.of(0L, 3L), List.of(4L, 3L)));
        assertThat(partition.box(7)).isEqualTo(new Box(List.of(4L, 9L), List.of(3L, 1L)));
    }

    @Test
    void halvingStopsWhenTheObjectiveIsMetOrNothingHelps() {
        assertThat(Partition.of(SHAPE, new Points(35, List.of(1, 0))).lengths()).containsExactly(7L, 5L);
        assertThat(Partition.of(SHAPE, new Points(1, List.of(0))).lengths()).containsExactly(1L, 10L);
    }

    @Test
    void aBoxIsCoveredByAnotherCutUnlessItMeetsAGap() {
        Partition fine = new Partition(SHAPE, List.of(2L, 3L));
        Partition coarse = new Partition(SHAPE, List.of(3L, 4L));
        for (long gap = 0; gap < fine.count(); gap++) {
            Box missing = fine.box(gap);
            List<Box> rest = LongStream.range(0, fine.count())
                    .mapToObj(fine::box)
                    .filter(box -> !box.equals(missing))
                    .toList();
            for (long number = 0; number < coarse.count(); number++) {
                Box box = coarse.box(number);
                assertThat(box.isCoveredBy(rest)).isEqualTo(Collections.disjoint(box.pieces(1), missing.pieces(1)));
            }
        }
    }

    private record Points(long most, List<Integer> order) implements Partition.Objective {
        @Override
        public double cost(Partition partition) {
            return (double) partition.box(0).points();
        }

        @Override
        public boolean isMet(Partition partition, double cost) {
            return cost <= (double) most;
        }

        @Override
        public List<Integer> axes(Partition partition) {
            return order;
        }
    }
}
