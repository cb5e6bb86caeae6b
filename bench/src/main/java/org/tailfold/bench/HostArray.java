package org.tailfold.bench;

import org.tailfold.Tensor;

/** The host's copy of an f32 input. Its leading axes count as one, of rows. */
final class HostArray {
    private final float[] values;
    private final int columns;

    HostArray(Tensor tensor) {
        this.values = tensor.toFloatArray();
        this.columns = Math.toIntExact(tensor.length(tensor.rank() - 1));
    }

    double value(int row, int column) {
        return values[row * columns + column];
    }

    Bounded at(int position) {
        return Bounded.exact(values[position]);
    }

    Bounded at(int row, int column) {
        return Bounded.exact(value(row, column));
    }

    /** Of one of its rows and one of the other's, in a plain loop, since judges need 10^10 of its terms. */
    Bounded dot(int row, HostArray other, int otherRow) {
        double total = 0;
        double magnitudes = 0;
        for (int d = 0; d < columns; d++) {
            double product = value(row, d) * other.value(otherRow, d);
            total += product;
            magnitudes += Math.abs(product);
        }
        return new Bounded(total, (HostSum.F32_BOUND + 0.5 * Check.ULP) * magnitudes);
    }

    /** The square of the distance between two rows, likewise. */
    Bounded distance2(int row, HostArray other, int otherRow) {
        double squares = 0;
        for (int d = 0; d < columns; d++) {
            double difference = value(row, d) - other.value(otherRow, d);
            squares += difference * difference;
        }
        // A square has its own rounding, and twice that of the difference.
        return new Bounded(squares, (HostSum.F32_BOUND + 1.5 * Check.ULP) * squares);
    }
}
