package org.tailfold.compiler.backend;

import java.util.Collection;
import java.util.function.Consumer;

/** Closes many things, even if some fail. */
public final class Closing {
    private Closing() {}

    /** Throws the last failure. */
    public static <T> void all(Collection<T> things, Consumer<T> close) {
        RuntimeException failure = null;
        for (T thing : things) {
            try {
                close.accept(thing);
            } catch (RuntimeException thrown) {
                failure = thrown;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
