package org.tailfold.compiler.reduce;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Carry;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.expr.Reducer;

/**
 * Runs are added in the terms' own type, and are short enough to keep the accuracy bound. Runs of f32 join an f64
 * total; runs of f64 join a total that carries its rounding error. The result is an f64.
 */
public record RealSum(Type type, Overflow overflow) implements Reducer {
    /** What happens where a run overflows. {@link Headroom} chooses. */
    public enum Overflow {
        PLAIN,
        /** The sum is infinite, and not NaN, even if runs overflow both ways. */
        MARKED,
        /** An f32 run is kept a second time, scaled down. */
        SPARED
    }

    /** Twice a run's length, which leaves room for its roundings. */
    private static final double SPARE_SCALE = 64;

    public RealSum(Type type) {
        this(type, Overflow.PLAIN);
    }

    RealSum with(Overflow other) {
        return new RealSum(type, other);
    }

    private boolean hasSpareRun() {
        return overflow == Overflow.SPARED;
    }

    /** A run or a total that will join others. */
    Expr marked(Expr part) {
        return overflow == Overflow.MARKED
                ? part.equalTo(part.constant(Double.NEGATIVE_INFINITY))
                        .select(part.constant(Double.POSITIVE_INFINITY), part)
                : part;
    }

    @Override
    public String name() {
        return "sum";
    }

    @Override
    public List<Slot> state() {
        Slot total = Slot.real("total", Type.F64, 0);
        return type == Type.F32 ? List.of(total) : List.of(total, Slot.real("lost", Type.F64, 0));
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        Expr total = Additions.add(a.getFirst(), b.getFirst());
        if (type == Type.F32) {
            return List.of(total);
        }
        Expr lost = Additions.add(a.get(1), b.get(1));
        return List.of(marked(total), Additions.add(lost, Additions.roundingError(a.getFirst(), b.getFirst(), total)));
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        Expr total = state.getFirst();
        Expr sum = type == Type.F32 ? total : total.isFinite().select(Additions.add(total, state.get(1)), total);
        return List.of(sum);
    }

    @Override
    public List<Slot> run() {
        Slot run = Slot.real("run", type, 0);
        return hasSpareRun() ? List.of(run, Slot.real("spare", type, 0)) : List.of(run);
    }

    /** 31 roundings of 2^-24 stay under 2e-6, and 255 of 2^-53 well under 1e-13. */
    @Override
    public long longestRun() {
        return type == Type.F32 ? 32 : 256;
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        Expr term = terms.getFirst();
        Expr next = Additions.accumulate(run.getFirst(), term);
        return hasSpareRun() ? List.of(next, term.fma(term.constant(1 / SPARE_SCALE), run.getLast())) : List.of(next);
    }

    @Override
    public Carry carry(long mostTerms) {
        if (hasSpareRun()
                || mostTerms <= longestRun()
                || (type == Type.F32 && mostTerms > SumCarries.MOST_COMPENSATED_F32S)) {
            return Reducer.super.carry(mostTerms);
        }
        SumCarries.Plain plain = new SumCarries.Plain(this);
        return mostTerms <= plain.mostTerms() ? plain : new SumCarries.Compensated(this);
    }

    @Override
    public List<Expr> widen(List<Expr> run) {
        Expr first = run.getFirst();
        Expr total = marked(first).to(Type.F64);
        if (hasSpareRun() && !isOneTerm(run)) {
            Expr fits = first.isFinite();
            Expr scale = fits.select(total.constant(1), total.constant(SPARE_SCALE));
            return List.of(fits.select(first, run.getLast()).to(Type.F64).times(scale));
        }
        return type == Type.F32 ? List.of(total) : List.of(total, total.constant(0));
    }

    private boolean isOneTerm(List<Expr> run) {
        return run.equals(step(run.getFirst().graph().initial(run()), run.subList(0, 1)));
    }

    @Override
    public Margins margins(List<Expr> core, @Nullable Expr fullCount) {
        return RunMargins.of(this, core, fullCount);
    }
}
