package org.tailfold.files.hdf5;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.jhdf.Utils;
import io.jhdf.checksum.ChecksumUtils;
import io.jhdf.object.message.DataLayoutMessage;
import io.jhdf.object.message.DataTypeMessage;
import io.jhdf.object.message.LinkInfoMessage;
import io.jhdf.object.message.Message;
import io.jhdf.object.message.ObjectHeaderContinuationMessage;
import io.jhdf.object.message.SharedMessage;
import io.jhdf.object.message.SymbolTableMessage;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import org.tailfold.ElementType;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.RecordField;
import org.tailfold.files.format.StoredArray;

/**
 * A group's or a dataset's header, cut into messages. jHDF parses each only on demand, so that one which it does not
 * know, such as an attribute of a new type, does no harm.
 */
public final class Hdf5Object {
    private static final int SHARED = 0x02;
    private static final int TRACKS_ORDER = 0x04;
    private static final int HAS_ATTRIBUTE_LIMITS = 0x10;
    private static final int HAS_TIMES = 0x20;
    private static final int SIGNATURE = 4;
    private static final int CHECKSUM = 4;

    private record Raw(int type, int flags, ByteBuffer body) {}

    private final MappedStorage storage;
    private final FileMemory memory;
    private final List<Raw> messages = new ArrayList<>();
    private final boolean isVersion2;
    private boolean tracksOrder;

    Hdf5Object(MappedStorage storage, FileMemory memory, long address) {
        this.storage = storage;
        this.memory = memory;
        this.isVersion2 = Content.text(storage.from(address), 0, SIGNATURE).equals("OHDR");
        Queue<ByteBuffer> blocks = new ArrayDeque<>(List.of(isVersion2 ? firstBlock2(address) : firstBlock1(address)));
        Set<Long> seen = new HashSet<>();
        while (!blocks.isEmpty()) {
            ByteBuffer block = blocks.remove();
            while (block.remaining() >= (isVersion2 ? (tracksOrder ? 6 : 4) : 8)) {
                Raw message = nextMessage(block);
                if (message.type() != ObjectHeaderContinuationMessage.MESSAGE_TYPE) {
                    messages.add(message);
                    continue;
                }
                long more = storage.address(message.body());
                if (seen.add(more)) {
                    ByteBuffer next = storage.map(more, storage.length(message.body()));
                    blocks.add(isVersion2 ? checked(next).position(SIGNATURE) : next);
                }
            }
        }
    }

    public boolean isGroup() {
        return has(SymbolTableMessage.MESSAGE_TYPE) || has(LinkInfoMessage.MESSAGE_TYPE);
    }

    boolean isDataset() {
        return has(DataLayoutMessage.MESSAGE_TYPE);
    }

    /** Fails for one of a kind that is not read. */
    public StoredArray dataset(String name) throws IOException {
        return Parsing.of(
                "the header of " + name, () -> new Dataset(name, this, Datatype.parse(type()), storage, memory));
    }

    ByteBuffer type() {
        return body(DataTypeMessage.MESSAGE_TYPE);
    }

    public boolean hasReferences() throws IOException {
        return isDataset()
                && Parsing.of(
                        "a datatype",
                        () -> (type().get(0) & 0xf) == Datatype.REFERENCE && type().getInt(4) == Long.BYTES);
    }

    /** The addresses in a dataset that {@link #hasReferences}. */
    public StoredArray references(String name) throws IOException {
        return Parsing.of(
                "the header of " + name,
                () -> new Dataset(name, this, new Datatype(ElementType.I64, LITTLE_ENDIAN, false), storage, memory));
    }

    /** Each field of a dataset of records, and each of a field's own. Empty for any other dataset. */
    List<StoredArray> fields(String name) throws IOException {
        return Parsing.of(
                "the header of " + name,
                () -> Datatype.isRecord(type())
                        ? fields(name, type(), 0, new Dataset(name, this, null, storage, memory))
                        : List.of());
    }

    private List<StoredArray> fields(String path, ByteBuffer type, long start, StoredArray records) {
        List<StoredArray> fields = new ArrayList<>();
        for (Compound.Member member : Compound.members(type)) {
            String name = path + "." + member.name();
            if (Datatype.isRecord(member.type()) && member.shape().isEmpty()) {
                fields.addAll(fields(name, member.type(), start + member.offset(), records));
                continue;
            }
            try {
                Datatype own = Datatype.parse(member.type());
                if (own.isNarrowComplex()) {
                    throw FormatException.unsupported("complex (with parts of " + own.type() + ", in a record)");
                }
                fields.add(
                        new RecordField(name, records, start + member.offset(), own.encoding(member.shape()), memory));
            } catch (FormatException refusal) {
                fields.add(StoredArray.refused(name, refusal));
            }
        }
        return fields;
    }

    /** As {@link #dataset}, with the attributes of packed data applied. */
    StoredArray unpacked(String name) throws IOException {
        StoredArray stored = dataset(name);
        return Parsing.of(
                "an attribute of " + name,
                () -> Packed.of(stored, Attribute.of(this, Packed.ATTRIBUTES, storage), memory));
    }

    /** netCDF-4 keeps a dimension that has no variable as a dataset that was never written. */
    boolean isBareDimension() throws IOException {
        return attribute("NAME")
                .filter(text -> text.startsWith("This is a netCDF dimension but not a netCDF variable"))
                .isPresent();
    }

    /** An attribute as text. */
    public Optional<String> attribute(String name) throws IOException {
        return Parsing.of(
                "an attribute",
                () -> Optional.ofNullable(
                                Attribute.of(this, Set.of(name), storage).get(name))
                        .map(Attribute::text));
    }

    boolean has(int type) {
        return messages.stream().anyMatch(message -> message.type() == type);
    }

    /** A copy of the one message of a type, from another object's header if it is shared. */
    ByteBuffer body(int type) {
        Raw message = first(type);
        return (message.flags() & SHARED) != 0 ? shared(message.body(), type) : copy(message.body());
    }

    /** A copy of the message of a type in the header that a shared message points to. */
    ByteBuffer shared(ByteBuffer pointer, int type) {
        long owner = new SharedMessage(copy(pointer), storage.superblock()).getObjectHeaderAddress();
        return copy(new Hdf5Object(storage, memory, owner).first(type).body());
    }

    List<ByteBuffer> bodies(int type) {
        return messages.stream()
                .filter(message -> message.type() == type)
                .map(message -> copy(message.body()))
                .toList();
    }

    <M extends Message> List<M> parsed(int type, Class<M> kind) {
        return bodies(type).stream().map(body -> parse(type, body, kind)).toList();
    }

    <M extends Message> M parse(int type, ByteBuffer body, Class<M> kind) {
        ByteBuffer message = ByteBuffer.allocate(4 + body.limit()).order(LITTLE_ENDIAN);
        message.put((byte) type).putShort((short) body.limit()).put((byte) 0).put(4, body, 0, body.limit());
        return kind.cast(Message.readObjectHeaderV2Message(message.rewind(), storage, false));
    }

    private Raw first(int type) {
        return messages.stream()
                .filter(message -> message.type() == type)
                .findFirst()
                .orElseThrow();
    }

    private ByteBuffer firstBlock1(long address) {
        int prefixBytes = 16;
        ByteBuffer prefix = storage.map(address, prefixBytes);
        if (prefix.get(0) != 1) {
            throw new IllegalArgumentException("no object header starts at " + address);
        }
        return storage.map(address + prefixBytes, prefix.getInt(8));
    }

    private ByteBuffer firstBlock2(long address) {
        int flags = storage.map(address, 6).get(5);
        tracksOrder = (flags & TRACKS_ORDER) != 0;
        int sizeAt = 6 + ((flags & HAS_TIMES) != 0 ? 16 : 0) + ((flags & HAS_ATTRIBUTE_LIMITS) != 0 ? 4 : 0);
        int sizeBytes = 1 << (flags & 3);
        long size = Utils.readBytesAsUnsignedLong(storage.map(address + sizeAt, sizeBytes), sizeBytes);
        return checked(storage.map(address, sizeAt + sizeBytes + size + CHECKSUM))
                .position(sizeAt + sizeBytes);
    }

    private Raw nextMessage(ByteBuffer block) {
        int type = isVersion2 ? Byte.toUnsignedInt(block.get()) : Short.toUnsignedInt(block.getShort());
        int size = Short.toUnsignedInt(block.getShort());
        int flags = block.get();
        int start = block.position() + (isVersion2 ? (tracksOrder ? 2 : 0) : 3);
        block.position(start + size);
        return new Raw(type, flags, block.slice(start, size).order(LITTLE_ENDIAN));
    }

    /** A whole block that ends in its checksum, less that. */
    static ByteBuffer checked(ByteBuffer block) {
        ChecksumUtils.validateChecksum(block);
        return block.rewind().limit(block.capacity() - CHECKSUM);
    }

    private static ByteBuffer copy(ByteBuffer body) {
        return ByteBuffer.allocate(body.limit()).order(LITTLE_ENDIAN).put(0, body, 0, body.limit());
    }
}
