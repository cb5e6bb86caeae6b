package org.tailfold.compiler.expr;

import java.util.List;
import java.util.OptionalLong;

/** A load node, taken apart. */
public record LoadNode(Buffer buffer, Expr guard, List<Expr> subscripts) {
    public static LoadNode of(Expr node) {
        List<Expr> operands = node.operands();
        return new LoadNode(
                ((Head.Load) node.head()).buffer(), operands.getFirst(), operands.subList(1, operands.size()));
    }

    public Expr offset() {
        return buffer.offset(guard.graph(), subscripts);
    }

    /** The elements between the loads for two neighbouring values of a variable, if that is fixed. */
    public OptionalLong stride(Variable variable) {
        return Linear.slope(offset(), variable)
                .filter(Expr::isKnown)
                .map(slope -> OptionalLong.of(slope.value().bits()))
                .orElse(OptionalLong.empty());
    }

    public boolean isContiguous(Variable variable) {
        return stride(variable).orElse(0) == 1;
    }
}
