package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Carry;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.stage.Accumulation;

/** The run and the total of each point in a register tile, as variables. */
final class Registers {
    private final Code code;
    private final Accumulation folds;
    private final Carry carry;
    private final List<List<Expr>> runs = new ArrayList<>();
    private final List<List<Expr>> totals = new ArrayList<>();

    /** Declares them, empty. */
    Registers(Code code, Accumulation folds, Carry carry, int points) {
        this.code = code;
        this.folds = folds;
        this.carry = carry;
        for (int point = 0; point < points; point++) {
            runs.add(code.declare(folds.runSlots(), folds.emptyRun()));
            totals.add(
                    carry.slots().isEmpty()
                            ? List.of()
                            : code.declare(carry.slots(), code.graph().initial(carry.slots())));
        }
    }

    List<Expr> runs() {
        return flat(runs);
    }

    /** The runs after one more term, given the inputs of each point in turn. */
    List<Expr> stepped(List<Expr> inputs) {
        int each = inputs.size() / runs.size();
        return flat(IntStream.range(0, runs.size())
                .mapToObj(point -> folds.step(runs.get(point), inputs.subList(point * each, (point + 1) * each)))
                .toList());
    }

    void emptyRuns() {
        code.assign(runs(), flat(Collections.nCopies(runs.size(), folds.emptyRun())));
    }

    /** Has the totals take the runs over. */
    void carry() {
        for (int point = 0; point < runs.size() && !carry.slots().isEmpty(); point++) {
            Carry.Taken taken = carry.take(totals.get(point), runs.get(point));
            code.assign(flat(List.of(totals.get(point), runs.get(point))), flat(List.of(taken.total(), taken.run())));
        }
    }

    /** What a point holds. Just after a {@link #carry}, a run that it empties is constants. */
    Carry.Taken at(int point, boolean hasJustCarried) {
        List<Expr> total = totals.get(point);
        return hasJustCarried ? carry.justTaken(total, runs.get(point)) : new Carry.Taken(total, runs.get(point));
    }

    static List<Expr> flat(List<List<Expr>> lists) {
        return lists.stream().flatMap(List::stream).toList();
    }
}
