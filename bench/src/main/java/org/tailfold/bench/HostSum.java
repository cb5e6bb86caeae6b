package org.tailfold.bench;

import java.util.function.DoubleUnaryOperator;
import java.util.stream.LongStream;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** A compensated f64 sum on the host, which shares no code with the kernels, and the error that they may have. */
final class HostSum {
    static final double F32_BOUND = 2e-6;

    private static final double F64_BOUND = 1e-13;
    private static final int CHUNK = 1 << 19;

    /** So many plain additions lose far less than the f64 bound, and are quicker than compensated ones. */
    private static final int RUN = 64;

    private double total;
    private double lost;
    private double magnitude;
    private double slack;

    /** The sum of a vector that has no negative element. */
    static HostSum of(Tensor vector) {
        return of(vector, DoubleUnaryOperator.identity());
    }

    /** The sum of a function, never negative, of a vector's elements. */
    static HostSum of(Tensor vector, DoubleUnaryOperator term) {
        long length = vector.length(0);
        double[] parts = LongStream.range(0, Math.ceilDiv(length, CHUNK))
                .parallel()
                .mapToObj(chunk -> vector.slice(0, chunk * CHUNK, Math.min(length, (chunk + 1) * CHUNK)))
                .mapToDouble(chunk -> sumOfChunk(chunk, term))
                .toArray();
        HostSum sum = new HostSum();
        for (double part : parts) {
            sum.add(part, 0);
        }
        return sum;
    }

    private static double sumOfChunk(Tensor chunk, DoubleUnaryOperator term) {
        boolean isF32 = chunk.type() == ElementType.F32;
        float[] floats = isF32 ? chunk.toFloatArray() : new float[0];
        double[] doubles = isF32 ? new double[0] : chunk.toDoubleArray();
        int length = floats.length + doubles.length;
        HostSum sum = new HostSum();
        for (int start = 0; start < length; start += RUN) {
            double run = 0;
            for (int i = start; i < Math.min(length, start + RUN); i++) {
                run += term.applyAsDouble(isF32 ? floats[i] : doubles[i]);
            }
            sum.add(run, 0);
        }
        return sum.value();
    }

    /** @param termError how far a kernel's own term may lie from this one, through its roundings and functions */
    void add(double term, double termError) {
        double corrected = term - lost;
        double next = total + corrected;
        lost = (next - total) - corrected;
        total = next;
        magnitude += Math.abs(term);
        slack += termError;
    }

    /** Takes in the terms of another sum. */
    void add(HostSum other) {
        double magnitudes = magnitude + other.magnitude;
        add(other.total, other.slack);
        magnitude = magnitudes;
    }

    double value() {
        return total;
    }

    double f32Bound() {
        return F32_BOUND * magnitude + slack;
    }

    double f64Bound() {
        return F64_BOUND * magnitude + slack;
    }
}
