package org.tailfold.spark;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.Options;
import org.tailfold.tasks.TaskInterface;

/**
 * How an executor opens its engine.
 *
 * @param device as {@link Device#parse} takes it
 * @param memoryLimit 0 for the default
 */
record EngineRecipe(String device, MathMode math, long memoryLimit, double workLimit) implements Serializable {
    static final String DEVICE_KEY = "spark.tailfold.device";

    /** @param address of the card that Spark assigned */
    private record Key(Optional<String> address, int threads, EngineRecipe recipe) {}

    /** They live as long as the executor, and so do their kernels. */
    private static final Map<Key, Engine> ENGINES = new ConcurrentHashMap<>();

    static EngineRecipe of(SparkConf settings, Options options) {
        Device device = Device.parse(settings.get(DEVICE_KEY, "auto"));
        if (!device.isGpu() && !device.equals(Device.auto()) && !device.equals(Device.cpu())) {
            throw new IllegalArgumentException(
                    "an executor of Spark runs on auto, cpu, cuda[:N] or opencl[:N], not on " + device);
        }
        return new EngineRecipe(
                device.toString(), options.math(), options.memoryLimit().orElse(0), options.workLimit());
    }

    /** On the driver. */
    boolean usesGpus(SparkConf settings) {
        return Device.parse(device).isGpu()
                || (device.equals("auto") && settings.contains("spark.task.resource.gpu.amount"));
    }

    /** In a task. */
    Engine engine() {
        SparkConf settings = SparkEnv.get().conf();
        int ofTask = (int) Math.ceil(settings.getDouble("spark.task.cpus", 1));
        // Tasks that run side by side share the engine's other threads.
        int threads = ofTask == 1 ? 1 : settings.getInt("spark.executor.cores", ofTask);
        Optional<String> address = Optional.ofNullable(
                        TaskContext.get().resourcesJMap().get("gpu"))
                .map(gpus -> gpus.addresses()[0]);
        return ENGINES.computeIfAbsent(new Key(address, threads, this), _ -> {
            Options options =
                    Options.defaults().withMath(math).withThreads(threads).withWorkLimit(workLimit);
            return Engine.open(deviceAt(address), memoryLimit == 0 ? options : options.withMemoryLimit(memoryLimit));
        });
    }

    /** Spark's discovery script takes its addresses from nvidia-smi. */
    private Device deviceAt(Optional<String> address) {
        if (address.isEmpty() || device.equals("cpu")) {
            return device.equals("auto") ? Device.cpu() : Device.parse(device);
        }
        return TaskInterface.get()
                .alongBus(Device.parse((device.startsWith("opencl") ? "opencl:" : "cuda:") + address.get()));
    }
}
