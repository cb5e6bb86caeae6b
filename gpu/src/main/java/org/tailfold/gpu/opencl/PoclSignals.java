package org.tailfold.gpu.opencl;

import java.lang.foreign.Arena;
import org.tailfold.gpu.driver.NativeFunction;
import org.tailfold.gpu.driver.NativeLibrary;
import org.tailfold.gpu.driver.SignalGuard;

/**
 * Keeps PoCL from holding the JVM's signals even for the length of one guarded call, during which other threads run on.
 *
 * <p>PoCL's own SIGFPE handler steps over a division by zero, a Java thread's too. It stays out, so a kernel on a CPU
 * device must never divide an integer by zero, or the least integer by -1.
 */
final class PoclSignals {
    /** Given null, all that {@code llvm::sys::SetInterruptFunction} does is install the handlers, if it has not yet. */
    private static final String LLVM_SET_INTERRUPT_FUNCTION = "_ZN4llvm3sys20SetInterruptFunctionEPFvvE";

    /** A signal that reaches LLVM makes it forget its handlers. After one quiet round, the rest do nothing. */
    private static final int ROUNDS = 16;

    private PoclSignals() {}

    /** Call this before the loader starts any driver. */
    static void disarm() {
        if (NativeLibrary.ON_WINDOWS || NativeLibrary.ON_MAC) {
            return;
        }
        NativeLibrary pocl = NativeLibrary.load("libpocl.so.2");
        if (pocl.whyMissing().isPresent()) {
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            long name = arena.allocateFrom("POCL_SIGFPE_HANDLER").address();
            long off = arena.allocateFrom("0").address();
            // Should this fail, the guard still undoes the handler.
            NativeLibrary.ofC().function("setenv").call(name, off, 0);
        }
        // This spends LLVM's one installation of its handlers in microseconds, rather than in the middle of a build.
        NativeFunction installHandlers = pocl.function(LLVM_SET_INTERRUPT_FUNCTION);
        for (int round = 0; round < ROUNDS && installHandlers.exists(); round++) {
            SignalGuard.around(() -> installHandlers.call(0));
        }
    }
}
