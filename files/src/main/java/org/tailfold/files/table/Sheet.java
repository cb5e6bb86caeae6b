package org.tailfold.files.table;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.tailfold.Axis;
import org.tailfold.Output;
import org.tailfold.files.format.FormatException;

/** The rows and columns that outputs take in a table. With only scalars, there is no axis and one row. */
record Sheet(List<Output> outputs, Optional<Axis> axis) {
    private static final String ADVICE = "; write .npz, .mat or .h5";

    /** Refuses outputs that do not fit in one table. */
    static Sheet of(List<Output> outputs) throws FormatException {
        List<Output> arrays =
                outputs.stream().filter(output -> !output.axes().isEmpty()).toList();
        if (arrays.isEmpty()) {
            return new Sheet(outputs, Optional.empty());
        }
        Output first = arrays.getFirst();
        Axis rows = first.axes().getFirst();
        for (Output other : arrays.subList(1, arrays.size())) {
            if (isFind(first)
                    || isFind(other)
                    || !haveSameValues(rows, other.axes().getFirst())) {
                throw new FormatException("a table's outputs share their rows, but " + first.name() + " has "
                        + rowsOf(first) + " and " + other.name() + " has " + rowsOf(other) + ADVICE);
            }
        }
        if (arrays.size() < outputs.size() && rows.length() == 0 && first.isShapeKnown()) {
            throw new FormatException(first.name() + " has no rows, so the table has none for the scalars" + ADVICE);
        }
        for (String name : isFind(first) ? first.columns() : List.of(rows.name())) {
            checkName(name);
        }
        return new Sheet(outputs, Optional.of(rows));
    }

    /** A name starts with a letter, so a spreadsheet never runs it as a formula; but a few are values. */
    static void checkName(String name) throws FormatException {
        if (Cells.isValue(name) || List.of("true", "false").contains(name.toLowerCase(Locale.ROOT))) {
            throw new FormatException("in a table, the name " + name + " would be read as a value; rename it");
        }
    }

    long rowCount() {
        return axis.map(Axis::length).orElse(1L);
    }

    /** A find's rows only count. */
    boolean showsAxis() {
        return axis.isPresent() && outputs.stream().noneMatch(Sheet::isFind);
    }

    /** Lazy, since a matrix may have millions of columns. */
    Stream<String> header() {
        Stream<String> names = outputs.stream().flatMap(Sheet::columnNames);
        return showsAxis() ? Stream.concat(Stream.of(axisName()), names) : names;
    }

    /** The cells of an output in one row. A complex number takes two. */
    static long columnCount(Output output) {
        return elementCount(output) * (output.type().isComplex() ? 2 : 1);
    }

    private static long elementCount(Output output) {
        return output.axes().stream().skip(1).mapToLong(Axis::length).reduce(1, Math::multiplyExact);
    }

    /** Where an output has the index's name, the axis gets the name that it has in other formats. */
    private String axisName() {
        String name = axis.orElseThrow().name();
        return outputs.stream().anyMatch(output -> output.name().equals(name)) ? name + "_" + name : name;
    }

    private static Stream<String> columnNames(Output output) {
        if (isFind(output)) {
            return output.columns().stream();
        }
        Stream<String> names = output.axes().size() < 2
                ? Stream.of(output.name())
                : LongStream.range(0, elementCount(output)).mapToObj(column -> columnName(output, column));
        return output.type().isComplex()
                ? names.flatMap(name -> Stream.of("real(" + name + ")", "imag(" + name + ")"))
                : names;
    }

    /** Such as {@code c[t=10]}, or {@code c[t=10 u=2]}. */
    private static String columnName(Output output, long column) {
        String subscripts = "";
        long left = column;
        for (Axis axis : output.axes().subList(1, output.axes().size()).reversed()) {
            subscripts = " " + axis.name() + "=" + axis.coordinateAt(left % axis.length()) + subscripts;
            left /= axis.length();
        }
        return output.name() + "[" + subscripts.substring(1) + "]";
    }

    private static boolean isFind(Output output) {
        return !output.columns().isEmpty();
    }

    private static boolean haveSameValues(Axis one, Axis other) {
        return one.length() == other.length()
                && one.start() == other.start()
                && one.step() == other.step()
                && one.rate().equals(other.rate());
    }

    private static String rowsOf(Output output) {
        return isFind(output) ? "one for each hit" : output.axes().getFirst().toString();
    }
}
