package org.tailfold;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import org.tailfold.compiler.backend.Monitor;

/**
 * Sorts the rows of an i64 matrix in place, by their first column, then their second, and so on. It is a radix sort on
 * the highest bits in which a column's values differ, so it needs no memory that grows with the rows.
 */
final class RowSort {
    private static final int DIGIT_BITS = 8;
    private static final int FEW_ROWS = 16;
    private static final int ROWS_PER_CHECK = 1 << 16;

    private final MemorySegment matrix;
    private final int columns;
    private final Monitor monitor;

    private RowSort(MemorySegment matrix, int columns, Monitor monitor) {
        this.matrix = matrix;
        this.columns = columns;
        this.monitor = monitor;
    }

    static void sort(MemorySegment matrix, long rows, int columns, Monitor monitor) {
        RowSort sort = new RowSort(matrix, columns, monitor);
        if (!sort.isSorted(rows)) {
            sort.sortFrom(0, 0, rows);
        }
    }

    private boolean isSorted(long rows) {
        for (long row = 1; row < rows; row++) {
            if (precedes(row, row - 1, 0)) {
                return false;
            }
        }
        return true;
    }

    /** The rows are equal in all earlier columns. */
    private void sortFrom(int column, long from, long to) {
        if (column == columns) {
            return;
        }
        if (to - from <= FEW_ROWS) {
            insertEach(column, from, to);
            return;
        }
        long least = Long.MAX_VALUE;
        long greatest = Long.MIN_VALUE;
        for (long row = from; row < to; row++) {
            long value = get(row, column);
            least = Math.min(least, value);
            greatest = Math.max(greatest, value);
        }
        if (least == greatest) {
            sortFrom(column + 1, from, to);
            return;
        }
        // Fewer rows get fewer buckets. The difference is unsigned.
        int bits = Math.min(DIGIT_BITS, bitLength(to - from) - 1);
        int shift = Math.max(0, bitLength(greatest - least) - bits);
        long start = from;
        for (long end : distribute(column, from, to, least, shift, (int) ((greatest - least) >>> shift) + 1)) {
            if (end - start > 1) {
                sortFrom(shift == 0 ? column + 1 : column, start, end);
            }
            start = end;
        }
    }

    /** Moves each row to its digit's bucket, and returns where the buckets end. */
    private long[] distribute(int column, long from, long to, long least, int shift, int buckets) {
        long[] ends = new long[buckets];
        for (long row = from; row < to; row++) {
            ends[(int) ((get(row, column) - least) >>> shift)]++;
        }
        long[] next = new long[buckets];
        for (int bucket = 0; bucket < buckets; bucket++) {
            next[bucket] = bucket == 0 ? from : ends[bucket - 1];
            ends[bucket] += next[bucket];
        }
        // Each swap places one row for good, and none waits for the one before it, so their cache misses overlap.
        for (long left = to - from; left > 0; ) {
            for (int bucket = 0; bucket < buckets; bucket++) {
                for (long row = next[bucket]; row < ends[bucket]; row++) {
                    swap(row, next[(int) ((get(row, column) - least) >>> shift)]++, column);
                    if (--left % ROWS_PER_CHECK == 0) {
                        monitor.stopIfCancelled();
                    }
                }
            }
        }
        return ends;
    }

    private void insertEach(int column, long from, long to) {
        for (long row = from + 1; row < to; row++) {
            for (long at = row; at > from && precedes(at, at - 1, column); at--) {
                swap(at, at - 1, column);
            }
        }
    }

    private boolean precedes(long row, long other, int firstColumn) {
        for (int column = firstColumn; column < columns; column++) {
            long value = get(row, column);
            long others = get(other, column);
            if (value != others) {
                return value < others;
            }
        }
        return false;
    }

    private void swap(long row, long other, int firstColumn) {
        for (int column = firstColumn; column < columns; column++) {
            long value = get(row, column);
            matrix.setAtIndex(JAVA_LONG_UNALIGNED, row * columns + column, get(other, column));
            matrix.setAtIndex(JAVA_LONG_UNALIGNED, other * columns + column, value);
        }
    }

    private long get(long row, int column) {
        return matrix.getAtIndex(JAVA_LONG_UNALIGNED, row * columns + column);
    }

    private static int bitLength(long unsigned) {
        return Long.SIZE - Long.numberOfLeadingZeros(unsigned);
    }
}
