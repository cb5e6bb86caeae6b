package org.tailfold.agreement;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/**
 * A formula of one sum, whose every output must keep the bound of {@code accurate}. It may be near the true sum, or near that of
 * the terms as they are rounded.
 *
 * @param head the text up to the sum's term, such as {@code y[t] = sum(k}
 * @param trueTerm the same term, with no phase that rounding would spoil
 * @param slack by how many roundings a device's own term may differ from the reference's
 */
record BoundedSums(
        String head, String term, String trueTerm, String slack, Precision precision, Map<String, Tensor> inputs) {
    BoundedSums(String head, String term, Precision precision, Map<String, Tensor> inputs) {
        this(head, term, term, "8 * abs(" + term + ")", precision, inputs);
    }

    Program program() {
        return Program.compile(text(term));
    }

    private String text(String summed) {
        return head + ": " + summed + ")";
    }

    Map<String, Tensor> bindings(Program program, Precision type) {
        return bindings(program, inputs, type);
    }

    /** Those of the f64 inputs that a program takes, in a precision. */
    static Map<String, Tensor> bindings(Program program, Map<String, Tensor> inputs, Precision type) {
        Map<String, Tensor> bindings = new HashMap<>(inputs);
        bindings.keySet().retainAll(program.inputs());
        bindings.replaceAll((_, wide) -> type == Precision.F64 ? wide : narrowed(wide));
        return bindings;
    }

    private static Tensor narrowed(Tensor wide) {
        double[] values = wide.toDoubleArray();
        float[] narrow = new float[values.length];
        for (int at = 0; at < values.length; at++) {
            narrow[at] = (float) values[at];
        }
        return Tensor.of(narrow, wide.shape());
    }

    double[] on(Engine engine) {
        return run(engine, term, precision);
    }

    private double[] run(Engine engine, String summed, Precision type) {
        Program program = Program.compile(text(summed));
        try (Results results = engine.run(program, bindings(program, type))) {
            return results.get(results.names().getFirst()).toDoubleArray();
        }
    }

    /** The first output that misses the bound. */
    Optional<String> fault(Engine tested) {
        double[] actual = on(tested);
        try (Engine reference = Engine.open(Device.reference())) {
            double[] truth = run(reference, trueTerm, Precision.F64);
            double[] sizes = run(reference, "abs(" + trueTerm + ")", Precision.F64);
            List<Integer> far = IntStream.range(0, truth.length)
                    .filter(at -> !isNear(actual[at], truth[at], precision.sum * sizes[at]))
                    .boxed()
                    .toList();
            if (far.isEmpty()) {
                return Optional.empty();
            }
            double[] written = run(reference, term, precision);
            double[] slacks = run(reference, slack, Precision.F64);
            return far.stream()
                    .filter(at -> !isNear(
                            actual[at], written[at], precision.sum * sizes[at] + 2 * precision.rounding * slacks[at]))
                    .findFirst()
                    .map(at -> "output " + at + " is " + actual[at] + ", not " + truth[at] + " or " + written[at]
                            + ", with magnitudes of " + sizes[at]);
        }
    }

    static boolean isNear(double actual, double expected, double bound) {
        return Double.isFinite(expected) ? Math.abs(actual - expected) <= bound : Double.compare(actual, expected) == 0;
    }

    @Override
    public String toString() {
        return text(term) + "  # " + precision + " " + inputs;
    }
}
