package org.tailfold.compiler.codegen;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.CodegenContext;

/** What loop code may use on a device. */
public interface Target {
    CodegenContext context();

    /** A node as the device works it out: a polynomial in place of a function, say. */
    Expr expanded(Expr node);

    /** Whether a group is one CPU thread, with lane loops. */
    boolean hasLanes();

    /** Whether threads run in warps of 32, and groups can see each other's stores. OpenCL promises neither. */
    boolean hasWarps();

    default Code code(Graph graph) {
        return new Code(graph, this::expanded, context().faults(), hasLanes());
    }
}
