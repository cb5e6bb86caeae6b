package org.tailfold.gpu.cuda;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import org.tailfold.gpu.driver.NativeFunction;

/**
 * A device's primary context: the one that the CUDA runtime uses too, so that a caller's pointers are valid in it.
 *
 * <p>The current context belongs to the operating system's thread, and a virtual thread changes carriers whenever it
 * blocks. So each call pushes the context and pops it again, with nothing that blocks in between. That also leaves the
 * thread as the caller's own CUDA code had it.
 */
final class CudaContext {
    /** Receives the popped context, which nobody reads. */
    private static final long DISCARD = Arena.global().allocate(JAVA_LONG).address();

    private final int device;
    private final long handle;

    CudaContext(int device) {
        this.device = device;
        this.handle = CudaApi.get(CudaApi.CONTEXT_RETAIN, device);
    }

    void call(NativeFunction function, long... arguments) {
        CudaApi.check(function, status(function, arguments));
    }

    /** Returns what the function writes through its first parameter. */
    long get(NativeFunction function, long... rest) {
        return CudaApi.output(arguments -> call(function, arguments), rest);
    }

    /** For a caller that expects some failures. */
    int status(NativeFunction function, long... arguments) {
        CudaApi.check(CudaApi.CONTEXT_PUSH, CudaApi.CONTEXT_PUSH.status(handle));
        int status;
        int popped;
        try {
            status = function.status(arguments);
        } finally {
            popped = CudaApi.CONTEXT_POP.status(DISCARD);
        }
        if (status == CudaApi.SUCCESS) {
            CudaApi.check(CudaApi.CONTEXT_POP, popped);
        }
        return status;
    }

    void release() {
        CudaApi.check(CudaApi.CONTEXT_RELEASE, CudaApi.CONTEXT_RELEASE.status(device));
    }
}
