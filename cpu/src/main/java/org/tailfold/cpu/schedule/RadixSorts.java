package org.tailfold.cpu.schedule;

import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.order.Digit;
import org.tailfold.compiler.order.RadixPass;
import org.tailfold.compiler.order.Sorting;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** Radix sorts: of a row in one thread's scratch arrays, or of longer rows in passes with a task for each tile. */
record RadixSorts(Function<Tasks, Kernel> kernels) implements RadixPass.Kernels {
    /** Scalar operations, for an item and a digit. */
    private static final double COUNT_COST = 20;

    private static final double MOVE_COST = 40;

    List<Launch> launches(Sorting sorting, Function<Stage, List<Launch>> compiler) {
        return sorting.length() <= CpuTuning.SORTED_TILE
                ? List.of(inScratch(sorting))
                : RadixPass.launches(sorting, CpuTuning.SORTED_TILE, this, compiler);
    }

    private Launch inScratch(Sorting sorting) {
        Graph graph = sorting.graph();
        List<Digit> digits = Digit.of(sorting.key());
        Expr length = sorting.index().count();
        // Rounded up, so that the kernel's text seldom changes with the length.
        long room = Long.highestOneBit(2 * sorting.length() - 1);
        List<Expr> sample = sorting.item(sorting.key(), sorting.index().index());
        List<StructOfArrays> sides =
                List.of(StructOfArrays.local("item", sample, room), StructOfArrays.local("item", sample, room));
        List<Buffer> counts = digits.stream().map(_ -> counters(length)).toList();
        Schedule schedule = Schedule.of("radix sort", "A thread sorts a whole row in its cache.");
        return launch(sorting, schedule, sorting.rows(), digits.size() * (COUNT_COST + MOVE_COST), code -> {
            code.lanes(length, at -> code.store(sides.getFirst().set(sorting.item(sorting.keyAt(at), at), at)));
            counts.forEach(each -> fill(code, each, _ -> graph.integer(0)));
            code.apart(() -> code.loop("at", length, at -> {
                Expr key = code.let("key", sides.getFirst().at(at).getFirst());
                for (int pass = 0; pass < digits.size(); pass++) {
                    advance(code, counts.get(pass), digits.get(pass).in(key));
                }
            }));
            code.apart(() -> {
                List<Expr> totals = counts.stream()
                        .map(each -> code.declare("total", each.range(), graph.integer(0)))
                        .toList();
                code.loop("digit", graph.integer(Digit.VALUES), value -> {
                    for (int pass = 0; pass < digits.size(); pass++) {
                        Expr count = code.let("count", graph.load(counts.get(pass), List.of(value)));
                        code.store(counts.get(pass), value, totals.get(pass));
                        code.assign(totals.get(pass), totals.get(pass).plus(count));
                    }
                });
            });
            for (int pass = 0; pass < digits.size(); pass++) {
                move(
                        code,
                        length,
                        sides.get(pass % 2)::at,
                        digits.get(pass),
                        counts.get(pass),
                        sides.get(1 - pass % 2)::set);
            }
            code.lanes(
                    length,
                    at -> code.store(sorting.put(sides.get(digits.size() % 2).at(at), at)));
        });
    }

    @Override
    public Launch count(RadixPass pass) {
        Schedule schedule = Schedule.of("count digits", "A thread counts the values of one digit in a tile.");
        return launch(pass.sorting(), schedule, pass.tiles(), COUNT_COST, code -> {
            Graph graph = code.graph();
            Buffer counts = counters(graph.integer(pass.tileLength()));
            Expr first = code.let("first", pass.tile().index().times(pass.tileLength()));
            fill(code, counts, _ -> graph.integer(0));
            code.apart(() -> code.loop(
                    "at",
                    length(code, pass, first),
                    at -> advance(code, counts, pass.digit().in(pass.sorting().keyAt(first.plus(at))))));
            code.lanes(
                    graph.integer(Digit.VALUES),
                    value -> code.store(pass.setCount(value, graph.load(counts, List.of(value)))));
        });
    }

    @Override
    public Launch scatter(RadixPass pass, UnaryOperator<Expr> starts) {
        Schedule schedule = Schedule.of("radix sort", "A thread moves a tile's items to their places by one digit.");
        return launch(pass.sorting(), schedule, pass.tiles(), MOVE_COST, code -> {
            Buffer next = counters(pass.sorting().index().count());
            Expr first = code.let("first", pass.tile().index().times(pass.tileLength()));
            fill(code, next, starts);
            move(
                    code,
                    length(code, pass, first),
                    at -> pass.itemAt(first.plus(at)),
                    pass.digit(),
                    next,
                    pass.sorting()::put);
        });
    }

    private static Expr length(Code code, RadixPass pass, Expr first) {
        return code.declare(
                "length",
                new Interval(1, pass.tileLength()),
                pass.sorting().index().count().minus(first).min(pass.tileLength()));
    }

    private static void move(
            Code code,
            Expr length,
            Function<Expr, List<Expr>> from,
            Digit digit,
            Buffer next,
            BiFunction<List<Expr>, Expr, List<Write>> to) {
        code.apart(() -> code.loop("at", length, at -> {
            List<Expr> item = code.let("item", from.apply(at));
            code.store(to.apply(item, advance(code, next, digit.in(item.getFirst()))));
        }));
    }

    private static Buffer counters(Expr most) {
        return Buffer.holding(
                "counters",
                Buffer.Role.LOCAL,
                Type.INT,
                new Interval(0, most.range().high()),
                List.of((long) Digit.VALUES));
    }

    private static void fill(Code code, Buffer counters, UnaryOperator<Expr> values) {
        code.lanes(code.graph().integer(Digit.VALUES), value -> code.store(counters, value, values.apply(value)));
    }

    /** Adds 1 to a counter, and returns what it held. */
    private static Expr advance(Code code, Buffer counters, Expr value) {
        Expr slot = code.let("digit", value);
        Expr held = code.let("held", code.graph().load(counters, List.of(slot)));
        code.store(counters, slot, held.plus(1));
        return held;
    }

    /** A task for each point of the axes. */
    private Launch launch(
            Sorting sorting, Schedule schedule, List<Axis> axes, double operationsEach, Consumer<Code> body) {
        double operations = operationsEach * (double) Math.min(sorting.length(), CpuTuning.SORTED_TILE);
        Kernel kernel = kernels.apply(
                new Tasks(sorting.graph(), sorting.name(), Axis.points(axes), operations, (code, task) -> {
                    code.defineIndices(axes, task);
                    body.accept(code);
                }));
        return sorting.launch(kernel, schedule.onGrid(axes), operationsEach);
    }
}
