package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.reduce.CheckedSum;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.ExtremePlace;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Moments;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.WeightedMoments;

/** The folds over one reducer's indices and filter, of which its entry in the table makes its value. */
public final class Reductions {
    private final Context context;
    private final FaultSites sites;
    private final MathMode math;

    private final Loops loops;
    private final Expr filter;
    private final Term.Reduce reduce;

    Reductions(Context context, Loops loops, Expr filter, Term.Reduce reduce) {
        this.context = context;
        this.sites = context.sites();
        this.math = context.math();

        this.loops = loops;
        this.filter = filter;
        this.reduce = reduce;
    }

    public OrderStatistics inOrder() {
        return new OrderStatistics(sites, loops, filter, reduce);
    }

    public Expr count(Expr test) {
        return loops.count(filter.and(test));
    }

    public Expr any(Expr test) {
        return loops.any(filter.and(test));
    }

    public Checked plain(Reducer reducer, List<Expr> terms) {
        return result(0, reducer, terms);
    }

    public Checked result(int number, Reducer reducer, List<Expr> terms) {
        return Checked.safe(loops.fold(reducer, filter, terms).get(number));
    }

    public Checked checked(Reducer reducer, Expr term) {
        List<Expr> results = loops.fold(reducer, filter, List.of(term));
        return new IntegerArithmetic(sites, reduce.span()).overflowing(results.get(0), results.get(1));
    }

    public Checked realSum(Expr term, Type result) {
        return realSum(new RealSum(term.type()), term, result);
    }

    private Checked realSum(Reducer sum, Expr term, Type result) {
        MaskedSum masked = MaskedSum.of(loops, filter, term).orElse(null);
        if (masked != null) {
            term.graph().departFromVersion1();
            Checked kept = new Reductions(context, loops, masked.filter(), reduce).realSum(sum, masked.term(), result);
            Expr value = kept.value();
            return new Checked(masked.dropsNan().select(value.constant(Double.NaN), value), kept.faults());
        }
        return math.isExact()
                ? new ExactSums(context, loops, filter, reduce.span()).of(term, result)
                : Checked.safe(accurateSum(sum, term).to(result));
    }

    public Checked moments(Moments.Statistic statistic, List<Expr> bodies) {
        List<Expr> values = bodies.subList(0, reduce.reduction().bodyCount());
        Moments moments = Moments.of(statistic, reduce.type(), values);
        List<Expr> terms = new ArrayList<>(moments.terms(values));
        if (!reduce.isWeighted()) {
            return plain(moments, terms);
        }
        terms.add(checkedWeight(bodies.getLast()));
        return weighted(bodies.getLast()).plain(new WeightedMoments(moments), terms);
    }

    /** In f64, where no product of two f32s leaves the range. */
    public Checked mean(Expr term, Expr weight) {
        Reductions kept = weighted(weight);
        Checked total = kept.realSum(term.to(Type.F64).times(weight.to(Type.F64)), Type.F64);
        Checked weights = kept.realSum(checkedWeight(weight).to(Type.F64), Type.F64);
        return new Checked(total.value().over(weights.value()).to(term.type()), total.faults()).after(weights.faults());
    }

    /** A term of weight 0 is left out, even a NaN. */
    private Reductions weighted(Expr weight) {
        return new Reductions(context, loops, filter.and(weight.to(Type.BOOL)), reduce);
    }

    private static Expr checkedWeight(Expr weight) {
        Expr real = weight.type().isReal() ? weight : weight.to(Type.F64);
        return weight.less(0).select(real.constant(Double.NaN), real);
    }

    public Checked mean(Expr term) {
        // A mean is finite where its sum is not.
        Reducer sum =
                new RealSum(term.type(), term.type() == Type.F32 ? RealSum.Overflow.SPARED : RealSum.Overflow.PLAIN);
        Checked total = realSum(sum, term, Type.F64);
        return new Checked(total.value().over(loops.count(filter).to(Type.F64)).to(term.type()), total.faults());
    }

    /** As an f64. */
    private Expr accurateSum(Reducer sum, Expr term) {
        return Factoring.of(context, loops, filter, term)
                .flatMap(Factoring::realSum)
                .orElseGet(() -> loops.fold(sum, filter, List.of(term)).getFirst());
    }

    public Checked integerSum(Expr term) {
        if (term.is(Op.SELECT)
                && term.operand(1).isConstant(1)
                && term.operand(2).isConstant(0)) {
            return Checked.safe(count(term.operand(0)));
        }
        MaskedSum masked = MaskedSum.of(loops, filter, term).orElse(null);
        if (masked != null) {
            term.graph().departFromVersion1();
            return new Reductions(context, loops, masked.filter(), reduce).integerSum(masked.term());
        }
        return IntegerSum.of(term.range(), loops.mostPoints())
                .map(sum -> Checked.safe(Factoring.of(context, loops, filter, term)
                        .flatMap(Factoring::integerSum)
                        .orElseGet(() -> term.isConstant(1)
                                ? loops.count(filter)
                                : loops.fold(sum, filter, List.of(term)).getFirst())))
                .orElseGet(() -> checked(new CheckedSum(), term));
    }

    public Checked extreme(boolean seeksGreatest, Expr body) {
        Checked best = plain(Extreme.of(seeksGreatest, body), List.of(body));
        return body.type() == Type.INT
                ? best.after(overNothing(loops.any(filter).not()))
                : best;
    }

    public Checked extremePlace(boolean seeksGreatest, Expr body, Expr place) {
        ExtremePlace reducer = ExtremePlace.of(seeksGreatest, body, place);
        Expr found = loops.fold(reducer, filter, List.of(body, place)).getFirst();
        boolean isAmbiguous = place.range().contains(reducer.nowhere());
        Expr isEmpty = filter.isTrue() || isAmbiguous ? loops.any(filter).not() : found.equalTo(reducer.nowhere());
        return new Checked(found, overNothing(isEmpty));
    }

    private FaultTests overNothing(Expr isEmpty) {
        return sites.when(isEmpty, () -> Faults.overNothing(reduce));
    }
}
