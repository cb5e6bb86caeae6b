package org.tailfold.files.parquet;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** The hybrid of repeated and bit-packed runs. Hardwood's decoder of it makes up the values of a short run. */
final class Runs {
    private Runs() {}

    static int[] decode(ByteBuffer data, int width, int count) throws IOException {
        Parsing.require(width >= 0 && width <= Integer.SIZE);
        int[] values = new int[count];
        for (int at = 0; at < count && width > 0; ) {
            long header = varint(data);
            boolean isPacked = (header & 1) == 1;
            int end = (int) Math.min(count, at + (header >>> 1) * (isPacked ? Byte.SIZE : 1));
            if (isPacked) {
                unpack(data, width, values, at, end);
            } else if (end > at) {
                unpack(data, width, values, at, at + 1);
                Arrays.fill(values, at, end, values[at]);
            } else {
                data.position(data.position() + Math.ceilDiv(width, Byte.SIZE));
            }
            at = end;
        }
        return values;
    }

    private static void unpack(ByteBuffer data, int width, int[] values, int from, int to) {
        long bits = 0;
        int held = 0;
        for (int i = from; i < to; i++) {
            for (; held < width; held += Byte.SIZE) {
                bits |= Byte.toUnsignedLong(data.get()) << held;
            }
            values[i] = (int) (bits & ((1L << width) - 1));
            bits >>>= width;
            held -= width;
        }
    }

    /** Unsigned, of up to 35 bits. */
    static long varint(ByteBuffer data) throws IOException {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            Parsing.require(shift < Integer.SIZE);
            byte next = data.get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }
}
