package org.tailfold.compiler.group;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.Any;
import org.tailfold.compiler.reduce.CheckedSum;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.ExtremePlace;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.LogSumExp;
import org.tailfold.compiler.reduce.Moments;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.RoomySum;
import org.tailfold.compiler.reduce.WeightedMoments;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * A grouped stage's reducers as sums and maxima of integers, which come out the same in any order. They take a few
 * passes over the terms, since one may need what another found for the group: a sum of reals first finds its greatest
 * exponent, and an {@code argmin} its least term.
 */
public final class IntegerPasses {
    /** With more, the sums of f32s from their greatest could cancel too far. */
    private static final long MOST_TERMS_FROM_AN_EXTREME = 1 << 30;

    /** With more, a real would need too many digits. */
    private static final long MOST_TERMS = 1L << 48;

    /**
     * A table with an entry for each point of the stage.
     *
     * @param op {@link Op#ADD}, or {@link Op#MAX} of 32 bits
     * @param amount a term's, which may use the group's index
     * @param empty the amount that changes nothing, with which entries start
     */
    public record Total(Op op, Buffer table, Expr amount, Expr empty) {}

    private final Groups groups;
    private final Graph graph;
    private final List<Axis> axes;
    private final Map<List<Object>, Total> totals = new LinkedHashMap<>();

    /** Values for each group that a pass reads, where each term would otherwise work them out. */
    private final List<Write> stored = new ArrayList<>();

    /** The first pass that may read each buffer. */
    private final Map<Buffer, Integer> readyAt = new HashMap<>();

    private final List<Expr> state = new ArrayList<>();

    private IntegerPasses(Groups groups, List<Axis> axes) {
        this.groups = groups;
        this.graph = groups.stage().graph();
        this.axes = axes;
    }

    /**
     * Empty if a reducer has no such form.
     *
     * @param axes the stage's, in the order of storage
     */
    public static Optional<IntegerPasses> of(Groups groups, Nest nest, List<Axis> axes) {
        IntegerPasses passes = new IntegerPasses(groups, axes);
        for (FoldNode fold : groups.folds().withInputs(nest.inputs())) {
            List<Expr> state = passes.state(fold.reducer(), fold.filter(), fold.terms());
            if (state.isEmpty() || groups.terms() > MOST_TERMS) {
                return Optional.empty();
            }
            passes.state.addAll(state);
        }
        return Optional.of(passes);
    }

    public int count() {
        return Collections.max(readyAt.values());
    }

    public int tables() {
        return readyAt.size();
    }

    public long bytes() {
        return readyAt.keySet().stream()
                .mapToLong(buffer -> buffer.layout().denseBytes())
                .sum();
    }

    /** Given the launch that takes all terms into some tables, and a compiler of plain stages. */
    public List<Launch> launches(Function<List<Total>, Launch> filling, Function<Stage, List<Launch>> compiler) {
        List<Launch> launches = new ArrayList<>();
        for (int pass = 0; pass < count(); pass++) {
            int number = pass;
            List<Total> own = totals.values().stream()
                    .filter(total -> firstPass(total.amount) == number)
                    .toList();
            List<Write> before = new ArrayList<>();
            own.forEach(total -> before.add(new Write(total.table, Axis.indices(axes), total.empty)));
            stored.stream().filter(write -> firstPass(write.value()) == number).forEach(before::add);
            launches.addAll(compiler.apply(new Stage("table", axes, null, before, graph.integer(0))));
            launches.add(filling.apply(own));
        }
        Stage stage = groups.stage();
        launches.addAll(
                compiler.apply(stage.replacing(groups.folds().results(state)).over(stage.axes(), null)));
        return launches;
    }

    /** A reducer's state for a group, or nothing. */
    private List<Expr> state(Reducer reducer, Expr filter, List<Expr> terms) {
        Expr term = terms.getFirst();
        return switch (reducer) {
            case Partial partial -> state(partial.whole(), filter, terms);
            case IntegerSum sum -> List.of(total(Op.ADD, filter, term, 0, sum.total()));
            case CheckedSum sum
            when groups.terms() <= sum.longestRun() ->
                sum.widen(sum.step(graph.initial(sum.run()), terms).stream()
                        .map(half -> integerSum(filter, half))
                        .toList());
            case RealSum sum -> {
                Expr total = realSum(filter, term);
                yield sum.type() == Type.F32 ? List.of(total) : List.of(total, total.constant(0));
            }
            case RoomySum sum -> sum.widen(List.of(realSum(filter, term), realSum(filter, term, 1 / RoomySum.SCALE)));
            case Any _ -> List.of(total(Op.MAX, filter, term, 0, new Interval(0, 1)));
            case Extreme extreme -> List.of(extreme(extreme, filter, term));
            case ExtremePlace place -> {
                Expr best = extreme(place.extreme(), filter, term);
                Expr isBest = term.equalTo(best).or(term.isNan());
                yield List.of(
                        best, extreme(new Extreme(false, Type.INT, place.places()), filter.and(isBest), terms.get(1)));
            }
            case LogSumExp _ -> {
                Expr top = extreme(Extreme.of(true, term), filter, term);
                Expr gap = term.equalTo(top).select(term.constant(0), term.minus(top));
                yield List.of(top, realSum(filter, gap.apply(Op.EXP)));
            }
            case Moments moments when moments.split().isEmpty() -> moments(moments, filter, terms);
            case WeightedMoments moments
            when moments.plain().split().isEmpty() -> weightedMoments(moments, filter, terms);
            default -> List.of();
        };
    }

    /** One run of all terms, from pivots that are their greatest or, where that would cancel too far, their mean. */
    private List<Expr> moments(Moments moments, Expr filter, List<Expr> terms) {
        Expr count = integerSum(filter, graph.integer(1)).to(Type.F64);
        List<Expr> run = new ArrayList<>(graph.initial(moments.run()));
        for (int at = 0; at < terms.size(); at++) {
            Expr term = terms.get(at);
            Expr pivot = extreme(Extreme.of(true, term), filter, term).to(Type.F64);
            if (needsMean(moments)) {
                pivot = stored(pivot.plus(
                        realSum(filter, term.to(Type.F64).minus(pivot)).over(count)));
            }
            run.set(1 + at, pivot);
        }
        List<Expr> step = moments.stepAgain(run, terms);
        run.set(0, count);
        IntStream.range(1 + terms.size(), run.size()).forEach(at -> run.set(at, realSum(filter, step.get(at))));
        return moments.widen(run);
    }

    /** A pivot is a value of the greatest weight, which lies as near the mean as any value does without weights. */
    private List<Expr> weightedMoments(WeightedMoments moments, Expr filter, List<Expr> terms) {
        Expr weight = terms.getLast();
        Expr greatest = extreme(Extreme.of(true, weight), filter, weight);
        Expr heavy = filter.and(weight.equalTo(greatest));
        Expr light = filter.and(weight.equalTo(greatest).not());
        Expr own = weight.to(Type.F64);
        Expr top = greatest.to(Type.F64);
        Expr ties = integerSum(heavy, graph.integer(1)).to(Type.F64);
        Expr rest = realSum(light, own);
        Expr total = ties.equalTo(0).select(rest, ties.fma(top, rest));
        // The sum of w (W - w) / W. With the greatest weights apart, nothing cancels.
        Expr squares = realSum(light, own.times(own.over(top)));
        Expr divisor = ties.times(ties.minus(1).fma(top, rest)).minus(squares).fma(top.over(total), rest);
        List<Expr> pivots = new ArrayList<>();
        for (Expr term : terms.subList(0, terms.size() - 1)) {
            Expr pivot = extreme(Extreme.of(true, term), heavy, term).to(Type.F64);
            pivots.add(
                    needsMean(moments.plain())
                            ? stored(pivot.plus(realSum(
                                            filter,
                                            term.to(Type.F64).minus(pivot).times(own))
                                    .over(total)))
                            : pivot);
        }
        return moments.ofSums(terms, pivots, total, divisor, term -> realSum(filter, term));
    }

    private boolean needsMean(Moments moments) {
        return moments.type() == Type.F64 || groups.terms() > MOST_TERMS_FROM_AN_EXTREME;
    }

    private Expr integerSum(Expr filter, Expr term) {
        return total(Op.ADD, filter, term, 0, term.range().times(new Interval(0, groups.terms())));
    }

    private Expr realSum(Expr filter, Expr term) {
        return realSum(filter, term, 1);
    }

    private Expr realSum(Expr filter, Expr term, double scale) {
        FixedPoint format = FixedPoint.of(term.type(), groups.terms());
        Expr exponent = format.exponent(term);
        Expr top = total(Op.MAX, filter, exponent, FixedPoint.LEAST_EXPONENT, exponent.range());
        return format.sum(
                format.digits(term, top).stream()
                        .map(digit -> integerSum(filter, digit))
                        .toList(),
                top,
                scale);
    }

    /** As the greatest of integers that are in the order wanted, with NaN above all. */
    private Expr extreme(Extreme extreme, Expr filter, Expr term) {
        Type type = extreme.type();
        Expr flip = graph.integer(extreme.greatest() ? 0 : -1);
        Expr initial = graph.initial(extreme.state()).getFirst();
        if (type == Type.INT) {
            return greatest(filter, term.xor(flip), extreme.range())
                    .max(initial.xor(flip))
                    .xor(flip);
        }
        Interval width = type == Type.F32 ? Interval.INT32 : Interval.ANY;
        Expr rank = term.isNan()
                .select(graph.integer(width.high()), ordered(term.bits(), width).xor(flip));
        Expr ofNothing = ordered(initial.bits(), width).xor(flip);
        return ordered(greatest(filter, rank, width).max(ofNothing).xor(flip), width)
                .fromBits(type);
    }

    /** Turns a real's bits into an integer that rises with the real, and back. */
    private static Expr ordered(Expr bits, Interval width) {
        return bits.less(0).select(bits.xor(bits.constant(width.high())), bits);
    }

    /** For 64 bits, the greatest high half and then the greatest low half that goes with it. */
    private Expr greatest(Expr filter, Expr value, Interval width) {
        if (width.isWithin(Interval.INT32)) {
            return total(Op.MAX, filter, value, Integer.MIN_VALUE, Interval.INT32);
        }
        Expr high = greatest(filter, value.shiftRight(32), Interval.INT32);
        Expr low = greatest(
                filter.and(value.shiftRight(32).equalTo(high)),
                value.and(0xffff_ffffL).plus(Integer.MIN_VALUE),
                Interval.INT32);
        return high.shiftLeft(32).or(low.minus(Integer.MIN_VALUE));
    }

    private Expr total(Op op, Expr filter, Expr value, long empty, Interval range) {
        Expr amount = filter.select(value, graph.integer(empty));
        Total total = totals.computeIfAbsent(
                List.of(op, amount, empty, range),
                _ -> new Total(
                        op,
                        table(Type.INT, range.union(Interval.of(empty)), firstPass(amount) + 1),
                        amount,
                        graph.integer(empty)));
        return graph.load(total.table, Axis.indices(axes));
    }

    private Expr stored(Expr value) {
        Buffer table = table(value.type(), value.range(), firstPass(value));
        stored.add(new Write(table, Axis.indices(axes), value));
        return graph.load(table, Axis.indices(axes));
    }

    private Buffer table(Type type, Interval range, int ready) {
        Buffer table = Buffer.holding("table", Buffer.Role.TEMPORARY, type, range, Axis.shape(axes));
        readyAt.put(table, ready);
        return table;
    }

    private int firstPass(Expr value) {
        return Walk.buffers(List.of(value)).stream()
                .mapToInt(buffer -> readyAt.getOrDefault(buffer, 0))
                .max()
                .orElse(0);
    }
}
