package org.tailfold.files.numpy;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.LocalDateTime;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.tailfold.Axis;
import org.tailfold.ElementType;
import org.tailfold.Output;
import org.tailfold.Results;
import org.tailfold.Tensor;
import org.tailfold.files.format.AxisValues;
import org.tailfold.files.format.SegmentStream;

/** Writes each output, and then the values of each axis, as a member that is not compressed. */
final class NpzWriter {
    private static final int CHUNK = 1 << 16;
    /** So that equal results give equal files. */
    private static final LocalDateTime FIXED_TIME = LocalDateTime.of(2000, 1, 1, 0, 0);

    private interface Data {
        void writeTo(OutputStream out) throws IOException;
    }

    private NpzWriter() {}

    static void write(Results results, Path file) throws IOException {
        // A channel, since an interrupt stops it.
        try (OutputStream out = Channels.newOutputStream(FileChannel.open(file, StandardOpenOption.WRITE));
                ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(out, CHUNK))) {
            for (Output output : results.outputs()) {
                writeOutput(zip, output, results.get(output.name()));
            }
            for (AxisValues values : AxisValues.of(results.outputs())) {
                Axis axis = values.axis();
                byte[] header = NpyHeader.encode(ElementType.I64, new long[] {axis.length()});
                writeMember(zip, values.name(), header, axis.length() * Long.BYTES, to -> writeValues(axis, to));
            }
        }
    }

    private static void writeOutput(ZipOutputStream zip, Output output, Tensor tensor) throws IOException {
        try (Arena arena = Arena.ofShared()) {
            MemorySegment elements;
            if (tensor.isRowMajor() && !tensor.isResident() && output.bytes() > 0) {
                elements =
                        tensor.segment().asSlice(tensor.offset() * tensor.type().bytes(), output.bytes());
            } else {
                elements = arena.allocate(output.bytes());
                tensor.copyTo(Tensor.of(elements, output.type(), output.shape()));
            }
            byte[] header = NpyHeader.encode(output.type(), output.shape());
            writeMember(zip, output.name(), header, output.bytes(), to -> new SegmentStream(elements).transferTo(to));
        }
    }

    private static void writeValues(Axis axis, OutputStream out) throws IOException {
        ByteBuffer chunk = ByteBuffer.allocate(CHUNK).order(ByteOrder.nativeOrder());
        for (long position = 0; position < axis.length(); chunk.clear()) {
            while (chunk.hasRemaining() && position < axis.length()) {
                chunk.putLong(axis.valueAt(position++));
            }
            out.write(chunk.array(), 0, chunk.position());
        }
    }

    /** Goes over the data twice, since a stored member's checksum comes before it. */
    private static void writeMember(ZipOutputStream zip, String name, byte[] header, long dataBytes, Data data)
            throws IOException {
        CheckedOutputStream checksum = new CheckedOutputStream(OutputStream.nullOutputStream(), new CRC32());
        checksum.write(header);
        data.writeTo(checksum);

        ZipEntry entry = new ZipEntry(name + Npz.MEMBER_SUFFIX);
        entry.setMethod(ZipEntry.STORED);
        entry.setSize(header.length + dataBytes);
        entry.setCrc(checksum.getChecksum().getValue());
        entry.setTimeLocal(FIXED_TIME);
        zip.putNextEntry(entry);
        zip.write(header);
        data.writeTo(zip);
        zip.closeEntry();
    }
}
