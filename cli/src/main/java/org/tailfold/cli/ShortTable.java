package org.tailfold.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.tailfold.Axis;
import org.tailfold.Output;
import org.tailfold.Results;
import org.tailfold.Tensor;

/**
 * Results for a reader: a scalar on a line, a matrix as a grid, a find's rows under its indices' names, and other arrays as columns beside their index values.
 * Neighbouring outputs over the same indices share a table, and long ones show only their ends.
 */
final class ShortTable {
    private static final int MOST_ROWS = 12;
    private static final int MOST_COLUMNS = 6;
    private static final String ELIDED = "...";

    private ShortTable() {}

    static void print(Results results, PrintWriter out) {
        boolean afterTable = false;
        List<Output> outputs = results.outputs();
        for (int first = 0; first < outputs.size(); ) {
            Output output = outputs.get(first);
            int end = first + 1;
            while (end < outputs.size() && shareTable(output, outputs.get(end))) {
                end++;
            }
            boolean isTable = !output.axes().isEmpty();
            if (first > 0 && (isTable || afterTable)) {
                out.println();
            }
            printGroup(outputs.subList(first, end), results, out);
            afterTable = isTable;
            first = end;
        }
    }

    private static boolean shareTable(Output a, Output b) {
        int rank = a.axes().size();
        return rank != 0 && rank != 2 && a.axes().toString().equals(b.axes().toString());
    }

    private static void printGroup(List<Output> group, Results results, PrintWriter out) {
        Output first = group.getFirst();
        Tensor tensor = results.get(first.name());
        if (tensor.rank() == 0) {
            out.println(first.name() + " = " + NumberText.of(tensor).getFirst());
            return;
        }
        out.println(group.stream().map(Output::toString).collect(Collectors.joining(", ")));
        if (tensor.size() > 0 && !first.columns().isEmpty()) {
            printAligned(rows(first.columns(), tensor.shape()[0], row -> NumberText.of(tensor.select(0, row))), out);
        } else if (tensor.size() > 0) {
            printAligned(tensor.rank() == 2 ? grid(first.axes(), tensor) : columns(group, results), out);
        }
    }

    private static List<List<String>> grid(List<Axis> axes, Tensor matrix) {
        Axis down = axes.getFirst();
        Axis across = axes.getLast();
        List<String> header = labelled(down.name() + " \\ " + across.name(), across, at -> indexValue(across, at));
        return rows(
                header,
                down.length(),
                row -> labelled(indexValue(down, row), across, column -> cell(matrix.select(0, row), column)));
    }

    private static List<String> labelled(String label, Axis across, LongFunction<String> cell) {
        List<String> row = ends(across.length(), MOST_COLUMNS, cell, ELIDED);
        row.addFirst(label);
        return row;
    }

    private static List<List<String>> columns(List<Output> group, Results results) {
        List<Axis> axes = group.getFirst().axes();
        List<String> header = new ArrayList<>(axes.stream().map(Axis::name).toList());
        group.forEach(output -> header.add(output.name()));
        long size = results.get(group.getFirst().name()).size();
        return rows(header, size, position -> {
            List<String> row = indexValues(axes, position);
            group.forEach(output -> row.add(cell(results.get(output.name()).reshape(size), position)));
            return row;
        });
    }

    /** Those of the element at a row-major position. */
    private static List<String> indexValues(List<Axis> axes, long position) {
        List<String> values = new ArrayList<>();
        long rest = position;
        for (Axis axis : axes.reversed()) {
            values.addFirst(indexValue(axis, rest % axis.length()));
            rest /= axis.length();
        }
        return values;
    }

    private static String indexValue(Axis axis, long position) {
        return axis.coordinateAt(position).toString();
    }

    private static String cell(Tensor vector, long position) {
        return NumberText.of(vector.select(0, position)).getFirst();
    }

    private static List<List<String>> rows(List<String> header, long count, LongFunction<List<String>> row) {
        List<List<String>> rows = ends(count, MOST_ROWS, row, Collections.nCopies(header.size(), ELIDED));
        rows.addFirst(header);
        return rows;
    }

    /** All items if they are few enough, else the first and the last ones around a gap. */
    private static <T> List<T> ends(long count, int most, LongFunction<T> item, T gap) {
        boolean elides = count > most;
        List<T> items = new ArrayList<>();
        LongStream.range(0, elides ? most / 2 : count).mapToObj(item).forEach(items::add);
        if (elides) {
            items.add(gap);
            LongStream.range(count - most / 2, count).mapToObj(item).forEach(items::add);
        }
        return items;
    }

    private static void printAligned(List<List<String>> rows, PrintWriter out) {
        int[] widths = new int[rows.getFirst().size()];
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        for (List<String> row : rows) {
            for (int column = 0; column < widths.length; column++) {
                out.print(" ".repeat(2 + widths[column] - row.get(column).length()) + row.get(column));
            }
            out.println();
        }
    }
}
