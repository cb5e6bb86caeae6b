package org.tailfold.gpu.driver;

import static org.junit.jupiter.api.Assumptions.abort;

/** CI installs PoCL and NVRTC, so there a test that misses one fails. */
public final class Skips {
    private Skips() {}

    public static void outsideCi(String reason) {
        if (!System.getenv().getOrDefault("CI", "").isEmpty()) {
            throw new AssertionError("CI must run this test: " + reason);
        }
        abort(reason);
    }
}
