package org.tailfold.files.hdf5;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.StoredArray;

/** netCDF-4, whose variables are HDF5's datasets. It is not written. */
public final class NetCdf implements InputFormat {
    @Override
    public List<String> extensions() {
        return List.of(".nc", ".nc4");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.HDF5, Content.UNKNOWN);
    }

    @Override
    public boolean hasTypedScalars() {
        return true;
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws IOException {
        return Hdf5File.open(file, memory).datasets();
    }

    @Override
    public Optional<StoredArray> named(String name, MemorySegment file, FileMemory memory) throws IOException {
        return Hdf5File.open(file, memory).dataset(name);
    }
}
