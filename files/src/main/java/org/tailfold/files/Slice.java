package org.tailfold.files;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.tailfold.Tensor;

/** NumPy's basic indexing, such as {@code [0, ::-1]} or {@code [..., 10:]}. The result is a view. */
final class Slice {
    private static final String INTEGER = "\\s*([+-]?\\d+)?\\s*";
    private static final Pattern RANGE = Pattern.compile(INTEGER + ":" + INTEGER + "(?::" + INTEGER + ")?");
    private static final Pattern POSITION = Pattern.compile("[+-]?\\d+");
    private static final String OTHER_AXES = "...";
    private static final BigInteger FARTHEST = BigInteger.ONE.shiftLeft(62);

    private final String text;

    /** The text includes the brackets. */
    Slice(String text) {
        this.text = text;
    }

    Tensor of(Tensor array) {
        List<String> parts = parts();
        int ellipses = Collections.frequency(parts, OTHER_AXES);
        int subscripts = parts.size() - ellipses;
        if (ellipses > 1) {
            throw fault("has more than one " + OTHER_AXES);
        }
        if (subscripts > array.rank()) {
            throw fault("has too many subscripts for an array of shape " + Arrays.toString(array.shape()));
        }
        Tensor view = array;
        int axis = 0;
        for (String part : parts) {
            if (part.equals(OTHER_AXES)) {
                axis += array.rank() - subscripts;
            } else if (POSITION.matcher(part).matches()) {
                view = select(view, axis, part);
            } else {
                view = range(view, axis++, part);
            }
        }
        return view;
    }

    private List<String> parts() {
        if (!text.endsWith("]")) {
            throw fault("does not end in ]");
        }
        String inside = text.substring(1, text.length() - 1).replaceFirst(",\\s*$", "");
        return Arrays.stream(inside.split(",", -1)).map(String::strip).toList();
    }

    private Tensor select(Tensor array, int axis, String digits) {
        long length = array.length(axis);
        long position = integer(digits);
        if (position < -length || position >= length) {
            throw fault("has the index " + digits + ", which is outside an axis of length " + length);
        }
        return array.select(axis, position < 0 ? position + length : position);
    }

    private Tensor range(Tensor array, int axis, String part) {
        Matcher range = RANGE.matcher(part);
        if (!range.matches()) {
            throw fault("has '" + part + "' where an integer or start:stop:step belongs");
        }
        long step = range.group(3) == null ? 1 : integer(range.group(3));
        if (step == 0) {
            throw fault("has a step of 0");
        }
        long length = array.length(axis);
        long lowest = step > 0 ? 0 : -1;
        long highest = lowest + length;
        long from = bound(range.group(1), step > 0 ? lowest : highest, lowest, highest);
        long to = bound(range.group(2), step > 0 ? highest : lowest, lowest, highest);
        return array.slice(axis, from, step > 0 ? Math.max(from, to) : Math.min(from, to), step);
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
