package org.tailfold.files.parquet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.hardwood.metadata.ColumnMetaData;
import dev.hardwood.metadata.Statistics;
import dev.hardwood.schema.ColumnSchema;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.ElementType;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Interrupts;
import org.tailfold.files.format.Span;

/** One column, with a chunk in each row group. */
final class Column {
    private static final long LARGEST_IN_F64 = 1L << 53;
    /** The groups that writers put between a list or a map and its values. */
    private static final Set<String> WRAPPERS = Set.of("list", "array", "bag", "key_value", "map");

    private interface Visitor {
        /** {@code at} counts the rows that are wanted. The number is as {@link Meaning.Numbers} carries it. */
        void visit(long at, boolean isNull, long number) throws FormatException;
    }

    private final String name;
    private final ColumnSchema schema;
    private final Meaning meaning;
    private final List<ColumnMetaData> chunks;
    private final MemorySegment file;
    private @Nullable ElementType type;

    Column(ColumnSchema schema, Meaning meaning, List<ColumnMetaData> chunks, MemorySegment file) {
        List<String> path = schema.fieldPath().elements();
        int end = 1;
        while (end < path.size() && !(schema.maxRepetitionLevel() > 0 && WRAPPERS.contains(path.get(end)))) {
            end++;
        }
        this.name = String.join(".", path.subList(0, end));
        this.schema = schema;
        this.meaning = meaning;
        this.chunks = chunks;
        this.file = file;
    }

    String name() {
        return name;
    }

    /** Whether it lies in a struct. */
    boolean isField() {
        return schema.fieldPath().elements().size() > 1;
    }

    /** pandas adds such a column unasked, once rows have been filtered or sorted. */
    boolean isRowLabels() {
        return name.matches("__index_level_\\d+__|__null_dask_index__");
    }

    void requireNumbers() throws FormatException {
        numbers();
    }

    private Meaning.Numbers numbers() throws FormatException {
        return switch (meaning) {
            case Meaning.Numbers numbers -> numbers;
            case Meaning.Other(String kind) ->
                throw FormatException.notRead(
                        "column '" + name + "' holds " + kind + " data; only numbers, bools and times are read");
        };
    }

    /** The stored one; but integers and bools with nulls are f64, unless that would round them. */
    ElementType type() throws IOException {
        if (type == null) {
            ElementType stored = numbers().type();
            type = stored.isReal() || !mayHaveNulls() ? stored : surveyed(stored);
        }
        return type;
    }

    private boolean mayHaveNulls() {
        return schema.maxDefinitionLevel() > 0 && !chunks.stream().allMatch(Column::countsNoNulls);
    }

    private static boolean countsNoNulls(ColumnMetaData chunk) {
        Statistics statistics = chunk.statistics();
        return statistics != null && Objects.equals(statistics.nullCount(), 0L);
    }

    private ElementType surveyed(ElementType stored) throws IOException {
        var survey = new Visitor() {
            boolean hasNulls;
            boolean isPastF64;

            @Override
            public void visit(long at, boolean isNull, long number) {
                hasNulls |= isNull;
                isPastF64 |= number > LARGEST_IN_F64 || number < (stored == ElementType.U64 ? 0 : -LARGEST_IN_F64);
            }
        };
        forEach(new Span(0, chunks.stream().mapToLong(ColumnMetaData::numValues).sum(), 1), survey);
        return survey.hasNulls && !survey.isPastF64 ? ElementType.F64 : stored;
    }

    /** {@code as} is its type, or f64. */
    void read(Span wanted, ElementType as, MemorySegment to) throws IOException {
        Meaning.Numbers numbers = numbers();
        forEach(wanted, (at, isNull, number) -> {
            if (isNull && !as.isReal()) {
                throw mayHaveNulls()
                        ? FormatException.nanInIntegers("row " + (wanted.first() + at * wanted.step()), name)
                        : Parsing.damaged("the count of nulls in column '" + name + "'");
            }
            double real = isNull ? Double.NaN : numbers.toDouble(number);
            switch (as) {
                case F64 -> to.setAtIndex(JAVA_DOUBLE, at, real);
                case F32 -> to.setAtIndex(JAVA_FLOAT, at, (float) real);
                case F16 -> to.setAtIndex(JAVA_SHORT, at, Float.floatToFloat16((float) real));
                case BOOL, I8, U8 -> to.set(JAVA_BYTE, at, (byte) number);
                case I16, U16 -> to.setAtIndex(JAVA_SHORT, at, (short) number);
                case I32, U32 -> to.setAtIndex(JAVA_INT, at, (int) number);
                default -> to.setAtIndex(JAVA_LONG, at, number);
            }
        });
    }

    /** Only the pages that hold a wanted row are decoded. */
    private void forEach(Span wanted, Visitor visitor) throws IOException {
        String what = "a page of column '" + name + "'";
        long at = 0;
        long row = wanted.first();
        long start = 0;
        for (ColumnMetaData chunk : chunks) {
            Pages pages = new Pages(file, chunk, new Values(schema, numbers()));
            long end = start + chunk.numValues();
            while (at < wanted.count() && row < end) {
                Interrupts.check();
                int count = Parsing.of(what, pages::next);
                if (row < start + count) {
                    Values.Page page = Parsing.of(what, pages::decode);
                    for (; at < wanted.count() && row < start + count; at++, row += wanted.step()) {
                        int i = (int) (row - start);
                        visitor.visit(at, page.isNull(i), page.number(i));
                    }
                }
                start += count;
            }
            start = end;
        }
    }
}
