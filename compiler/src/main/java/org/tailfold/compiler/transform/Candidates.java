package org.tailfold.compiler.transform;

import java.util.Comparator;
import java.util.Optional;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.guarded.Costs;
import org.tailfold.compiler.guarded.LaggedFolds;
import org.tailfold.compiler.stage.Axis;

/** Lets the steps before the choice of a method leave a fold in the form that methods need. They know no device. */
public final class Candidates {
    private static final double FEWEST_TERMS = 1 << 28;
    private static final int FEWEST_WEIGHTS = 512;
    private static final int FEWEST_FREQUENCIES = 128;

    private Candidates() {}

    /** Whether a fold is a weighted window, a Fourier sum or a lagged fold, of a size at which most devices take a method. */
    public static boolean includes(FoldNode fold) {
        return along(fold).isPresent();
    }

    /** The index of such a fold's times, frequencies or lags. */
    public static Optional<Variable> along(FoldNode fold) {
        Expr result = fold.results().getFirst();
        boolean isForced = Costs.areForced();
        double points = result.variables().stream()
                .mapToDouble(index -> (double) index.range().size())
                .reduce(1, (a, b) -> a * b);
        if (!Walk.isFold(result)
                || (!isForced && points * (double) fold.count().range().high() < FEWEST_TERMS)) {
            return Optional.empty();
        }
        return result.variables().stream()
                .sorted(Comparator.comparingLong(
                                (Variable index) -> index.range().size())
                        .reversed())
                .map(index -> new Axis(
                        result.graph().of(index),
                        result.graph().argument("count", index.range().size())))
                .filter(along -> WeightedWindows.isLong(fold, along, isForced ? 2 : FEWEST_WEIGHTS)
                        || FourierSums.isLong(fold, along, isForced ? 2 : FEWEST_FREQUENCIES)
                        || LaggedFolds.suits(fold, along))
                .findFirst()
                .map(Axis::variable);
    }
}
