package org.tailfold.files.table;

import java.math.BigInteger;
import org.tailfold.ElementType;

/** Finds the type of a named column: f64, unless it holds only integers, and some lie past 2^53. */
final class ColumnType {
    private static final BigInteger LARGEST_IN_F64 = BigInteger.ONE.shiftLeft(53);
    private static final int FEWEST_DIGITS_PAST_F64 = 16;
    private static final int LONGEST_INTEGER = 40;

    private boolean needsReals;
    private boolean hasNegatives;
    private boolean isPastF64;
    private boolean isPastI64;

    /** Text and missing values decide nothing, since a slice may leave them out. */
    void note(String cell) {
        if (needsReals) {
            return;
        }
        if (!Cells.isInteger(cell)) {
            needsReals = Cells.isValue(cell) && !Cells.isMissing(cell);
        } else if (cell.length() < FEWEST_DIGITS_PAST_F64) {
            hasNegatives |= cell.charAt(0) != '+' && !Character.isDigit(cell.charAt(0));
        } else if (cell.length() > LONGEST_INTEGER) {
            needsReals = true;
        } else {
            BigInteger value = Cells.integer(cell);
            hasNegatives |= value.signum() < 0;
            isPastF64 |= value.abs().compareTo(LARGEST_IN_F64) > 0;
            isPastI64 |= value.bitLength() >= Long.SIZE;
            needsReals = value.bitLength() > Long.SIZE;
        }
    }

    ElementType type() {
        if (needsReals || !isPastF64 || (isPastI64 && hasNegatives)) {
            return ElementType.F64;
        }
        return isPastI64 ? ElementType.U64 : ElementType.I64;
    }
}
