package org.tailfold.spark;

import java.io.Serializable;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.SparkEnv;
import org.jspecify.annotations.Nullable;
import org.tailfold.NoDeviceException;
import org.tailfold.compiler.error.Problem;

/** A task's result. A fault that would only happen again comes back as one too, so that Spark does not retry it. */
record Reply<R>(@Nullable R result, @Nullable Problem fault) implements Serializable {
    static <R> Reply<R> of(Supplier<R> work) {
        try {
            return new Reply<>(work.get(), null);
        } catch (NoDeviceException missing) {
            return here(Problem.Kind.NO_DEVICE, missing);
        } catch (Problem problem) {
            return switch (problem.kind()) {
                case DEVICE_FAILURE -> throw problem;
                case FORMULA, DATA, GUARD, WORK -> new Reply<>(null, problem);
                case INPUT, NO_DEVICE, MEMORY -> here(problem.kind(), problem);
            };
        }
    }

    private static <R> Reply<R> here(Problem.Kind kind, Exception cause) {
        String host = SparkEnv.get().blockManager().blockManagerId().host();
        return new Reply<>(null, new Problem(kind, "on the executor at " + host + ": " + cause.getMessage()));
    }

    /** On the driver. */
    R get() {
        if (fault != null) {
            throw fault;
        }
        return Objects.requireNonNull(result);
    }
}
