package org.tailfold.compiler.expr;

import java.util.List;
import java.util.stream.IntStream;

/**
 * How a kernel keeps a long fold within its error bound. Beside the run it holds a <em>total</em>, which takes the run
 * over at intervals. Register tiles have room for little else, so a reducer may offer a total smaller than its state.
 */
public interface Carry {
    record Taken(List<Expr> total, List<Expr> run) {}

    /** The total's. */
    List<Reducer.Slot> slots();

    /** The most terms between two calls of {@link #take}: a power of two from 16, or {@code Long.MAX_VALUE}. */
    long interval();

    Taken take(List<Expr> total, List<Expr> run);

    /** A total and a run that have just been through {@link #take}, with constants for the slots that it empties. */
    default Taken justTaken(List<Expr> total, List<Expr> run) {
        List<Expr> left = take(total, run).run();
        return new Taken(
                total,
                IntStream.range(0, run.size())
                        .mapToObj(slot -> left.get(slot).isConstant() ? left.get(slot) : run.get(slot))
                        .toList());
    }

    /** The reducer's state for all terms so far. */
    List<Expr> state(List<Expr> total, List<Expr> run);

    /** For terms that fit in one run. */
    record None(Reducer reducer) implements Carry {
        @Override
        public List<Reducer.Slot> slots() {
            return List.of();
        }

        @Override
        public long interval() {
            return Long.MAX_VALUE;
        }

        @Override
        public Taken take(List<Expr> total, List<Expr> run) {
            return new Taken(total, run);
        }

        @Override
        public List<Expr> state(List<Expr> total, List<Expr> run) {
            return reducer.widen(run);
        }
    }

    /** The total is the reducer's full state. */
    record Wide(Reducer reducer, long interval) implements Carry {
        @Override
        public List<Reducer.Slot> slots() {
            return reducer.state();
        }

        @Override
        public Taken take(List<Expr> total, List<Expr> run) {
            return new Taken(state(total, run), run.getFirst().graph().initial(reducer.run()));
        }

        @Override
        public List<Expr> state(List<Expr> total, List<Expr> run) {
            boolean isEmpty = run.equals(run.getFirst().graph().initial(reducer.run()));
            return isEmpty ? total : reducer.merge(total, reducer.widen(run));
        }
    }
}
