package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.order.Digit;
import org.tailfold.compiler.order.RadixPass;
import org.tailfold.compiler.order.Sorting;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * A radix sort's kernels, with a group for each tile. A tile is put in order in shared memory first, so that its
 * stores combine. That takes a round for each half of the digit, in which every thread has counters of its own.
 *
 * @param each the items of one thread; an odd number keeps neighbouring threads on different banks
 */
record RadixTiles(GpuTarget target, int threads, int each) implements RadixPass.Kernels {
    private static final int ROUND_BITS = Digit.BITS / 2;

    /** A word holds two counters: one for a value from the lower half of a round's, and one from the upper. */
    private static final int WORDS = 1 << (ROUND_BITS - 1);

    private static final int COUNTER_BITS = 16;
    private static final int COUNTER_MASK = (1 << COUNTER_BITS) - 1;

    /** With a spare word, which makes it odd. */
    private static final int RAKED = WORDS + 1;

    static List<Launch> launches(Sorting sorting, GpuTarget target, Function<Stage, List<Launch>> compiler) {
        int threads = target.groupSize(GpuTuning.GROUP_SIZE, (RAKED + 3L) * Integer.BYTES);
        long room = (target.limits().localBytes() - Digit.VALUES * Long.BYTES) / threads - (RAKED + 3L) * Integer.BYTES;
        int most = Math.clamp(room / sorting.itemBytes() - 1, 0, GpuTuning.MOST_SORTED_EACH - 1) | 1;
        // Tiles of one length, so that a row's last is not nearly empty.
        long tiles = Math.ceilDiv(sorting.length(), (long) threads * most);
        int each = (int) Math.ceilDiv(sorting.length(), tiles * threads) | 1;
        return RadixPass.launches(sorting, (long) threads * each, new RadixTiles(target, threads, each), compiler);
    }

    /** A group's code, and the tile that it takes. */
    private final class Tile {
        private final RadixPass pass;
        private final Schedule schedule;
        private final Code code;
        private final ThreadBinding binding;
        private final Expr first;
        private final Expr length;

        Tile(RadixPass pass, String name, String reason) {
            Axis index = pass.sorting().index();
            this.pass = pass;
            this.schedule = Schedule.of(name, reason)
                    .onGrid(pass.tiles())
                    .split(index, SERIAL.rest(), THREADS.of(threads), REGISTERS.of(each));
            this.code = target.code(pass.sorting().graph());
            this.binding = new ThreadBinding(code, schedule);
            this.first = code.let("first", pass.tile().index().times(pass.tileLength()));
            this.length = code.declare(
                    "length",
                    new Interval(1, pass.tileLength()),
                    index.count().minus(first).min(pass.tileLength()));
        }

        /** A position in the tile, where neighbouring threads take neighbouring ones. */
        Expr inTurn(int turn) {
            return binding.thread().plus((long) turn * threads);
        }

        /** Past the row's end, its last. */
        List<Expr> item(int turn) {
            return pass.itemAt(first.plus(inTurn(turn).min(length.minus(1))));
        }

        void forEachValue(Consumer<Expr> body) {
            Graph graph = code.graph();
            code.loop("digit", binding.thread(), graph.integer(Digit.VALUES), graph.integer(threads), 0, body);
        }

        Launch launch(double operationsEach) {
            return pass.sorting().launch(binding.kernel(pass.sorting().name()), schedule, operationsEach);
        }
    }

    @Override
    public Launch count(RadixPass pass) {
        Tile tile = new Tile(pass, "count digits", "A block counts the values of one digit in a tile.");
        Code code = tile.code;
        Graph graph = code.graph();
        Buffer counts = local("counts", pass.counts().range(), Digit.VALUES);
        List<Expr> keys = IntStream.range(0, each)
                .mapToObj(turn -> code.let("key", tile.item(turn).getFirst()))
                .toList();
        tile.forEachValue(value -> code.store(counts, value, graph.integer(0)));
        code.add(new Statement.Barrier());
        for (int turn = 0; turn < each; turn++) {
            Write one = new Write(counts, List.of(pass.digit().in(keys.get(turn))), graph.integer(1));
            code.when(tile.inTurn(turn).less(tile.length), () -> code.add(new Statement.Atomic(Op.ADD, one)));
        }
        code.add(new Statement.Barrier());
        tile.forEachValue(value -> code.store(pass.setCount(value, graph.load(counts, List.of(value)))));
        return tile.launch(10);
    }

    @Override
    public Launch scatter(RadixPass pass, UnaryOperator<Expr> starts) {
        Tile tile = new Tile(
                pass,
                "radix sort",
                "A block orders a tile by one digit in shared memory, and then stores each value's items together.");
        Code code = tile.code;
        Graph graph = code.graph();
        Sorting sorting = pass.sorting();
        Expr anyKey = graph.variable("key", Type.INT, sorting.key().isNarrow() ? Interval.INT32 : Interval.ANY);
        StructOfArrays items = StructOfArrays.local("item", sorting.item(anyKey, pass.place()), pass.tileLength());
        List<Write> writes = new ArrayList<>();
        for (int turn = 0; turn < each; turn++) {
            List<Expr> item = code.let("item", tile.item(turn));
            // What fills the last tile stays at its end.
            Expr key = tile.inTurn(turn)
                    .less(tile.length)
                    .select(item.getFirst(), pass.digit().greatest(anyKey));
            writes.addAll(items.set(sorting.item(key, item.getLast()), tile.inTurn(turn)));
        }
        Buffer moves = moves(tile, starts);
        code.store(writes);
        code.add(new Statement.Barrier());
        Buffer counters =
                local("counters", new Interval(0, pass.tileLength() * (COUNTER_MASK + 2)), (long) RAKED * threads);
        round(tile, items, counters, key -> pass.digit().in(key).and(2 * WORDS - 1));
        round(tile, items, counters, key -> pass.digit().in(key).shiftRight(ROUND_BITS));
        for (int turn = 0; turn < each; turn++) {
            Expr position = tile.inTurn(turn);
            code.when(position.less(tile.length), () -> {
                List<Expr> item = code.let("item", items.at(position));
                Expr move = graph.load(moves, List.of(pass.digit().in(item.getFirst())));
                code.store(sorting.put(
                        item, code.declare("to", sorting.index().index().range(), position.plus(move))));
            });
        }
        return tile.launch(80);
    }

    /** For each value of the digit, how far its items go from their places in the ordered tile. */
    private Buffer moves(Tile tile, UnaryOperator<Expr> starts) {
        Code code = tile.code;
        Interval inTile = tile.pass.counts().range();
        int valuesEach = Digit.VALUES / threads;
        List<Expr> values = IntStream.range(0, valuesEach)
                .mapToObj(at -> tile.binding.thread().times(valuesEach).plus(at))
                .toList();
        List<Expr> counts =
                code.let("count", values.stream().map(tile.pass::count).toList());
        List<Expr> firsts = code.let("start", values.stream().map(starts).toList());
        Expr before = BlockPrefix.of(
                        code,
                        tile.binding,
                        target,
                        counts.stream().reduce(Expr::plus).orElseThrow(),
                        inTile)
                .before();
        Buffer moves =
                local("moves", new Interval(-inTile.high(), tile.pass.sorting().length()), Digit.VALUES);
        for (int at = 0; at < valuesEach; at++) {
            code.store(moves, values.get(at), firsts.get(at).minus(before));
            before = before.plus(counts.get(at));
        }
        return moves;
    }

    /** Orders the tile, stably, by a few bits of its keys. */
    private void round(Tile tile, StructOfArrays items, Buffer counters, UnaryOperator<Expr> bits) {
        Code code = tile.code;
        Graph graph = code.graph();
        Expr thread = tile.binding.thread();
        List<List<Expr>> own = IntStream.range(0, each)
                .mapToObj(at -> code.let("item", items.at(thread.times(each).plus(at))))
                .toList();
        for (int word = 0; word < RAKED; word++) {
            code.store(counters, tile.inTurn(word), graph.integer(0));
        }
        List<Expr> places = new ArrayList<>();
        for (List<Expr> item : own) {
            Expr value = bits.apply(item.getFirst());
            Expr slot = code.let("slot", value.remainder(WORDS).times(threads).plus(thread));
            Expr shift = value.and(WORDS).times(COUNTER_BITS / WORDS);
            Expr word = graph.load(counters, List.of(slot));
            Expr earlier = code.let("earlier", word);
            code.store(counters, slot, earlier.plus(graph.integer(1).apply(Op.SHIFT_LEFT, shift)));
            places.add(earlier.plus(word).apply(Op.SHIFT_RIGHT, shift).and(COUNTER_MASK));
        }
        code.add(new Statement.Barrier());
        rake(tile, counters);
        code.add(new Statement.Barrier());
        for (int at = 0; at < each; at++) {
            code.store(items.set(own.get(at), places.get(at)));
        }
        code.add(new Statement.Barrier());
    }

    /** Turns each counter into the sum of those before it: by value, and then by thread. */
    private void rake(Tile tile, Buffer counters) {
        Code code = tile.code;
        List<Expr> slots = IntStream.range(0, RAKED)
                .mapToObj(at -> tile.binding.thread().times(RAKED).plus(at))
                .toList();
        List<Expr> sums = new ArrayList<>(List.of(code.graph().integer(0)));
        for (Expr slot : slots) {
            sums.add(code.declare(
                    "sum", counters.range(), sums.getLast().plus(code.graph().load(counters, List.of(slot)))));
        }
        BlockPrefix prefix = BlockPrefix.of(code, tile.binding, target, sums.getLast(), counters.range());
        Expr before = code.declare(
                "before",
                counters.range(),
                prefix.before().plus(prefix.total().and(COUNTER_MASK).shiftLeft(COUNTER_BITS)));
        for (int at = 0; at < RAKED; at++) {
            code.store(counters, slots.get(at), before.plus(sums.get(at)));
        }
    }

    private static Buffer local(String name, Interval range, long length) {
        return Buffer.holding(name, Buffer.Role.LOCAL, Type.INT, range, List.of(length));
    }
}
