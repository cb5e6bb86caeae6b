package org.tailfold.agreement;

import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.tailfold.Engine;
import org.tailfold.NoDeviceException;
import org.tailfold.Options;
import org.tailfold.Suite;

/** Runs a test on a {@link Setup}. */
final class Engines {
    /** One unit and a low peak, so that most launches go in slices. */
    static final String SLICED_CUDA = "simulated-cuda simulated.units=1 simulated.peak=10000 gpu.largestGroup=32";

    static final List<String> CARDS = Stream.concat(
                    Stream.of("simulated-cuda", "simulated-opencl"), Suite.REAL_CARDS.stream())
            .toList();

    private Engines() {}

    static List<String> cardsAnd(String... setups) {
        return Stream.concat(Stream.of(setups), CARDS.stream()).toList();
    }

    static void with(String setup, Consumer<Engine> test) {
        with(setup, Options.defaults(), test);
    }

    /** Skips the test, with the reason, if the device is missing. A simulated one never is. */
    static void with(String setup, Options options, Consumer<Engine> test) {
        try {
            Setup.parse(setup).with(options, test);
        } catch (NoDeviceException missing) {
            if (setup.contains("simulated-")) {
                throw missing;
            }
            Suite.skipWithout(setup, missing);
        }
    }
}
