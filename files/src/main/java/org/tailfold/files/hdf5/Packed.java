package org.tailfold.files.hdf5;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;

/** A dataset whose attributes say what its stored values stand for, by the CF conventions. The types are xarray's. */
final class Packed implements StoredArray {
    /** Ends the name of a dataset that is read without its attributes. */
    static final String STORED = ":stored";

    private static final String SCALE = "scale_factor";
    private static final String OFFSET = "add_offset";
    private static final String FILL = "_FillValue";
    private static final String MISSING = "missing_value";
    private static final String UNSIGNED = "_Unsigned";

    static final Set<String> ATTRIBUTES = Set.of(SCALE, OFFSET, FILL, MISSING, UNSIGNED);

    private final StoredArray stored;
    private final FileMemory memory;
    /** The stored type, with the sign that the attributes give it. */
    private final ElementType source;
    /** Empty if the stored values serve as they are, and so may be read in place. */
    private final Optional<Unpacking> unpacking;

    private Packed(StoredArray stored, Map<String, Attribute> attributes, FileMemory memory) throws IOException {
        this.stored = stored;
        this.memory = memory;
        ElementType declared = stored.describe().type();
        if (declared.isComplex()) {
            throw refusal(Collections.min(attributes.keySet()), "is not applied to complex numbers");
        }
        Attribute unsigned = attributes.get(UNSIGNED);
        this.source = unsigned == null ? declared : Datatype.withSign(declared, isSigned(unsigned));
        Optional<Tensor> scale = number(attributes, SCALE);
        Optional<Tensor> offset = number(attributes, OFFSET);
        List<Tensor> fills = new ArrayList<>();
        for (String name : List.of(FILL, MISSING)) {
            Optional<Tensor> values = numbers(attributes, name);
            for (long i = 0; values.isPresent() && i < values.get().size(); i++) {
                if (!Double.isNaN(values.get().getDouble(i))) {
                    fills.add(values.get().select(0, i));
                }
            }
        }
        this.unpacking = scale.isEmpty() && offset.isEmpty() && fills.isEmpty()
                ? Optional.empty()
                : Optional.of(new Unpacking(
                        declared,
                        source,
                        realType(source, scale.map(Tensor::type), offset.map(Tensor::type)),
                        scale.map(value -> value.getDouble(0)).orElse(1.0),
                        // To add -0 changes nothing, not even a -0.
                        offset.map(value -> value.getDouble(0)).orElse(-0.0),
                        fills));
    }

    static StoredArray of(StoredArray stored, Map<String, Attribute> attributes, FileMemory memory) throws IOException {
        return attributes.isEmpty() || stored.describe().type() == ElementType.BOOL
                ? stored
                : new Packed(stored, attributes, memory);
    }

    @Override
    public String name() {
        return stored.name();
    }

    @Override
    public Description describe() throws IOException {
        return new Description(unpacking.map(Unpacking::type).orElse(source), stored.shape());
    }

    @Override
    public Tensor read(List<Span> part) throws IOException {
        Tensor values = stored.read(part);
        return unpacking.isPresent()
                ? unpacking.get().apply(values, memory)
                : Tensor.strided(values.segment(), source, values.shape(), values.strides(), values.offset());
    }

    private static ElementType realType(ElementType source, Optional<ElementType> scale, Optional<ElementType> offset) {
        boolean isSingle;
        if (scale.isEmpty() && offset.isEmpty()) {
            isSingle = source.bytes() <= (source.isReal() ? Float.BYTES : Short.BYTES);
        } else {
            boolean isInt32 = !source.isReal() && source.bytes() == Integer.BYTES;
            isSingle = scale.equals(Optional.of(ElementType.F32))
                    && (offset.isEmpty() || (offset.equals(scale) && !isInt32));
        }
        return isSingle ? ElementType.F32 : ElementType.F64;
    }

    private boolean isSigned(Attribute unsigned) throws FormatException {
        String text = unsigned.text();
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw refusal(UNSIGNED, "is neither the text true nor false");
        }
        return text.equalsIgnoreCase("false");
    }

    private Optional<Tensor> number(Map<String, Attribute> attributes, String name) throws IOException {
        Optional<Tensor> values = numbers(attributes, name);
        if (values.isPresent() && values.get().size() != 1) {
            throw refusal(name, "holds " + values.get().size() + " numbers, not one");
        }
        return values;
    }

    private Optional<Tensor> numbers(Map<String, Attribute> attributes, String name) throws IOException {
        Attribute attribute = attributes.get(name);
        try {
            return attribute == null ? Optional.empty() : Optional.of(attribute.numbers(memory));
        } catch (FormatException _) {
            throw refusal(name, "is not a number");
        }
    }

    private FormatException refusal(String attribute, String fault) {
        return FormatException.notRead("the " + attribute + " of " + stored.name() + " " + fault
                + ", so its values cannot be unpacked; " + stored.name() + STORED + " gives them still packed");
    }
}
