package org.tailfold.files.hdf5;

import io.jhdf.object.message.DataLayoutMessage;
import io.jhdf.object.message.DataLayoutMessage.CompactDataLayoutMessage;
import io.jhdf.object.message.DataLayoutMessage.ContiguousDataLayoutMessage;
import io.jhdf.object.message.DataSpace;
import io.jhdf.object.message.DataSpaceMessage;
import io.jhdf.object.message.FillValueMessage;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;

/** A dataset of numbers. Contiguous data is mapped; of chunked data, the box around the part that is read is decoded. */
final class Dataset implements StoredArray {
    private static final int EXTERNAL_FILES_MESSAGE = 7;
    private static final int NULL_DATASPACE = 2;
    private static final int VIRTUAL_LAYOUT = 3;
    private static final int MOST_AXES = 32;
    private static final int LONGEST_RECORD = 1 << 24;

    private interface PartReader {
        Tensor read(List<Span> part) throws IOException;
    }

    private final String name;
    private final Hdf5Object header;
    private final FileMemory memory;
    private final List<Long> shape;
    private final int elementBytes;
    private final ArrayEncoding encoding;
    private final Optional<NarrowComplex> narrow;
    private final PartReader reader;

    /** With no type it is the elements' bytes, which have a last axis of their own. */
    Dataset(String name, Hdf5Object header, @Nullable Datatype type, MappedStorage storage, FileMemory memory)
            throws FormatException {
        this.name = name;
        this.header = header;
        this.memory = memory;
        DataSpace space = DataSpace.readDataSpace(header.body(DataSpaceMessage.MESSAGE_TYPE), storage.superblock());
        if (space.getType() == NULL_DATASPACE) {
            throw FormatException.notRead("the dataset has no shape and no values (a null dataspace)");
        }
        List<Long> shape = Arrays.stream(space.getDimensionsAsLong()).boxed().toList();
        for (int axis = 0; axis < shape.size(); axis++) {
            long most = space.getMaxSizes()[axis];
            if (axis == MOST_AXES || shape.get(axis) < 0 || (most >= 0 && shape.get(axis) > most)) {
                throw new FormatException("it is damaged: the shape of " + name + " is not valid");
            }
        }
        if (type == null) {
            this.elementBytes = header.type().getInt(4);
            this.narrow = Optional.empty();
            this.encoding = ArrayEncoding.ofRecords(shape, elementBytes, false);
        } else {
            this.narrow = type.isNarrowComplex()
                    ? Optional.of(new NarrowComplex(type.type(), type.order()))
                    : Optional.empty();
            this.encoding = narrow.map(complex -> complex.pairs(shape)).orElseGet(() -> type.encoding(shape));
            this.elementBytes = encoding.type().bytes();
        }
        if (elementBytes <= 0 || elementBytes > LONGEST_RECORD) {
            throw FormatException.notRead("the records of " + name + " have " + elementBytes + " bytes; at most "
                    + LONGEST_RECORD + " are read");
        }
        this.shape = shape;
        this.reader = reader(storage, space.getMaxSizes());
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Description describe() {
        return new Description(narrow.map(NarrowComplex::type).orElse(encoding.type()), encoding.shape());
    }

    @Override
    public Tensor read(List<Span> part) throws IOException {
        Tensor stored = reader.read(part);
        return narrow.isPresent() ? narrow.get().widen(stored, memory) : stored;
    }

    private PartReader reader(MappedStorage storage, long[] largestShape) throws FormatException {
        ByteBuffer message = header.body(DataLayoutMessage.MESSAGE_TYPE);
        if (header.has(EXTERNAL_FILES_MESSAGE) || (message.get(0) >= 4 && message.get(1) == VIRTUAL_LAYOUT)) {
            throw FormatException.notRead("the dataset is virtual or external: read the files that hold its values");
        }
        // Version 5 only widens the sizes in chunk indexes, which state their own widths.
        if (message.get(0) == 5) {
            message.put(0, (byte) 4);
        }
        DataLayoutMessage layout = header.parse(DataLayoutMessage.MESSAGE_TYPE, message, DataLayoutMessage.class);
        byte[] fill = fillValue();
        return switch (layout) {
            case CompactDataLayoutMessage compact ->
                encoding.stored(
                        name, MemorySegment.ofBuffer(compact.getDataBuffer()).asReadOnly(), memory)::read;
            case ContiguousDataLayoutMessage contiguous
            when !storage.isUndefined(contiguous.getAddress()) -> {
                if (contiguous.getSize() >= 0) {
                    encoding.requireData(contiguous.getSize());
                }
                yield encoding.stored(name, storage.from(contiguous.getAddress()), memory)::read;
            }
            case ContiguousDataLayoutMessage _ ->
                part -> {
                    Box box = new Box(encoding, part);
                    return box.view(box.allocate(ofPart(fill, part), 0, memory), memory);
                };
            default -> {
                boolean filtersEdges = message.get(0) < 4 || (message.get(2) & 1) == 0;
                ChunkIndex index = new ChunkIndex(layout, shape, elementBytes, largestShape, storage);
                Chunks chunks = new Chunks(name, index, new Filters(header), filtersEdges, storage);
                yield part -> chunks.read(new Box(encoding, part), ofPart(fill, part), memory);
            }
        };
    }

    /** What an element that was never written reads as. */
    private byte[] fillValue() {
        for (FillValueMessage fill : header.parsed(FillValueMessage.MESSAGE_TYPE, FillValueMessage.class)) {
            if (fill.isFillValueDefined() && fill.getFillValue().remaining() == elementBytes) {
                return MemorySegment.ofBuffer(fill.getFillValue()).toArray(ValueLayout.JAVA_BYTE);
            }
        }
        return new byte[elementBytes];
    }

    /** The bytes of an element that a part takes. */
    private byte[] ofPart(byte[] element, List<Span> part) {
        return part.size() == shape.size()
                ? element
                : Arrays.copyOfRange(element, (int) part.getLast().first(), (int)
                        part.getLast().end());
    }
}
