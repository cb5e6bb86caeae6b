package org.tailfold.files.format;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.Axis;
import org.tailfold.ElementType;
import org.tailfold.Output;

/** An array to be written: an output, or the index values of one of its axes, as {@code c_lag} is for {@code c}. */
public record SavedArray(
        String name,
        ElementType type,
        List<Long> shape,
        @Nullable Axis axis) {
    public static SavedArray of(Output output) {
        return new SavedArray(
                output.name(),
                output.type(),
                Arrays.stream(output.shape()).boxed().toList(),
                null);
    }

    /** The outputs, then their axes, but for a find's, which only count. Refuses a name that is taken. */
    public static List<SavedArray> withAxes(List<Output> outputs) throws FormatException {
        Set<String> taken = new HashSet<>(outputs.stream().map(Output::name).toList());
        List<SavedArray> all =
                new ArrayList<>(outputs.stream().map(SavedArray::of).toList());
        for (Output output : outputs) {
            if (!output.columns().isEmpty()) {
                continue;
            }
            for (Axis axis : output.axes()) {
                String name = output.name() + "_" + axis.name();
                if (!taken.add(name)) {
                    throw new FormatException("the values of " + output.name() + "'s axis " + axis.name()
                            + " are saved as " + name + ", but that name is taken; rename the output or the index");
                }
                all.add(new SavedArray(
                        name,
                        axis.rate().isPresent() ? ElementType.F64 : ElementType.I64,
                        List.of(axis.length()),
                        axis));
            }
        }
        return all;
    }

    /** For an axis, whose type is f64 or i64. */
    public void writeIndexValues(MemorySegment values) {
        Axis index = Objects.requireNonNull(axis);
        boolean asReals = type.isReal();
        for (long position = 0; position < index.length(); position++) {
            if (asReals) {
                values.setAtIndex(
                        JAVA_DOUBLE_UNALIGNED,
                        position,
                        index.coordinateAt(position).doubleValue());
            } else {
                values.setAtIndex(JAVA_LONG_UNALIGNED, position, index.valueAt(position));
            }
        }
    }

    /** The data's size, or {@code Long.MAX_VALUE} if that is larger. */
    public long bytes() {
        return ArrayEncoding.rowMajor(type, shape).bytes();
    }
}
