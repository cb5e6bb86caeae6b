package org.tailfold.compiler.lower;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.FactoredSum;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Scaled;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;

/**
 * Takes out of a sum the factors that use none of its indices, so that many outputs share what is left. Users often
 * put such a factor inside to keep the terms in range, so the rest is summed with room for any exponent.
 *
 * @param outside the factors that leave
 */
record Factoring(Context context, Loops loops, Expr filter, Factors outside, Factors inside) {
    /** With fewer outputs to share a sum, the wider arithmetic would cost more than it saves. */
    private static final int FEWEST_SHARING = 8;
    /** The product of so many f32s, and a sum of such products, is a normal f64. */
    static final int MOST_F32S_IN_F64 = 6;

    /** Empty unless a factor varies with the outputs. */
    static Optional<Factoring> of(Context context, Loops loops, Expr filter, Expr term) {
        Factors all = Factors.of(term, loops::areUsedBy);
        Factors outside = all.those(factor -> !loops.areUsedBy(factor));
        return context.math().isExact() || outside.value().variables().isEmpty()
                ? Optional.empty()
                : Optional.of(new Factoring(context, loops, filter, outside, all.those(loops::areUsedBy)));
    }

    /** The caller has proved that the whole sum fits. Empty if the rest may not. */
    Optional<Expr> integerSum() {
        Expr rest = inside.value();
        return IntegerSum.of(rest.range(), loops.mostPoints())
                .map(sum -> rest.isConstant(1)
                        ? loops.count(filter)
                        : loops.fold(sum, filter, List.of(rest)).getFirst())
                .map(sum -> noted(sum.times(outside.value())));
    }

    /** As an f64. Empty if each output would still have a sum of its own. */
    Optional<Expr> realSum() {
        if (inside.count() == 0) {
            Expr sum = loops.count(filter).to(Type.F64).times(outside.value().to(Type.F64));
            return Optional.of(noted(loops.any(filter).select(sum, sum.constant(0))));
        }
        FactoredSum reducer = new FactoredSum(
                inside.one().type() == Type.F64 || Math.max(inside.count(), outside.count()) > MOST_F32S_IN_F64);
        List<Expr> results = loops.fold(
                reducer,
                filter,
                reducer.isScaled()
                        ? List.of(inside.scaled().mantissa(), inside.scaled().exponent())
                        : List.of(inside.valueIn(Type.F64)));
        if (!isShared(results.getFirst())) {
            return Optional.empty();
        }
        Scaled factor = reducer.isScaled()
                ? outside.scaled()
                : new Scaled(outside.valueIn(Type.F64), context.graph().integer(0));
        return Optional.of(noted(reducer.times(results, factor)));
    }

    /** Whether the rest is the same for many outputs, or slides along them. */
    private boolean isShared(Expr rest) {
        List<Variable> outer = outside.value().variables();
        long sharing = outer.stream()
                .filter(index -> !rest.uses(index))
                .mapToLong(index -> index.range().size())
                .reduce(1, Layout::saturatedProduct);
        return sharing >= FEWEST_SHARING
                || Walk.nodes(List.of(rest)).stream()
                        .anyMatch(node -> Walk.isFold(node)
                                && Sliding.of(FoldNode.of(node), outer).isPresent());
    }

    private Expr noted(Expr sum) {
        String indices = loops.axes().stream().map(Axis::name).collect(Collectors.joining(", "));
        context.notes().add("A factor that does not use " + indices + " is taken out of the sum over " + indices + ".");
        return sum;
    }
}
