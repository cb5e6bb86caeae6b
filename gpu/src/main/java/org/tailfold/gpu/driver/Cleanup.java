package org.tailfold.gpu.driver;

import java.util.ArrayDeque;
import java.util.Deque;

/** Steps that release a driver's resources. They run last to first, and one that fails does not stop the rest. */
public final class Cleanup implements AutoCloseable {
    private final Deque<Runnable> steps = new ArrayDeque<>();

    public void add(Runnable step) {
        steps.push(step);
    }

    /** Cleans up after a failure, and returns that failure to be thrown. */
    public RuntimeException after(RuntimeException failure) {
        try {
            close();
        } catch (RuntimeException another) {
            failure.addSuppressed(another);
        }
        return failure;
    }

    /** Throws the first failure; the later ones are nearly always its echoes. */
    @Override
    public void close() {
        RuntimeException first = null;
        while (!steps.isEmpty()) {
            try {
                steps.pop().run();
            } catch (RuntimeException failure) {
                first = first == null ? failure : first;
            }
        }
        if (first != null) {
            throw first;
        }
    }
}
