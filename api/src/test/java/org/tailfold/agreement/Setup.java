package org.tailfold.agreement;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.SimulatedCards;

/**
 * A device, and the properties of {@code tailfold} that change its code: {@code "opencl gpu.largestGroup=8"}. The devices
 * {@code simulated-cuda} and {@code simulated-opencl} need no card.
 */
record Setup(String device, Map<String, String> properties) {
    private static final String SIMULATED = "simulated-";

    static Setup parse(String text) {
        String[] words = text.split("[ =]", -1);
        Map<String, String> properties = new HashMap<>();
        for (int at = 1; at < words.length; at += 2) {
            properties.put("tailfold." + words[at], words[at + 1]);
        }
        return new Setup(words[0], properties);
    }

    /** The properties hold while the engine is open. */
    void with(Options options, Consumer<Engine> test) {
        Map<String, @Nullable String> before = new HashMap<>();
        properties.forEach((name, value) -> before.put(name, System.setProperty(name, value)));
        try (Engine engine = open(options)) {
            test.accept(engine);
        } finally {
            before.forEach((name, value) -> {
                if (value == null) {
                    System.clearProperty(name);
                } else {
                    System.setProperty(name, value);
                }
            });
        }
    }

    /** For a command, which need not restore the properties. */
    Engine openForGood() {
        properties.forEach(System::setProperty);
        return open(Options.defaults());
    }

    private Engine open(Options options) {
        Device named = Device.parse(device.replace(SIMULATED, ""));
        return device.contains(SIMULATED) ? SimulatedCards.engine(named, options) : Engine.open(named, options);
    }
}
