package org.tailfold.files.parquet;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.hardwood.internal.metadata.DataPageHeader;
import dev.hardwood.internal.metadata.DataPageHeaderV2;
import dev.hardwood.internal.metadata.PageHeader;
import dev.hardwood.internal.thrift.PageHeaderReader;
import dev.hardwood.metadata.ColumnMetaData;
import dev.hardwood.metadata.CompressionCodec;
import dev.hardwood.metadata.Encoding;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.tailfold.files.format.FormatException;

/** Steps through the data pages of a column's chunk. Its methods run within {@link Parsing}. */
final class Pages {
    /** The widest number is a decimal of 32 bytes. So a page that claims more is damaged. */
    private static final long MOST_BYTES_A_VALUE = 64;

    private static final long MOST_PADDING = 1 << 20;

    private final MemorySegment file;
    private final ColumnMetaData chunk;
    private final Values values;
    private long position;
    private long rowsLeft;
    private @Nullable PageHeader current;

    Pages(MemorySegment file, ColumnMetaData chunk, Values values) {
        this.file = file;
        this.chunk = chunk;
        this.values = values;
        this.position = Objects.requireNonNullElse(chunk.dictionaryPageOffset(), 0L) > 0
                ? chunk.dictionaryPageOffset()
                : chunk.dataPageOffset();
        this.rowsLeft = chunk.numValues();
    }

    /** Goes to the next one, and gives its number of rows. */
    int next() throws IOException {
        while (true) {
            Thrift thrift = new Thrift(file.asSlice(position));
            PageHeader header = PageHeaderReader.read(thrift);
            position += (long) thrift.getBytesRead() + header.compressedPageSize();
            int count = count(header);
            Parsing.require(count >= 0 && header.uncompressedPageSize() <= count * MOST_BYTES_A_VALUE + MOST_PADDING);
            if (header.type() == PageHeader.PageType.DICTIONARY_PAGE) {
                Parsing.require(count <= header.uncompressedPageSize());
                values.setDictionary(Codecs.expand(chunk.codec(), body(header), header.uncompressedPageSize()), count);
            } else if (count > 0) {
                rowsLeft -= count;
                Parsing.require(rowsLeft >= 0);
                current = header;
                return count;
            }
        }
    }

    private static int count(PageHeader header) {
        return switch (header.type()) {
            case DATA_PAGE -> header.dataPageHeader().numValues();
            case DATA_PAGE_V2 -> header.dataPageHeaderV2().numValues();
            case DICTIONARY_PAGE -> header.dictionaryPageHeader().numValues();
            case INDEX_PAGE -> 0;
        };
    }

    Values.Page decode() throws IOException {
        PageHeader header = Objects.requireNonNull(current);
        return header.type() == PageHeader.PageType.DATA_PAGE ? version1(header) : version2(header);
    }

    /** The levels, which tell the nulls, are compressed with the values. */
    private Values.Page version1(PageHeader header) throws IOException {
        DataPageHeader page = header.dataPageHeader();
        ByteBuffer data = Codecs.expand(chunk.codec(), body(header), header.uncompressedPageSize());
        ByteBuffer levels = ByteBuffer.allocate(0);
        if (values.isOptional()) {
            if (page.definitionLevelEncoding() != Encoding.RLE) {
                throw Values.notRead(page.definitionLevelEncoding());
            }
            int length = data.order(LITTLE_ENDIAN).getInt();
            levels = data.slice(Integer.BYTES, length);
            data.position(Integer.BYTES + length);
        }
        return values.page(page.numValues(), levels, page.encoding(), data);
    }

    private Values.Page version2(PageHeader header) throws IOException {
        DataPageHeaderV2 page = header.dataPageHeaderV2();
        MemorySegment body = body(header);
        MemorySegment levels = body.asSlice(page.repetitionLevelsByteLength(), page.definitionLevelsByteLength());
        int start = page.repetitionLevelsByteLength() + page.definitionLevelsByteLength();
        ByteBuffer data = Codecs.expand(
                page.isCompressed() ? chunk.codec() : CompressionCodec.UNCOMPRESSED,
                body.asSlice(start),
                header.uncompressedPageSize() - start);
        return values.page(page.numValues(), ByteBuffer.wrap(levels.toArray(JAVA_BYTE)), page.encoding(), data);
    }

    /** Of the page whose header was read last. */
    private MemorySegment body(PageHeader header) throws FormatException {
        MemorySegment body = file.asSlice(position - header.compressedPageSize(), header.compressedPageSize());
        if (header.crc() != null) {
            CRC32 sum = new CRC32();
            sum.update(body.toArray(JAVA_BYTE));
            if ((int) sum.getValue() != header.crc()) {
                throw new FormatException("it is damaged: a page has a wrong checksum");
            }
        }
        return body;
    }
}
