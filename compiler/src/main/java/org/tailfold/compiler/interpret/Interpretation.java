package org.tailfold.compiler.interpret;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Elements;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.DeepStack;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Terms;

/** Fills a formula's outputs in order, an element at a time. */
final class Interpretation implements Executable {
    static final String SOURCE = "// The reference interpreter compiles no kernels.\n";

    private static final int ELEMENTS_PER_REPORT = 256;

    private final Formula formula;
    private final List<Definition> outputs;
    private final List<Layout> layouts;
    private final int depth;

    Interpretation(Formula formula, List<Layout> layouts) {
        this.formula = formula;
        this.outputs = formula.outputs();
        this.layouts = List.copyOf(layouts);
        this.depth = Terms.depth(formula);
    }

    @Override
    public void run(Arguments arguments, Journal journal, Monitor monitor) {
        Evaluator evaluator = new Evaluator(hostMemory(arguments.inputs()), monitor);
        List<MemorySegment> memories = hostMemory(arguments.outputs());
        DeepStack.call(depth, () -> {
            for (int number = 0; number < outputs.size(); number++) {
                fill(number, memories.get(number), evaluator, monitor);
            }
            return memories;
        });
        monitor.report(1);
    }

    private void fill(int number, MemorySegment memory, Evaluator evaluator, Monitor monitor) {
        Definition output = outputs.get(number);
        Layout layout = layouts.get(number);
        long count = layout.count();
        evaluator.budget().require((double) count);
        for (long done = 0; done < count; done++) {
            if (done % ELEMENTS_PER_REPORT == 0) {
                monitor.report((number + (double) done / (double) count) / outputs.size());
            }
            long[] positions = new long[layout.rank()];
            long[] indices = new long[layout.rank()];
            long rest = done;
            for (int at = positions.length - 1; at >= 0; at--) {
                Definition.Axis axis = output.axes().get(at);
                positions[at] = rest % axis.count();
                indices[at] = axis.start() + positions[at] * axis.step();
                rest /= axis.count();
            }
            Value value = evaluator.element(output, indices);
            Elements.write(memory, layout.element(), Evaluator.place(layout, positions), value);
        }
    }

    static List<MemorySegment> hostMemory(List<Storage> storages) {
        return storages.stream().map(Interpretation::hostMemory).toList();
    }

    private static MemorySegment hostMemory(Storage storage) {
        if (storage instanceof Storage.Host host) {
            return host.memory();
        }
        throw new IllegalArgumentException("the reference interpreter takes only arrays in the host's memory");
    }

    @Override
    public double time(List<Arguments> rotation) {
        double[] seconds =
                rotation.stream().mapToDouble(this::timeOnce).sorted().toArray();
        return seconds[seconds.length / 2];
    }

    private double timeOnce(Arguments arguments) {
        long start = System.nanoTime();
        run(arguments, Monitor.NONE);
        return (double) (System.nanoTime() - start) * 1e-9;
    }

    @Override
    public String explain() {
        StringBuilder text = new StringBuilder(
                        "The reference interpreter works out each element on one thread, as written.\n")
                .append("Nothing is fused or hoisted, and sums are exact until their last rounding.\n");
        for (Definition definition : formula.definitions()) {
            text.append("  ").append(definition.name()).append(' ').append(definition.shape());
            text.append(definition.isOutput() ? ": an output\n" : ": worked out where it is read\n");
        }
        return text.toString();
    }

    @Override
    public String source() {
        return SOURCE;
    }

    /** A lower bound: each array is touched once, and each element of an output takes one operation. */
    @Override
    public Work work() {
        double read = formula.inputs().stream()
                .mapToDouble(input -> (double) input.layout().denseBytes())
                .sum();
        double written = layouts.stream()
                .mapToDouble(layout -> (double) layout.denseBytes())
                .sum();
        return new Work(
                read + written,
                layouts.stream().mapToDouble(layout -> (double) layout.count()).sum());
    }
}
