package org.tailfold.gpu.schedule;

import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.group.IntegerPasses.Total;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Write;

/**
 * What a block keeps of atomic tables in shared memory: a <em>line</em> for each group if all fit, and otherwise for
 * those that a sample of its terms asks for first, which the common ones do. No result depends on which those are.
 */
final class TableCache {
    private final Code code;
    private final Graph graph;
    private final int lanes;
    private final Expr lane;
    private final Expr member;
    private final Axis bins;
    private final List<Axis> axes;
    private final List<Total> totals;
    private final boolean holdsAll;
    private final int lines;

    private final List<Buffer> cached;

    /** For each line, 1 more than its group, or 0. */
    private final Buffer tags;

    /** The lane and the member place this thread in its block. */
    TableCache(Code code, TermBlocks blocks, Expr lane, Expr member, Axis bins, List<Axis> axes, List<Total> totals) {
        long terms = blocks.rows() * blocks.columns();
        long bytes = blocks.cacheBytes();
        this.code = code;
        this.graph = code.graph();
        this.lanes = blocks.lanes();
        this.lane = lane;
        this.member = member;
        this.bins = bins;
        this.axes = axes;
        this.totals = totals;
        long lineBytes = blocks.width() * entryBytes(totals, terms);
        long room = Math.clamp(bytes / lineBytes, 1, terms);
        this.holdsAll = bins.length() <= room;
        // Rounded up where there is room, so that the kernel's text seldom changes with the number of groups.
        this.lines = (int)
                (holdsAll
                        ? Math.min(Long.highestOneBit(2 * bins.length() - 1), room)
                        : Long.highestOneBit(Math.clamp(
                                bytes / (lineBytes + Integer.BYTES), 1, Math.min(terms, GpuTuning.MOST_TAGGED_LINES))));
        List<Long> shape = List.of((long) lines, (long) blocks.width());
        this.cached = totals.stream()
                .map(total -> Buffer.holding("cached", Buffer.Role.LOCAL, Type.INT, range(total, terms), shape))
                .toList();
        this.tags = Buffer.holding("tags", Buffer.Role.LOCAL, Type.INT, Interval.INT32, List.of((long) lines));
    }

    static long entryBytes(List<Total> totals, long terms) {
        return totals.stream()
                .mapToLong(total -> range(total, terms).isWithin(Interval.INT32) ? Integer.BYTES : Long.BYTES)
                .sum();
    }

    private static Interval range(Total total, long terms) {
        Interval whole = total.table().range();
        Interval sum = total.amount().range().times(new Interval(0, terms));
        return total.op() == Op.ADD && sum.isWithin(whole) ? sum : whole;
    }

    /** @param sample the group of one of the block's terms, another for each lane */
    void open(Expr sample) {
        Expr isInLane = lane.less(lanes);
        code.when(
                isInLane,
                () -> byLanes(
                        used(),
                        line -> code.store(IntStream.range(0, totals.size())
                                .mapToObj(at -> new Write(
                                        cached.get(at),
                                        List.of(line, member),
                                        totals.get(at).empty()))
                                .toList())));
        if (!holdsAll) {
            Expr leads = isInLane.and(member.equalTo(0));
            code.when(leads, () -> byLanes(used(), line -> code.store(tags, line, graph.integer(0))));
            code.add(new Statement.Barrier());
            Expr bin = code.let("sample", sample);
            Expr earlier = graph.variable("earlier", Type.INT, Interval.INT32);
            Expr isFirst = code.declare("first", new Interval(0, 1), graph.integer(0));
            code.when(leads, () -> {
                code.add(new Statement.FetchAdd(earlier, new Write(tags, List.of(line(bin)), graph.integer(1)), false));
                code.assign(isFirst, earlier.equalTo(0).to(Type.INT));
            });
            code.add(new Statement.Barrier());
            code.when(isFirst.equalTo(1), () -> code.store(tags, line(bin), bin.plus(1)));
        }
        code.add(new Statement.Barrier());
    }

    /** Takes in an amount for each total. */
    void add(Expr bin, List<Expr> amounts) {
        Expr isHeld =
                holdsAll ? graph.bool(true) : code.let("held", tag(line(bin)).equalTo(bin.plus(1)));
        List<Expr> place = List.of(line(bin), member);
        code.when(isHeld, () -> update(cached, place, amounts));
        code.when(isHeld.not(), () -> updateTables(bin, amounts));
    }

    /** Passes what it holds on to the tables, in the threads that have a point. */
    void flush(Expr hasPoint) {
        code.add(new Statement.Barrier());
        code.when(
                hasPoint,
                () -> byLanes(used(), line -> {
                    List<Expr> amounts = code.let(
                            "total",
                            cached.stream()
                                    .map(buffer -> graph.load(buffer, List.of(line, member)))
                                    .toList());
                    updateTables(
                            holdsAll ? line : tag(line).max(1).min(bins.count()).minus(1), amounts);
                }));
    }

    private void updateTables(Expr bin, List<Expr> amounts) {
        update(
                totals.stream().map(Total::table).toList(),
                Walk.replace(Axis.indices(axes), Map.of(bins.index(), bin)),
                amounts);
    }

    private void update(List<Buffer> buffers, List<Expr> place, List<Expr> amounts) {
        for (int at = 0; at < totals.size(); at++) {
            Total total = totals.get(at);
            Write operand = new Write(buffers.get(at), place, amounts.get(at));
            code.when(
                    operand.value().equalTo(total.empty()).not(),
                    () -> code.add(new Statement.Atomic(total.op(), operand)));
        }
    }

    private Expr used() {
        return holdsAll ? bins.count() : graph.integer(lines);
    }

    private Expr line(Expr bin) {
        return holdsAll ? bin : bin.remainder(lines);
    }

    private Expr tag(Expr line) {
        return graph.load(tags, List.of(line));
    }

    private void byLanes(Expr count, Consumer<Expr> body) {
        code.loop("at", lane, count, graph.integer(lanes), 0, body);
    }
}
