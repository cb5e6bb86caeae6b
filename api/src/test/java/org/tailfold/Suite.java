package org.tailfold;

import static org.junit.jupiter.api.Assumptions.abort;

import java.util.List;

/** What this run of the tests includes, and what it may go without. */
public final class Suite {
    /** Whether the soak tests run. A tag selects a whole method; this selects some of its devices. */
    public static final boolean SOAKS = Boolean.getBoolean("tailfold.test.soak");

    /** The devices that have a driver. PoCL takes most of a second to compile a kernel, so OpenCL is for soaking. */
    public static final List<String> REAL_CARDS = SOAKS ? List.of("opencl", "cuda") : List.of("cuda");

    private Suite() {}

    /** Skips a test whose device is missing. CI has no CUDA card, but it installs PoCL. */
    public static void skipWithout(String device, NoDeviceException missing) {
        if (device.startsWith("cuda")) {
            skip(missing.reason());
        } else {
            skipOutsideCi(missing.reason());
        }
    }

    /** For what CI installs, and so must not miss. */
    public static void skipOutsideCi(String reason) {
        if (!System.getenv().getOrDefault("CI", "").isEmpty()) {
            throw new AssertionError("CI must run this test: " + reason);
        }
        skip(reason);
    }

    /** Maven counts skipped tests, but does not print their reasons. */
    private static void skip(String reason) {
        System.out.println("Skipped a test: " + reason);
        abort(reason);
    }
}
