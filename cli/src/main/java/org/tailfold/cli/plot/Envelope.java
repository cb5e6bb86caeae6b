package org.tailfold.cli.plot;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import java.util.stream.LongStream;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** An array shrunk to a grid of bins, each with the extremes of its cells, so that no peak or dip is lost. */
final class Envelope {
    private static final int CHUNK = 2048;

    private final int rows;
    private final int columns;
    private final double[] lows;
    private final double[] highs;
    private final boolean[] plusInfinity;
    private final boolean[] minusInfinity;
    private final boolean[] nan;

    /** If so, a value that has no logarithm counts as NaN. */
    private final boolean isLog;

    private Envelope(int rows, int columns, boolean isLog) {
        this.rows = rows;
        this.columns = columns;
        this.lows = new double[rows * columns];
        this.highs = new double[lows.length];
        this.plusInfinity = new boolean[lows.length];
        this.minusInfinity = new boolean[lows.length];
        this.nan = new boolean[lows.length];
        this.isLog = isLog;
        Arrays.fill(lows, Double.POSITIVE_INFINITY);
        Arrays.fill(highs, Double.NEGATIVE_INFINITY);
    }

    /** One row of bins. */
    static Envelope ofVector(Tensor vector, int mostBins, boolean isLog) {
        Tensor parts = vector.parts();
        long[] shape = LongStream.concat(LongStream.of(1), Arrays.stream(parts.shape()))
                .toArray();
        long[] strides = LongStream.concat(LongStream.of(0), Arrays.stream(parts.strides()))
                .toArray();
        Tensor row = Tensor.strided(parts.segment(), parts.type(), shape, strides, parts.offset());
        return ofMatrix(vector.type().isComplex() ? row.asComplex() : row, 1, mostBins, isLog);
    }

    /** One pass, in the order of the memory. */
    static Envelope ofMatrix(Tensor matrix, int mostRows, int mostColumns, boolean isLog) {
        int rows = (int) Math.min(mostRows, matrix.length(0));
        int columns = (int) Math.min(mostColumns, matrix.length(1));
        Envelope envelope = new Envelope(rows, columns, isLog);
        if (matrix.size() == 0) {
            return envelope;
        }
        long[] strides = matrix.parts().strides();
        if (rows > 1 && (columns == 1 || Math.abs(strides[0]) < Math.abs(strides[1]))) {
            envelope.scan(matrix.transpose(), columns, rows, 1, columns);
        } else {
            envelope.scan(matrix, rows, columns, columns, 1);
        }
        return envelope;
    }

    /** The position of a bin's first cell, along an axis that is cut into so many bins. */
    static long firstCell(int bin, int bins, long length) {
        return length / bins * bin + length % bins * bin / bins;
    }

    int rows() {
        return rows;
    }

    int columns() {
        return columns;
    }

    /** The bins are numbered row by row. */
    int size() {
        return lows.length;
    }

    boolean hasFinite(int bin) {
        return lows[bin] <= highs[bin];
    }

    /** The least finite value. */
    double low(int bin) {
        return lows[bin];
    }

    /** The greatest finite value. */
    double high(int bin) {
        return highs[bin];
    }

    boolean hasPlusInfinity(int bin) {
        return plusInfinity[bin];
    }

    boolean hasMinusInfinity(int bin) {
        return minusInfinity[bin];
    }

    boolean hasNan(int bin) {
        return nan[bin];
    }

    /** Of the finite values. */
    Span span() {
        return new Span(
                Arrays.stream(lows).min().orElse(Double.POSITIVE_INFINITY),
                Arrays.stream(highs).max().orElse(Double.NEGATIVE_INFINITY));
    }

    private void scan(Tensor matrix, int outerBins, int innerBins, int outerStep, int innerStep) {
        Cells cells = new Cells(matrix);
        long lines = matrix.length(0);
        long lineStride = matrix.parts().strides()[0];
        long first = matrix.parts().offset();
        long[] edges = new long[innerBins + 1];
        Arrays.setAll(edges, bin -> firstCell(bin, innerBins, matrix.length(1)));
        for (int outer = 0; outer < outerBins; outer++) {
            long end = firstCell(outer + 1, outerBins, lines);
            for (long line = firstCell(outer, outerBins, lines); line < end; line++) {
                scanLine(cells, first + line * lineStride, edges, outer * outerStep, innerStep);
            }
        }
    }

    private void scanLine(Cells cells, long start, long[] edges, int firstBin, int binStep) {
        long length = edges[edges.length - 1];
        int inner = 0;
        for (long from = 0; from < length; from += CHUNK) {
            if (Thread.currentThread().isInterrupted()) {
                throw new CancellationException();
            }
            int count = (int) Math.min(CHUNK, length - from);
            cells.read(start + from * cells.stride, count);
            for (int at = 0; at < count; ) {
                int end = (int) Math.min(count, edges[inner + 1] - from);
                add(firstBin + inner * binStep, cells.buffer, at, end);
                inner += from + end == edges[inner + 1] ? 1 : 0;
                at = end;
            }
        }
    }

    private void add(int bin, double[] values, int from, int to) {
        double low = lows[bin];
        double high = highs[bin];
        for (int at = from; at < to; at++) {
            double value = values[at];
            if (!(value >= low && value <= high)) {
                if (Double.isNaN(value) || (isLog && value <= 0)) {
                    nan[bin] = true;
                } else if (value == Double.POSITIVE_INFINITY) {
                    plusInfinity[bin] = true;
                } else if (value == Double.NEGATIVE_INFINITY) {
                    minusInfinity[bin] = true;
                } else {
                    low = Math.min(low, value);
                    high = Math.max(high, value);
                }
            }
        }
        lows[bin] = low;
        highs[bin] = high;
    }

    /** Reads stretches of a result as reals, and complex numbers as their magnitudes. A tensor's own conversions allocate for each element. */
    private static final class Cells {
        private final MemorySegment memory;
        private final ElementType type;
        private final long stride;
        private final long partStride;
        private final double[] buffer = new double[CHUNK];

        Cells(Tensor matrix) {
            long[] strides = matrix.parts().strides();
            this.memory = matrix.segment();
            this.type = matrix.type();
            this.stride = strides[1];
            this.partStride = type.isComplex() ? strides[2] : 0;
        }

        void read(long first, int count) {
            if (stride == 1 && type == ElementType.F64) {
                MemorySegment.copy(memory, JAVA_DOUBLE_UNALIGNED, first * Double.BYTES, buffer, 0, count);
            } else if (stride == 1 && type == ElementType.F32) {
                for (int at = 0; at < count; at++) {
                    buffer[at] = memory.getAtIndex(JAVA_FLOAT_UNALIGNED, first + at);
                }
            } else {
                for (int at = 0; at < count; at++) {
                    buffer[at] = cell(first + at * stride);
                }
            }
        }

        private double cell(long number) {
            return switch (type) {
                case F32 -> memory.getAtIndex(JAVA_FLOAT_UNALIGNED, number);
                case F64 -> memory.getAtIndex(JAVA_DOUBLE_UNALIGNED, number);
                case C64 ->
                    Math.hypot(
                            memory.getAtIndex(JAVA_FLOAT_UNALIGNED, number),
                            memory.getAtIndex(JAVA_FLOAT_UNALIGNED, number + partStride));
                case C128 ->
                    Math.hypot(
                            memory.getAtIndex(JAVA_DOUBLE_UNALIGNED, number),
                            memory.getAtIndex(JAVA_DOUBLE_UNALIGNED, number + partStride));
                case I64 -> (double) memory.getAtIndex(JAVA_LONG_UNALIGNED, number);
                case BOOL -> memory.get(JAVA_BYTE, number) == 0 ? 0 : 1;
                default -> throw new IllegalArgumentException("no result is of type " + type);
            };
        }
    }
}
