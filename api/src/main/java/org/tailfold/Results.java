package org.tailfold;

import java.util.List;

/** The outputs of one run, in the formula's order. They stay valid after their engine closes, unless resident. */
public final class Results implements AutoCloseable {
    private final List<Output> outputs;
    private final Tensor[] tensors;
    private final List<Tensor> owned;
    private final Device device;
    private volatile boolean closed;

    Results(List<Output> outputs, Tensor[] tensors, List<Tensor> owned, Device device) {
        this.outputs = outputs;
        this.tensors = tensors;
        this.owned = owned;
        this.device = device;
    }

    public List<String> names() {
        return outputs.stream().map(Output::name).toList();
    }

    /** Each output's name, type, shape and axes. */
    public List<Output> outputs() {
        return outputs;
    }

    /** The tensor that the caller passed for this output, or else a row-major one in the host's memory. */
    public Tensor get(String name) {
        if (closed) {
            throw new IllegalStateException("the results are closed");
        }
        return tensors[numberOf(name)];
    }

    public List<Axis> axes(String name) {
        return outputs.get(numberOf(name)).axes();
    }

    /** The same tensors, with each output {@linkplain Output#atRate at a rate}. Only the original needs closing. */
    public Results atRate(List<String> indices, double rate) {
        return new Results(
                outputs.stream().map(output -> output.atRate(indices, rate)).toList(), tensors, List.of(), device);
    }

    /** The device that computed them; never {@link Device#auto}. */
    public Device device() {
        return device;
    }

    /** Closes the tensors that the run allocated, and none that the caller passed. */
    @Override
    public void close() {
        closed = true;
        for (Tensor tensor : owned) {
            tensor.close();
        }
    }

    @Override
    public String toString() {
        return "Results" + outputs;
    }

    private int numberOf(String name) {
        for (int number = 0; number < tensors.length; number++) {
            if (outputs.get(number).name().equals(name)) {
                return number;
            }
        }
        throw new IllegalArgumentException("there is no output " + name + "; the outputs are " + names());
    }
}
