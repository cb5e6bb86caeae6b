package org.tailfold.agreement;

import static org.junit.jupiter.api.Assumptions.abort;

import java.util.function.Consumer;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.NoDeviceException;
import org.tailfold.Options;

/** Opens devices in the settings that change their code. */
final class Engines {
    private Engines() {}

    static void with(String setup, Consumer<Engine> test) {
        with(setup, Options.defaults(), test);
    }

    /**
     * Skips the test, with the reason, if the device is missing.
     *
     * @param setup a device, and perhaps a property of {@code tailfold}: {@code "opencl gpu.largestGroup=8"}
     */
    static void with(String setup, Options options, Consumer<Engine> test) {
        String[] words = setup.split("[ =]", -1);
        Runnable run = () -> {
            try (Engine engine = openOrSkip(Device.parse(words[0]), options)) {
                test.accept(engine);
            }
        };
        if (words.length == 1) {
            run.run();
        } else {
            withProperty("tailfold." + words[1], words[2], run);
        }
    }

    private static void withProperty(String name, String value, Runnable run) {
        String before = System.setProperty(name, value);
        try {
            run.run();
        } finally {
            if (before == null) {
                System.clearProperty(name);
            } else {
                System.setProperty(name, before);
            }
        }
    }

    private static Engine openOrSkip(Device device, Options options) {
        try {
            return Engine.open(device, options);
        } catch (NoDeviceException missing) {
            // Maven counts skipped tests, but does not print their reasons.
            System.out.println("Skipped a test: " + missing.reason());
            return abort(missing.reason());
        }
    }
}
