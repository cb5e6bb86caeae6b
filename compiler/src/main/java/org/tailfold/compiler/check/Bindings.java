package org.tailfold.compiler.check;

import java.util.Set;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Value;

/** What the caller gives for a formula's inputs and params. */
public interface Bindings {
    Set<String> names();

    /** The name is one of {@link #names}. */
    Binding get(String name);

    /** The value of a bound array that has one element, as {@code Elements.read} gives it; of a complex one, the real part. */
    Value element(String name);

    /** After a complex scalar's name, it names the imaginary part, as an {@link #element} and as a scalar of the plan. */
    String IMAGINARY = ".imag";

    /** An array's layout, or a scalar's value. */
    sealed interface Binding {}

    /** A typed scalar has one element, and is not weak where it is read with no subscript. A complex array's layout has its two parts along a last axis. */
    record ArrayBinding(Layout layout, boolean isTypedScalar, boolean isComplex) implements Binding {
        public ArrayBinding(Layout layout) {
            this(layout, false, false);
        }
    }

    record ScalarBinding(Value value) implements Binding {}
}
