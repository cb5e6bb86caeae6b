package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.stage.Assignment;

/** Drops the assignments that no result depends on, and the fault codes that are always 0. */
final class DropDeadAssignments {
    private DropDeadAssignments() {}

    static Program in(Program program) {
        Set<Buffer> needed = new HashSet<>(program.results());
        List<Assignment> live = new ArrayList<>();
        for (Assignment assignment : program.assignments().reversed()) {
            Buffer target = assignment.target();
            if (target == null ? !assignment.value().isConstant(0) : needed.contains(target)) {
                live.add(assignment);
                needed.addAll(assignment.reads());
            }
        }
        return program.withAssignments(live.reversed());
    }
}
