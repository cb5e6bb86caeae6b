package org.tailfold.files.matlab;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.tailfold.Axis;
import org.tailfold.ElementType;
import org.tailfold.Output;
import org.tailfold.files.format.Blueprint;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.MappedFormat;
import org.tailfold.files.format.SavedArray;
import org.tailfold.files.format.StoredArray;
import org.tailfold.files.hdf5.Hdf5Layout;

/** Reads each version by its content. Writes version 5, or 7.3 where an array is too large for that. */
public final class Mat implements InputFormat, MappedFormat {
    /** MATLAB loads no variable of 2 GiB from version 5, its header included. Tests lower it. */
    private static final String LIMIT_PROPERTY = "tailfold.mat.largestVersion5";

    private static final long LARGEST_IN_VERSION_5 = (1L << 31) - 4096;
    private static final long LARGEST_EXACT_DOUBLE = 1L << 53;
    private static final Pattern NAME = Pattern.compile("[A-Za-z]\\w{0,62}");
    private static final Set<String> KEYWORDS = Set.of(
            ("break case catch classdef continue else elseif end for function global if otherwise parfor persistent"
                            + " return spmd switch try while")
                    .split(" "));

    @Override
    public List<String> extensions() {
        return List.of(".mat");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.MAT5, Content.MAT73, Content.UNKNOWN);
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws IOException {
        return arrays(Search.ALL, file, memory);
    }

    @Override
    public Optional<StoredArray> named(String name, MemorySegment file, FileMemory memory) throws IOException {
        return arrays(new Search(name), file, memory).stream()
                .filter(array -> array.name().equals(name))
                .findFirst();
    }

    private static List<StoredArray> arrays(Search search, MemorySegment file, FileMemory memory) throws IOException {
        return switch (Content.of(file)) {
            case MAT5 -> Mat5.variables(search, file, memory);
            case MAT73 -> Mat73.variables(search, file, memory);
            default -> Mat4.variables(file, memory);
        };
    }

    @Override
    public void checkNames(List<String> names) throws FormatException {
        for (String name : names) {
            checkName(name, "the output");
        }
    }

    @Override
    public boolean mayLoseArraysOf(MemorySegment file) {
        return !Mat5Layout.isLayoutOf(file) && !Hdf5Layout.isLayoutOf(file);
    }

    @Override
    public Blueprint layOut(List<Output> outputs) throws FormatException {
        List<SavedArray> arrays = variables(outputs);
        long limit = Long.getLong(LIMIT_PROPERTY, LARGEST_IN_VERSION_5);
        return arrays.stream().allMatch(array -> array.bytes() <= limit) ? Mat5Layout.of(arrays) : Mat73.layOut(arrays);
    }

    /** The outputs and their axes, as MATLAB gets them. */
    public static List<SavedArray> variables(List<Output> outputs) throws FormatException {
        List<SavedArray> arrays = new ArrayList<>();
        for (SavedArray array : SavedArray.withAxes(outputs)) {
            checkName(array.name(), "the output or its index");
            arrays.add(withRealAxis(array));
        }
        return arrays;
    }

    /** MATLAB has no fewer than two axes: a scalar is 1×1, and a vector a column. */
    static List<Long> dimensions(SavedArray array) {
        List<Long> dimensions = new ArrayList<>(array.shape());
        while (dimensions.size() < 2) {
            dimensions.add(1L);
        }
        return dimensions;
    }

    /** In MATLAB an integer divided by a sampling rate is rounded, so axis values are doubles where those are exact. */
    private static SavedArray withRealAxis(SavedArray array) {
        Axis axis = array.axis();
        if (axis == null
                || !isExact(axis.start())
                || (axis.length() > 0 && !isExact(axis.valueAt(axis.length() - 1)))) {
            return array;
        }
        return new SavedArray(array.name(), ElementType.F64, array.shape(), axis);
    }

    private static boolean isExact(long value) {
        return -LARGEST_EXACT_DOUBLE <= value && value <= LARGEST_EXACT_DOUBLE;
    }

    private static void checkName(String name, String owner) throws FormatException {
        if (KEYWORDS.contains(name)) {
            throw new FormatException("the name " + name + " is a keyword in MATLAB; rename " + owner);
        }
        if (!NAME.matcher(name).matches()) {
            throw new FormatException("MATLAB cannot load the name " + name + ": it takes an ASCII letter, then up to"
                    + " 62 ASCII letters, digits or _; rename " + owner + ", or write .h5 or .npz");
        }
    }
}
