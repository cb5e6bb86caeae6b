package org.tailfold.files.matlab;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.Blueprint;
import org.tailfold.files.format.Bytes;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.SavedArray;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.hdf5.Hdf5File;
import org.tailfold.files.hdf5.Hdf5Layout;
import org.tailfold.files.hdf5.Hdf5Layout.Attribute;
import org.tailfold.files.hdf5.Hdf5Object;

/** Version 7.3: HDF5 after MATLAB's header. A dataset's axes are reversed, and an attribute names its class. */
final class Mat73 {
    private static final int VERSION = 0x200;
    private static final int USER_BLOCK = 512;
    private static final int MOST_AXES = 32;
    static final String CLASS = "MATLAB_class";
    /** Marks a dataset that holds the dimensions of an empty array. */
    static final String EMPTY = "MATLAB_empty";

    private Mat73() {}

    static List<StoredArray> variables(Search search, MemorySegment bytes, FileMemory memory) throws IOException {
        return new Mat73Tree(search, Hdf5File.open(bytes, memory), bytes.byteSize()).variables();
    }

    /** One that has no parts. */
    static StoredArray array(String name, Hdf5Object object) throws IOException {
        if (object.attribute("MATLAB_sparse").isPresent()) {
            throw FormatException.unsupported("sparse");
        }
        String className = object.attribute(CLASS).orElse(object.isGroup() ? "struct" : "");
        MatClass numeric =
                MatClass.find(known -> known.matlabName().equals(className)).orElse(null);
        if (className.equals("canonical empty")) {
            numeric = MatClass.DOUBLE;
        }
        if (numeric == null && !className.isEmpty()) {
            throw FormatException.unsupported(
                    switch (className) {
                        case "char" -> "text (char)";
                        case "cell", "struct" -> "empty " + className;
                        default -> className;
                    });
        }
        StoredArray dataset = object.dataset(name);
        StoredArray.Description stored = dataset.describe();
        if (numeric != null && object.attribute(EMPTY).isPresent()) {
            return empty(name, numeric.type, dataset);
        }
        boolean isLogical = numeric == MatClass.LOGICAL && stored.type().bytes() == 1;
        return new Transposed(dataset, isLogical ? ElementType.BOOL : stored.type());
    }

    private static StoredArray empty(String name, ElementType type, StoredArray dimensions) throws IOException {
        List<Long> stored = dimensions.shape();
        List<Long> shape = stored.size() == 1 && stored.getFirst() <= MOST_AXES
                ? Arrays.stream(dimensions.read(Span.whole(stored)).parts().toDoubleArray())
                        .mapToObj(length -> (long) length)
                        .toList()
                : List.of();
        if (!shape.contains(0L) || shape.stream().anyMatch(length -> length < 0)) {
            throw new FormatException("it is damaged: " + name + " is marked as empty, but is not");
        }
        return StoredArray.of(
                name, type, shape, () -> ArrayEncoding.rowMajor(type, shape).view(MemorySegment.ofArray(new long[0])));
    }

    private record Transposed(StoredArray dataset, ElementType type) implements StoredArray {
        @Override
        public String name() {
            return dataset.name();
        }

        @Override
        public Description describe() throws IOException {
            return new Description(type, dataset.shape().reversed());
        }

        @Override
        public Tensor read(List<Span> part) throws IOException {
            Tensor view = dataset.read(part.reversed()).transpose();
            return Tensor.strided(view.segment(), type, view.shape(), view.strides(), view.offset());
        }
    }

    static Blueprint layOut(List<SavedArray> arrays) throws FormatException {
        Blueprint file = new Blueprint();
        file.add(Mat5Layout.fileHeader(
                "MATLAB 7.3 MAT-file, written by Tailfold, HDF5 schema 1.00 .", VERSION, ByteOrder.LITTLE_ENDIAN));
        file.align(USER_BLOCK);
        Hdf5Layout layout = new Hdf5Layout(file, List.of("real", "imag"));
        for (SavedArray array : arrays) {
            List<Long> dimensions = Mat.dimensions(array);
            List<Attribute> attributes = new ArrayList<>();
            attributes.add(Attribute.text(CLASS, MatClass.of(array.type()).matlabName()));
            boolean isLogical = array.type() == ElementType.BOOL;
            if (isLogical) {
                attributes.add(Attribute.one("MATLAB_int_decode", ElementType.I32));
            }
            file.align(Blueprint.ALIGNMENT);
            long at = file.add(array, true);
            if (array.bytes() > 0) {
                layout.add(
                        array.name(), isLogical ? ElementType.U8 : array.type(), dimensions.reversed(), at, attributes);
            } else {
                Bytes lengths = new Bytes(ByteOrder.nativeOrder());
                dimensions.forEach(lengths::u64);
                file.add(lengths.toArray());
                attributes.add(Attribute.one(EMPTY, ElementType.U8));
                layout.add(array.name(), ElementType.U64, List.of((long) dimensions.size()), at, attributes);
            }
        }
        layout.finish();
        return file;
    }
}
