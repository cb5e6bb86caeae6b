package org.tailfold.compiler.loop;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.EarlyStop;

/** A fold as one thread's loop: the plain form that every reduction can fall back on. */
public final class SerialFold {
    private static final long LONGEST_RUN = 1 << 20;

    private SerialFold() {}

    /** Returns the final state. */
    public static List<Expr> write(Code code, Accumulation fold) {
        if (fold.foldings().getFirst().reducer() instanceof Rank) {
            return List.of(RankLoop.write(code, fold.foldings().getFirst()));
        }
        if (fold.count().is(Op.EXPECT)) {
            return RaggedFold.write(code, fold);
        }
        Graph graph = code.graph();
        Expr count = code.let("count", fold.count());
        List<Expr> inputs = Invariants.hoisted(code, fold.inputs(), fold.variable());
        if (EarlyStop.suits(fold)) {
            return untilDecided(code, fold, inputs, count);
        }
        long longest = Math.min(fold.longestRun(), LONGEST_RUN);
        if (count.range().high() <= longest) {
            return fold.widen(run(code, fold, inputs, graph.integer(0), count));
        }
        List<Expr> state = code.declare(fold.stateSlots(), fold.emptyState());
        code.loop("start", graph.integer(0), count, graph.integer(longest), 0, start -> {
            Expr length = code.let("length", count.minus(start).min(longest));
            code.assign(state, fold.flush(state, run(code, fold, inputs, start, length)));
        });
        return state;
    }

    private static List<Expr> untilDecided(Code code, Accumulation fold, List<Expr> inputs, Expr count) {
        Expr zero = code.graph().integer(0);
        List<Expr> run = code.declare(fold.runSlots(), fold.emptyRun());
        Expr next = code.declare("next", new Interval(0, count.range().high()), zero);
        code.whileTrue(next.less(count).and(EarlyStop.isDecided(run).not()), () -> {
            Expr at = code.declare(fold.variable().name(), fold.index().range(), next);
            code.assign(run, fold.step(run, Walk.replace(inputs, Map.of(fold.index(), at))));
            code.assign(next, at.plus(1));
        });
        return fold.widen(run);
    }

    static List<Expr> run(Code code, Accumulation fold, List<Expr> inputs, Expr start, Expr length) {
        List<Expr> run = code.declare(fold.runSlots(), fold.emptyRun());
        code.loop(
                fold.variable().name(),
                length,
                at -> code.assign(run, fold.step(run, Walk.replace(inputs, Map.of(fold.index(), start.plus(at))))));
        return run;
    }
}
