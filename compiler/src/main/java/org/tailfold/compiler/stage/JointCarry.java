package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.List;
import org.tailfold.compiler.expr.Carry;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Reducer;

/** The carries of an {@link Accumulation}'s folds, as one. */
record JointCarry(List<Carry> carries, List<Reducer> reducers) implements Carry {
    @Override
    public List<Reducer.Slot> slots() {
        return carries.stream().flatMap(carry -> carry.slots().stream()).toList();
    }

    @Override
    public long interval() {
        return carries.stream().mapToLong(Carry::interval).min().orElseThrow();
    }

    @Override
    public Taken take(List<Expr> total, List<Expr> run) {
        List<Taken> parts = parts(total, run);
        List<Expr> totals = new ArrayList<>();
        List<Expr> runs = new ArrayList<>();
        for (int at = 0; at < parts.size(); at++) {
            Taken taken =
                    carries.get(at).take(parts.get(at).total(), parts.get(at).run());
            totals.addAll(taken.total());
            runs.addAll(taken.run());
        }
        return new Taken(totals, runs);
    }

    @Override
    public List<Expr> state(List<Expr> total, List<Expr> run) {
        List<Taken> parts = parts(total, run);
        List<Expr> state = new ArrayList<>();
        for (int at = 0; at < parts.size(); at++) {
            state.addAll(
                    carries.get(at).state(parts.get(at).total(), parts.get(at).run()));
        }
        return state;
    }

    private List<Taken> parts(List<Expr> total, List<Expr> run) {
        List<Taken> parts = new ArrayList<>();
        int inTotal = 0;
        int inRun = 0;
        for (int at = 0; at < carries.size(); at++) {
            int totalEnd = inTotal + carries.get(at).slots().size();
            int runEnd = inRun + reducers.get(at).run().size();
            parts.add(new Taken(total.subList(inTotal, totalEnd), run.subList(inRun, runEnd)));
            inTotal = totalEnd;
            inRun = runEnd;
        }
        return parts;
    }
}
