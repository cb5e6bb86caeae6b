package org.tailfold.compiler.reduce;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.RealRange;
import org.tailfold.compiler.expr.Reducer;

/**
 * An f64 {@link RealSum} that no order of finite terms overflows. Its run is kept a second time, scaled down. Its total is
 * scaled down too, and what that loses of a tiny run joins the rounding errors, which are not.
 */
public record RoomySum() implements Reducer {
    private static final double SCALE = 0x1p40;
    private static final RealSum PLAIN = new RealSum(Type.F64);

    /** A fold's results, for a schedule that takes its terms out of order. One lane may get all the positive ones. */
    public static List<Expr> resultsOf(FoldNode fold) {
        Reducer inPartial = Partial.whole(fold.reducer());
        boolean isPartial = fold.reducer() instanceof Partial;
        boolean merges = inPartial instanceof Merging;
        if (!((inPartial instanceof Merging merging ? merging.whole() : inPartial) instanceof RealSum sum)
                || (merges ? sum.type() == Type.F32 : isSafe(fold.terms().getFirst()))) {
            return fold.results();
        }
        Reducer roomy = sum.type() == Type.F32 ? new RealSum(Type.F32, true) : new RoomySum();
        FoldNode changed = fold.with(merges ? Merging.of(roomy) : roomy);
        if (merges) {
            List<Expr> state = scaled(fold.terms().getFirst(), fold.terms().getLast());
            changed = changed.withInputs(List.of(fold.filter(), state.getFirst(), state.getLast()));
        }
        if (!isPartial) {
            return changed.results();
        }
        List<Expr> state = changed.with(Partial.of(changed.reducer())).results();
        return sum.type() == Type.F32
                ? state
                : List.of(state.getFirst().times(state.getFirst().constant(SCALE)), state.getLast());
    }

    /** Small terms never overflow, and terms of one sign do so in every order or in none. */
    private static boolean isSafe(Expr term) {
        RealRange range = RealRange.of(term);
        return (term.is(Op.MULTIPLY) && term.operand(0) == term.operand(1))
                || range.low() >= 0
                || range.high() <= 0
                || (Double.isFinite(range.low()) && Double.isFinite(range.high()));
    }

    private static List<Expr> scaled(Expr value, Expr lost) {
        Expr total = value.times(value.constant(1 / SCALE));
        return List.of(total, Additions.add(total.fma(total.constant(-SCALE), value), lost));
    }

    @Override
    public String name() {
        return PLAIN.name();
    }

    @Override
    public List<Slot> state() {
        return PLAIN.state();
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        Expr total = Additions.add(a.getFirst(), b.getFirst());
        Expr error = Additions.roundingError(a.getFirst(), b.getFirst(), total);
        return List.of(total, error.fma(error.constant(SCALE), Additions.add(a.getLast(), b.getLast())));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        Expr total = state.getFirst();
        return List.of(total.isFinite().select(total.fma(total.constant(SCALE), state.getLast()), total));
    }

    @Override
    public List<Slot> run() {
        return List.of(Slot.real("run", Type.F64, 0), Slot.real("spare", Type.F64, 0));
    }

    @Override
    public long longestRun() {
        return PLAIN.longestRun();
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        Expr term = terms.getFirst();
        return List.of(Additions.accumulate(run.getFirst(), term), term.fma(term.constant(1 / SCALE), run.getLast()));
    }

    @Override
    public List<Expr> widen(List<Expr> run) {
        Expr zero = run.getFirst().constant(0);
        Expr fits = run.getFirst().isFinite();
        List<Expr> usual = scaled(run.getFirst(), zero);
        return List.of(fits.select(usual.getFirst(), run.getLast()), fits.select(usual.getLast(), zero));
    }
}
