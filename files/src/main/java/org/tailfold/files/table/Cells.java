package org.tailfold.files.table;

import java.math.BigInteger;
import java.util.Locale;
import java.util.Set;

/** What a cell's text stands for. A number may have a decimal point or comma; {@link DecimalMarks} judges which. */
final class Cells {
    private static final Set<String> NOT_A_NUMBER =
            Set.of("", "na", "nan", "-nan", "+nan", "***", "#n/a", "n/a", "<na>", "null");
    private static final Set<String> INFINITY = Set.of("inf", "+inf", "infinity", "+infinity");
    private static final Set<String> MINUS_INFINITY = Set.of("-inf", "-infinity");
    private static final Set<String> PLACEHOLDERS =
            Set.of("n.a.", "none", "nil", "missing", "error", "err", "true", "false");
    private static final int LONGEST_WORD = "+infinity".length();
    private static final int LONGEST_SHOWN = 40;
    private static final char MINUS_SIGN = '\u2212';

    private Cells() {}

    /** Whether it is a number or a missing one. */
    static boolean isValue(String cell) {
        if (isDecimal(cell)) {
            return true;
        }
        String word = cell.length() > LONGEST_WORD ? cell : cell.toLowerCase(Locale.ROOT);
        return NOT_A_NUMBER.contains(word) || INFINITY.contains(word) || MINUS_INFINITY.contains(word);
    }

    /** The cell {@link #isValue}. */
    static double value(String cell) {
        if (isDecimal(cell)) {
            return Double.parseDouble(cell.replace(',', '.')
                    .replace(MINUS_SIGN, '-')
                    .replace('D', 'e')
                    .replace('d', 'e'));
        }
        String word = cell.toLowerCase(Locale.ROOT);
        if (NOT_A_NUMBER.contains(word)) {
            return Double.NaN;
        }
        return INFINITY.contains(word) ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
    }

    /** Whether it is text that may head a column, and not a mistyped number or a word for a missing one. */
    static boolean isName(String cell) {
        return !isValue(cell)
                && !PLACEHOLDERS.contains(cell.toLowerCase(Locale.ROOT))
                && !cell.matches("[-?.*]+|#[A-Z/0]{2,}[!?]?");
    }

    static boolean isMissing(String cell) {
        return NOT_A_NUMBER.contains(cell.toLowerCase(Locale.ROOT));
    }

    /** Digits with an optional sign. */
    static boolean isInteger(String cell) {
        int start = afterSign(cell, 0);
        return start < cell.length() && afterDigits(cell, start) == cell.length();
    }

    /** The cell {@link #isInteger}. */
    static BigInteger integer(String cell) {
        return new BigInteger(cell.replace(MINUS_SIGN, '-'));
    }

    /** Whether it is a number with a decimal mark or an exponent. */
    static boolean isReal(String cell) {
        return isDecimal(cell) && !isInteger(cell);
    }

    /** Whether it holds the character that stands for bytes which are not UTF-8. */
    static boolean isGarbled(String cell) {
        return cell.indexOf('\ufffd') >= 0;
    }

    /** The text for a message. */
    static String shown(String text) {
        String plain = text.replaceAll("\\p{Cntrl}", " ");
        return plain.length() <= LONGEST_SHOWN ? plain : plain.substring(0, LONGEST_SHOWN) + "...";
    }

    /** Whether it starts as a number does. */
    static boolean mayBeMistyped(String cell) {
        return cell.matches("(?s)[-+(<>$]*[.,]?\\d.*");
    }

    /** Digits with an optional sign, decimal mark and exponent, which Fortran starts with D. */
    private static boolean isDecimal(String cell) {
        int start = afterSign(cell, 0);
        int at = afterDigits(cell, start);
        int digits = at - start;
        char mark = charAt(cell, at);
        if (mark == '.' || mark == ',') {
            int fraction = at + 1;
            at = afterDigits(cell, fraction);
            if (at == fraction && mark == ',') {
                return false;
            }
            digits += at - fraction;
        }
        if (at < cell.length() && "eEdD".indexOf(cell.charAt(at)) >= 0) {
            int exponent = afterSign(cell, at + 1);
            at = afterDigits(cell, exponent);
            if (at == exponent) {
                return false;
            }
        }
        return digits > 0 && at == cell.length();
    }

    private static int afterSign(String cell, int at) {
        char sign = charAt(cell, at);
        return sign == '+' || sign == '-' || sign == MINUS_SIGN ? at + 1 : at;
    }

    private static int afterDigits(String cell, int from) {
        int at = from;
        while (at < cell.length() && cell.charAt(at) >= '0' && cell.charAt(at) <= '9') {
            at++;
        }
        return at;
    }

    /** A space past the end. */
    private static char charAt(String cell, int at) {
        return at < cell.length() ? cell.charAt(at) : ' ';
    }
}
