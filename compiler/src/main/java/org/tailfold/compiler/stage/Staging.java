package org.tailfold.compiler.stage;

import java.util.List;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;

/** The passes from assignments to stages. */
public final class Staging {
    private Staging() {}

    /** Each stage reads only inputs and what earlier ones wrote. */
    public static List<Stage> of(List<Assignment> assignments, long storageBytes) {
        return FuseAssignments.in(
                SeparateFolds.in(assignments, storageBytes, true), buffer -> buffer.role() == Buffer.Role.OUTPUT);
    }

    /** For a strategy's own arrays: every target is written, and nothing is left to be worked out in bands. */
    public static List<Stage> whole(List<Assignment> assignments, long storageBytes) {

        return FuseAssignments.in(
                SeparateFolds.in(assignments, storageBytes, false),
                buffer -> assignments.stream().anyMatch(assignment -> buffer.equals(assignment.target())));
    }

    /** Values for each point of some axes, reading what they can from assignments that are added to the list. */
    public static List<Expr> withFoldsSeparated(
            List<Expr> values, List<Axis> around, long storageBytes, List<Assignment> assignments) {
        return SeparateFolds.from(values, around, storageBytes, assignments);
    }
}
