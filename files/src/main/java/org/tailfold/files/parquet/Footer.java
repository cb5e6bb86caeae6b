package org.tailfold.files.parquet;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.hardwood.internal.thrift.FileMetaDataReader;
import dev.hardwood.metadata.ColumnMetaData;
import dev.hardwood.metadata.FileMetaData;
import dev.hardwood.metadata.RowGroup;
import dev.hardwood.schema.ColumnSchema;
import dev.hardwood.schema.FileSchema;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FormatException;

/** What the end of a file says of it. A list or a map is one column, however many it is stored as. */
record Footer(long rows, List<Column> columns) {
    private static final int SIGNATURE = 4;
    private static final int TAIL = Integer.BYTES + SIGNATURE;

    static Footer of(MemorySegment file) throws FormatException {
        long end = file.byteSize() - TAIL;
        String signature = end < SIGNATURE ? "" : Content.text(file, end + Integer.BYTES, SIGNATURE);
        if (signature.equals("PARE")) {
            throw Parsing.encrypted();
        }
        if (!signature.equals("PAR1")) {
            throw new FormatException("it is truncated, or was never closed: it does not end with a Parquet footer");
        }
        return Parsing.of("its footer", () -> {
            int length = file.get(JAVA_INT_UNALIGNED.withOrder(LITTLE_ENDIAN), end);
            return of(FileMetaDataReader.read(new Thrift(file.asSlice(end - length, length))), file);
        });
    }

    private static Footer of(FileMetaData metadata, MemorySegment file) throws IOException {
        Parsing.require(metadata.numRows()
                == metadata.rowGroups().stream().mapToLong(RowGroup::numRows).reduce(0, Math::addExact));
        Map<List<String>, Long> durations = ArrowSchema.durations(metadata.keyValueMetadata());
        List<Column> columns = new ArrayList<>();
        for (ColumnSchema schema :
                FileSchema.fromSchemaElements(metadata.schema()).getColumns()) {
            Column column = new Column(
                    schema,
                    Meaning.of(schema, durations.get(schema.fieldPath().elements())),
                    schema.maxRepetitionLevel() > 0 ? List.of() : chunks(metadata, schema),
                    file);
            if (schema.maxRepetitionLevel() == 0
                    || columns.isEmpty()
                    || !columns.getLast().name().equals(column.name())) {
                columns.add(column);
            }
        }
        return new Footer(metadata.numRows(), columns);
    }

    /** The counts are compared before any memory is taken for them. */
    private static List<ColumnMetaData> chunks(FileMetaData metadata, ColumnSchema schema) throws IOException {
        List<ColumnMetaData> chunks = new ArrayList<>();
        for (RowGroup group : metadata.rowGroups()) {
            ColumnMetaData chunk = group.columns().get(schema.columnIndex()).metaData();
            Parsing.require(
                    group.numRows() >= 0 && chunk.numValues() == group.numRows() && chunk.type() == schema.type());
            chunks.add(chunk);
        }
        return chunks;
    }
}
