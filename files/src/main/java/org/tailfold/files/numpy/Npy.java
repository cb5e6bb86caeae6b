package org.tailfold.files.numpy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import org.tailfold.Output;
import org.tailfold.files.format.Blueprint;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.MappedFormat;
import org.tailfold.files.format.SavedArray;
import org.tailfold.files.format.SegmentStream;
import org.tailfold.files.format.StoredArray;

/** One array after a header. It is read in place, and computed in place. */
public final class Npy implements InputFormat, MappedFormat {
    @Override
    public List<String> extensions() {
        return List.of(".npy");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.NPY, Content.UNKNOWN);
    }

    @Override
    public boolean hasTypedScalars() {
        return true;
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws IOException {
        try {
            return arrays("", file, memory);
        } catch (FormatException refusal) {
            if (refusal.isDamage()) {
                throw refusal;
            }
            return List.of(StoredArray.refused("", refusal));
        }
    }

    static List<StoredArray> arrays(String name, MemorySegment bytes, FileMemory memory) throws IOException {
        NpyHeader header = NpyHeader.read(new SegmentStream(bytes));
        return header.arrays(header.encoding().stored(name, bytes.asSlice(header.bytes()), memory), memory);
    }

    @Override
    public void checkNames(List<String> names) throws FormatException {
        if (names.size() != 1) {
            throw new FormatException("an .npy file holds one output, but the formula has " + names.size() + " ("
                    + String.join(", ", names) + "); write an .npz");
        }
    }

    @Override
    public Blueprint layOut(List<Output> outputs) throws FormatException {
        SavedArray array = SavedArray.of(outputs.getFirst());
        Blueprint file = new Blueprint();
        file.add(NpyHeader.encode(array.type(), array.shape()));
        file.add(array, false);
        return file;
    }
}
