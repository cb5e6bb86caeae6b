package org.tailfold.files.hdf5;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jhdf.Utils;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Takes a compound datatype apart. No type states its message's length, so each must be read to find the next. */
final class Compound {
    private static final int MOST_VERSION_1_AXES = 4;
    private static final int PERMUTATION_AND_RESERVED = 11;

    /** The type is that of one element of the member's shape. */
    record Member(String name, long offset, List<Long> shape, ByteBuffer type) {}

    private Compound() {}

    static boolean isOne(ByteBuffer type) {
        return (type.get(0) & 0xf) == Datatype.COMPOUND;
    }

    static List<Member> members(ByteBuffer type) {
        return readMembers(type.duplicate().order(LITTLE_ENDIAN).position(0));
    }

    private static List<Member> readMembers(ByteBuffer in) {
        int version = version(in.get());
        int count = Short.toUnsignedInt(in.getShort());
        int size = in.position(in.position() + 1).getInt();
        int offsetBytes = version < 3
                ? Integer.BYTES
                : Math.ceilDiv(Integer.SIZE - Integer.numberOfLeadingZeros(size), Byte.SIZE);
        List<Member> members = new ArrayList<>();
        while (members.size() < count) {
            String name = readName(in, version);
            long offset = Utils.readBytesAsUnsignedLong(in, offsetBytes);
            List<Long> shape = new ArrayList<>();
            if (version == 1) {
                int rank = in.get();
                skip(in, PERMUTATION_AND_RESERVED);
                shape.addAll(readLengths(in, MOST_VERSION_1_AXES).subList(0, rank));
            }
            while ((in.get(in.position()) & 0xf) == Datatype.ARRAY) {
                shape.addAll(readArrayShape(in));
            }
            int start = in.position();
            skipType(in);
            members.add(new Member(
                    name, offset, shape, in.slice(start, in.position() - start).order(LITTLE_ENDIAN)));
        }
        return members;
    }

    /** Leaves the buffer at the elements' type. */
    private static List<Long> readArrayShape(ByteBuffer in) {
        boolean isOld = version(in.get()) < 3;
        skip(in, Datatype.PROPERTIES - 1);
        int rank = Byte.toUnsignedInt(in.get());
        skip(in, isOld ? 3 : 0);
        List<Long> shape = readLengths(in, rank);
        skip(in, isOld ? rank * Integer.BYTES : 0);
        return shape;
    }

    private static void skipType(ByteBuffer in) {
        int start = in.position();
        int kind = in.get(start) & 0xf;
        int flags = Short.toUnsignedInt(in.getShort(start + 1));
        switch (kind) {
            case Datatype.COMPOUND -> readMembers(in);
            case Datatype.ARRAY -> readArrayShape(in);
            case Datatype.INTEGER, Datatype.BIT_FIELD -> skip(in, Datatype.PROPERTIES + 4);
            case Datatype.FLOAT -> skip(in, Datatype.PROPERTIES + 12);
            case Datatype.TIME -> skip(in, Datatype.PROPERTIES + 2);
            case Datatype.OPAQUE -> skip(in, Datatype.PROPERTIES + (flags & 0xff));
            default -> skip(in, Datatype.PROPERTIES);
        }
        if (List.of(Datatype.ARRAY, Datatype.ENUM, Datatype.VARIABLE_LENGTH, Datatype.COMPLEX)
                .contains(kind)) {
            skipType(in);
        }
        if (kind == Datatype.ENUM) {
            for (int member = 0; member < flags; member++) {
                readName(in, version(in.get(start)));
            }
            skip(in, Math.multiplyExact(flags, in.getInt(start + 4)));
        }
    }

    /** It ends in a zero, and before version 3 is padded to a multiple of 8. */
    private static String readName(ByteBuffer in, int version) {
        int length = 0;
        while (in.get(in.position() + length) != 0) {
            length++;
        }
        String name = UTF_8.decode(in.slice(in.position(), length)).toString();
        skip(in, version < 3 ? (length / 8 + 1) * 8 : length + 1);
        return name;
    }

    private static List<Long> readLengths(ByteBuffer in, int count) {
        List<Long> lengths = new ArrayList<>();
        while (lengths.size() < count) {
            lengths.add(Integer.toUnsignedLong(in.getInt()));
        }
        return lengths;
    }

    private static int version(byte first) {
        return (first & 0xff) >> 4;
    }

    private static void skip(ByteBuffer in, int bytes) {
        in.position(in.position() + Math.max(0, bytes));
    }
}
