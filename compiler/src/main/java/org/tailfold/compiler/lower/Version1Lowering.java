package org.tailfold.compiler.lower;

import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.reduce.FactoredSum;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.stage.Assignment;

/** Tells whether the release that wrote checkpoints of version 1 lowered a formula as this one does. In doubt, no. */
public final class Version1Lowering {
    private static final Set<Reduction> MOMENTS = Set.of(Reduction.VAR, Reduction.STD, Reduction.COV, Reduction.CORR);

    private Version1Lowering() {}

    public static boolean isAlike(Formula formula, Lowered lowered) {
        if (lowered.isReordered()) {
            return false;
        }
        boolean mayFail = lowered.assignments().stream().anyMatch(assignment -> assignment.target() == null);
        if (formula.definitions().stream()
                .flatMap(definition -> Terms.within(definition.body()).stream())
                .anyMatch(term -> hasChanged(term, mayFail))) {
            return false;
        }
        return Walk.nodes(lowered.assignments().stream().map(Assignment::value).toList()).stream()
                .noneMatch(node -> Walk.isFold(node) && hadFactorTakenOut(FoldNode.of(node)));
    }

    /** Some integer remainders, powers and conversions were checked, so stored fault codes may no longer hold. */
    private static boolean hasChanged(Term term, boolean mayFail) {
        return switch (term) {
            case Term.Apply apply ->
                switch (apply.builtin()) {
                    case RAND, RANDN -> true;
                    case SIN, COS, TAN -> apply.takesPhase();
                    case MODULO -> apply.type().isReal() || mayFail;
                    case POWER ->
                        mayFail
                                && apply.type() == Type.INT
                                && !(apply.operands().getLast() instanceof Term.Literal);
                    default -> false;
                };
            case Term.Convert convert ->
                mayFail
                        && convert.type() == Type.INT
                        && convert.operand().type().isReal();
            case Term.Reduce reduce ->
                reduce.reduction() == Reduction.PROD
                        ? reduce.type().isReal()
                        : MOMENTS.contains(reduce.reduction())
                                && reduce.bodies().stream().anyMatch(body -> body.type() == Type.INT);
            default -> false;
        };
    }

    /** Then, every factor that varied with the outputs left a real sum. */
    private static boolean hadFactorTakenOut(FoldNode fold) {
        Reducer reducer = Partial.whole(fold.reducer());
        if (!(reducer instanceof RealSum)) {
            return reducer instanceof FactoredSum;
        }
        Variable index = fold.index().asVariable();
        return Factors.of(fold.terms().getFirst(), product -> product.uses(index))
                        .those(factor ->
                                !factor.uses(index) && !factor.variables().isEmpty())
                        .count()
                > 0;
    }
}
