package org.tailfold.files.parquet;

import static java.lang.Double.doubleToRawLongBits;

import dev.hardwood.internal.encoding.ByteStreamSplitDecoder;
import dev.hardwood.internal.encoding.DeltaBinaryPackedDecoder;
import dev.hardwood.internal.encoding.PlainDecoder;
import dev.hardwood.internal.encoding.ValueDecoder;
import dev.hardwood.metadata.Encoding;
import dev.hardwood.metadata.PhysicalType;
import dev.hardwood.schema.ColumnSchema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import org.tailfold.files.format.FormatException;

/** Decodes the pages of one chunk to numbers, as {@link Meaning.Numbers} carries them. */
final class Values {
    private static final int MOST_MINIBLOCKS = 1 << 16;

    /** A null's number is 0. */
    static final class Page {
        private final long[] numbers;
        private final BitSet nulls;

        private Page(long[] numbers, BitSet nulls) {
            this.numbers = numbers;
            this.nulls = nulls;
        }

        boolean isNull(int row) {
            return nulls.get(row);
        }

        long number(int row) {
            return numbers[row];
        }
    }

    private final ColumnSchema column;
    private final Meaning.Numbers meaning;
    private long[] dictionary = {};

    Values(ColumnSchema column, Meaning.Numbers meaning) {
        this.column = column;
        this.meaning = meaning;
    }

    static FormatException notRead(Encoding encoding) {
        return FormatException.notRead("it uses the encoding " + encoding + "; save it again with pandas or pyarrow");
    }

    boolean isOptional() {
        return column.maxDefinitionLevel() > 0;
    }

    void setDictionary(ByteBuffer data, int count) throws IOException {
        dictionary = decode(Encoding.PLAIN, data, count);
    }

    /** A row whose level is below the greatest is null, and has no value in the data. */
    Page page(int rows, ByteBuffer levels, Encoding encoding, ByteBuffer data) throws IOException {
        int greatest = column.maxDefinitionLevel();
        BitSet nulls = new BitSet();
        int[] level =
                Runs.decode(levels, Integer.SIZE - Integer.numberOfLeadingZeros(greatest), isOptional() ? rows : 0);
        for (int row = 0; row < level.length; row++) {
            if (level[row] < greatest) {
                nulls.set(row);
            }
        }
        int count = rows - nulls.cardinality();
        long[] present = count == 0 ? new long[0] : decode(encoding, data, count);
        if (count == rows) {
            return new Page(present, nulls);
        }
        long[] numbers = new long[rows];
        for (int i = 0, row = nulls.nextClearBit(0); i < count; i++, row = nulls.nextClearBit(row + 1)) {
            numbers[row] = present[i];
        }
        return new Page(numbers, nulls);
    }

    private long[] decode(Encoding encoding, ByteBuffer data, int count) throws IOException {
        byte[] bytes = data.array();
        int start = data.arrayOffset() + data.position();
        return switch (encoding) {
            case PLAIN -> read(new PlainDecoder(bytes, start, column.type(), width(data)), count);
            case BYTE_STREAM_SPLIT ->
                read(new ByteStreamSplitDecoder(bytes, start, count, column.type(), width(data)), count);
            case DELTA_BINARY_PACKED -> {
                long blockSize = Runs.varint(data);
                Parsing.require(Runs.varint(data) <= Math.min(blockSize, MOST_MINIBLOCKS));
                yield read(new DeltaBinaryPackedDecoder(bytes, start), count);
            }
            case PLAIN_DICTIONARY, RLE_DICTIONARY -> {
                int width = data.get();
                int[] entries = Runs.decode(data, width, count);
                long[] numbers = new long[count];
                Arrays.setAll(numbers, i -> dictionary[entries[i]]);
                yield numbers;
            }
            case RLE -> {
                Parsing.require(column.type() == PhysicalType.BOOLEAN);
                yield Arrays.stream(Runs.decode(data.position(data.position() + Integer.BYTES), 1, count))
                        .asLongStream()
                        .toArray();
            }
            default -> throw notRead(encoding);
        };
    }

    /** Of a value of fixed length. */
    private int width(ByteBuffer data) throws IOException {
        int width = column.type() == PhysicalType.FIXED_LEN_BYTE_ARRAY ? column.typeLength() : 0;
        Parsing.require(width <= data.remaining() || !data.hasRemaining());
        return width;
    }

    private long[] read(ValueDecoder decoder, int count) throws IOException {
        long[] numbers = new long[count];
        switch (column.type()) {
            case BOOLEAN -> {
                boolean[] stored = new boolean[count];
                decoder.readBooleans(stored, null, 0);
                Arrays.setAll(numbers, i -> stored[i] ? 1 : 0);
            }
            case INT32 -> {
                int[] stored = new int[count];
                decoder.readInts(stored, null, 0);
                Arrays.setAll(numbers, i -> meaning.fromInteger().applyAsLong(stored[i]));
            }
            case INT64 -> {
                decoder.readLongs(numbers, null, 0);
                Arrays.setAll(numbers, i -> meaning.fromInteger().applyAsLong(numbers[i]));
            }
            case FLOAT -> {
                float[] stored = new float[count];
                decoder.readFloats(stored, null, 0);
                Arrays.setAll(numbers, i -> doubleToRawLongBits(stored[i]));
            }
            case DOUBLE -> {
                double[] stored = new double[count];
                decoder.readDoubles(stored, null, 0);
                Arrays.setAll(numbers, i -> doubleToRawLongBits(stored[i]));
            }
            case INT96, FIXED_LEN_BYTE_ARRAY, BYTE_ARRAY -> {
                byte[][] stored = new byte[count][];
                decoder.readByteArrays(stored, null, 0);
                Arrays.setAll(
                        numbers, i -> doubleToRawLongBits(meaning.fromBytes().applyAsDouble(stored[i])));
            }
        }
        return numbers;
    }
}
