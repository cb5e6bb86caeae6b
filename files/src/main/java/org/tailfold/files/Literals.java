package org.tailfold.files;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** Numbers, and lists of them, as a user types them. */
final class Literals {
    private static final Pattern INTEGER = Pattern.compile("[+-]?\\d+");
    private static final String UNSIGNED = "(?:(?:\\d+(?:\\.\\d*)?|\\.\\d+)(?:e[+-]?\\d+)?|inf|infinity|nan)";
    private static final Pattern NUMBER = Pattern.compile("[+-]?" + UNSIGNED, Pattern.CASE_INSENSITIVE);
    private static final Pattern COMPLEX = Pattern.compile(
            "(?:([+-]?" + UNSIGNED + ")(?=[+-]))?([+-]?" + UNSIGNED + ")[ij]", Pattern.CASE_INSENSITIVE);
    private static final int MOST_AXES = 64;

    private final String text;
    private final List<String> items = new ArrayList<>();
    private int at;

    private Literals(String text) {
        this.text = text;
    }

    static boolean isNumber(String text) {
        return NUMBER.matcher(text).matches() || isComplex(text);
    }

    /** A {@code Double} if there is a point or an exponent; else a {@code Long}, or a {@code BigInteger} for a larger uint64. A complex number, such as {@code 1+2j}, is a tensor. */
    static Object number(String text) {
        if (isComplex(text)) {
            return Tensor.of(parts(text)).asComplex();
        }
        if (isInteger(text)) {
            BigInteger value = new BigInteger(text);
            if (value.signum() > 0 && value.bitLength() == Long.SIZE) {
                return value;
            }
            return integer(text);
        }
        return real(text);
    }

    /** Integers alone give i64; one real, or no item at all, gives f64; one complex number gives c128. */
    static Tensor list(String text) {
        Literals reader = new Literals(text);
        long[] shape = reader.readItem(0).stream().mapToLong(Long::longValue).toArray();
        reader.skipSpaces();
        if (reader.at < text.length()) {
            throw reader.unexpected("the end");
        }
        List<String> items = reader.items;
        if (items.stream().anyMatch(Literals::isComplex)) {
            double[] parts = items.stream()
                    .map(Literals::parts)
                    .flatMapToDouble(Arrays::stream)
                    .toArray();
            return Tensor.of(MemorySegment.ofArray(parts), ElementType.C128, shape);
        }
        return !items.isEmpty() && items.stream().allMatch(Literals::isInteger)
                ? Tensor.of(items.stream().mapToLong(Literals::integer).toArray(), shape)
                : Tensor.of(items.stream().mapToDouble(Literals::real).toArray(), shape);
    }

    private static boolean isComplex(String text) {
        return COMPLEX.matcher(text).matches();
    }

    private static double[] parts(String text) {
        Matcher complex = COMPLEX.matcher(text);
        return complex.matches()
                ? new double[] {complex.group(1) == null ? 0 : real(complex.group(1)), real(complex.group(2))}
                : new double[] {real(text), 0};
    }

    private static boolean isInteger(String text) {
        return INTEGER.matcher(text).matches();
    }

    private static long integer(String text) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException tooLong) {
            throw new FileException("the integer " + text + " does not fit in 64 bits; a real, such as " + text
                    + ".0, keeps only 16 of its digits");
        }
    }

    private static double real(String text) {
        String lowerCase = text.toLowerCase(Locale.ROOT);
        if (lowerCase.contains("inf")) {
            return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return lowerCase.endsWith("nan") ? Double.NaN : Double.parseDouble(text);
    }

    /** Reads a number or a list, and gives its shape. */
    private List<Long> readItem(int depth) {
        if (!take('[')) {
            readNumber();
            return List.of();
        }
        if (depth == MOST_AXES) {
            throw new FileException("the list is nested more than " + MOST_AXES + " deep");
        }
        long length = 0;
        List<Long> itemShape = List.of();
        while (!take(']')) {
            List<Long> shape = readItem(depth + 1);
            if (length > 0 && !shape.equals(itemShape)) {
                throw new FileException(
                        "the list is ragged: it has items of shape " + itemShape + " and of shape " + shape);
            }
            itemShape = shape;
            length++;
            if (!take(',') && !text.startsWith("]", at)) {
                throw unexpected("',' or ']'");
            }
        }
        List<Long> shape = new ArrayList<>(itemShape);
        shape.addFirst(length);
        return shape;
    }

    private void readNumber() {
        int end = at;
        while (end < text.length()
                && ",[]".indexOf(text.charAt(end)) < 0
                && !Character.isWhitespace(text.charAt(end))) {
            end++;
        }
        String item = text.substring(at, end);
        if (!isNumber(item)) {
            throw unexpected("a number");
        }
        items.add(item);
        at = end;
    }

    private boolean take(char wanted) {
        skipSpaces();
        boolean found = at < text.length() && text.charAt(at) == wanted;
        if (found) {
            at++;
        }
        return found;
    }

    private void skipSpaces() {
        while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
            at++;
        }
    }

    private FileException unexpected(String wanted) {
        String place = at == text.length()
                ? "its end"
                : "'" + text.substring(at, Math.min(text.length(), at + 20)) + "' (character " + (at + 1) + ")";
        return new FileException("expected " + wanted + " in the list, at " + place);
    }
}
