package org.tailfold.files.numpy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tailfold.Output;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.OutputFormat;
import org.tailfold.files.format.PartialFile;
import org.tailfold.files.format.SegmentStream;
import org.tailfold.files.format.StoredArray;

/** One array after a header. It is read in place, and computed in place. */
public final class Npy implements InputFormat, OutputFormat {
    @Override
    public List<String> extensions() {
        return List.of(".npy");
    }

    @Override
    public List<StoredArray> arrays(Path file, FileMemory memory) {
        return List.of(new StoredArray("", () -> read(memory.map(file), memory)));
    }

    static Tensor read(MemorySegment bytes, FileMemory memory) throws IOException {
        NpyHeader header = NpyHeader.read(new SegmentStream(bytes));
        return header.encoding().read(bytes.asSlice(header.bytes()), memory);
    }

    @Override
    public void checkNames(List<String> names) throws FormatException {
        if (names.size() != 1) {
            throw new FormatException("an .npy file holds one output, but the formula has " + names.size() + " ("
                    + String.join(", ", names) + "); write an .npz");
        }
    }

    @Override
    public Writer writer(List<Output> outputs, PartialFile file) {
        return new MappedWriter(outputs.getFirst(), file);
    }

    private static final class MappedWriter implements Writer {
        private final Output output;
        private final PartialFile file;
        private @Nullable Tensor target;

        MappedWriter(Output output, PartialFile file) {
            this.output = output;
            this.file = file;
        }

        @Override
        public Map<String, Tensor> targets() throws IOException {
            return output.isShapeKnown() ? Map.of(output.name(), target(output)) : Map.of();
        }

        @Override
        public void write(Results results) throws IOException {
            Tensor result = results.get(output.name());
            if (!result.equals(target)) {
                result.copyTo(target(results.outputs().getFirst()));
            }
        }

        private Tensor target(Output shaped) throws IOException {
            if (target == null) {
                byte[] header = NpyHeader.encode(shaped.type(), shaped.shape());
                MemorySegment bytes =
                        file.map(header.length + Math.min(shaped.bytes(), Long.MAX_VALUE - header.length));
                bytes.copyFrom(MemorySegment.ofArray(header));
                target = Tensor.of(bytes.asSlice(header.length), shaped.type(), shaped.shape());
            }
            return target;
        }
    }
}
