package org.tailfold.compiler.lower;

import java.util.List;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.stage.Assignment;

/**
 * A formula as assignments to buffers, each of which reads only the inputs and earlier assignments.
 *
 * @param notes what was rewritten, for people
 * @param isReordered whether any sum takes its indices in another order than the formula's
 */
public record Lowered(
        List<Buffer> inputs,
        List<Buffer> outputs,
        List<Assignment> assignments,
        FaultSites sites,
        List<String> notes,
        boolean isReordered) {}
