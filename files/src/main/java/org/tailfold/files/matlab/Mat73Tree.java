package org.tailfold.files.matlab;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.hdf5.Hdf5File;
import org.tailfold.files.hdf5.Hdf5Object;

/**
 * The structs and cells of version 7.3. A struct is a group, and a cell a dataset of references. In an array of structs, each field
 * is a dataset of references that has no class.
 */
final class Mat73Tree {
    private final Search search;
    private final Hdf5File file;
    private final List<StoredArray> arrays = new ArrayList<>();

    /** References may lead round in circles, but a sound file has fewer parts than this. */
    private long partsLeft;

    Mat73Tree(Search search, Hdf5File file, long fileBytes) {
        this.search = search;
        this.file = file;
        this.partsLeft = fileBytes;
    }

    List<StoredArray> variables() throws IOException {
        for (String name : file.names(file.root())) {
            // #refs# and #subsystem# hold the insides of cells and objects.
            if (!name.startsWith("#") && search.enters(name)) {
                try {
                    walk(name, file.member(file.root(), name), 0);
                } catch (FormatException refusal) {
                    if (!search.equals(Search.ALL)) {
                        throw refusal;
                    }
                    arrays.add(StoredArray.refused(name, refusal));
                }
            }
        }
        return arrays;
    }

    private void walk(String path, long address, int depth) throws IOException {
        Search.checkDepth(depth);
        Hdf5Object object = file.object(address);
        String className = object.attribute(Mat73.CLASS).orElse("struct");
        if (className.equals("cell") && object.hasReferences()) {
            walkAll(path, object, element -> path + "." + element, depth);
        } else if (className.equals("struct")
                && object.isGroup()
                && !file.names(address).isEmpty()) {
            for (String field : file.names(address)) {
                long member = file.member(address, field);
                Hdf5Object values = file.object(member);
                if (values.hasReferences() && values.attribute(Mat73.CLASS).isEmpty()) {
                    walkAll(path, values, element -> path + "." + element + "." + field, depth);
                } else {
                    enter(search.prefix(path, 0, 1) + field, member, depth);
                }
            }
        } else {
            try {
                arrays.add(Mat73.array(path, object));
            } catch (FormatException refusal) {
                arrays.add(StoredArray.refused(path, refusal));
            }
        }
    }

    /** HDF5's order of the references is MATLAB's order of the elements. */
    private void walkAll(String path, Hdf5Object object, IntFunction<String> paths, int depth) throws IOException {
        StoredArray references = object.references(path);
        spend(references.shape().stream().mapToDouble(Long::doubleValue).reduce(1, (a, b) -> a * b));
        long[] addresses = references.read(Span.whole(references.shape())).toLongArray();
        for (int element = 0; element < addresses.length; element++) {
            enter(paths.apply(element), addresses[element], depth);
        }
    }

    private void enter(String path, long address, int depth) throws IOException {
        spend(1);
        if (search.enters(path)) {
            walk(path, address, depth + 1);
        }
    }

    private void spend(double parts) throws FormatException {
        if (parts > (double) Math.min(partsLeft, Integer.MAX_VALUE / 2)) {
            throw new FormatException("it is damaged: its structs and cells have more parts than it has room for");
        }
        partsLeft -= (long) parts;
    }
}
