package org.tailfold.cli.python;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Tensor;
import org.tailfold.cli.BadArgument;
import org.tailfold.cli.EngineOptions;

/** An engine for each set of options. They stay open, so that all formulas share kernels and threads. */
final class Engines {
    private static final int MOST_WRAPPED = 1024;

    /** As the command takes them, or empty. */
    record Choice(String device, String math, String threads, String memory) {}

    /** Asking the driver about a pointer takes as long as a small run, and loops pass the same few again and again. */
    record Open(Engine engine, Map<ForeignArray, Tensor> wrapped) {
        Tensor tensor(ForeignArray array) {
            if (!array.needsCard()) {
                return array.onHost();
            }
            Tensor tensor = wrapped.get(array);
            if (tensor == null) {
                if (wrapped.size() >= MOST_WRAPPED) {
                    wrapped.clear();
                }
                tensor = array.onCard(engine);
                wrapped.put(array, tensor);
            }
            return tensor;
        }
    }

    /**
     * Where a call's arrays lie.
     *
     * @param card or {@link ForeignArray#HOST}
     * @param mayQueue whether all that use them next are ordered after CUDA's default stream
     */
    record Place(int card, boolean mayQueue) {
        static final Place HOST = new Place(ForeignArray.HOST, false);

        /** A record's own methods go through method handles, which are slow until the JVM is warm. */
        int number() {
            return 2 * card + (mayQueue ? 1 : 0);
        }
    }

    private record Key(Device device, String math, String threads, String memory, boolean mayQueue) {}

    private final Map<Key, Open> open = new ConcurrentHashMap<>();

    Open of(Choice choice, Place place) {
        EngineOptions asked = EngineOptions.of(choice.device, choice.math, choice.threads, choice.memory);
        Device device = place.card == ForeignArray.HOST ? asked.device() : Device.cuda(place.card);
        if (!asked.device().equals(device) && !asked.device().equals(Device.auto())) {
            throw new BadArgument("the arrays are on " + device + ", but the device is " + asked.device());
        }
        Options options = place.mayQueue ? asked.options().withDefaultStream() : asked.options();
        return open.computeIfAbsent(
                new Key(device, choice.math, choice.threads, choice.memory, place.mayQueue),
                _ -> new Open(Engine.open(device, options), new ConcurrentHashMap<>()));
    }
}
