package org.tailfold.compiler.loop;

import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.stage.Accumulation;

/**
 * A {@link Rank} as one thread's loops, with nothing stored. Each pass counts the keys up to the middle of an interval,
 * and moves one end in to the nearest key. That takes about log n passes, and never more than the key has bits.
 */
final class RankLoop {
    private RankLoop() {}

    static Expr write(Code code, FoldNode fold) {
        Graph graph = code.graph();
        Expr zero = graph.integer(0);
        Expr count = code.let("count", fold.count());
        Expr rank = code.let("rank", fold.terms().getLast());
        List<Expr> inputs = Invariants.hoisted(
                code, fold.inputs().subList(0, 2), fold.index().asVariable());
        Interval keys = Extreme.of(false, inputs.getLast()).range();
        Interval counts = new Interval(0, Math.max(0, count.range().high()));
        Expr low = code.declare("low", keys, graph.integer(keys.low()));
        Expr high = code.declare("high", keys, graph.integer(keys.high()));
        Expr less = code.declare("less", counts, zero);
        code.whileTrue(low.less(high), () -> {
            Expr middle = code.declare(
                    "middle", keys, low.and(high).plus(low.xor(high).shiftRight(1)));
            Expr upTo = code.declare("up_to", counts, zero);
            Expr below = code.declare("below", keys, low);
            Expr above = code.declare("above", keys, high);
            code.loop("at", count, at -> {
                List<Expr> term = Walk.replace(inputs, Map.of(fold.index(), at));
                Expr key = term.getLast();
                Expr isBelow = term.getFirst().and(key.atMost(middle));
                Expr isAbove = term.getFirst().and(middle.less(key));
                code.assign(
                        List.of(upTo, below, above),
                        List.of(
                                upTo.plus(isBelow.to(Type.INT)),
                                isBelow.select(below.max(key), below),
                                isAbove.select(above.min(key), above)));
            });
            code.assign(
                    List.of(low, high, less),
                    Accumulation.select(rank.less(upTo), List.of(low, below, less), List.of(above, high, upTo)));
        });
        Rank reducer = (Rank) fold.reducer();
        if (!reducer.givesPosition()) {
            return Rank.within(low, reducer.range());
        }
        Expr position = code.declare("position", fold.index().range(), zero);
        code.loop("at", count, at -> {
            List<Expr> term = Walk.replace(inputs, Map.of(fold.index(), at));
            Expr isTied = term.getFirst().and(term.getLast().equalTo(low));
            code.assign(
                    List.of(position, less),
                    List.of(isTied.and(less.equalTo(rank)).select(at, position), less.plus(isTied.to(Type.INT))));
        });
        return position;
    }
}
