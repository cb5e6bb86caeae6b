package org.tailfold.simulator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.tailfold.simulator.Sketch.GROUPS;
import static org.tailfold.simulator.Sketch.POINTS;
import static org.tailfold.simulator.Sketch.THREADS;

import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;

/** Sound kernels give a card's results, and each kind of faulty one is caught. */
class SimulatorTest {
    private final Sketch k = new Sketch();

    @Test
    void aBarrierPassesValuesBetweenThreads() {
        k.code.store(k.local, k.thread, k.load(k.x, k.point));
        k.barrier();
        k.result(k.wideLoad(k.local, k.thread.xor(k.thread.and(1))));
        assertResults(point -> point + (point ^ 1));
    }

    @Test
    void shufflesSumAWarp() {
        Expr sum = k.point;
        for (int bit = 16; bit > 0; bit /= 2) {
            sum = k.code.let("sum", sum.plus(k.shuffle(sum, bit)));
        }
        k.result(sum);
        assertResults(point -> point / 32 * 32 * 32 + 31 * 16);
    }

    @Test
    void threadsLeaveLoopsAtTheirOwnTimes() {
        Expr a = k.code.declare("a", Interval.INT32, k.zero);
        Expr b = k.code.declare("b", Interval.INT32, k.point);
        k.code.loop("turn", k.thread, _ -> k.code.assign(List.of(a, b), List.of(b, a)));
        k.code.whileTrue(k.graph.integer(9).less(a), () -> k.code.assign(a, a.minus(10)));
        k.result(a);
        assertResults(point -> point % 2 * (point % 10));
    }

    @Test
    void atomicAdditionsGiveEachNumberOnceAndOutOfOrder() {
        k.result(k.fetchAdd(k.counter, false));
        int[] numbers = IntStream.range(0, POINTS).toArray();
        assertThat(k.run()).containsExactlyInAnyOrder(numbers).isNotEqualTo(numbers);
    }

    @Test
    void theLastGroupSeesWhatTheOthersPublished() {
        lastGroupCopies(() -> k.code.store(k.partial, k.point, k.point), true, () -> {});
        assertResults(point -> point);
    }

    @Test
    void anAdditionThatDoesNotPublish() {
        lastGroupCopies(() -> k.code.store(k.partial, k.point, k.point), false, () -> {});
        assertFault("in a race: another group wrote it");
    }

    @Test
    void aStoreAfterPublishing() {
        lastGroupCopies(() -> {}, true, () -> k.code.store(k.partial, k.point, k.point));
        assertFault("in a race: another group wrote it");
    }

    private void lastGroupCopies(Runnable before, boolean publishes, Runnable after) {
        before.run();
        k.barrier();
        k.code.when(k.thread.equalTo(0), () -> k.code.store(k.local, k.zero, k.fetchAdd(k.counter, publishes)));
        after.run();
        k.barrier();
        k.code.when(
                k.load(k.local, k.zero).equalTo(GROUPS - 1),
                () -> k.code.loop("part", k.graph.integer(GROUPS), part -> {
                    Expr at = part.times(THREADS).plus(k.thread);
                    k.code.store(k.r, at, k.load(k.partial, at));
                }));
    }

    @Test
    void aGuardKeepsAReadInBounds() {
        k.result(k.graph.load(k.x, k.point.less(POINTS - 1), List.of(k.point.plus(1))));
        assertResults(point -> (point + 1) % POINTS);
    }

    @Test
    void aReadOutOfBounds() {
        k.result(k.load(k.x, k.point.plus(1)));
        assertFault("kernel sketch: group 2: thread 63 reads x[192], out of bounds");
    }

    @Test
    void aWriteOutOfBounds() {
        k.code.store(k.local, k.thread.minus(1), k.point);
        assertFault("writes local[-1], out of bounds");
    }

    @Test
    void aWideLoadOutOfBounds() {
        Buffer odd = Sketch.integers("odd", Buffer.Role.LOCAL, 1);
        k.code.store(odd, k.zero, k.zero);
        k.barrier();
        k.result(k.wideLoad(odd, k.zero));
        assertFault("reads odd[1], out of bounds");
    }

    @Test
    void aMisalignedWideLoad() {
        k.result(k.wideLoad(k.x, k.thread));
        assertFault("loads 2 elements at x[1], which is misaligned");
    }

    @Test
    void globalMemoryThatNothingWrote() {
        k.result(k.load(k.partial, k.thread));
        assertFault("reads partial[0], which nothing wrote");
    }

    @ParameterizedTest
    @EnumSource(names = {"LOCAL", "PRIVATE"})
    void memoryThatOnlyAnEarlierGroupWrote(Buffer.Role role) {
        Buffer own = Sketch.integers("own", role, THREADS);
        k.code.when(k.fetchAdd(k.counter, false).less(THREADS), () -> k.code.store(own, k.thread, k.point));
        k.result(k.load(own, k.thread));
        assertFault("reads own[0], which nothing wrote");
    }

    @Test
    void aReadWithNoBarrierAfterTheWrite() {
        k.code.store(k.local, k.thread, k.point);
        k.result(k.load(k.local, k.thread.xor(k.graph.integer(1))));
        assertFault("reads local[1] in a race: another thread wrote it");
    }

    @Test
    void aWriteWithNoBarrierAfterTheRead() {
        k.code.loop("turn", k.graph.integer(2), turn -> {
            k.code.store(k.local, k.thread, turn);
            k.barrier();
            k.result(k.load(k.local, k.graph.integer(THREADS - 1)));
        });
        assertFault("writes local[63] in a race: another thread read it");
    }

    @Test
    void twoThreadsWriteDifferentValues() {
        k.code.store(k.local, k.thread.over(2), k.thread);
        assertFault("writes local[0] in a race: another thread wrote it");
    }

    @Test
    void twoGroupsWriteDifferentValues() {
        k.code.store(k.r, k.thread, k.point);
        assertFault("writes r[0] in a race: another group wrote it");
    }

    @Test
    void anAtomicAdditionWithNoBarrierAfterTheClearing() {
        k.code.store(k.local, k.thread, k.zero);
        k.result(k.fetchAdd(k.local, false));
        assertFault("adds to local[0] in a race");
    }

    @Test
    void aBarrierInABranch() {
        k.code.when(k.thread.less(32), k::barrier);
        assertFault("only 32 of 64 threads reach a barrier");
    }

    @Test
    void aBarrierInALoopThatSomeHaveLeft() {
        k.code.loop("at", k.thread, k.graph.integer(100), k.graph.integer(THREADS), 0, _ -> k.barrier());
        assertFault("only 36 of 64 threads reach a barrier");
    }

    @Test
    void aShuffleInPartOfAWarp() {
        k.code.when(k.thread.less(48), () -> k.result(k.shuffle(k.point, 1)));
        assertFault("thread 32 reaches a shuffle without its whole warp");
    }

    @Test
    void aVariableOutsideItsRange() {
        k.result(k.code.declare("narrow", Interval.INT32, k.thread.times(1L << 26)));
        assertFault("gives narrow the value 2147483648, outside its range");
    }

    @Test
    void aStoreThatLosesBits() {
        k.result(k.thread.times(1L << 26));
        assertFault("gives an element of r the value 2147483648, outside its range");
    }

    @Test
    void aDivisionByZero() {
        k.result(k.graph.integer(7).over(k.load(k.x, k.point)));
        assertFault("divides 7 by 0");
    }

    @Test
    void aShiftByANegativeCount() {
        k.result(k.load(k.x, k.point).apply(Op.SHIFT_RIGHT, k.thread.minus(1)));
        assertFault("gives a shift's count the value -1");
    }

    @Test
    void aVariableOutsideItsScope() {
        Expr inner = k.graph.variable("inner", Type.INT, Interval.INT32);
        k.code.when(k.thread.less(5), () -> k.code.define(inner, k.point));
        k.result(inner);
        assertFault("inner is not declared");
    }

    @Test
    void localMemoryOverTheLimit() {
        k.code.store(k.local, k.thread, k.point);
        k.code.store(Sketch.integers("large", Buffer.Role.LOCAL, 12 << 10), k.thread, k.point);
        assertFault("49408 bytes of local memory are over the limit of 49152");
    }

    private void assertResults(IntUnaryOperator expected) {
        assertThat(k.run()).isEqualTo(IntStream.range(0, POINTS).map(expected).toArray());
    }

    private void assertFault(String message) {
        assertThatThrownBy(k::run).isInstanceOf(KernelFault.class).hasMessageContaining(message);
    }
}
