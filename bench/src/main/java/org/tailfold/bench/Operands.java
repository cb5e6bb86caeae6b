package org.tailfold.bench;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntToDoubleFunction;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** Makes a {@link Workload}'s inputs, binds each to its name, and gives the judge a copy. */
final class Operands {
    private final Inputs inputs;
    private final boolean isGpu;
    private final Map<String, Tensor> bindings = new HashMap<>();

    Operands(Inputs inputs, boolean isGpu) {
        this.inputs = inputs;
        this.isGpu = isGpu;
    }

    Map<String, Tensor> bindings() {
        return bindings;
    }

    /** The length of a long axis. */
    int size(int length) {
        return (int) inputs.scaled(length);
    }

    int size(int onGpu, int onCpu) {
        return size(isGpu ? onGpu : onCpu);
    }

    HostArray normal(String name, long... shape) {
        return drawn(name, "randn(seed, i)", shape);
    }

    HostArray uniform(String name, long... shape) {
        return drawn(name, "rand(seed, i)", shape);
    }

    /** @param element an f32 formula of {@code seed} and {@code i} */
    HostArray drawn(String name, String element, long... shape) {
        return new HostArray(bind(name, inputs.drawn(element, ElementType.F32, shape)));
    }

    /** Normal values. The factor fills all 53 bits, so that a product has something to round. */
    double[] doubles(String name, long... shape) {
        return bind(name, inputs.drawn("f64(randn(seed, i)) * sqrt(1.1)", ElementType.F64, shape))
                .toDoubleArray();
    }

    HostArray tabulated(String name, int length, IntToDoubleFunction element) {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) {
            values[i] = (float) element.applyAsDouble(i);
        }
        return new HostArray(bind(name, inputs.upload(Tensor.of(values))));
    }

    /** The periodic Hann window. */
    HostArray hann(String name, int length) {
        return tabulated(name, length, k -> 0.5 - 0.5 * Math.cos(2 * Math.PI * k / length));
    }

    int[] ints(String name, int[] values) {
        bind(name, inputs.upload(Tensor.of(values)));
        return values;
    }

    /** Binds them as i64. */
    int[] longs(String name, int[] values, long... shape) {
        bind(name, inputs.upload(Tensor.of(Arrays.stream(values).asLongStream().toArray(), shape)));
        return values;
    }

    private Tensor bind(String name, Tensor tensor) {
        bindings.put(name, tensor);
        return tensor;
    }
}
