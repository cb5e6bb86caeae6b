package org.tailfold.files.numpy;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tailfold.files.format.FormatException;

/** Reads the Python literal that describes an element, such as {@code [('t', '<f8'), ('v', '<f4', (3,))]}. */
final class DescrParser {
    private static final int DEEPEST = 32;

    /** Python 2 put a u before some strings. */
    private static final Pattern STRING = Pattern.compile("\\s*+u?(?:'((?:[^'\\\\]++|\\\\.)*+)'|\"([^\"]*+)\")\\s*+,?");

    private static final Pattern SHAPE = Pattern.compile("\\s*+\\(([^)]*+)\\)\\s*+,?");
    private static final Pattern MARK = Pattern.compile("\\s*+([\\[(]|[\\])]\\s*+,?)");

    private final String text;
    private int at;

    DescrParser(String text, int start) {
        this.text = text;
        this.at = start;
    }

    NpyType type(int depth) throws FormatException {
        if (depth == DEEPEST || !takes("[")) {
            return new NpyType.Code(string());
        }
        List<NpyType.Field> fields = new ArrayList<>();
        while (takes("(")) {
            String name = name();
            NpyType type = type(depth + 1);
            Matcher shape = next(SHAPE);
            boolean hasShape = shape.lookingAt();
            at = hasShape ? shape.end() : at;
            fields.add(new NpyType.Field(name, type, NpyHeader.shape(hasShape ? shape.group(1) : "")));
            require(")");
        }
        require("]");
        return NpyType.Fields.of(fields);
    }

    /** It may be paired with a title. */
    private String name() throws FormatException {
        if (!takes("(")) {
            return string();
        }
        string();
        String name = string();
        require(")");
        return name;
    }

    private String string() throws FormatException {
        Matcher string = next(STRING);
        if (!string.lookingAt()) {
            throw NpyHeader.damaged("descr");
        }
        at = string.end();
        return string.group(string.group(1) == null ? 2 : 1);
    }

    private boolean takes(String mark) {
        Matcher found = next(MARK);
        boolean isThere = found.lookingAt() && found.group(1).startsWith(mark);
        at = isThere ? found.end() : at;
        return isThere;
    }

    private void require(String mark) throws FormatException {
        if (!takes(mark)) {
            throw NpyHeader.damaged("descr");
        }
    }

    private Matcher next(Pattern pattern) {
        return pattern.matcher(text).region(at, text.length());
    }
}
