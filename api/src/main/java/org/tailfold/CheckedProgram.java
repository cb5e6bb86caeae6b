package org.tailfold;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Input;

/** A program with its types and shapes worked out for one {@link Signature}, and its plan for each device. */
final class CheckedProgram {
    private final Formula formula;
    private final org.tailfold.compiler.backend.MathMode math;
    private final List<Output> outputs;
    private final List<Layout> layouts = new ArrayList<>();
    private final List<String> resultNames = new ArrayList<>();
    private final long resultBytes;
    private final Map<Device, Executable> executables = new ConcurrentHashMap<>();
    private final Set<Device> compiledOn = ConcurrentHashMap.newKeySet();

    /** @param passed the layouts of the outputs that the caller passed */
    CheckedProgram(Formula formula, Map<String, Layout> passed, MathMode math) {
        this.formula = formula;
        this.math = org.tailfold.compiler.backend.MathMode.valueOf(math.name());
        this.outputs = formula.outputs().stream().map(Output::new).toList();
        requireKnown(passed.keySet());
        long bytes = 0;
        for (Output output : outputs) {
            Layout layout = passed.get(output.name());
            if (layout == null) {
                layout = output.rowMajor();
                bytes += Math.min(output.bytes(), Long.MAX_VALUE - bytes);
            }
            requireFitting(output, layout);
            layouts.add(layout);
            resultNames.add("the result " + output.name() + " (" + Layouts.describe(layout) + ")");
        }
        this.resultBytes = bytes;
    }

    private void requireKnown(Set<String> passed) {
        List<String> names = outputs.stream().map(Output::name).toList();
        for (String name : passed) {
            if (!names.contains(name)) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        "a tensor was passed for " + name + ", but the outputs are " + String.join(", ", names));
            }
        }
    }

    private static void requireFitting(Output output, Layout layout) {
        Layout expected = output.rowMajor();
        if (layout.element() != expected.element() || !layout.shape().equals(expected.shape())) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    "the output " + output.name() + " is " + Layouts.describe(expected) + ", but its tensor is "
                            + Layouts.describe(layout));
        }
    }

    List<Input> inputs() {
        return formula.inputs();
    }

    List<Output> outputs() {
        return outputs;
    }

    /** An output in words, for messages; made here so that a warm run builds no text. */
    String resultName(int number) {
        return resultNames.get(number);
    }

    /** The size of the outputs that the engine allocates. */
    long resultBytes() {
        return resultBytes;
    }

    Executable executable(OpenDevice device) {
        Executable known = executables.get(device.id());
        return known != null ? known : executables.computeIfAbsent(device.id(), _ -> prepare(device));
    }

    /** The allowance leaves out other tensors and runs, or a plan, and with it the bits, would depend on them. */
    private Executable prepare(OpenDevice device) {
        boolean sharesWithResults = !device.id().isGpu() && resultBytes <= device.memoryLimit();
        long allowance = device.memoryLimit() - (sharesWithResults ? resultBytes : 0);
        return device.backend().prepare(formula, new Settings(math, allowance, List.copyOf(layouts)));
    }

    Estimate estimate(OpenDevice cpu) {
        double bytes = 0;
        for (Input input : formula.inputs()) {
            bytes += (double) input.layout().denseBytes();
        }
        for (Layout layout : layouts) {
            bytes += (double) layout.denseBytes();
        }
        return new Estimate(executable(cpu).work(), bytes);
    }

    boolean hasRunOn(Device device) {
        return compiledOn.contains(device);
    }

    void noteRunOn(Device device) {
        if (!hasRunOn(device)) {
            compiledOn.add(device);
        }
    }
}
