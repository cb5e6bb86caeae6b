package org.tailfold.files.table;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;

/** One table. A first pass counts its rows, and a second parses the cells that are read. */
final class Table {
    private static final String NOT_UTF_8 = "the file is not UTF-8 text; save it as UTF-8";

    /** What the first pass finds. The types are by position in a row's cells, and only for a table with names. */
    private record Survey(long rowCount, List<ColumnType> types, DoubtfulEnds ends) {}

    private final MemorySegment file;
    private final FileMemory memory;
    private final Separator separator;
    private final Outline outline;
    private final List<Row> headers;
    private final DataRows rows;
    private @Nullable Survey survey;
    /** For each column with text, why it cannot be read. */
    private @Nullable Map<Integer, FormatException> faults;

    private Table(MemorySegment file, Separator separator, FileMemory memory) throws IOException {
        this.file = file;
        this.memory = memory;
        this.separator = separator;
        this.outline = outline(file, separator);
        this.headers = outline.headers().isEmpty() ? LooseHeaders.of(file, separator, outline) : outline.headers();
        this.rows = new DataRows(file, separator, outline);
    }

    private static Outline outline(MemorySegment file, Separator separator) throws IOException {
        Outline outline = new Outline(Rows.sample(file, separator), separator);
        if (outline.data().isEmpty()) {
            // Every row may start with #, as in a column of tags.
            outline = new Outline(Rows.sample(file, separator, row -> !row.mayBeComment() || isTagged(row)), separator);
        }
        if (outline.data().isEmpty()) {
            throw new FormatException("it has no rows of numbers");
        }
        return outline;
    }

    private static boolean isTagged(Row row) {
        return row.cell(0).matches("#\\S.*") && row.hasValueAfterLabel();
    }

    static Table open(MemorySegment file, FileMemory memory) throws IOException {
        return new Table(file, Separator.of(file), memory);
    }

    /** The whole table, and then each named column. */
    List<StoredArray> arrays() throws IOException {
        List<StoredArray> arrays = new ArrayList<>(List.of(new Part("", -1)));
        if (mayHaveDecimalCommas()) {
            Table single = new Table(file, Separator.SPACES, memory);
            arrays.addAll(single.namedColumns());
        }
        arrays.addAll(namedColumns());
        return arrays;
    }

    /** By its name in any header row, in the same case if there is one. */
    Optional<StoredArray> column(String name) throws IOException {
        if (mayHaveDecimalCommas()) {
            return new Table(file, Separator.SPACES, memory).column(name);
        }
        Optional<StoredArray> exact = column(name, name::equals);
        return exact.isPresent() ? exact : column(name, name::equalsIgnoreCase);
    }

    /** Why a name that the user sees in the file may not be found. */
    Optional<String> whyNamesDiffer() {
        return outline.titles().stream().flatMap(row -> row.cells().stream()).anyMatch(Cells::isGarbled)
                ? Optional.of(NOT_UTF_8)
                : Optional.empty();
    }

    private Optional<StoredArray> column(String name, Predicate<String> isWanted) throws FormatException {
        for (Row header : headers) {
            int[] columns = IntStream.range(rows.firstColumn(), rows.endColumn())
                    .filter(column -> isWanted.test(header.cell(column)))
                    .toArray();
            if (columns.length > 1) {
                throw FormatException.sameName(columns.length, name, columns[0] - rows.firstColumn());
            }
            if (columns.length == 1) {
                int position = outline.headers().indexOf(header);
                if (position >= 0 && position < outline.headers().size() - 1 && !outline.allowsUnits()) {
                    throw notANumber(outline.headers().get(position + 1), columns[0]);
                }
                return Optional.of(new Part(name, columns[0]));
            }
        }
        return Optional.empty();
    }

    private List<StoredArray> namedColumns() {
        return IntStream.range(rows.firstColumn(), rows.endColumn())
                .filter(column -> !name(column).isEmpty())
                .<StoredArray>mapToObj(column -> new Part(name(column), column))
                .toList();
    }

    private String name(int column) {
        List<Row> likeliestFirst = outline.allowsUnits() ? headers : headers.reversed();
        // Names come before units, but after a row that names groups of columns.
        return likeliestFirst.stream()
                .filter(row -> IntStream.range(rows.firstColumn() + 1, rows.endColumn())
                        .noneMatch(at -> row.cell(at).isEmpty()))
                .findFirst()
                .or(() -> likeliestFirst.stream().findFirst())
                .map(row -> row.cell(column))
                .orElse("");
    }

    /** Lines such as 1,5 under a single word are one column with its name, or two columns with a title. */
    private boolean mayHaveDecimalCommas() {
        if (separator != Separator.COMMA
                || outline.width() != 2
                || !outline.headers().isEmpty()) {
            return false;
        }
        List<Row> titles = outline.titles();
        boolean isNamed = !titles.isEmpty()
                && titles.getLast().width() == 1
                && !Cells.isValue(titles.getLast().cell(0))
                && titles.getLast().line() + 1 == outline.firstLine();
        boolean hasLeadingZeros =
                outline.data().stream().anyMatch(row -> row.cell(1).matches("0\\d+"));
        return (isNamed || hasLeadingZeros)
                && outline.data().stream()
                        .allMatch(row -> String.join(",", row.cells()).matches("-?\\d+(,\\d+)?"));
    }

    private Survey survey() throws IOException {
        if (survey == null) {
            List<ColumnType> types = Stream.generate(ColumnType::new)
                    .limit(headers.isEmpty() ? 0 : rows.endColumn())
                    .toList();
            DoubtfulEnds ends = new DoubtfulEnds(outline);
            long count = rows.forEach((_, row) -> {
                ends.note(row);
                for (int column = 0; column < types.size(); column++) {
                    types.get(column).note(row.cell(column));
                }
            });
            survey = new Survey(count, types, ends);
        }
        return survey;
    }

    private Map<Integer, FormatException> faults() throws IOException {
        if (faults == null) {
            Map<Integer, FormatException> found = new HashMap<>();
            rows.forEach((_, row) -> {
                for (int column = rows.firstColumn(); column < rows.endColumn(); column++) {
                    if (!found.containsKey(column)
                            && !Cells.isValue(row.cell(column))
                            && !Times.isOne(row.cell(column))) {
                        found.put(column, notANumber(row, column));
                    }
                }
            });
            faults = found;
        }
        return faults;
    }

    /** Columns are positions in a row's cells. */
    private Tensor read(Span wanted, Span columns, ElementType type) throws IOException {
        MemorySegment values = memory.allocate(wanted.count() * columns.count() * type.bytes());
        BitSet withTimes = new BitSet();
        BitSet withNumbers = new BitSet();
        DecimalMarks marks = new DecimalMarks(separator, outline.data());
        rows.forEach((number, row) -> {
            if (wanted.contains(number)) {
                long at = (number - wanted.first()) / wanted.step() * columns.count();
                for (long i = 0; i < columns.count(); i++) {
                    int column = (int) (columns.first() + i * columns.step());
                    String cell = row.cell(column);
                    boolean isTime = !Cells.isValue(cell);
                    if (isTime) {
                        values.setAtIndex(
                                ValueLayout.JAVA_DOUBLE,
                                at + i,
                                Times.seconds(cell).orElseThrow(() -> notANumber(row, column)));
                    }
                    if (isTime || !Cells.isMissing(cell)) {
                        (isTime ? withTimes : withNumbers).set(column);
                    }
                    if (withTimes.get(column) && (withNumbers.get(column) || !type.isReal())) {
                        throw FormatException.notRead("line " + row.line() + " has '" + Cells.shown(cell)
                                + "' in a column that mixes times and numbers");
                    }
                    if (isTime) {
                        continue;
                    }
                    marks.note(cell, row.line());
                    if (type.isReal()) {
                        values.setAtIndex(ValueLayout.JAVA_DOUBLE, at + i, Cells.value(cell));
                    } else {
                        values.setAtIndex(ValueLayout.JAVA_LONG, at + i, integer(row, column));
                    }
                }
            }
        });
        marks.check();
        return Tensor.of(values, type, wanted.count(), columns.count());
    }

    private long integer(Row row, int column) throws FormatException {
        if (Cells.isMissing(row.cell(column))) {
            throw FormatException.nanInIntegers("line " + row.line(), name(column));
        }
        return Cells.integer(row.cell(column)).longValue();
    }

    private FormatException notANumber(Row row, int column) {
        String name = outline.headers().contains(row) ? "" : name(column);
        return FormatException.notRead("line " + row.line() + " has the text '" + Cells.shown(row.cell(column))
                + "' in column " + (name.isEmpty() ? String.valueOf(column + 1) : "'" + name + "'")
                + ", where a number belongs" + (Cells.isGarbled(row.cell(column)) ? "; " + NOT_UTF_8 : ""));
    }

    /** One column, or for a negative one the whole table. */
    private final class Part implements StoredArray {
        private final String name;
        private final int column;

        Part(String name, int column) {
            this.name = name;
            this.column = column;
        }

        @Override
        public String name() {
            return name;
        }

        @Override
        public Description describe() throws IOException {
            if (Cells.isGarbled(name)) {
                throw FormatException.notRead(NOT_UTF_8);
            }
            for (int at = column < 0 ? rows.firstColumn() : column;
                    at < (column < 0 ? rows.endColumn() : column + 1);
                    at++) {
                FormatException fault = faults().get(at);
                if (fault != null) {
                    throw fault;
                }
            }
            return new Description(type(), shape());
        }

        private ElementType type() throws IOException {
            return column < 0 ? ElementType.F64 : survey().types().get(column).type();
        }

        @Override
        public void checkOpenEnds(boolean isStartOpen, boolean isEndOpen) throws IOException {
            survey().ends().check(isStartOpen, isEndOpen);
        }

        @Override
        public List<Long> shape() throws IOException {
            if (mayHaveDecimalCommas()) {
                throw new FormatException("the comma in line " + outline.firstLine() + " may be a decimal mark or"
                        + " separate two columns; give each column a name in a header, and read it by that name");
            }
            long count = survey().rowCount();
            return column < 0 ? List.of(count, (long) rows.width()) : List.of(count);
        }

        @Override
        public Tensor read(List<Span> part) throws IOException {
            if (column >= 0) {
                return Table.this
                        .read(part.getFirst(), new Span(column, 1, 1), type())
                        .select(1, 0);
            }
            Span columns = part.getLast();
            return Table.this.read(
                    part.getFirst(),
                    new Span(rows.firstColumn() + columns.first(), columns.count(), columns.step()),
                    type());
        }
    }
}
