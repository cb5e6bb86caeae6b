package org.tailfold.files.hdf5;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jhdf.checksum.JenkinsLookup3HashLittle;
import io.jhdf.object.message.AttributeMessage;
import io.jhdf.object.message.DataLayoutMessage;
import io.jhdf.object.message.DataSpaceMessage;
import io.jhdf.object.message.DataTypeMessage;
import io.jhdf.object.message.FillValueMessage;
import io.jhdf.object.message.GroupInfoMessage;
import io.jhdf.object.message.LinkInfoMessage;
import io.jhdf.object.message.LinkMessage;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import java.util.List;
import org.tailfold.ElementType;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.Blueprint;
import org.tailfold.files.format.Bytes;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FormatException;

/**
 * Contiguous datasets in one group, in the structures of HDF5 1.8. jHDF's writer takes only Java arrays, where these
 * headers describe room that a run fills later.
 */
public final class Hdf5Layout {
    private static final byte[] SIGNATURE = "\u0089HDF\r\n\u001a\n".getBytes(ISO_8859_1);
    private static final int SUPERBLOCK_BYTES = 48;
    private static final int ROOT_ADDRESS = 36;
    private static final long UNDEFINED = -1;
    private static final int MOST_AXES = 32;
    private static final int LONGEST_NAME = 65_000;
    private static final int CONTIGUOUS = 1;
    private static final int UTF8 = 1;
    /** A link's flags: its name has a character set, and a length of two bytes. */
    private static final int LINK_FLAGS = 0x11;
    /** A fill value's flags: space is allocated late, and filled only with a value that the user set. */
    private static final int FILL_FLAGS = 0x0a;
    /** A header's flags: its size has four bytes. */
    private static final int HEADER_FLAGS = 2;

    /** A scalar attribute. */
    public static final class Attribute {
        private final byte[] message;

        private Attribute(String name, byte[] type, byte[] value) {
            byte[] terminated = (name + "\0").getBytes(UTF_8);
            byte[] space = dataspace(List.of());
            this.message = Bytes.littleEndian()
                    .u8(3, 0)
                    .u16(terminated.length, type.length, space.length)
                    .u8(0)
                    .add(terminated)
                    .add(type)
                    .add(space)
                    .add(value)
                    .toArray();
        }

        public static Attribute text(String name, String value) {
            return new Attribute(name, Datatype.encodeText(value.length()), value.getBytes(ISO_8859_1));
        }

        /** The integer 1. */
        public static Attribute one(String name, ElementType type) {
            byte[] one = new byte[type.bytes()];
            one[ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? one.length - 1 : 0] = 1;
            return new Attribute(name, Datatype.encode(type), one);
        }
    }

    private final Blueprint file;
    /** Addresses count from the superblock. What the blueprint has before it is the user block. */
    private final long base;

    private final Bytes root = Bytes.littleEndian();

    private final List<String> partNames;

    /** @param partNames what a complex number's two members are called */
    public Hdf5Layout(Blueprint file, List<String> partNames) throws FormatException {
        this.partNames = partNames;
        this.file = file;
        this.base = file.skip(SUPERBLOCK_BYTES);
        addMessage(
                root,
                LinkInfoMessage.MESSAGE_TYPE,
                Bytes.littleEndian().u8(0, 0).u64(UNDEFINED, UNDEFINED).toArray());
        addMessage(root, GroupInfoMessage.MESSAGE_TYPE, new byte[2]);
    }

    /**
     * Whether a file is as this class left it: its root's header comes last, where HDF5's library puts that first and
     * appends whatever it adds.
     */
    public static boolean isLayoutOf(MemorySegment file) {
        long base = Content.hdf5Start(file).orElse(-1);
        if (base < 0 || !Content.text(file, base + SIGNATURE.length, 4).equals("\2\10\10\0")) {
            return false;
        }
        try {
            long root = base + file.get(JAVA_LONG_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN), base + ROOT_ADDRESS);
            String start = "OHDR\2" + (char) HEADER_FLAGS;
            long size = file.get(JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN), root + start.length());
            // The messages lie between their size and a checksum.
            return Content.text(file, root, start.length()).equals(start)
                    && root + start.length() + Integer.BYTES + size + Integer.BYTES == file.byteSize();
        } catch (IndexOutOfBoundsException _) {
            return false;
        }
    }

    /** Appends the header of a dataset whose row-major values lie at a position of the file. */
    public void add(String name, ElementType type, List<Long> shape, long position, List<Attribute> attributes)
            throws FormatException {
        byte[] encodedName = name.getBytes(UTF_8);
        if (encodedName.length > LONGEST_NAME) {
            throw new FormatException("a name of " + encodedName.length + " bytes is too long for HDF5");
        }
        if (shape.size() > MOST_AXES) {
            throw new FormatException(name + " has " + shape.size() + " axes, and HDF5 holds at most " + MOST_AXES);
        }
        long bytes = ArrayEncoding.rowMajor(type, shape).bytes();
        Bytes messages = Bytes.littleEndian();
        addMessage(messages, DataSpaceMessage.MESSAGE_TYPE, dataspace(shape));
        addMessage(
                messages,
                DataTypeMessage.MESSAGE_TYPE,
                type.isComplex() ? Datatype.encodeComplex(type, partNames) : Datatype.encode(type));
        addMessage(messages, FillValueMessage.MESSAGE_TYPE, new byte[] {3, FILL_FLAGS});
        Bytes layout = Bytes.littleEndian().u8(3, CONTIGUOUS).u64(bytes == 0 ? UNDEFINED : position - base, bytes);
        addMessage(messages, DataLayoutMessage.MESSAGE_TYPE, layout.toArray());
        attributes.forEach(attribute -> addMessage(messages, AttributeMessage.MESSAGE_TYPE, attribute.message));

        Bytes link = Bytes.littleEndian().u8(1, LINK_FLAGS, UTF8).u16(encodedName.length);
        addMessage(
                root,
                LinkMessage.MESSAGE_TYPE,
                link.add(encodedName).u64(addHeader(messages)).toArray());
    }

    public void finish() throws FormatException {
        long rootAddress = addHeader(root);
        Bytes superblock = Bytes.littleEndian().add(SIGNATURE).u8(2, Long.BYTES, Long.BYTES, 0);
        file.put(base, withChecksum(superblock.u64(base, UNDEFINED, file.size(), rootAddress)));
    }

    private long addHeader(Bytes messages) throws FormatException {
        Bytes header = Bytes.littleEndian().add("OHDR".getBytes(ISO_8859_1)).u8(2, HEADER_FLAGS);
        return file.add(withChecksum(header.u32(messages.size()).add(messages.toArray()))) - base;
    }

    private static void addMessage(Bytes messages, int type, byte[] body) {
        messages.u8(type).u16(body.length).u8(0).add(body);
    }

    private static byte[] dataspace(List<Long> shape) {
        Bytes message = Bytes.littleEndian().u8(2, shape.size(), 0, shape.isEmpty() ? 0 : 1);
        shape.forEach(message::u64);
        return message.toArray();
    }

    private static byte[] withChecksum(Bytes block) {
        return block.u32(JenkinsLookup3HashLittle.hash(block.toArray())).toArray();
    }
}
