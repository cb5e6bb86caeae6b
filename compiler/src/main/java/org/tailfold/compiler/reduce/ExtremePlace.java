package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Variable;

/**
 * Where the least or greatest term is: the first of ties, and the first NaN. Terms: the value, and its place. Over
 * nothing the result is {@link #nowhere}.
 *
 * @param isInOrder whether places rise with the fold's index; a window may take its terms backwards
 */
public record ExtremePlace(Extreme extreme, Interval places, boolean isInOrder) implements Reducer {
    public static ExtremePlace of(boolean greatest, Expr term, Expr place) {
        boolean narrow = place.isNarrow() && place.range().high() < Integer.MAX_VALUE;
        return new ExtremePlace(Extreme.of(greatest, term), narrow ? Interval.INT32 : Interval.ANY, true);
    }

    public long nowhere() {
        return places.high();
    }

    @Override
    public String name() {
        return "arg" + extreme.name();
    }

    @Override
    public List<Slot> state() {
        return List.of(extreme.state().getFirst(), Slot.integer("place", nowhere(), places));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        Expr isEarlier = b.get(1).less(a.get(1));
        return choose(
                beats(b.get(0), a.get(0))
                        .or(isEarlier.and(beats(a.get(0), b.get(0)).not())),
                b,
                a);
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        return List.of(state.get(1));
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        return merge(run, terms);
    }

    @Override
    public List<Expr> stepOnward(List<Expr> run, List<Expr> terms) {
        return isInOrder
                ? choose(beats(terms.get(0), run.get(0)).or(run.get(1).equalTo(nowhere())), terms, run)
                : step(run, terms);
    }

    @Override
    public Reducer over(Variable index, List<Expr> terms) {
        boolean rises = Linear.slope(terms.get(1), index)
                .filter(slope -> slope.range().low() >= 0)
                .isPresent();
        return new ExtremePlace(extreme, places, rises);
    }

    private Expr beats(Expr challenger, Expr holder) {
        Expr holds = extreme.greatest() ? challenger.atMost(holder) : holder.atMost(challenger);
        return holds.not().and(holder.equalTo(holder));
    }

    private static List<Expr> choose(Expr test, List<Expr> a, List<Expr> b) {
        return List.of(test.select(a.get(0), b.get(0)), test.select(a.get(1), b.get(1)));
    }
}
