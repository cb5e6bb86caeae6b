package org.tailfold.compiler.reduce;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;

/**
 * A recurrence, as a fold over its steps. The terms are its components' new values. They read earlier ones as loads
 * from each component's history, at the fold's index and a lag, and those are 0 before the first step. The results are
 * the last values.
 *
 * @param rider a reducer of the steps, in the same loop. Its filter and terms follow the others, and so do its results.
 */
public record Stepper(List<Component> components, @Nullable Reducer rider) implements Reducer {
    /** The most earlier values of a component that a state holds. */
    public static final int DEEPEST = 32;

    /**
     * One of the values that a step works out.
     *
     * @param depth the longest lag; at least 1
     * @param isInRing whether lags vary or are long, so that only a stage's own kernel can take the steps
     */
    public record Component(Buffer history, long depth, boolean isInRing) {
        /** Bools are kept as integers. */
        public static Buffer history(String name, Type type, Interval range) {
            return Buffer.holding(
                    name + "_earlier", Buffer.Role.EARLIER, type, range.union(Interval.of(0)), List.of(1L, 1L));
        }

        public Expr earlier(Expr index, long lag) {
            return index.graph().load(history, List.of(index, index.constant(lag)));
        }

        /** Its latest values, the newest first. */
        List<Slot> slots() {
            Type type = history.loadedType();
            Slot slot = type.isReal() ? Slot.real("latest", type, 0) : Slot.integer("latest", 0, history.range());
            return Collections.nCopies(isInRing ? 1 : (int) depth, slot);
        }
    }

    /** That of a recurrence's fold, whose results may be its whole state. */
    public static Stepper of(FoldNode fold) {
        return (Stepper) Partial.whole(fold.reducer());
    }

    /** The fold's rider, as a fold that means nothing by itself. */
    public Optional<FoldNode> riderOf(FoldNode fold) {
        List<Expr> inputs = fold.terms().subList(components.size(), fold.terms().size());
        return Optional.ofNullable(rider).map(reducer -> fold.with(reducer).withInputs(inputs));
    }

    public Stepper withoutRider() {
        return new Stepper(components, null);
    }

    @Override
    public String name() {
        return rider == null ? "recurrence" : rider.name() + "_of_recurrence";
    }

    @Override
    public boolean isSerial() {
        return true;
    }

    @Override
    public boolean isRecurrence() {
        return true;
    }

    @Override
    public List<Slot> state() {
        List<Slot> slots = new ArrayList<>();
        components.forEach(component -> slots.addAll(component.slots()));
        if (rider != null) {
            slots.addAll(rider.state());
        }
        return slots;
    }

    @Override
    public Reducer over(Variable index, List<Expr> terms) {
        return rider == null
                ? this
                : new Stepper(components, rider.over(index, terms.subList(components.size() + 1, terms.size())));
    }

    @Override
    public List<Expr> step(List<Expr> run, List<Expr> terms) {
        List<Expr> values = withEarlier(run, terms);
        List<Expr> next = new ArrayList<>();
        for (int at = 0; at < components.size(); at++) {
            int first = next.size();
            next.add(values.get(at));
            next.addAll(run.subList(first, first + components.get(at).slots().size() - 1));
        }
        if (rider != null) {
            List<Expr> state = run.subList(next.size(), run.size());
            Expr filter = values.get(components.size());
            List<Expr> own = values.subList(components.size() + 1, values.size());
            List<Expr> merged =
                    rider.merge(state, rider.widen(rider.step(filter.graph().initial(rider.run()), own)));
            IntStream.range(0, state.size()).forEach(at -> next.add(filter.select(merged.get(at), state.get(at))));
        }
        return next;
    }

    /** The terms, with a state's values in place of the earlier ones that it holds. */
    public List<Expr> withEarlier(List<Expr> state, List<Expr> terms) {
        Map<Expr, Expr> held = new HashMap<>();
        List<Expr> loads = Walk.earlierValues(terms);
        int first = 0;
        for (Component component : components) {
            for (Expr load : loads) {
                if (LoadNode.of(load).buffer() == component.history && !component.isInRing) {
                    held.put(load, state.get(first + (int) lagOf(load).value().bits() - 1));
                }
            }
            first += component.slots().size();
        }
        return Walk.replace(terms, held);
    }

    public static Expr lagOf(Expr earlierValue) {
        return LoadNode.of(earlierValue).subscripts().getLast();
    }

    @Override
    public List<Expr> merge(List<Expr> a, List<Expr> b) {
        throw new UnsupportedOperationException("a recurrence takes its steps in order");
    }

    @Override
    public List<Expr> finish(List<Expr> state) {
        List<Expr> results = new ArrayList<>();
        int first = 0;
        for (Component component : components) {
            results.add(state.get(first));
            first += component.slots().size();
        }
        if (rider != null) {
            results.addAll(rider.finish(state.subList(first, state.size())));
        }
        return results;
    }
}
