package org.tailfold.files.matlab;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.tailfold.files.format.Blueprint;
import org.tailfold.files.format.Bytes;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.SavedArray;

/** Version 5 with no compression, as MATLAB's -v6 writes it. */
final class Mat5Layout {
    private static final String AUTHOR = "MATLAB 5.0 MAT-file, written by Tailfold";
    private static final int HEADER_BYTES = 128;
    private static final int TEXT_BYTES = 116;
    private static final int VERSION = 0x100;
    private static final int ORDER_MARK = ('M' << 8) | 'I';

    private Mat5Layout() {}

    static Blueprint of(List<SavedArray> arrays) throws FormatException {
        Blueprint file = new Blueprint();
        long start = file.skip(HEADER_BYTES);
        for (SavedArray array : largestFirst(arrays)) {
            byte[] header = header(array);
            int parts = array.type().isComplex() ? 2 : 1;
            long partBytes = array.bytes() / parts;
            int padding = Math.floorMod(-partBytes, Mat5.TAG);
            byte[] tag = new Bytes(ByteOrder.nativeOrder())
                    .u32(MatClass.of(array.type()).dataCode, partBytes)
                    .toArray();
            file.add(new Bytes(ByteOrder.nativeOrder())
                    .u32(Mat5.MATRIX, header.length + parts * (Mat5.TAG + partBytes + padding))
                    .add(header)
                    .add(tag)
                    .toArray());
            if (parts == 1) {
                file.add(array, true);
            } else {
                file.addApart(
                        array,
                        Bytes.littleEndian().add(new byte[padding]).add(tag).toArray());
            }
            file.align(Mat5.TAG);
        }
        file.put(start, fileHeader(text(file.size()), VERSION, ByteOrder.nativeOrder()));
        return file;
    }

    /** A program that appends to a file may keep its header, so where that states a size, it must hold. */
    static boolean isLayoutOf(MemorySegment file) {
        String text = Content.text(file, 0, TEXT_BYTES).strip();
        return text.equals(AUTHOR) || text.equals(text(file.byteSize()));
    }

    private static String text(long fileBytes) {
        return AUTHOR + ", " + fileBytes + " bytes";
    }

    static byte[] fileHeader(String text, int version, ByteOrder order) {
        return new Bytes(order)
                .add((text + " ".repeat(TEXT_BYTES - text.length())).getBytes(US_ASCII))
                .u64(0)
                .u16(version, ORDER_MARK)
                .toArray();
    }

    /** The format has no padding, but a first matrix with a name of up to 8 letters starts on a cache line. */
    private static List<SavedArray> largestFirst(List<SavedArray> arrays) {
        List<SavedArray> ordered = new ArrayList<>(arrays);
        ordered.stream()
                .filter(array -> array.axis() == null)
                .max(Comparator.comparingLong(SavedArray::bytes))
                .ifPresent(largest -> Collections.rotate(ordered.subList(0, ordered.indexOf(largest) + 1), 1));
        return ordered;
    }

    private static byte[] header(SavedArray array) {
        MatClass type = MatClass.of(array.type());
        long[] dimensions =
                Mat.dimensions(array).stream().mapToLong(Long::longValue).toArray();
        byte[] name = array.name().getBytes(US_ASCII);
        int flags = array.type().isComplex()
                ? Mat5Header.COMPLEX_FLAG
                : type == MatClass.LOGICAL ? Mat5Header.LOGICAL_FLAG : 0;
        Bytes header = new Bytes(ByteOrder.nativeOrder());
        header.u32(MatClass.UINT32.dataCode, 2 * Integer.BYTES).u32(type.classCode | flags, 0);
        header.u32(MatClass.INT32.dataCode, (long) dimensions.length * Integer.BYTES)
                .u32(dimensions)
                .pad(Mat5.TAG);
        return header.u32(MatClass.INT8.dataCode, name.length)
                .add(name)
                .pad(Mat5.TAG)
                .toArray();
    }
}
