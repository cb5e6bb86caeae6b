package org.tailfold.compiler.lower;

import java.util.List;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.reduce.CheckedProduct;
import org.tailfold.compiler.reduce.CheckedSum;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.ExtremePlace;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.LogSumExp;
import org.tailfold.compiler.reduce.Moments;
import org.tailfold.compiler.reduce.RealProduct;
import org.tailfold.compiler.reduce.RealSum;

/** The language's reducers, from those of the graph. */
final class Reductions {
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

    /** The place is the first index's value. */
    Checked lower(List<Expr> bodies, Expr place) {
        Reduction reduction = reduce.reduction();
        Expr body = bodies.getFirst();
        Type type = body.type();
        return switch (reduction) {
            case SUM -> type.isReal() ? realSum(body, type) : integerSum(body);
            case PROD -> type.isReal() ? plain(new RealProduct(type), bodies) : checked(new CheckedProduct(), body);
            case MIN, MAX -> extreme(reduction, body);
            case ARGMIN, ARGMAX -> extremePlace(reduction, body, place);
            case MEAN -> mean(body);
            case VAR, STD, COV, CORR -> moments(Moments.Statistic.valueOf(reduction.name()), bodies);
            case LOGSUMEXP -> plain(new LogSumExp(type), bodies);
            case COUNT -> Checked.safe(loops.count(filter.and(body)));
            case ANY -> Checked.safe(loops.any(filter.and(body)));
            case ALL -> Checked.safe(loops.any(filter.and(body.not())).not());
        };
    }

    private Checked plain(Reducer reducer, List<Expr> terms) {
        return Checked.safe(loops.fold(reducer, filter, terms).getFirst());
    }

    private Checked checked(Reducer reducer, Expr term) {
        List<Expr> results = loops.fold(reducer, filter, List.of(term));
        return new IntegerArithmetic(sites, reduce.span()).overflowing(results.get(0), results.get(1));
    }

    private Checked realSum(Expr term, Type result) {
        return math.isExact()
                ? new ExactSums(context, loops, filter, reduce.span()).of(term, result)
                : Checked.safe(accurateSum(term).to(result));
    }

    private Checked moments(Moments.Statistic statistic, List<Expr> bodies) {
        Moments moments = Moments.of(statistic, reduce.type(), bodies);
        return plain(moments, moments.terms(bodies));
    }

    private Checked mean(Expr term) {
        Checked sum = realSum(term, Type.F64);
        return new Checked(sum.value().over(loops.count(filter).to(Type.F64)).to(term.type()), sum.faults());
    }

    /** As an f64. */
    private Expr accurateSum(Expr term) {
        return Factoring.of(context, loops, filter, term)
                .flatMap(Factoring::realSum)
                .orElseGet(() -> loops.fold(new RealSum(term.type()), filter, List.of(term))
                        .getFirst());
    }

    private Checked integerSum(Expr term) {
        if (term.is(Op.SELECT)
                && term.operand(1).isConstant(1)
                && term.operand(2).isConstant(0)) {
            return Checked.safe(loops.count(filter.and(term.operand(0))));
        }
        return IntegerSum.of(term.range(), loops.mostPoints())
                .map(sum -> Checked.safe(Factoring.of(context, loops, filter, term)
                        .flatMap(Factoring::integerSum)
                        .orElseGet(() -> term.isConstant(1)
                                ? loops.count(filter)
                                : loops.fold(sum, filter, List.of(term)).getFirst())))
                .orElseGet(() -> checked(new CheckedSum(), term));
    }

    private Checked extreme(Reduction reduction, Expr body) {
        Checked best = plain(Extreme.of(reduction == Reduction.MAX, body), List.of(body));
        return body.type() == Type.INT
                ? best.after(overNothing(loops.any(filter).not()))
                : best;
    }

    private Checked extremePlace(Reduction reduction, Expr body, Expr place) {
        ExtremePlace reducer = ExtremePlace.of(reduction == Reduction.ARGMAX, body, place);
        Expr found = loops.fold(reducer, filter, List.of(body, place)).getFirst();
        boolean isAmbiguous = place.range().contains(reducer.nowhere());
        Expr isEmpty = filter.isTrue() || isAmbiguous ? loops.any(filter).not() : found.equalTo(reducer.nowhere());
        return new Checked(found, overNothing(isEmpty));
    }

    private FaultTests overNothing(Expr isEmpty) {
        return sites.when(isEmpty, () -> Faults.overNothing(reduce));
    }
}
