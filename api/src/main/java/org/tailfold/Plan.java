package org.tailfold;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.tailfold.compiler.backend.Executable;

/** How an engine would run a program on given bindings. Only what {@link Engine#describe} needs has been computed. */
public final class Plan {
    private final Device device;
    private final List<Output> outputs;
    private final String explanation;
    private final String source;
    private final List<Part> parts;
    private final Executable.Work work;

    Plan(Device device, List<Output> outputs, List<Part> parts) {
        this.device = device;
        this.outputs = outputs;
        this.explanation = join(parts, Part::explanation);
        this.source = join(parts, Part::source);
        this.parts = parts;
        this.work = Executable.Work.total(parts.stream().map(Part::work).toList());
    }

    /** One search's plan, or that of all the other outputs. */
    record Part(String explanation, String source, Supplier<String> passes, Executable.Work work) {}

    private static String join(List<Part> parts, Function<Part, String> text) {
        return parts.stream().map(text).collect(Collectors.joining("\n"));
    }

    /** Never {@link Device#auto}. */
    public Device device() {
        return device;
    }

    public List<Output> outputs() {
        return outputs;
    }

    /** The plan and its reasons, for people. The wording may change. */
    public String explain() {
        return explanation;
    }

    /** The program after each of the compiler's passes, for people. It is written on request, and its form may change. */
    public String passes() {
        return join(parts, part -> part.passes().get());
    }

    /** The kernels' text. */
    public String source() {
        return source;
    }

    /** An estimate of the bytes that a run reads and writes. */
    public double bytes() {
        return work.bytes();
    }

    /** An estimate of a run's instructions, counted per lane. It guesses where data decides a range, so it is no guard: {@link Options#withWorkLimit} is. */
    public double operations() {
        return work.operations();
    }

    @Override
    public String toString() {
        return explanation;
    }
}
