package org.tailfold.compiler.check;

import java.util.Set;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Value;

/** What the caller gives for a formula's inputs and params. */
public interface Bindings {
    Set<String> names();

    /** The name is one of {@link #names}. */
    Binding get(String name);

    /** The value of a bound array that has one element, as {@code Elements.read} gives it. */
    Value element(String name);

    /** An array's layout, or a scalar's value. */
    sealed interface Binding {}

    /** A typed scalar has one element, and is not weak where it is read with no subscript. */
    record ArrayBinding(Layout layout, boolean isTypedScalar) implements Binding {
        public ArrayBinding(Layout layout) {
            this(layout, false);
        }
    }

    record ScalarBinding(Value value) implements Binding {}
}
