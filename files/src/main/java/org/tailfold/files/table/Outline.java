package org.tailfold.files.table;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Tells titles, headers and data apart in a table's first rows. A row that might be data counts as data, so that a
 * mistyped first row is an error like any other and is never skipped.
 */
final class Outline {
    /** Such as #7, #A12 or #ff0000. */
    private static final Pattern IDENTIFIER = Pattern.compile("#\\p{Alpha}*+\\d[\\w.-]*+");

    private final Separator separator;
    /** Less rows of bare separators. */
    private final List<Row> rows;

    private final int width;
    private final List<Integer> numericColumns;
    private final List<Row> headers = new ArrayList<>();
    private final List<Row> data;
    private final long firstLine;

    Outline(List<Row> sample, Separator separator) {
        this.separator = separator;
        this.rows = sample.stream().filter(row -> !row.isBare()).toList();
        this.width = usualWidth();
        this.numericColumns =
                IntStream.range(0, width).filter(this::isNumeric).boxed().toList();
        int start = findHeaders();
        this.data = rows.subList(start, rows.size());
        // Bare separators under a header are missing values, but under a title they are blank lines.
        this.firstLine = !headers.isEmpty()
                ? headers.getLast().line() + 1
                : data.isEmpty() ? Long.MAX_VALUE : data.getFirst().line();
    }

    /** The cells in a row of data. */
    int width() {
        return width;
    }

    /** Neighbouring rows of text above the data, such as names and then units. */
    List<Row> headers() {
        return headers;
    }

    /** The sample's rows of data. */
    List<Row> data() {
        return data;
    }

    long firstLine() {
        return firstLine;
    }

    /** Whether a row that starts with # has the table's columns and lies among the data. */
    boolean isDataDespiteHash(Row row) {
        List<Row> titles = titles();
        boolean isAmongData = row.line() >= firstLine;
        boolean isBelowTitles =
                titles.isEmpty() || row.line() > titles.getLast().line();
        boolean fits = row.width() == width
                || (row.width() == width + 1 && row.cell(width).isEmpty());
        if (!isBelowTitles
                || !fits
                || (separator == Separator.SPACES && row.cell(0).equals("#"))) {
            return false;
        }
        if (width == 1) {
            return isAmongData && Cells.isValue(row.cell(0).substring(1));
        }
        boolean hasIdentifier = IDENTIFIER.matcher(row.cell(0)).matches();
        boolean hasValues = row.hasValueAfterLabel()
                && numericColumns.stream().allMatch(column -> column == 0 || Cells.isValue(row.cell(column)));
        // Above numbers with no header, "#rate,1000" is a comment.
        return isAmongData ? hasIdentifier || hasValues : hasValues && (hasIdentifier || !numericColumns.contains(0));
    }

    /**
     * Whether a row is text that may start a footer. Unless an empty line sets it off, it must be unlike a row whose values are
     * mistyped, missing or cut off.
     */
    boolean mayStartFooter(Row row, boolean isSetOff) {
        boolean fits = row.width() == width;
        if (fits && (width == 1 || !(isSetOff || row.cell(width - 1).isEmpty()))) {
            return false;
        }
        boolean isText = Cells.isName(row.cell(0)) && !Cells.mayBeMistyped(row.cell(0)) && !row.hasValueAfterLabel();
        return isText
                && (isSetOff
                        || (width > 1 && numericColumns.contains(0))
                        || (!fits && width > 1 && row.cell(0).contains(" ")));
    }

    /** Whether a row below such text shows that the table goes on. */
    boolean resumes(Row row) {
        return row.isOnlyNumbers()
                || (row.width() == width
                        && row.cells().stream()
                                .anyMatch(cell -> (!cell.isEmpty() && Cells.isValue(cell)) || Times.isOne(cell)));
    }

    /** With one column of numbers, a second row of text cannot be told from a first row with a wrong value. */
    boolean allowsUnits() {
        return numericColumns.size() > 1;
    }

    /** Whether most of its cells are numbers. */
    boolean holdsNumbers(int column) {
        return numericColumns.contains(column);
    }

    /** Whether it has no name and no value, as before a table that is indented or after a trailing separator. */
    boolean isUnused(int column) {
        return separator != Separator.SPACES
                && headers.stream().allMatch(row -> row.cell(column).isEmpty())
                && data.stream().allMatch(row -> row.cell(column).isEmpty());
    }

    /** The rows above the data, headers included. */
    List<Row> titles() {
        return rows.subList(0, rows.size() - data.size());
    }

    /** That of most rows with values in the sample's later half, where titles have ended. */
    private int usualWidth() {
        List<Row> withValues = rows.stream().filter(Row::hasValue).toList();
        List<Row> judged = withValues.isEmpty() ? rows : withValues;
        Map<Integer, Integer> counts = new TreeMap<>();
        laterHalf(judged).forEach(row -> counts.merge(row.width(), 1, Integer::sum));
        int usual = 0;
        for (Map.Entry<Integer, Integer> count : counts.entrySet()) {
            usual = count.getValue() >= counts.getOrDefault(usual, 0) ? count.getKey() : usual;
        }
        return usual;
    }

    private boolean isNumeric(int column) {
        int balance = 0;
        boolean hasValues = false;
        for (Row row : laterHalf(rows)) {
            String cell = row.cell(column);
            if (row.width() == width && !cell.isEmpty()) {
                hasValues |= Cells.isValue(cell);
                balance += Cells.isValue(cell) ? 1 : -1;
            }
        }
        return hasValues && balance >= 0;
    }

    private static List<Row> laterHalf(List<Row> rows) {
        return rows.subList(rows.size() / 2, rows.size());
    }

    /** Gives the position of the first row of data. */
    private int findHeaders() {
        int sure = 0;
        while (sure < rows.size() && !isSurelyData(rows.get(sure))) {
            sure++;
        }
        if (sure < rows.size() - 1 && isNumberedHeader(rows.get(sure), rows.get(sure + 1))) {
            headers.add(rows.get(sure));
            return sure + 1;
        }
        // With no numbers at all, the first row of text is the header, and any others are data.
        int last = numericColumns.isEmpty() ? firstHeader(sure) : lastHeader(sure);
        if (last < 0) {
            return afterTitles(sure);
        }
        for (int at = last; at >= 0 && isHeader(rows.get(at)); at--) {
            headers.addFirst(asHeader(rows.get(at)));
            if (at > 0 && rows.get(at - 1).line() + 1 < rows.get(at).line()) {
                break;
            }
        }
        return last + 1;
    }

    private int firstHeader(int before) {
        return IntStream.range(0, before)
                .filter(at -> isHeader(rows.get(at)))
                .findFirst()
                .orElse(-1);
    }

    private int lastHeader(int before) {
        return IntStream.range(0, before)
                .filter(at -> isHeader(rows.get(at)))
                .max()
                .orElse(-1);
    }

    /** With no row of names, skips titles, and takes a row such as "wavelength,400,410" as the header. */
    private int afterTitles(int sure) {
        int start = sure;
        while (start > 0 && mayBeData(rows.get(start - 1))) {
            start--;
        }
        if (start < sure && rows.get(start).width() == width && isLabelled(rows.get(start))) {
            headers.add(rows.get(start++));
        }
        return start;
    }

    /** A title that a spreadsheet padded, such as "Rate,1000,,", is not, in case a header follows it. */
    private boolean isSurelyData(Row row) {
        if (row.isOnlyNumbers()) {
            return true;
        }
        boolean isPadded = row.cell(width - 1).isEmpty() && (width == 1 || Cells.isName(row.cell(0)));
        return row.width() == width
                && !isPadded
                && row.hasValue()
                && numeric(row).stream().allMatch(Cells::isValue);
    }

    private boolean mayBeData(Row row) {
        if (row.width() != width) {
            return row.cells().stream().allMatch(Cells::isValue);
        }
        return row.hasValue() || !Cells.isName(row.cell(0)) || Cells.mayBeMistyped(row.cell(0));
    }

    /** Names over all columns of numbers, but for the first, which may be an unnamed index. */
    private boolean isHeader(Row row) {
        Row header = asHeader(row);
        boolean fits = header.width() == width
                || (separator != Separator.SPACES
                        && header.width() == width - 1
                        && rows.getLast().cell(width - 1).isEmpty())
                || (header.width() == width + 1 && header.cell(width).isEmpty());
        if (!fits) {
            return false;
        }
        List<String> cells = numericColumns.isEmpty() ? header.cells() : numeric(header);
        // Dates may head columns of numbers, but not columns of dates.
        long names = cells.stream()
                .filter(cell -> Cells.isName(cell) && !(numericColumns.isEmpty() && Times.isOne(cell)))
                .count();
        long blanks = cells.stream().filter(String::isEmpty).count();
        boolean isTitle = width > 1
                && IntStream.range(1, width).allMatch(at -> header.cell(at).isEmpty());
        boolean isMistyped = cells.size() == 1 && Cells.mayBeMistyped(cells.getFirst());
        return names > 0 && names + blanks == cells.size() && (!isTitle || cells.size() == 1) && !isMistyped;
    }

    /** A word over numbers, and rising numbers as the other columns' names. */
    private boolean isLabelled(Row row) {
        String first = row.cell(0);
        return width > 2
                && IntStream.range(2, width).allMatch(at -> rises(row.cell(at - 1), row.cell(at)))
                && numericColumns.contains(0)
                && Cells.isName(first)
                && Character.isLetter(first.codePointAt(0))
                && !Character.isDigit(first.charAt(first.length() - 1));
    }

    private static boolean rises(String cell, String next) {
        return Cells.isValue(cell) && Cells.isValue(next) && Cells.value(cell) < Cells.value(next);
    }

    /** As pandas writes an array: ",0,1,2". */
    private boolean isNumberedHeader(Row row, Row next) {
        return (width > 2 || (width == 2 && next.cell(0).equals("0")))
                && row.cell(0).isEmpty()
                && numericColumns.contains(0)
                && IntStream.range(1, width).allMatch(at -> row.cell(at).equals(String.valueOf(at - 1)));
    }

    /** A single column's name may have spaces. */
    private Row asHeader(Row row) {
        return separator == Separator.SPACES
                        && width == 1
                        && !row.cells().stream().allMatch(Cells::isValue)
                ? new Row(row.line(), List.of(String.join(" ", row.cells())))
                : row;
    }

    private List<String> numeric(Row row) {
        return numericColumns.stream().map(row::cell).toList();
    }
}
