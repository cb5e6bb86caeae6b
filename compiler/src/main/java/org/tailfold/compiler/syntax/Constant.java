package org.tailfold.compiler.syntax;

import java.util.Optional;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;

/** The named constants. Any binding, definition or index of the same name hides one. */
public final class Constant {
    private Constant() {}

    public static Optional<Value> named(String name) {
        return Optional.ofNullable(
                switch (name) {
                    case "pi" -> Value.real(Type.F64, Math.PI);
                    case "inf" -> Value.real(Type.F64, Double.POSITIVE_INFINITY);
                    case "nan" -> Value.real(Type.F64, Double.NaN);
                    case "true" -> Value.of(true);
                    case "false" -> Value.of(false);
                    default -> null;
                });
    }
}
