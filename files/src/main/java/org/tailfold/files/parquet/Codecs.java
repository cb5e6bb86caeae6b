package org.tailfold.files.parquet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.hardwood.metadata.CompressionCodec;
import io.airlift.compress.Decompressor;
import io.airlift.compress.lz4.Lz4Decompressor;
import io.airlift.compress.snappy.SnappyDecompressor;
import io.airlift.compress.zstd.ZstdDecompressor;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.zip.GZIPInputStream;
import org.tailfold.files.format.FormatException;

/** The kinds of compression of a page. */
final class Codecs {
    private Codecs() {}

    /** The result wraps an array of exactly that size. */
    static ByteBuffer expand(CompressionCodec codec, MemorySegment stored, int size) throws IOException {
        byte[] from = stored.toArray(JAVA_BYTE);
        byte[] to = size == 0
                ? new byte[0]
                : switch (codec) {
                    case UNCOMPRESSED -> from;
                    case SNAPPY -> expand(new SnappyDecompressor(), from, size);
                    case ZSTD -> expand(new ZstdDecompressor(), from, size);
                    case LZ4_RAW -> expand(new Lz4Decompressor(), from, size);
                    case LZ4 -> isHadoop(from, size) ? hadoop(from, size) : expand(new Lz4Decompressor(), from, size);
                    case GZIP -> gzip(from, size);
                    case BROTLI, LZO ->
                        throw FormatException.notRead(
                                "it is compressed by " + codec + "; save it with snappy, zstd, gzip or lz4");
                };
        Parsing.require(to.length == size);
        return ByteBuffer.wrap(to);
    }

    private static byte[] expand(Decompressor codec, byte[] from, int size) throws IOException {
        byte[] to = new byte[size];
        Parsing.require(codec.decompress(from, 0, from.length, to, 0, size) == size);
        return to;
    }

    private static byte[] gzip(byte[] from, int size) throws IOException {
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(from))) {
            // One byte more, so that the checksum is reached.
            return in.readNBytes(size + 1);
        }
    }

    /** The older LZ4 is a bare block from some writers. From others it is Hadoop's blocks, each after its two sizes. */
    private static boolean isHadoop(byte[] from, int size) {
        ByteBuffer sizes = ByteBuffer.wrap(from);
        long at = 0;
        long total = 0;
        while (at + 2 * Integer.BYTES <= from.length) {
            total += Integer.toUnsignedLong(sizes.getInt((int) at));
            at += 2 * Integer.BYTES + Integer.toUnsignedLong(sizes.getInt((int) at + Integer.BYTES));
        }
        return at == from.length && total == size;
    }

    private static byte[] hadoop(byte[] from, int size) throws IOException {
        ByteBuffer blocks = ByteBuffer.wrap(from);
        ByteBuffer to = ByteBuffer.allocate(size);
        while (blocks.hasRemaining()) {
            int expanded = blocks.getInt();
            byte[] block = new byte[blocks.getInt()];
            blocks.get(block);
            to.put(expand(new Lz4Decompressor(), block, expanded));
        }
        return to.array();
    }
}
