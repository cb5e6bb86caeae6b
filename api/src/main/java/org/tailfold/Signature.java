package org.tailfold;

import java.util.Map;
import org.tailfold.compiler.check.Bindings;
import org.tailfold.compiler.data.Layout;

/**
 * All of a call that shapes its plan, beside the engine's options and its {@linkplain CheckedProgram#scalars scalars}. It
 * holds no array, so it may be cached.
 *
 * @param bindings with 0 for each real
 * @param outputs those that the caller passed
 */
record Signature(Program program, Map<String, Bindings.Binding> bindings, Map<String, Passed> outputs) {
    record Passed(ElementType type, Layout layout) {}
}
