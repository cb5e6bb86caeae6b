package org.tailfold.files;

import java.io.IOException;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.Tensor;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;

/** NumPy's basic indexing, such as {@code [0, ::-1]} or {@code [..., 10:]}. The result is a view. */
final class Slice {
    private static final String INTEGER = "\\s*([+-]?\\d+)?\\s*";
    private static final Pattern RANGE = Pattern.compile(INTEGER + ":" + INTEGER + "(?::" + INTEGER + ")?");
    private static final Pattern POSITION = Pattern.compile("[+-]?\\d+");
    private static final String OTHER_AXES = "...";
    private static final BigInteger FARTHEST = BigInteger.ONE.shiftLeft(62);

    private record Cut(Span span, boolean isReversed, boolean dropsAxis) {}

    private final String text;

    /** The text includes the brackets. */
    Slice(String text) {
        this.text = text;
    }

    String text() {
        return text;
    }

    /** Reads only the positions that the slice takes. */
    Tensor of(StoredArray array) throws IOException {
        List<Long> shape = array.shape();
        List<String> subscripts = subscripts(shape);
        List<Cut> cuts = IntStream.range(0, shape.size())
                .mapToObj(axis -> POSITION.matcher(subscripts.get(axis)).matches()
                        ? position(shape.get(axis), subscripts.get(axis))
                        : range(shape.get(axis), subscripts.get(axis)))
                .toList();
        if (!shape.isEmpty()) {
            checkOpenEnds(array, subscripts.getFirst());
        }
        Tensor view = array.read(cuts.stream().map(Cut::span).toList());
        for (int axis = cuts.size() - 1; axis >= 0; axis--) {
            Cut cut = cuts.get(axis);
            if (cut.dropsAxis()) {
                view = view.select(axis, 0);
            } else if (cut.isReversed()) {
                view = view.slice(axis, cut.span().count() - 1, -1, -1);
            }
        }
        return view;
    }

    private static void checkOpenEnds(StoredArray array, String subscript) throws IOException {
        Matcher range = RANGE.matcher(subscript);
        if (range.matches()) {
            boolean isReversed = range.group(3) != null && integer(range.group(3)) < 0;
            array.checkOpenEnds(range.group(isReversed ? 2 : 1) == null, range.group(isReversed ? 1 : 2) == null);
        }
    }

    /** One for each axis. */
    private List<String> subscripts(List<Long> shape) {
        if (!text.endsWith("]")) {
            throw fault("does not end in ]");
        }
        String inside = text.substring(1, text.length() - 1).replaceFirst(",\\s*$", "");
        List<String> parts = new ArrayList<>(
                Arrays.stream(inside.split(",", -1)).map(String::strip).toList());
        int others = parts.contains(OTHER_AXES) ? parts.indexOf(OTHER_AXES) : parts.size();
        parts.remove(OTHER_AXES);
        if (parts.contains(OTHER_AXES)) {
            throw fault("has more than one " + OTHER_AXES);
        }
        if (parts.size() > shape.size()) {
            throw fault("has too many subscripts for an array of shape " + shape);
        }
        parts.addAll(others, Collections.nCopies(shape.size() - parts.size(), ":"));
        return parts;
    }

    private Cut position(long length, String digits) {
        long position = integer(digits);
        if (position < -length || position >= length) {
            throw fault("has the index " + digits + ", which is outside an axis of length " + length);
        }
        return new Cut(new Span(position < 0 ? position + length : position, 1, 1), false, true);
    }

    private Cut range(long length, String part) {
        Matcher range = RANGE.matcher(part);
        if (!range.matches()) {
            throw fault("has '" + part + "' where an integer or start:stop:step belongs");
        }
        long step = range.group(3) == null ? 1 : integer(range.group(3));
        if (step == 0) {
            throw fault("has a step of 0");
        }
        long lowest = step > 0 ? 0 : -1;
        long highest = lowest + length;
        long from = bound(range.group(1), step > 0 ? lowest : highest, lowest, highest);
        long to = bound(range.group(2), step > 0 ? highest : lowest, lowest, highest);
        long count = Math.ceilDiv(to - from, step);
        if (count <= 1) {
            return new Cut(count == 1 ? new Span(from, 1, 1) : new Span(0, 0, 1), false, false);
        }
        return new Cut(new Span(Math.min(from, from + (count - 1) * step), count, Math.abs(step)), step < 0, false);
    }

    /** A negative bound counts from the end, and one past either end stops there. */
    private static long bound(@Nullable String digits, long whenAbsent, long lowest, long highest) {
        if (digits == null) {
            return whenAbsent;
        }
        long position = integer(digits);
        return Math.clamp(position < 0 ? position + (highest - lowest) : position, lowest, highest);
    }

    private static long integer(String digits) {
        return new BigInteger(digits).min(FARTHEST).max(FARTHEST.negate()).longValue();
    }

    private FileException fault(String what) {
        return new FileException("the slice " + text + " " + what);
    }
}
