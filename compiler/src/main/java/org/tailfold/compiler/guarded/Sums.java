package org.tailfold.compiler.guarded;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.WeightedMoments;
import org.tailfold.compiler.stage.Axis;

/** What the methods need to know of a plain sum. */
public final class Sums {
    /** The most by which one f64 operation's rounding changes its result, as a share of it. */
    public static final double ROUNDOFF = 0x1p-53;

    private Sums() {}

    /** Whether a fold is a sum of reals, or a part of one. */
    public static boolean isSum(FoldNode fold) {
        return Partial.whole(fold.reducer()) instanceof RealSum;
    }

    /** The error that a method may make, as a share of the terms' magnitudes. The rest of the bound is for later roundings. */
    public static Expr tolerance(FoldNode fold) {
        return real(fold.index().graph(), fold.terms().getFirst().type() == Type.F32 ? 1.5e-6 : 8e-14);
    }

    /** The bound of moments, as a share of the product of their deviations. */
    public static double tolerance(WeightedMoments reducer) {
        return reducer.plain().type() == Type.F32 ? 1e-5 : 1e-11;
    }

    /** A sum's results, given its value as an f64. Adding 0 takes the sign from a zero. */
    public static List<Expr> results(FoldNode fold, Expr sum) {
        List<Expr> state = new ArrayList<>(sum.graph().initial(fold.reducer().state()));
        state.set(0, sum.plus(0));
        return fold.reducer() instanceof Partial ? state : List.of(state.getFirst());
    }

    /** Whether a value is so large that an error in it is within the tolerance. */
    public static Expr outweighs(Expr size, Expr error, Expr tolerance) {
        return error.times(tolerance.plus(1).over(tolerance)).atMost(size);
    }

    public static Expr real(Graph graph, double value) {
        return graph.constant(Value.real(Type.F64, value));
    }

    /** Of the points along an axis at which a test holds. */
    public static Expr count(Axis along, Expr test) {
        Expr passes = test.to(Type.INT);
        return fold(IntegerSum.of(passes.range(), along.length()).orElseThrow(), along, passes);
    }

    /** A fold of all terms along an axis. */
    public static Expr fold(Reducer reducer, Axis along, Expr term) {
        Graph graph = term.graph();
        return graph.fold(reducer, along.variable(), along.count(), graph.bool(true), List.of(term))
                .getFirst();
    }
}
