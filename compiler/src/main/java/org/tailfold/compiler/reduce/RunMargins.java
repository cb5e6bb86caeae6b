package org.tailfold.compiler.reduce;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.expr.Reducer;

/**
 * The margins of a window's f64 sum as plain runs, the right one starting from the rounded core. A stretch has at most 512
 * terms on a side, whose roundings and the core's stay under 1e-13.
 *
 * @param reducer a sum, or a {@link Partial} one
 */
record RunMargins(Reducer reducer, List<Expr> core) implements Margins {
    static Margins of(Reducer reducer, List<Expr> state, @Nullable Expr fullCount) {
        Reducer whole = Partial.whole(reducer);
        boolean isRoomy = whole instanceof RoomySum;
        // A running total has no fixed count, and keeps its states, so that one of positive terms never falls.
        if (fullCount == null || !(isRoomy || whole.equals(new RealSum(Type.F64)))) {
            return new Margins.Plain(reducer, state);
        }
        Expr sum = whole.finish(state).getFirst();
        return new RunMargins(reducer, isRoomy ? List.of(sum, state.getFirst()) : List.of(sum));
    }

    @Override
    public Expr applies() {
        return core.getFirst().graph().bool(true);
    }

    @Override
    public List<Reducer.Slot> slots() {
        return reducer.run();
    }

    @Override
    public List<Expr> step(List<Expr> margin, List<Expr> terms) {
        return reducer.step(margin, terms);
    }

    @Override
    public List<Expr> finish(List<Expr> left, List<Expr> right) {
        return reducer.finish(reducer.widen(IntStream.range(0, left.size())
                .mapToObj(at -> Additions.add(left.get(at), right.get(at)))
                .toList()));
    }
}
