package org.tailfold.cli.python;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.tailfold.Tensor;
import org.tailfold.cli.BadArgument;

/**
 * What Python asks, as _java.py packs it: five 64-bit words, two more for each argument, and then UTF-8 texts with a zero
 * byte between them. The texts of a call are its arguments' names.
 */
final class Request {
    @SuppressWarnings("restricted")
    static final MemorySegment MEMORY = MemorySegment.NULL.reinterpret(Long.MAX_VALUE);

    private static final int HEADER_WORDS = 5;
    private static final int LONGEST_TEXT = 1 << 28;
    private static final Operation[] OPERATIONS = Operation.values();
    private static final Kind[] KINDS = Kind.values();

    /** Added to the kind of an output. */
    private static final int OUTPUT = 8;

    enum Operation {
        COMPILE,
        RUN_IF_QUICK,
        REPEAT,
        DESCRIBE,
        EXPLAIN,
        RUN,
        AWAIT,
        DELIVER,
        ALLOCATE,
        CLOSE,
        OUTLINE,
        PULL_BACK,
        FORESEE
    }

    private enum Kind {
        BOOL,
        INTEGER,
        UNSIGNED,
        REAL,
        NUMPY,
        DLPACK,
        /** On a card, where the run must be over when the call returns. */
        DLPACK_TO_WAIT_FOR,
        /** The address of its two parts. */
        COMPLEX
    }

    /** Unlike a tensor, it is equal to another of the same value. */
    private record Complex(double real, double imag) {}

    private final long[] header;
    private final long[] items;
    private final String text;

    Request(long address) {
        header = wordsAt(address, HEADER_WORDS);
        long itemsAt = address + (long) HEADER_WORDS * Long.BYTES;
        items = wordsAt(itemsAt, 2 * (int) header[3]);
        if (header[4] > LONGEST_TEXT) {
            throw new BadArgument("the text is longer than " + LONGEST_TEXT + " bytes");
        }
        byte[] bytes = new byte[(int) header[4]];
        MemorySegment.copy(MEMORY, JAVA_BYTE, itemsAt + (long) items.length * Long.BYTES, bytes, 0, bytes.length);
        text = new String(bytes, StandardCharsets.UTF_8);
    }

    /** One copy, which is far quicker than a read of each until HotSpot has compiled those. */
    static long[] wordsAt(long address, int count) {
        long[] words = new long[count];
        MemorySegment.copy(MEMORY, JAVA_LONG_UNALIGNED, address, words, 0, count);
        return words;
    }

    Operation operation() {
        return OPERATIONS[(int) header[0]];
    }

    long formula() {
        return header[1];
    }

    /** Of the formula, job, run or tensor that it opens, uses or closes; or of a pullback's cotangents. */
    long number() {
        return header[2];
    }

    /** The last takes the rest, with any zero bytes. */
    String[] texts(int count) {
        return text.split("\0", count);
    }

    /** The names, and each argument's kind and value. Requests with equal lists are the same call on the same memory. */
    List<Object> contents() {
        List<Object> contents = new ArrayList<>(1 + items.length);
        contents.add(text);
        for (int at = 0; at < items.length; at += 2) {
            long bits = items[at + 1];
            contents.add((int) items[at]);
            contents.add(
                    switch (KINDS[(int) items[at] % OUTPUT]) {
                        case BOOL -> bits != 0;
                        case INTEGER -> bits;
                        case UNSIGNED -> new BigInteger(Long.toUnsignedString(bits));
                        case REAL -> Double.longBitsToDouble(bits);
                        case COMPLEX ->
                            new Complex(
                                    MEMORY.get(JAVA_DOUBLE_UNALIGNED, bits),
                                    MEMORY.get(JAVA_DOUBLE_UNALIGNED, bits + Double.BYTES));
                        case NUMPY -> ForeignArray.ofNumPy(bits);
                        case DLPACK, DLPACK_TO_WAIT_FOR -> {
                            int place = at / 2;
                            yield ForeignArray.ofDlPack(() -> texts(-1)[place], bits);
                        }
                    });
        }
        return contents;
    }

    Arguments arguments() {
        return arguments(contents());
    }

    Arguments arguments(List<Object> contents) {
        int count = items.length / 2;
        String[] names = texts(-1);
        if (count > 0 && names.length != count) {
            throw new BadArgument("a name holds a zero byte");
        }
        Arguments arguments = new Arguments();
        for (int at = 0; at < count; at++) {
            int kind = (int) items[2 * at];
            if (contents.get(2 + 2 * at) instanceof ForeignArray array) {
                arguments.add(names[at], array, kind >= OUTPUT);
            } else if (contents.get(2 + 2 * at) instanceof Complex(double real, double imag)) {
                arguments.bind(names[at], Tensor.complex(real, imag));
            } else {
                arguments.bind(names[at], contents.get(2 + 2 * at));
            }
            if (KINDS[kind % OUTPUT] == Kind.DLPACK_TO_WAIT_FOR) {
                arguments.mustWait();
            }
        }
        return arguments;
    }
}
