package org.tailfold.simulator;

import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Interval;

/** The threads of a group that have reached a statement, in order. */
final class Threads {
    final int[] numbers;
    final int count;

    private Threads(int[] numbers) {
        this.numbers = numbers;
        this.count = numbers.length;
    }

    static Threads all(int count) {
        return new Threads(IntStream.range(0, count).toArray());
    }

    /** Those whose bool is true. */
    Threads where(long[] test) {
        int passing = 0;
        for (int thread : numbers) {
            passing += (int) test[thread];
        }
        if (passing == count) {
            return this;
        }
        int[] kept = new int[passing];
        for (int at = 0, next = 0; next < passing; at++) {
            kept[next] = numbers[at];
            next += (int) test[numbers[at]];
        }
        return new Threads(kept);
    }

    void copy(long[] from, long[] to) {
        if (count == to.length) {
            System.arraycopy(from, 0, to, 0, count);
        } else {
            for (int thread : numbers) {
                to[thread] = from[thread];
            }
        }
    }

    /** C keeps an integer in 32 bits if its range says that it may, and drops the checks that the range makes idle. */
    void checkRange(long[] values, Interval range, String what) {
        long low = range.low();
        long high = range.high();
        for (int thread : numbers) {
            if (values[thread] < low || values[thread] > high) {
                throw new KernelFault(
                        thread,
                        "gives " + what + " the value " + values[thread] + ", outside its range " + low + ".." + high);
            }
        }
    }
}
