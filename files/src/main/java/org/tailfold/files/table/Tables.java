package org.tailfold.files.table;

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
public final class Tables implements InputFormat {
    @Override
    public List<String> extensions() {
        return List.of(".csv", ".tsv", ".txt", ".dat");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.TEXT);
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws IOException {
        return Table.open(file, memory).arrays();
    }

    @Override
    public Optional<StoredArray> named(String name, MemorySegment file, FileMemory memory) throws IOException {
        return Table.open(file, memory).column(name);
    }

    @Override
    public Optional<String> whyNamesDiffer(MemorySegment file, FileMemory memory) throws IOException {
        return Table.open(file, memory).whyNamesDiffer();
    }
}
