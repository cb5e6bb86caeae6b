package org.tailfold.agreement;

import java.util.Arrays;
import java.util.Map;
import org.tailfold.DataException;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/**
 * A formula with its inputs, and how nearly a device must match the reference on it.
 *
 * @param tolerances one for each output; none if the run must fail with a {@link DataException}
 */
record Example(String text, Map<String, Object> bindings, Map<String, Tolerance> tolerances) {
    /** NaN and the infinities must match whatever the tolerance. */
    record Tolerance(double absolute, double ulps, boolean tellsZerosApart) {
        static final Tolerance NONE = absolute(0);

        static Tolerance absolute(double error) {
            return new Tolerance(error, 0, false);
        }

        boolean accepts(double expected, double actual, ElementType type) {
            if (!Double.isFinite(expected) || (tellsZerosApart && expected == 0 && actual == 0)) {
                return Double.compare(expected, actual) == 0;
            }
            double ulp = type == ElementType.F32 ? Math.ulp((float) expected) : Math.ulp(expected);
            return Math.abs(actual - expected) <= absolute + ulps * ulp;
        }
    }

    /** The same seed gives the same example on every machine. */
    static Example of(long seed) {
        Draft draft = new Draft(seed);
        return switch (Math.floorMod(seed, 10)) {
            case 0 -> SpecialValues.functions(draft);
            case 1 -> SpecialValues.reducers(draft);
            case 2 -> Hazards.example(draft);
            case 3 -> Scales.example(draft);
            case 4 -> new Statements(draft).withRecurrences();
            default -> new Statements(draft).example();
        };
    }

    boolean mustFail() {
        return tolerances.isEmpty();
    }

    @Override
    public String toString() {
        StringBuilder description = new StringBuilder(text.indent(4));
        bindings.forEach((name, value) -> {
            description.append("    # ").append(name).append(" = ").append(value);
            if (value instanceof Tensor tensor) {
                description.append(", strides " + Arrays.toString(tensor.strides()) + ", offset " + tensor.offset());
                description.append(tensor.segment().isNative() ? ", native" : ", heap");
                description.append(tensor.segment().address() % tensor.type().bytes() == 0 ? "" : ", unaligned");
            }
            description.append('\n');
        });
        return description.toString();
    }
}
