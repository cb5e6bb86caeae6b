package org.tailfold.files.table;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.tailfold.files.format.FormatException;

/** Rows of numbers that may be no data: pandas' header 0,1,2 at the start, and totals at the end. */
final class DoubtfulEnds {
    private static final int LONGEST_FOOTER = 16;
    private static final Pattern TOTAL = Pattern.compile(
            "(?iU)\\W*((.*\\s)?(sub-?)?totals?([\\s:(].*)?|(sum|mean|average)([:(].*|\\s+(of\\s|\\().*)?|all|overall|avg"
                    + "|summe|gesamt\\w*|insgesamt|ergebnis|mittelwert|totale|totaal|somme|suma|итого|всего|合计|总计|合計"
                    + "|σ|∑)\\W*");

    /** The first row of a footer, and one of its labels. */
    private record Totals(long start, long line, String label) {}

    private final Outline outline;
    private final Deque<Row> lastRows = new ArrayDeque<>();
    private long count;

    DoubtfulEnds(Outline outline) {
        this.outline = outline;
    }

    /** Takes each row of the table in turn. */
    void note(Row row) {
        if (lastRows.size() == LONGEST_FOOTER) {
            lastRows.removeFirst();
        }
        lastRows.addLast(row);
        count++;
    }

    /** Refuses a read that runs on into a doubtful row. A bound that the user wrote settles the doubt. */
    void check(boolean isStartOpen, boolean isEndOpen) throws FormatException {
        boolean hasHeader = startsWithColumnNumbers();
        Optional<Totals> totals = totals();
        List<String> doubts = new ArrayList<>();
        if (hasHeader && isStartOpen) {
            doubts.add("line " + outline.firstLine() + " may be a header that numbers the columns, as pandas writes");
        }
        if (totals.isPresent() && isEndOpen) {
            doubts.add("line " + totals.get().line() + " is labelled '"
                    + Cells.shown(totals.get().label()) + "', and may sum up the rows above it");
        }
        if (!doubts.isEmpty()) {
            String without = (hasHeader ? "1:" : ":")
                    + totals.map(found -> String.valueOf(found.start() - count)).orElse("");
            String with = (hasHeader ? "0:" : ":") + (totals.isPresent() ? String.valueOf(count) : "");
            throw FormatException.notRead(String.join(", and ", doubts) + "; take the rows [" + without
                    + "] to leave that out, or [" + with + "] to read it as data");
        }
    }

    private boolean startsWithColumnNumbers() {
        Row first = outline.data().getFirst();
        if (!outline.headers().isEmpty()
                || !IntStream.range(0, first.width())
                        .allMatch(at -> first.cell(at).equals(String.valueOf(at)))) {
            return false;
        }
        List<String> below = outline.data().stream()
                .skip(1)
                .flatMap(row -> row.cells().stream())
                .filter(Cells::isValue)
                .toList();
        if (first.width() > 1) {
            return below.stream().anyMatch(Cells::isReal);
        }
        // A lone 0 also starts times, which rise, and tables that drop the point of a whole real, which pandas keeps.
        return below.stream().noneMatch(Cells::isInteger)
                && IntStream.range(0, below.size())
                        .anyMatch(at -> Cells.value(below.get(at)) <= (at == 0 ? 0 : Cells.value(below.get(at - 1))));
    }

    /** Empty rows that set totals off are part of the footer. */
    private Optional<Totals> totals() {
        Optional<Totals> totals = Optional.empty();
        long start = count;
        for (Row row : lastRows.reversed()) {
            Optional<String> label = totalLabel(row);
            if (label.isEmpty() && !row.isBare()) {
                break;
            }
            long first = --start;
            totals = label.isPresent()
                    ? Optional.of(new Totals(first, row.line(), label.get()))
                    : totals.map(below -> new Totals(first, below.line(), below.label()));
        }
        return totals.filter(found -> found.start() > 0);
    }

    /** A label that an earlier row has too names a category. */
    private Optional<String> totalLabel(Row row) {
        return IntStream.range(0, row.width())
                .filter(at -> !Cells.isValue(row.cell(at)))
                .limit(2)
                .filter(at -> TOTAL.matcher(Cells.shown(row.cell(at))).matches())
                .filter(at -> outline.data().stream()
                        .noneMatch(other ->
                                other.line() < row.line() && other.cell(at).equals(row.cell(at))))
                .mapToObj(row::cell)
                .findFirst();
    }
}
