package org.tailfold.agreement;

import static org.junit.jupiter.api.Assumptions.abort;

import java.util.function.Consumer;
import org.tailfold.Engine;
import org.tailfold.NoDeviceException;
import org.tailfold.Options;

/** Runs a test on a {@link Setup}. */
final class Engines {
    private Engines() {}

    static void with(String setup, Consumer<Engine> test) {
        with(setup, Options.defaults(), test);
    }

    /** Skips the test, with the reason, if the device is missing. CI installs PoCL, so there it needs OpenCL. */
    static void with(String setup, Options options, Consumer<Engine> test) {
        try {
            Setup.parse(setup).with(options, test);
        } catch (NoDeviceException missing) {
            if (System.getenv("CI") != null && !setup.startsWith("cuda")) {
                throw missing;
            }
            // Maven counts skipped tests, but does not print their reasons.
            System.out.println("Skipped a test: " + missing.reason());
            abort(missing.reason());
        }
    }
}
