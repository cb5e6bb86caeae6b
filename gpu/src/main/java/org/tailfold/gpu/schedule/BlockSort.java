package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.order.Sorting;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Write;

/**
 * A merge sort of rows that fit in shared memory. A team of threads takes a row. Each thread sorts a few items in its
 * registers, and then makes as many of each merged run, from where a bisection says that they start.
 */
final class BlockSort {
    private final Sorting sorting;
    private final int team;

    /** Odd, which keeps neighbouring threads on different banks. */
    private final int each;

    private final int threads;
    private final Schedule schedule;
    private final Code code;
    private final ThreadBinding binding;
    private final StructOfArrays items;

    private BlockSort(Sorting sorting, GpuTarget target, int threads, int team, int each) {
        this.sorting = sorting;
        this.threads = threads;
        this.team = team;
        this.each = each;
        this.schedule = Schedule.of("merge sort", "A block sorts whole rows in shared memory.")
                .split(Axis.of(sorting.graph(), "row", sorting.rowCount()), GRID.rest(), THREADS.of(threads / team))
                .split(sorting.index(), THREADS.of(team), REGISTERS.of(each));
        this.code = target.code(sorting.graph());
        this.binding = new ThreadBinding(code, schedule);
        Expr place = code.graph().index("place", code.graph().integer((long) team * each));
        this.items = StructOfArrays.local("item", sorting.item(sorting.key(), place), (long) threads * each);
    }

    /** Empty if a row is too long. */
    static Optional<Launch> launch(Sorting sorting, GpuTarget target) {
        for (int team = 1; team <= target.groupSize(GpuTuning.LARGEST_SORTING_TEAM, 0); team *= 2) {
            int threads = Math.max(team, target.groupSize(GpuTuning.SORTING_GROUP_SIZE, 0));
            long each = Math.ceilDiv(sorting.length(), team) | 1;
            if (each <= GpuTuning.MOST_MERGED_EACH
                    && threads * each * sorting.itemBytes() <= target.limits().localBytes()) {
                return Optional.of(new BlockSort(sorting, target, threads, team, (int) each).launch());
            }
        }
        return Optional.empty();
    }

    private Launch launch() {
        Expr greatest = code.graph().integer(sorting.key().range().high());
        List<Write> writes = new ArrayList<>();
        for (int turn = 0; turn < each; turn++) {
            Expr key = code.let(
                    "key",
                    inRow(
                                    turn,
                                    List.of(sorting.keyAt(column(turn)
                                            .min(sorting.index().count().minus(1)))))
                            .getFirst());
            // What fills a row stays at its end, since the sort is stable.
            writes.add(new Write(
                    items.buffers().getFirst(),
                    List.of(inTurn(turn)),
                    isInRow(turn).select(key, greatest)));
        }
        code.store(writes);
        code.add(new Statement.Barrier());
        keep(sortedInRegisters());
        int rounds = Integer.numberOfTrailingZeros(team);
        if (rounds > 0) {
            code.loop(
                    "round",
                    code.graph().integer(0),
                    code.graph().integer(rounds),
                    code.graph().integer(1),
                    1,
                    round -> {
                        List<List<Expr>> merged =
                                merged(code.let("width", round.constant(1).apply(Op.SHIFT_LEFT, round)));
                        code.add(new Statement.Barrier());
                        keep(merged);
                    });
        }
        for (int turn = 0; turn < each; turn++) {
            List<Write> results = sorting.put(items.at(inTurn(turn)), column(turn));
            List<Expr> parts = inRow(turn, Write.parts(results));
            code.when(isInRow(turn).and(row(turn).less(rows())), () -> code.store(Write.withParts(results, parts)));
        }
        return sorting.launch(binding.kernel(sorting.name()), schedule, 2.0 * each + 20.0 * rounds);
    }

    /** By swaps of neighbours, which keeps equal keys in order. */
    private List<List<Expr>> sortedInRegisters() {
        List<List<Expr>> own = new ArrayList<>();
        for (int at = 0; at < each; at++) {
            own.add(code.let(
                    "item",
                    sorting.item(
                            key(own(at)),
                            binding.thread().remainder(team).times(each).plus(at))));
        }
        for (int sweep = 0; sweep < each; sweep++) {
            for (int at = sweep % 2; at + 1 < each; at += 2) {
                List<Expr> a = own.get(at);
                List<Expr> b = own.get(at + 1);
                Expr swaps = b.getFirst().less(a.getFirst());
                own.set(
                        at,
                        code.let(
                                "item",
                                sorting.item(a.getFirst().min(b.getFirst()), swaps.select(b.getLast(), a.getLast()))));
                own.set(
                        at + 1,
                        code.let(
                                "item",
                                sorting.item(a.getFirst().max(b.getFirst()), swaps.select(a.getLast(), b.getLast()))));
            }
        }
        return own;
    }

    /** This thread's part of the merge of two runs, each of which so many threads made. */
    private List<List<Expr>> merged(Expr width) {
        Interval slots = new Interval(0, (long) threads * each);
        Expr length = code.let("length", width.times(each));
        Expr done =
                code.let("done", binding.thread().and(width.times(2).minus(1)).times(each));
        Expr middle = code.declare("middle", slots, own(0).minus(done).plus(length));
        Expr end = code.let("end", middle.plus(length));
        Expr left = code.declare(
                "left", slots, middle.minus(length).plus(done.minus(length).max(0)));
        Expr limit = code.declare("limit", slots, own(0).min(middle));
        // The two runs' next items are at left and at across - left.
        Expr across = code.let("across", own(0).plus(middle));
        code.whileTrue(left.less(limit), () -> {
            Expr guess = code.let("guess", left.plus(limit).over(2));
            Expr isTaken = key(guess).atMost(key(across.minus(guess).minus(1)));
            code.assign(
                    List.of(left, limit), List.of(isTaken.select(guess.plus(1), left), isTaken.select(limit, guess)));
        });
        Expr right = code.declare("right", slots, across.minus(left));
        Expr leftKey = code.declare("left_key", sorting.key().range(), key(left));
        Expr rightKey = code.declare("right_key", sorting.key().range(), key(right.min(slots.high() - 1)));
        List<List<Expr>> merged = new ArrayList<>();
        for (int at = 0; at < each; at++) {
            Expr isLeft =
                    code.let("is_left", left.less(middle).and(end.atMost(right).or(leftKey.atMost(rightKey))));
            Expr from = code.let("from", isLeft.select(left, right));
            merged.add(code.let(
                    "item",
                    sorting.item(
                            isLeft.select(leftKey, rightKey), items.at(from).getLast())));
            Expr after = from.plus(1);
            Expr next = key(after.min(slots.high() - 1));
            code.assign(
                    List.of(left, right, leftKey, rightKey),
                    List.of(
                            isLeft.select(after, left),
                            isLeft.select(right, after),
                            isLeft.select(next, leftKey),
                            isLeft.select(rightKey, next)));
        }
        return merged;
    }

    private void keep(List<List<Expr>> own) {
        for (int at = 0; at < each; at++) {
            code.store(items.set(own.get(at), own(at)));
        }
        code.add(new Statement.Barrier());
    }

    private Expr key(Expr slot) {
        return items.at(slot).getFirst();
    }

    /** The slot of one of this thread's neighbouring items. */
    private Expr own(int at) {
        return binding.thread().times(each).plus(at);
    }

    /** A slot, where neighbouring threads take neighbouring ones. */
    private Expr inTurn(int turn) {
        return binding.thread().plus((long) turn * threads);
    }

    private Expr column(int turn) {
        return team == threads ? inTurn(turn) : inTurn(turn).remainder((long) team * each);
    }

    private Expr isInRow(int turn) {
        return column(turn).less(sorting.index().count());
    }

    private Expr row(int turn) {
        return team == threads
                ? binding.group()
                : binding.group().times(threads / team).plus(inTurn(turn).over((long) team * each));
    }

    private Expr rows() {
        return code.graph().argument("rows", sorting.rowCount());
    }

    private List<Expr> inRow(int turn, List<Expr> values) {
        return Walk.replace(values, Axis.indicesOf(sorting.rows(), row(turn).min(rows().minus(1))));
    }
}
