package org.tailfold.compiler.reduce;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Reducer;

/**
 * {@link Moments} with a last term, a weight above 0. The state has the total weight W in place of the count, and ends with
 * the divisor, W less the sum of the squared weights over W.
 *
 * <p>A value of negligible weight may lie anywhere, so it cannot serve a run as its pivot. Each term is merged in by itself:
 * the lighter side into the heavier, whose pivot then moves to the new mean.
 */
public record WeightedMoments(Moments plain) implements Reducer {
    @Override
    public String name() {
        return plain.name();
    }

    @Override
    public List<Slot> state() {
        return Stream.concat(plain.state().stream(), Stream.of(Slot.real("divisor", Type.F64, 0)))
                .toList();
    }

    @Override
    public long longestRun() {
        return plain.longestRun();
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        List<Expr> single = new ArrayList<>(List.of(terms.getLast().to(Type.F64)));
        terms.subList(0, plain.termCount()).forEach(term -> single.add(term.to(Type.F64)));
        single.addAll(Collections.nCopies(
                run.size() - single.size(), single.getFirst().constant(0)));
        return run.equals(run.getFirst().graph().initial(run())) ? single : merge(run, single);
    }

    /**
     * The state of many terms at once, from plain sums.
     *
     * @param total adds up an f64 over the terms
     */
    public List<Expr> ofSums(
            List<Expr> terms, List<Expr> pivots, Expr weight, Expr divisor, UnaryOperator<Expr> total) {
        List<Expr> away = plain.each(variable -> plain.distance(pivots, terms, variable));
        List<Expr> weighted =
                plain.each(variable -> away.get(variable).times(terms.getLast().to(Type.F64)));
        List<Expr> sums = weighted.stream().map(total).toList();
        List<Expr> means = plain.each(variable -> sums.get(variable).over(weight));
        List<Expr> state = new ArrayList<>(List.of(weight));
        state.addAll(pivots);
        state.addAll(means);
        state.addAll(plain.eachProduct((p, _) -> sums.get(p.left())
                .negate()
                .fma(means.get(p.right()), total.apply(weighted.get(p.left()).times(away.get(p.right()))))));
        state.add(divisor);
        return Moments.choose(weight.equalTo(0), weight.graph().initial(state()), state);
    }

    /** A state whose pivots are 0, given the centred product of any two variables. */
    public List<Expr> state(Expr weight, List<Expr> means, BiFunction<Integer, Integer, Expr> centred, Expr divisor) {
        List<Expr> state = new ArrayList<>(List.of(weight));
        state.addAll(Collections.nCopies(plain.termCount(), weight.constant(0)));
        state.addAll(means);
        state.addAll(plain.eachProduct((p, _) -> centred.apply(p.left(), p.right())));
        state.add(divisor);
        return state;
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        Expr swaps = a.getFirst().less(b.getFirst());
        List<Expr> heavy = Moments.choose(swaps, b, a);
        List<Expr> light = Moments.choose(swaps, a, b);
        Expr weight = a.getFirst().plus(b.getFirst());
        Expr share = light.getFirst().over(weight.equalTo(0).select(weight.constant(1), weight));
        List<Expr> state = new ArrayList<>(plain.merge(heavy, light, share));
        for (int variable = 0; variable < plain.variables(); variable++) {
            Expr pivot = plain.pivots(state).get(variable);
            Expr centre = plain.centre(state, variable);
            Expr mean = pivot.plus(centre);
            state.set(1 + variable, mean);
            state.set(1 + plain.termCount() + variable, Additions.roundingError(pivot, centre, mean));
        }
        // Nothing cancels, even where one weight dwarfs the rest: the heavy divisor is below its weight.
        Expr growth = heavy.getFirst().times(2).minus(heavy.getLast()).plus(light.getLast());
        state.add(growth.fma(share, heavy.getLast()));
        return state;
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        // One term alone gives 0 / 0.
        return List.of(plain.result(
                state.getFirst().constant(2),
                plain.each(variable -> plain.centre(state, variable)),
                plain.eachProduct((_, at) -> plain.product(state, at)),
                sum -> sum.over(state.getLast())));
    }
}
