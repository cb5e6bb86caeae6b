package org.tailfold.compiler.backend;

import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * The hits in a search's task.
 *
 * @param end the first row that was not searched: a task with very many hits stops early
 * @param rows the hits' index values, one hit after another
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record Found(long end, long count, long[] rows) implements Serializable {
    /** For a phase's task. */
    public static final Found NOTHING = new Found(0, 0, new long[0]);

    /** In a journal it is these three, as i64. */
    public static Found of(MemorySegment payload) {
        long[] values = payload.toArray(ValueLayout.JAVA_LONG_UNALIGNED);
        return new Found(values[0], values[1], Arrays.copyOfRange(values, 2, values.length));
    }

    public MemorySegment payload() {
        return MemorySegment.ofArray(LongStream.concat(LongStream.of(end, count), Arrays.stream(rows))
                .toArray());
    }
}
