package org.tailfold.files.table;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Names for a table that has no proper header: in comments just above its data, or in lines that are wider than it. */
final class LooseHeaders {
    private static final int MOST_ROWS = 3;

    private LooseHeaders() {}

    /** In the file's order. */
    static List<Row> of(MemorySegment file, Separator separator, Outline outline) throws IOException {
        Deque<Row> above = new ArrayDeque<>();
        Rows rows = new Rows(file, separator, true);
        for (Row row = rows.next(); row != null && row.line() < outline.firstLine(); row = rows.next()) {
            // Blank lines and rules, such as "# ----", may stand under the names.
            if (!String.join("", row.cells()).matches("[-#%=_ ]*")) {
                above.addFirst(row);
            }
            if (above.size() > MOST_ROWS) {
                above.removeLast();
            }
        }
        List<Row> headers = new ArrayList<>();
        for (Row row : above) {
            Optional<List<String>> names =
                    row.cell(0).matches("(?s)[#%].*") ? commented(row, outline) : wide(row, separator, outline);
            if (names.isEmpty()) {
                break;
            }
            headers.addFirst(new Row(row.line(), names.get()));
        }
        return headers;
    }

    /** NumPy's savetxt writes a header as it is given, so spaces may separate it whatever separates the rows. */
    private static Optional<List<String>> commented(Row row, Outline outline) {
        String first = row.cell(0).replaceFirst("^[#%]+", "").strip();
        List<String> cells = new ArrayList<>(row.cells());
        cells.set(0, first);
        String text = String.join(" ", cells).strip();
        List<List<String>> readings = List.of(
                first.isEmpty() ? List.of() : cells,
                List.of(text.split("\\s*[,;]\\s*", -1)),
                List.of(text.split("\\s+", -1)));
        return readings.stream()
                .filter(names -> names.size() == outline.width() && areNames(names))
                .findFirst();
    }

    /** Spaces are in too many names to tell which words belong to which column. */
    private static Optional<List<String>> wide(Row row, Separator separator, Outline outline) {
        if (separator == Separator.SPACES || row.width() <= outline.width()) {
            return Optional.empty();
        }
        int end = IntStream.range(0, outline.width())
                        .filter(column -> !outline.isUnused(column))
                        .max()
                        .orElse(0)
                + 1;
        return Optional.of(row.cells().subList(0, end))
                .filter(names ->
                        areNames(names.stream().filter(name -> !name.isEmpty()).toList()));
    }

    /** A bracket that is not closed shows a name that was cut in two. */
    private static boolean areNames(List<String> cells) {
        return cells.stream().allMatch(cell -> Cells.isName(cell) && !cell.matches(".*[(\\[][^)\\]]*"));
    }
}
