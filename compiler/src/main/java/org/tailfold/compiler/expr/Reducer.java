package org.tailfold.compiler.expr;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;

/**
 * A reducer, defined once over expressions. Terms are added to a cheap <em>run</em> state; a run is widened into the
 * full state, and full states merge. Terms and merges may come in any order. Implementations are values: two equal
 * reducers over the same terms share their work.
 */
public interface Reducer {
    /** One part of a state, with its value over no terms. The range matters for integers only. */
    record Slot(String name, Value initial, Interval range) {
        public static Slot real(String name, Type type, double initial) {
            return new Slot(name, Value.real(type, initial), Interval.ANY);
        }

        public static Slot integer(String name, long initial, Interval range) {
            return new Slot(name, Value.of(initial), range);
        }

        public Type type() {
            return initial.type();
        }
    }

    /** For people. */
    String name();

    List<Slot> state();

    List<Expr> merge(List<Expr> a, List<Expr> b);

    List<Expr> finish(List<Expr> state);

    default List<Slot> run() {
        return state();
    }

    /** Whether it must take its terms in order, as one run. Such a reducer has no merge. */
    default boolean isSerial() {
        return false;
    }

    /** Whether it is a serial one whose terms read its state; see {@link Walk#earlierValues}. */
    default boolean isRecurrence() {
        return false;
    }

    /** The most terms that a run may hold; at least 32. */
    default long longestRun() {
        return Long.MAX_VALUE;
    }

    List<Expr> step(List<Expr> run, List<Expr> terms);

    /** As {@link #step}, for a term that comes after all those in the run. */
    default List<Expr> stepOnward(List<Expr> run, List<Expr> terms) {
        return step(run, terms);
    }

    /** As {@link #stepOnward}, for a run that is not empty. */
    default List<Expr> stepAgain(List<Expr> run, List<Expr> terms) {
        return stepOnward(run, terms);
    }

    /** The form of this reducer that is right for these terms. Every fold asks, so no rewrite can forget to. */
    default Reducer over(Variable index, List<Expr> terms) {
        return this;
    }

    default List<Expr> widen(List<Expr> run) {
        return run;
    }

    /** The smallest total that keeps the error bound for so many terms. */
    default Carry carry(long mostTerms) {
        return mostTerms <= longestRun() ? new Carry.None(this) : new Carry.Wide(this, longestRun());
    }

    /** The cheapest way to add terms to both sides of a state that windows share.
     *
     * @param fullCount the terms in each window, if no filter drops any
     */
    default Margins margins(List<Expr> core, @Nullable Expr fullCount) {
        return new Margins.Plain(this, core);
    }
}
