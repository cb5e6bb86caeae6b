package org.tailfold.files.parquet;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.StoredArray;

/** A table: whole as f64 [rows, columns], or one column by its name. */
public final class Parquet implements InputFormat {
    @Override
    public List<String> extensions() {
        return List.of(".parquet", ".pq");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.PARQUET, Content.UNKNOWN);
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws IOException {
        return ParquetTable.open(file, memory).arrays();
    }

    @Override
    public Optional<StoredArray> named(String name, MemorySegment file, FileMemory memory) throws IOException {
        return ParquetTable.open(file, memory).column(name);
    }
}
