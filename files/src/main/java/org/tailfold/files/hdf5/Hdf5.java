package org.tailfold.files.hdf5;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.tailfold.Output;
import org.tailfold.files.format.Blueprint;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.MappedFormat;
import org.tailfold.files.format.SavedArray;
import org.tailfold.files.format.StoredArray;

/** Datasets by their paths, as h5py shows them. */
public final class Hdf5 implements InputFormat, MappedFormat {
    @Override
    public List<String> extensions() {
        return List.of(".h5", ".hdf5", ".hdf");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.HDF5, Content.MAT73, Content.UNKNOWN);
    }

    @Override
    public boolean hasTypedScalars() {
        return true;
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws IOException {
        return Hdf5File.open(file, memory).datasets();
    }

    /** Looks only along the path, since a file may hold very many datasets. */
    @Override
    public Optional<StoredArray> named(String name, MemorySegment file, FileMemory memory) throws IOException {
        return Hdf5File.open(file, memory).dataset(name);
    }

    @Override
    public boolean mayLoseArraysOf(MemorySegment file) {
        return !Hdf5Layout.isLayoutOf(file);
    }

    @Override
    public Blueprint layOut(List<Output> outputs) throws FormatException {
        Blueprint file = new Blueprint();
        Hdf5Layout layout = new Hdf5Layout(file, List.of("r", "i"));
        for (SavedArray array : SavedArray.withAxes(outputs)) {
            file.align(Blueprint.ALIGNMENT);
            layout.add(array.name(), array.type(), array.shape(), file.add(array, false), List.of());
        }
        layout.finish();
        return file;
    }
}
