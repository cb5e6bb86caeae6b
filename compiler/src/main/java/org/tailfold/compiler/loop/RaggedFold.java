package org.tailfold.compiler.loop;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Accumulation;

/**
 * One thread's loop over a ragged row, which is often short and often gathers. Each run is first done as if all reads
 * were inside their arrays, which leaves no fault codes to work out. If one is not, the run is done again as written.
 */
final class RaggedFold {
    private static final long LONGEST_RUN = 1 << 12;
    private static final int MOST_GUARDS = 8;

    private final Code code;
    private final Accumulation folds;
    private final List<Expr> state;
    private final Expr count;

    private RaggedFold(Code code, Accumulation folds) {
        this.code = code;
        this.folds = folds;
        this.count = code.let("count", folds.count());
        this.state = code.declare(folds.stateSlots(), folds.emptyState());
    }

    /** Returns the final state. */
    static List<Expr> write(Code code, Accumulation folds) {
        RaggedFold row = new RaggedFold(code, folds);
        code.when(row.count.to(Type.BOOL), row::addRuns);
        return row.state;
    }

    /** HotSpot is slow to start a counted loop of 64 bits. */
    private void addRuns() {
        List<Expr> inputs = Invariants.hoisted(code, folds.inputs(), folds.variable());
        Interior interior = Interior.of(folds.withInputs(inputs), folds.index());
        long longest = Math.min(folds.longestRun(), LONGEST_RUN);
        Expr left = code.declare("left", new Interval(0, count.range().high()), count);
        code.whileTrue(left.to(Type.BOOL), () -> {
            Expr length = code.declare("length", new Interval(1, longest), left.min(longest));
            Expr start = code.declare("start", Interval.below(count.range().high()), count.minus(left));
            List<Expr> inside = interior.inside(inputs);
            List<Expr> guards = faultGuards(inside);
            if (interior.isEverywhere() && guards.isEmpty()) {
                addRun(inputs, start, length);
            } else {
                Expr passed = code.declare("passed", new Interval(0, longest), count.constant(0));
                Expr last = start.plus(length).minus(1);
                code.when(
                        interior.holdsIn(new Interior.Side(folds.index(), start, last)),
                        () -> tryRun(inside, guards, start, length, passed));
                code.when(passed.less(length), () -> addRun(inputs, start, length));
            }
            code.assign(left, left.minus(length));
        });
    }

    private void addRun(List<Expr> inputs, Expr start, Expr length) {
        code.assign(state, folds.flush(state, SerialFold.run(code, folds, inputs, start, length)));
    }

    /** Counts the terms that pass the guards, and keeps the run if all do. */
    private void tryRun(List<Expr> inputs, List<Expr> guards, Expr start, Expr length, Expr passed) {
        List<Expr> run = code.declare(folds.runSlots(), folds.emptyRun());
        code.loop(folds.variable().name(), length, at -> {
            Map<Expr, Expr> position = Map.of(folds.index(), start.plus(at));
            ifAll(Walk.replace(guards, position), Walk.replace(inputs, position), terms -> {
                code.assign(run, folds.step(run, terms));
                code.assign(passed, passed.plus(1));
            });
        });
        code.when(passed.equalTo(length), () -> code.assign(state, folds.flush(state, run)));
    }

    /** A branch for each guard in turn, inside which it is known to hold. */
    private void ifAll(List<Expr> guards, List<Expr> values, Consumer<List<Expr>> body) {
        if (guards.isEmpty()) {
            body.accept(values);
            return;
        }
        List<Expr> loads = Walk.loads(guards.subList(0, 1));
        Map<Expr, Expr> known = new HashMap<>(Walk.zip(loads, code.let("read", loads)));
        Expr test = Walk.replace(guards.getFirst(), known);
        known.putAll(holding(guards.subList(0, 1)));
        code.when(
                test,
                () -> ifAll(Walk.replace(guards.subList(1, guards.size()), known), Walk.replace(values, known), body));
    }

    /** The loads' guards, inner ones first, if they are all that some fold of fault codes tests. */
    private List<Expr> faultGuards(List<Expr> inputs) {
        List<Expr> guards = Walk.loads(inputs).stream()
                .flatMap(load -> Conditions.conjuncts(load.operand(0)).stream())
                .distinct()
                .toList();
        if (guards.size() > MOST_GUARDS || inputs.stream().anyMatch(Expr::hasFold)) {
            return List.of();
        }
        List<FoldNode> before = folds.withInputs(inputs);
        List<FoldNode> after = folds.withInputs(Walk.replace(inputs, holding(guards)));
        return IntStream.range(0, before.size()).anyMatch(at -> isZero(after.get(at)) && !isZero(before.get(at)))
                ? guards
                : List.of();
    }

    private static boolean isZero(FoldNode fold) {
        return fold.terms().stream().allMatch(term -> term.isConstant(0));
    }

    private static Map<Expr, Expr> holding(List<Expr> tests) {
        Map<Expr, Expr> known = new HashMap<>();
        for (Expr test : tests) {
            known.put(test.is(Op.NOT) ? test.operand(0) : test, test.graph().bool(!test.is(Op.NOT)));
        }
        return known;
    }
}
