package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.lower.Lowered;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Stage;

/**
 * What the passes rewrite: assignments until they are fused, and stages from then on.
 *
 * @param inputs the arrays that hold values before it runs
 * @param results the arrays that it must write
 * @param search what a {@code find} tests afterwards
 */
public record Program(
        List<Buffer> inputs,
        List<Buffer> results,
        List<Assignment> assignments,
        List<Stage> stages,
        @Nullable LoweredSearch search) {
    static Program of(Lowered formula) {
        return new Program(formula.inputs(), formula.outputs(), formula.assignments(), List.of(), null);
    }

    /** Every target is a result, and whatever else they read is an input. */
    static Program of(List<Assignment> assignments, @Nullable LoweredSearch search) {
        List<Buffer> targets = new ArrayList<>();
        List<Expr> values = new ArrayList<>();
        for (Assignment assignment : assignments) {
            values.add(assignment.value());
            if (assignment.target() != null) {
                targets.add(assignment.target());
            }
        }
        Set<Buffer> inputs = Walk.buffers(values);
        if (search != null) {
            inputs.addAll(search.around().inputs());
        }
        targets.forEach(inputs::remove);
        return new Program(List.copyOf(inputs), targets, assignments, List.of(), search);
    }

    Program withAssignments(List<Assignment> others) {
        return new Program(inputs, results, others, List.of(), search);
    }

    Program withStages(List<Stage> others) {
        return new Program(inputs, results, List.of(), others, search);
    }

    /** With a rule applied to each node of each assignment that has a fold. */
    Program withFoldsRewritten(UnaryOperator<Expr> rule) {
        List<Assignment> rewritten = new ArrayList<>();
        for (Assignment assignment : assignments) {
            Expr value = assignment.value();
            rewritten.add(
                    value.hasFold()
                            ? assignment.with(
                                    assignment.axes(),
                                    Walk.rewrite(List.of(value), rule).getFirst())
                            : assignment);
        }
        return withAssignments(rewritten);
    }
}
