package org.tailfold.compiler.formula;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.interpret.Accumulator;
import org.tailfold.compiler.interpret.ComplexProductAccumulator;
import org.tailfold.compiler.interpret.Extreme;
import org.tailfold.compiler.interpret.IntegerTotal;
import org.tailfold.compiler.interpret.LogSumExpAccumulator;
import org.tailfold.compiler.interpret.Moments;
import org.tailfold.compiler.interpret.ProductAccumulator;
import org.tailfold.compiler.interpret.Ranking;
import org.tailfold.compiler.interpret.RealSum;
import org.tailfold.compiler.interpret.Tally;
import org.tailfold.compiler.interpret.WeightedMean;
import org.tailfold.compiler.lower.Checked;
import org.tailfold.compiler.lower.Reductions;
import org.tailfold.compiler.reduce.CheckedProduct;
import org.tailfold.compiler.reduce.ComplexProduct;
import org.tailfold.compiler.reduce.LogSumExp;
import org.tailfold.compiler.reduce.Moments.Statistic;
import org.tailfold.compiler.reduce.RealProduct;

/**
 * The table of reducers. Each has a constant, and a case in each of two switches, as in {@link Builtin}. Its classes in
 * {@code interpret} and in {@code reduce} share nothing.
 */
public enum Reduction {
    SUM("sum", 1, Rule.TOTAL),
    PROD("prod", 1, Rule.TOTAL),
    /** The parts of a product of complex numbers, whose parts are the bodies. Only the checker writes them. */
    PROD_REAL("prod", 2, Rule.TOTAL),
    PROD_IMAG("prod", 2, Rule.TOTAL),
    MIN("min", 1, Rule.EXTREME),
    MAX("max", 1, Rule.EXTREME),
    ARGMIN("argmin", 1, Rule.PLACE),
    ARGMAX("argmax", 1, Rule.PLACE),
    MEAN("mean", 1, Rule.REAL),
    LOGSUMEXP("logsumexp", 1, Rule.REAL),
    VAR("var", 1, Rule.MOMENT),
    STD("std", 1, Rule.MOMENT),
    COV("cov", 2, Rule.MOMENT),
    CORR("corr", 2, Rule.MOMENT),
    MEDIAN("median", 1, Rule.QUANTILE),
    QUANTILE("quantile", 2, Rule.QUANTILE),
    SMALLEST("smallest", 2, Rule.EXTREME),
    LARGEST("largest", 2, Rule.EXTREME),
    ARGSMALLEST("argsmallest", 2, Rule.PLACE),
    ARGLARGEST("arglargest", 2, Rule.PLACE),
    COUNT("count", 1, Rule.TALLY),
    ANY("any", 1, Rule.LOGICAL),
    ALL("all", 1, Rule.LOGICAL);

    /** A fresh accumulator, which gives the reference value. */
    public Accumulator accumulator(Term.Reduce reduce) {
        Type type = reduce.type();
        return switch (this) {
            case SUM -> type.isReal() ? new RealSum(reduce) : new IntegerTotal(reduce);
            case MEAN -> reduce.isWeighted() ? new WeightedMean(type) : new RealSum(reduce);
            case PROD -> type.isReal() ? new ProductAccumulator(type) : new IntegerTotal(reduce);
            case PROD_REAL, PROD_IMAG -> new ComplexProductAccumulator(reduce);
            case MIN, MAX, ARGMIN, ARGMAX -> new Extreme(reduce);
            case LOGSUMEXP -> new LogSumExpAccumulator(type);
            case VAR, STD, COV, CORR -> new Moments(reduce);
            case MEDIAN, QUANTILE, SMALLEST, LARGEST, ARGSMALLEST, ARGLARGEST -> new Ranking(reduce);
            case COUNT, ANY, ALL -> new Tally(this);
        };
    }

    /** The same as folds in the expression graph. The place is the first index's value. */
    public Checked lower(Reductions folds, List<Expr> bodies, Expr place) {
        Expr body = bodies.getFirst();
        Type type = body.type();
        return switch (this) {
            case SUM -> type.isReal() ? folds.realSum(body, type) : folds.integerSum(body);
            case PROD ->
                type.isReal() ? folds.plain(new RealProduct(type), bodies) : folds.checked(new CheckedProduct(), body);
            case PROD_REAL, PROD_IMAG -> folds.result(this == PROD_REAL ? 0 : 1, new ComplexProduct(type), bodies);
            case MIN, MAX -> folds.extreme(this == MAX, body);
            case ARGMIN, ARGMAX -> folds.extremePlace(this == ARGMAX, body, place);
            case MEAN -> bodies.size() > 1 ? folds.mean(body, bodies.getLast()) : folds.mean(body);
            case LOGSUMEXP -> folds.plain(new LogSumExp(type), bodies);
            case VAR -> folds.moments(Statistic.VAR, bodies);
            case STD -> folds.moments(Statistic.STD, bodies);
            case COV -> folds.moments(Statistic.COV, bodies);
            case CORR -> folds.moments(Statistic.CORR, bodies);
            case MEDIAN -> folds.inOrder().median(body);
            case QUANTILE -> folds.inOrder().quantile(body, bodies.getLast());
            case SMALLEST, LARGEST -> folds.inOrder().term(body, bodies.getLast(), this == LARGEST);
            case ARGSMALLEST, ARGLARGEST -> folds.inOrder().place(body, place, bodies.getLast(), this == ARGLARGEST);
            case COUNT -> Checked.safe(folds.count(body));
            case ANY -> Checked.safe(folds.any(body));
            case ALL -> Checked.safe(folds.any(body.not()).not());
        };
    }

    /** The typing rules of reducers. */
    public enum Rule {
        /** Integers or reals, giving the same type. */
        TOTAL,
        /** One of the terms, so bools give a bool. */
        EXTREME,
        /** Integers or reals, giving a value of the reducer's only index. */
        PLACE,
        /** Reals, giving the same type; integers become f64. */
        REAL,
        /** As REAL, but integer bodies stay as they are, since rounding may lose all of their spread. */
        MOMENT,
        /** As MOMENT: integers are put in order as they are. */
        QUANTILE,
        /** Bools, giving an integer. */
        TALLY,
        /** Bools, giving a bool. */
        LOGICAL
    }

    private final String spelling;
    private final int bodyCount;
    private final Rule rule;

    Reduction(String spelling, int bodyCount, Rule rule) {
        this.spelling = spelling;
        this.bodyCount = bodyCount;
        this.rule = rule;
    }

    public String spelling() {
        return spelling;
    }

    /** Whether a formula can name it. */
    public boolean isWritten() {
        return this != PROD_REAL && this != PROD_IMAG;
    }

    public int bodyCount() {
        return bodyCount;
    }

    /** Whether one more body, a weight, may follow. */
    public boolean takesWeight() {
        return this == MEAN || rule == Rule.MOMENT;
    }

    /** Whether its last body is a rank or a quantile's share, which belongs to no term. */
    public boolean takesRank() {
        return bodyCount == 2 && (rule == Rule.QUANTILE || rule == Rule.EXTREME || rule == Rule.PLACE);
    }

    public boolean takesOneIndex() {
        return rule == Rule.PLACE;
    }

    public Rule rule() {
        return rule;
    }
}
