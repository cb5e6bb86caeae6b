package org.tailfold.files.parquet;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;

/** The arrays that a file's columns make. */
final class ParquetTable {
    private final long rows;
    private final List<Column> columns;
    private final List<Column> data;
    private final FileMemory memory;

    private ParquetTable(long rows, List<Column> columns, FileMemory memory) {
        this.rows = rows;
        this.columns = columns;
        this.data = columns.stream().filter(column -> !column.isRowLabels()).toList();
        this.memory = memory;
    }

    static ParquetTable open(MemorySegment file, FileMemory memory) throws IOException {
        Footer footer = Footer.of(file);
        return new ParquetTable(footer.rows(), footer.columns(), memory);
    }

    /** The whole table, and then each named column. */
    List<StoredArray> arrays() {
        List<StoredArray> arrays = new ArrayList<>(List.of(new Whole()));
        columns.stream()
                .filter(column -> !column.name().isEmpty())
                .map(One::new)
                .forEach(arrays::add);
        return arrays;
    }

    /** A name that holds a dot comes before a struct's field, and the same letter case before any other. */
    Optional<StoredArray> column(String name) throws FormatException {
        List<Column> found = Stream.<Predicate<Column>>of(
                        column -> column.name().equals(name) && !column.isField(),
                        column -> column.name().equals(name),
                        column -> column.name().equalsIgnoreCase(name))
                .map(isWanted -> columns.stream().filter(isWanted).toList())
                .filter(matches -> !matches.isEmpty())
                .findFirst()
                .orElse(List.of());
        if (found.size() > 1) {
            throw FormatException.sameName(found.size(), name, data.indexOf(found.getFirst()));
        }
        return found.stream().<StoredArray>map(One::new).findFirst();
    }

    private final class One implements StoredArray {
        private final Column column;

        One(Column column) {
            this.column = column;
        }

        @Override
        public String name() {
            return column.name();
        }

        @Override
        public Description describe() throws IOException {
            return new Description(column.type(), List.of(rows));
        }

        @Override
        public Tensor read(List<Span> part) throws IOException {
            Span wanted = part.getFirst();
            ElementType type = column.type();
            MemorySegment values = memory.allocate(wanted.count() * type.bytes());
            column.read(wanted, type, values);
            return Tensor.of(values, type, wanted.count());
        }
    }

    private final class Whole implements StoredArray {
        @Override
        public String name() {
            return "";
        }

        @Override
        public Description describe() throws FormatException {
            for (Column column : data) {
                column.requireNumbers();
            }
            return new Description(ElementType.F64, shape());
        }

        @Override
        public List<Long> shape() {
            return List.of(rows, (long) data.size());
        }

        @Override
        public Tensor read(List<Span> part) throws IOException {
            Span wanted = part.getFirst();
            List<Column> chosen = new ArrayList<>();
            for (int at = 0; at < data.size(); at++) {
                if (part.getLast().contains(at)) {
                    data.get(at).requireNumbers();
                    chosen.add(data.get(at));
                }
            }
            long bytes = wanted.count() * Double.BYTES;
            MemorySegment values = memory.allocate(bytes * chosen.size());
            for (int at = 0; at < chosen.size(); at++) {
                chosen.get(at).read(wanted, ElementType.F64, values.asSlice(at * bytes));
            }
            return Tensor.of(values, ElementType.F64, chosen.size(), wanted.count())
                    .transpose();
        }
    }
}
