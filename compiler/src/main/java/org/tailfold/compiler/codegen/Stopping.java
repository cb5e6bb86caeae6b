package org.tailfold.compiler.codegen;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.EarlyStop;

/** Ends a loop over lanes once its folds are decided. A test looks at every lane, so tests get rarer as the loop goes on. */
final class Stopping {
    private final Code code;
    private final Supplier<Expr> isDecided;

    /** The position of the next test; null for folds that never stop. */
    private final @Nullable Expr due;

    /** Make it before the loop. */
    Stopping(Code code, Accumulation folds, Supplier<Expr> isDecided) {
        this.code = code;
        this.isDecided = isDecided;
        this.due = EarlyStop.suits(folds)
                ? code.declare("due", Interval.ANY, code.graph().integer(0))
                : null;
    }

    void loop(Expr from, Expr below, int step, Consumer<Expr> body) {
        if (due == null) {
            code.loop("start", from, below, code.graph().integer(step), 0, body);
            return;
        }
        Interval positions = from.range().union(below.range());
        Expr next = code.declare("next", positions, from);
        code.whileTrue(next.less(below), () -> {
            body.accept(code.declare(
                    "start", new Interval(positions.low(), Math.max(positions.low(), positions.high() - 1)), next));
            code.assign(next, next.plus(below.minus(next).min(step)));
            skipIfDecided(next, below);
        });
    }

    /** Moves the loop's position to its end. */
    void skipIfDecided(Expr position, Expr end) {
        if (due != null) {
            code.when(
                    due.atMost(position),
                    () -> code.assign(
                            List.of(due, position),
                            List.of(
                                    position.plus(position.shiftRight(2)),
                                    isDecided.get().select(end, position))));
        }
    }
}
