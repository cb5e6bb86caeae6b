package org.tailfold.files.hdf5;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.jhdf.FractalHeap;
import io.jhdf.GlobalHeap;
import io.jhdf.btree.BTreeV2;
import io.jhdf.btree.record.AttributeNameForIndexedAttributesRecord;
import io.jhdf.checksum.JenkinsLookup3HashLittle;
import io.jhdf.object.message.AttributeInfoMessage;
import io.jhdf.object.message.AttributeMessage;
import io.jhdf.object.message.DataSpace;
import io.jhdf.object.message.DataTypeMessage;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;

/** An attribute message. Its type is parsed only on demand, so attributes of other names may be of any kind. */
final class Attribute {
    private static final int SHARED_TYPE = 1;
    private static final int NULL_DATASPACE = 2;

    private final Hdf5Object owner;
    private final MappedStorage storage;
    private final boolean hasSharedType;
    private final String name;
    private final ByteBuffer type;
    private final ByteBuffer space;
    private final ByteBuffer data;

    private Attribute(ByteBuffer message, Hdf5Object owner, MappedStorage storage) {
        this.owner = owner;
        this.storage = storage;
        int version = message.get(0);
        this.hasSharedType = version > 1 && (message.get(1) & SHARED_TYPE) != 0;
        // Three sizes follow the flags. Version 3 adds a character set, and version 1 pads each field.
        int alignment = version == 1 ? 8 : 1;
        message.position(version < 3 ? 8 : 9);
        this.name = text(field(message, message.getShort(2), alignment));
        this.type = field(message, message.getShort(4), alignment);
        this.space = field(message, message.getShort(6), alignment);
        this.data = message.slice().order(LITTLE_ENDIAN);
    }

    /** Those of the names that the object has, in its header or, where it has many, in a heap. */
    static Map<String, Attribute> of(Hdf5Object owner, Set<String> names, MappedStorage storage) {
        List<ByteBuffer> messages = new ArrayList<>(owner.bodies(AttributeMessage.MESSAGE_TYPE));
        for (AttributeInfoMessage info : owner.parsed(AttributeInfoMessage.MESSAGE_TYPE, AttributeInfoMessage.class)) {
            if (!storage.isUndefined(info.getFractalHeapAddress())) {
                messages.addAll(inHeap(info, names, storage));
            }
        }
        Map<String, Attribute> found = new HashMap<>();
        for (ByteBuffer message : messages) {
            Attribute attribute = new Attribute(message, owner, storage);
            if (names.contains(attribute.name)) {
                found.put(attribute.name, attribute);
            }
        }
        return found;
    }

    private static List<ByteBuffer> inHeap(AttributeInfoMessage info, Set<String> names, MappedStorage storage) {
        Set<Integer> hashes = names.stream()
                .map(name -> JenkinsLookup3HashLittle.hash(name.getBytes(UTF_8)))
                .collect(Collectors.toSet());
        List<ByteBuffer> ids = new BTreeV2<AttributeNameForIndexedAttributesRecord>(
                        storage, info.getAttributeNameBTreeAddress())
                .getRecords().stream()
                        .filter(entry -> hashes.contains((int) entry.getHash()))
                        .map(AttributeNameForIndexedAttributesRecord::getHeapId)
                        .toList();
        if (ids.isEmpty()) {
            return List.of();
        }
        FractalHeap heap = new FractalHeap(storage, info.getFractalHeapAddress());
        return ids.stream()
                .map(id -> heap.getId(id).slice().order(LITTLE_ENDIAN))
                .toList();
    }

    /** Its first string, or else its bytes as characters. */
    String text() {
        if (!Datatype.isVariableLength(datatype()) || count() == 0) {
            return text(data);
        }
        // The length, then the address of a heap and an index in it.
        ByteBuffer reference = data.duplicate().order(LITTLE_ENDIAN);
        return reference.getInt() == 0
                ? ""
                : text(new GlobalHeap(storage, storage.address(reference)).getObjectData(reference.getInt()));
    }

    /** Its values as a vector. Fails if they are no numbers, or complex. */
    Tensor numbers(FileMemory memory) throws IOException {
        Datatype parsed = Datatype.parse(datatype());
        if (parsed.isComplex()) {
            throw FormatException.unsupported("complex");
        }
        byte[] bytes = new byte[data.limit()];
        data.get(0, bytes);
        return new ArrayEncoding(parsed.type(), parsed.order(), List.of(count()), false)
                .read(MemorySegment.ofArray(bytes), memory);
    }

    private ByteBuffer datatype() {
        return hasSharedType ? owner.shared(type, DataTypeMessage.MESSAGE_TYPE) : type;
    }

    private long count() {
        DataSpace shape = DataSpace.readDataSpace(space.duplicate().order(LITTLE_ENDIAN), storage.superblock());
        return shape.getType() == NULL_DATASPACE ? 0 : shape.getTotalLength();
    }

    private static ByteBuffer field(ByteBuffer message, short size, int alignment) {
        int bytes = Short.toUnsignedInt(size);
        ByteBuffer field = message.slice(message.position(), bytes).order(LITTLE_ENDIAN);
        message.position(message.position() + Math.ceilDiv(bytes, alignment) * alignment);
        return field;
    }

    private static String text(ByteBuffer bytes) {
        return ISO_8859_1.decode(bytes.duplicate()).toString().trim();
    }
}
