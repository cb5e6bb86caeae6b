package org.tailfold.gpu.driver;

import java.lang.foreign.Arena;
import java.util.function.Supplier;

/**
 * Puts the JVM's signal handlers back after calls that load or run a native compiler.
 *
 * <p>The JVM takes SIGSEGV for null checks and safepoints, and SIGFPE for division by zero, as a matter of course. On
 * its first use LLVM, which most OpenCL drivers hold, replaces those handlers and a dozen more with one-shot ones of
 * its own. It does so only once, so restoring ours is enough. NVRTC borrows SIGINT, SIGTERM and SIGXFSZ for a while.
 */
public final class SignalGuard {
    /** More than a {@code struct sigaction} takes on Linux or macOS. */
    private static final long ACTION_BYTES = 256;

    /** The ones that compilers touch, in either system's numbering. SIGSEGV and SIGFPE are the most urgent. */
    private static final int[] SIGNALS = {11, 8, 1, 2, 3, 4, 5, 6, 7, 10, 12, 13, 15, 24, 25, 30, 31};

    private static final NativeFunction SIGACTION = NativeLibrary.ofC().function("sigaction");
    private static final long SAVED =
            Arena.global().allocate(SIGNALS.length * ACTION_BYTES, Long.BYTES).address();

    /** Only the first of overlapping calls saves: a later one might save a compiler's handlers. */
    private static int callsUnderWay;

    private SignalGuard() {}

    public static <T> T around(Supplier<T> call) {
        if (!SIGACTION.exists()) {
            return call.get();
        }
        enter();
        try {
            return call.get();
        } finally {
            leave();
        }
    }

    private static synchronized void enter() {
        if (callsUnderWay == 0) {
            for (int i = 0; i < SIGNALS.length; i++) {
                sigaction(SIGNALS[i], 0, SAVED + i * ACTION_BYTES);
            }
        }
        callsUnderWay++;
    }

    private static synchronized void leave() {
        callsUnderWay--;
        for (int i = 0; i < SIGNALS.length; i++) {
            sigaction(SIGNALS[i], SAVED + i * ACTION_BYTES, 0);
        }
    }

    private static void sigaction(int signal, long install, long previous) {
        if (SIGACTION.status(signal, install, previous) != 0) {
            throw new IllegalStateException("sigaction failed for signal " + signal);
        }
    }
}
