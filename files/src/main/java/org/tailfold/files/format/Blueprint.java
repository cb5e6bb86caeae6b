package org.tailfold.files.format;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tailfold.Tensor;

/** A file laid out before its arrays are computed: a place for each, and the bytes around them. Gaps are zeros. */
public final class Blueprint {
    /** A cache line, and the widest vector. */
    public static final int ALIGNMENT = 64;

    private static final long LARGEST_FILE = 1L << 62;

    /** A step that follows the arrays' values, such as a checksum. */
    public interface Finish {
        void apply(MemorySegment file) throws IOException;
    }

    /** @param distance from the real parts to the imaginary parts, where those lie apart, or else 0 */
    record Place(SavedArray array, long at, boolean columnMajor, long distance) {
        Tensor in(MemorySegment file) {
            ArrayEncoding encoding =
                    new ArrayEncoding(array.type(), ByteOrder.nativeOrder(), array.shape(), columnMajor);
            return distance == 0
                    ? encoding.view(file.asSlice(at, array.bytes()))
                    : encoding.viewApart(file.asSlice(at, distance + array.bytes() / 2), distance);
        }

        /** The result's own memory, if a channel can write it here as it is. */
        Optional<MemorySegment> bytesOf(Tensor result) {
            boolean isReady = distance == 0
                    && result.size() > 0
                    && !result.isResident()
                    && result.segment().isNative()
                    && (columnMajor ? result.transpose() : result).isRowMajor();
            return isReady
                    ? Optional.of(result.segment()
                            .asSlice(
                                    result.parts().offset()
                                            * array.type().partType().bytes(),
                                    array.bytes()))
                    : Optional.empty();
        }
    }

    private final List<Place> places = new ArrayList<>();
    private final List<Finish> finishes = new ArrayList<>();
    private long size;

    public long size() {
        return size;
    }

    /** Appends bytes, and gives their position. */
    public long add(byte[] bytes) throws FormatException {
        long at = skip(bytes.length);
        put(at, bytes);
        return at;
    }

    /** Appends room for an array in the machine's byte order, and gives its position. */
    public long add(SavedArray array, boolean columnMajor) throws FormatException {
        long at = skip(array.bytes());
        places.add(new Place(array, at, columnMajor, 0));
        return at;
    }

    /** Appends room for a column-major array's real parts, then some bytes, and then room for its imaginary parts. */
    public void addApart(SavedArray array, byte[] between) throws FormatException {
        long at = skip(array.bytes() / 2);
        add(between);
        places.add(new Place(array, at, true, skip(array.bytes() / 2) - at));
    }

    /** Appends zeros, and gives their position. */
    public long skip(long bytes) throws FormatException {
        if (bytes > LARGEST_FILE - size) {
            throw new FormatException("the array is too large for the disk: it needs over " + LARGEST_FILE + " bytes");
        }
        size += bytes;
        return size - bytes;
    }

    public void align(int multiple) throws FormatException {
        skip(Math.floorMod(-size, multiple));
    }

    /** Fills room that was skipped. */
    public void put(long at, byte[] bytes) {
        finishWith(file -> file.asSlice(at).copyFrom(MemorySegment.ofArray(bytes)));
    }

    /** The steps run in the order of these calls, among those of {@link #put} and {@link #add(byte[])}. */
    public void finishWith(Finish step) {
        finishes.add(step);
    }

    List<Place> places() {
        return places;
    }

    void finish(MemorySegment file) throws IOException {
        for (Finish step : finishes) {
            step.apply(file);
        }
    }
}
