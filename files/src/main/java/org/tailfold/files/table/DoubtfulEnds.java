package org.tailfold.files.table;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.tailfold.files.format.FormatException;

/** Rows of numbers that may be no data: a header of numbers or settings at the start, and totals at the end. */
final class DoubtfulEnds {
    private static final int LONGEST_FOOTER = 16;
    private static final Pattern TOTAL = Pattern.compile(
            "(?iU)\\W*((.*\\s)?(sub-?)?totals?([\\s:(].*)?|(sum|mean|average)([:(].*|\\s+(of\\s|\\().*)?|all|overall|avg"
                    + "|median|std?\\.? ?dev\\w*|standard (deviation|error)"
                    + "|summe|gesamt\\w*|insgesamt|ergebnis|mittelwert|totale|totaal|somme|suma|итого|всего|合计|总计|合計"
                    + "|σ|∑)\\W*");

    /** These may also be places or people, so they count only beside a total. */
    private static final Pattern STATISTIC =
            Pattern.compile("(?i)\\W*(s\\.?d|std|s\\.?e\\.?m?|cv|rms|var(iance)?|(min|max)(imum)?|range|count|n)\\W*");

    /** Fewer rows and columns than this may count up by chance. */
    private static final int FEWEST_COUNTED = 3;

    /** How many rows at the start may be no data, and why. */
    private record Heading(long rows, String doubt) {}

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
        Optional<Heading> heading = heading();
        Optional<Totals> totals = totals();
        List<String> doubts = new ArrayList<>();
        if (heading.isPresent() && isStartOpen) {
            doubts.add(heading.get().doubt());
        }
        if (totals.isPresent() && isEndOpen) {
            doubts.add("line " + totals.get().line() + " is labelled '"
                    + Cells.shown(totals.get().label()) + "', and may sum up the rows above it");
        }
        if (!doubts.isEmpty()) {
            String without = heading.map(found -> found.rows() + ":").orElse(":")
                    + totals.map(found -> String.valueOf(found.start() - count)).orElse("");
            String with = (heading.isPresent() ? "0:" : ":") + (totals.isPresent() ? String.valueOf(count) : "");
            throw FormatException.notRead(String.join(", and ", doubts) + "; take the rows [" + without
                    + "] to leave that out, or [" + with + "] to read it as data");
        }
    }

    private Optional<Heading> heading() {
        Row first = outline.data().getFirst();
        String line = "line " + first.line();
        if (outline.headers().isEmpty() && isColumnNumbers(first)) {
            return Optional.of(new Heading(1, line + " may be a header that numbers the columns"));
        }
        String labelled = line + " has the text '" + Cells.shown(first.cell(0)) + "', and may ";
        if (outline.headers().size() > 1
                && isLabelled(first)
                && first.cells().stream().skip(1).allMatch(String::isEmpty)) {
            return Optional.of(new Heading(1, labelled + "end a header of several rows, as pandas writes"));
        }
        long settings =
                outline.data().stream().takeWhile(DoubtfulEnds::isLabelled).count();
        return settings > 0 && outline.headers().isEmpty() && outline.holdsNumbers(0)
                ? Optional.of(new Heading(settings, labelled + "be a setting above the table"))
                : Optional.empty();
    }

    private static boolean isLabelled(Row row) {
        return Cells.isName(row.cell(0)) && !Cells.mayBeMistyped(row.cell(0));
    }

    /** pandas counts columns from 0, and people count channels or years. */
    private boolean isColumnNumbers(Row first) {
        long start = first.cell(0).matches("\\d{1,4}") ? Long.parseLong(first.cell(0)) : 0;
        if (!IntStream.range(0, first.width()).allMatch(at -> first.cell(at).equals(String.valueOf(start + at)))) {
            return false;
        }
        List<String> below = outline.data().stream()
                .skip(1)
                .flatMap(row -> row.cells().stream())
                .filter(Cells::isValue)
                .toList();
        if (start > 0) {
            return Math.min(first.width(), outline.data().size() - 1) >= FEWEST_COUNTED
                    && 2 * below.stream().filter(Cells::isReal).count() > below.size();
        }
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
        boolean hasTotal = false;
        long start = count;
        for (Row row : lastRows.reversed()) {
            Optional<String> total = label(row, TOTAL);
            Optional<String> label = total.or(() -> label(row, STATISTIC));
            hasTotal |= total.isPresent();
            if (label.isEmpty() && !row.isBare()) {
                break;
            }
            long first = --start;
            totals = label.isPresent()
                    ? Optional.of(new Totals(first, row.line(), label.get()))
                    : totals.map(below -> new Totals(first, below.line(), below.label()));
        }
        return hasTotal ? totals.filter(found -> found.start() > 0) : Optional.empty();
    }

    /** A label that an earlier row has too names a category. */
    private Optional<String> label(Row row, Pattern kind) {
        return IntStream.range(0, row.width())
                .filter(at -> !Cells.isValue(row.cell(at)))
                .limit(2)
                .filter(at -> kind.matcher(Cells.shown(row.cell(at))).matches())
                .filter(at -> outline.data().stream()
                        .noneMatch(other ->
                                other.line() < row.line() && other.cell(at).equals(row.cell(at))))
                .mapToObj(row::cell)
                .findFirst();
    }
}
