package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Interior;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.EarlyStop;

/**
 * One thread's share of a fold. The terms are taken in packs of neighbours; the thread's lane takes every
 * {@code lanes}-th pack, several at a time so that their loads are in flight together.
 */
final class ThreadFold {
    private ThreadFold() {}

    /** Returns the thread's state. */
    static List<Expr> write(Code code, Accumulation folds, AxisSplit split, ThreadBinding binding, Target target) {
        int width = split.size(Level.REGISTERS);
        int unroll = split.size(Level.UNROLLED);
        int team = split.size(Level.THREADS);
        boolean isOnGrid = split.has(Level.GRID);
        Expr member = binding.member(split);
        Expr lane = isOnGrid ? binding.blocks(split).index().times(team).plus(member) : member;
        Expr lanes = isOnGrid
                ? binding.blocks(split).count().times(team)
                : code.graph().integer(team);
        Expr count = code.let("count", folds.count());
        Expr packs = code.let("packs", count.over(width));
        List<Expr> inputs = Invariants.hoisted(code, folds.inputs(), folds.variable());
        List<Expr> state = code.declare(folds.stateSlots(), folds.emptyState());
        Expr stride = lanes.times(unroll);
        Expr pack = code.declare("pack", packs.range().plus(stride.range()).union(Interval.of(0)), lane);
        Body body = new Body(code, folds, inputs, state, target);

        Interior interior = Interior.of(folds.withInputs(inputs), folds.index());
        Expr isOpen = EarlyStop.suits(folds)
                ? EarlyStop.isDecided(state).not()
                : code.graph().bool(true);
        code.whileTrue(pack.less(packs.minus(stride.minus(lanes))).and(isOpen), () -> {
            List<Expr> all = IntStream.range(0, unroll)
                    .mapToObj(at -> pack.plus(lanes.times(at)))
                    .toList();
            Expr isInside = interior.holdsIn(new Interior.Side(
                    folds.index(), pack.times(width), all.getLast().times(width).plus(width - 1L)));
            code.when(
                    isInside,
                    () -> new Body(code, folds, interior.inside(inputs), state, target).add(all, width, null));
            code.when(isInside.not(), () -> body.add(all, width, null));
            code.assign(pack, pack.plus(stride));
        });
        if (unroll > 1) {
            code.when(pack.less(packs).and(isOpen), () -> {
                code.comment("the last packs; those past the end are read again, and dropped");
                body.add(
                        IntStream.range(0, unroll - 1)
                                .mapToObj(at -> pack.plus(lanes.times(at)))
                                .toList(),
                        width,
                        packs);
            });
        }
        if (width > 1) {
            code.loop("tail", packs.times(width).plus(lane), count, lanes, 1, term -> body.add(List.of(term), 1, null));
        }
        return state;
    }

    private record Body(Code code, Accumulation folds, List<Expr> inputs, List<Expr> state, Target target) {
        /** Adds packs as one run. With an end, those from it on are dropped. */
        void add(List<Expr> packs, int width, @Nullable Expr end) {
            List<Expr> all = new ArrayList<>();
            for (Expr pack : packs) {
                Expr read = end == null
                        ? pack
                        : code.let("read", pack.min(end.minus(1)).max(0));
                for (int at = 0; at < width; at++) {
                    all.addAll(Walk.replace(
                            inputs, Map.of(folds.index(), read.times(width).plus(at))));
                }
            }
            Iterator<Expr> next = WideLoads.gather(code, all, target).iterator();
            List<Expr> run = folds.emptyRun();
            for (Expr pack : packs) {
                List<Expr> after = run;
                for (int at = 0; at < width; at++) {
                    after = folds.step(
                            after, inputs.stream().map(_ -> next.next()).toList());
                }
                run = end == null || pack == packs.getFirst() ? after : Accumulation.select(pack.less(end), after, run);
            }
            code.assign(state, folds.flush(state, run));
        }
    }
}
