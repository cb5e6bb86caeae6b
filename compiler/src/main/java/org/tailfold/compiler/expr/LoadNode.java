package org.tailfold.compiler.expr;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;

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

    /** The stride, in pairs where it takes one real of each, as of complex numbers. It is 0 if that is not fixed. */
    public long step(Variable variable) {
        long stride = stride(variable).orElse(0);
        return takesOneOfEachPair() ? stride / 2 : stride;
    }

    private boolean takesOneOfEachPair() {
        List<Long> strides = buffer.layout().strides();
        return buffer.loadedType().isReal()
                && strides.contains(2L)
                && IntStream.range(0, strides.size())
                        .allMatch(axis -> strides.get(axis) % 2 == 0
                                || subscripts.get(axis).isConstant());
    }

    /** Whether neighbouring values of a variable read elements that lie as close as any of the array's do. */
    public boolean isContiguous(Variable variable) {
        return step(variable) == 1;
    }
}
