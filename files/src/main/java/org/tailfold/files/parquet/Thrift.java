package org.tailfold.files.parquet;

import dev.hardwood.internal.thrift.ThriftCompactReader;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/** Reads metadata, and takes no length that is past the end of its bytes. */
final class Thrift extends ThriftCompactReader {
    private static final byte MAP = 11;
    private static final long LONGEST = 1 << 30;

    private final long size;

    Thrift(MemorySegment bytes) {
        super(bytes.asSlice(0, Math.min(bytes.byteSize(), LONGEST)).asByteBuffer());
        this.size = Math.min(bytes.byteSize(), LONGEST);
    }

    @Override
    public byte[] readBinary() throws IOException {
        byte[] bytes = new byte[checked(readVarint())];
        readBytes(bytes);
        return bytes;
    }

    @Override
    public CollectionHeader readListHeader() throws IOException {
        CollectionHeader header = super.readListHeader();
        checked(header.size());
        return header;
    }

    @Override
    public void skipField(byte type) throws IOException {
        // Parquet's metadata has none, and the library trusts a map's length.
        Parsing.require(type != MAP);
        super.skipField(type);
    }

    private int checked(long length) throws IOException {
        Parsing.require(length >= 0 && length <= size - getBytesRead());
        return (int) length;
    }
}
