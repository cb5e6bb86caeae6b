package org.tailfold.compiler.lower;

import java.util.List;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.stage.Assignment;

/**
 * A formula as assignments to buffers, each of which reads only the inputs and earlier assignments.
 *
 * @param notes what was rewritten, for people
 */
public record Lowered(
        List<Buffer> inputs,
        List<Buffer> outputs,
        List<Assignment> assignments,
        FaultSites sites,
        List<String> notes) {}
