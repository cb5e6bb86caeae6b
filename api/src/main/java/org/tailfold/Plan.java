package org.tailfold;

import java.util.List;
import org.tailfold.compiler.backend.Executable;

/** How an engine would run a program on given bindings. Nothing has been compiled or computed. */
public final class Plan {
    private final Device device;
    private final List<Output> outputs;
    private final String explanation;
    private final String source;
    private final Executable.Work work;

    Plan(Device device, List<Output> outputs, Executable executable) {
        this.device = device;
        this.outputs = outputs;
        this.explanation = executable.explain();
        this.source = executable.source();
        this.work = executable.work();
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

    /** The kernels' text. */
    public String source() {
        return source;
    }

    /** An estimate of the bytes that a run reads and writes. */
    public double bytes() {
        return work.bytes();
    }

    /** An estimate of a run's instructions, counted per lane. */
    public double operations() {
        return work.operations();
    }

    @Override
    public String toString() {
        return explanation;
    }
}
