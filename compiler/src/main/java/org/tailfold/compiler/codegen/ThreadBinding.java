package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.schedule.Part;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/** Where a thread is in a schedule: its digit for each part on the grid or on threads, and so its points. */
public final class ThreadBinding {
    private final Code code;
    private final Graph graph;
    private final Schedule schedule;
    private final Expr group;
    private final Expr thread;
    private final Map<AxisSplit, Axis> onGrid = new HashMap<>();

    /** Defines the indices of the axes that are on the grid alone. */
    public ThreadBinding(Code code, Schedule schedule) {
        this.code = code;
        this.graph = code.graph();
        this.schedule = schedule;
        this.group = graph.variable("group", Type.INT, Interval.below(schedule.groups()));
        this.thread = graph.variable("thread", Type.INT, Interval.below(schedule.groupSize()));
        List<Axis> grid = new ArrayList<>();
        for (AxisSplit split : schedule.splits()) {
            if (isOnGridAlone(split)) {
                grid.addAll(split.axes());
                continue;
            }
            split.parts().stream().filter(part -> part.level() == Level.GRID).forEach(part -> {
                grid.add(Axis.of(graph, "block", split.count(part)));
                onGrid.put(split, grid.getLast());
            });
        }
        // An axis of one point would cost each thread a division.
        Predicate<Axis> isPoint = axis -> axis.length() == 1 && !onGrid.containsValue(axis);
        grid.stream().filter(isPoint).forEach(axis -> code.define(axis.index(), graph.integer(0)));
        code.defineIndices(grid.stream().filter(isPoint.negate()).toList(), group);
    }

    private static boolean isOnGridAlone(AxisSplit split) {
        return split.parts().equals(List.of(Level.GRID.rest()));
    }

    public Expr group() {
        return group;
    }

    public Expr thread() {
        return thread;
    }

    public int groupSize() {
        return schedule.groupSize();
    }

    /** With all the code that has been written. */
    public Kernel kernel(String name) {
        return new Kernel(name, group, thread, schedule.groupsPerUnit(), code.statements());
    }

    public Launch launch(Stage stage) {
        return Launch.of(stage, kernel(stage.name()), schedule);
    }

    /** The split's part on the grid. */
    Axis blocks(AxisSplit split) {
        return Objects.requireNonNull(onGrid.get(split));
    }

    /** The first position of this group. */
    public Expr first(AxisSplit split) {
        return blocks(split).index().times(split.blockSize());
    }

    /** This thread's number among those that share a split. */
    Expr member(AxisSplit split) {
        int size = split.size(Level.THREADS);
        Expr number = thread.over(spacing(split));
        return size == 1 ? graph.integer(0) : spacing(split) * size == groupSize() ? number : number.remainder(size);
    }

    /** How far apart those threads are. */
    int spacing(AxisSplit split) {
        List<AxisSplit> splits = schedule.splits();
        return splits.subList(splits.indexOf(split) + 1, splits.size()).stream()
                .mapToInt(later -> later.size(Level.THREADS))
                .reduce(1, (a, b) -> a * b);
    }

    Expr leads(AxisSplit split) {
        return member(split).equalTo(0);
    }

    /** The indices of each of this thread's points, with the last split's registers fastest. */
    List<Map<Expr, Expr>> points(List<AxisSplit> splits) {
        List<Map<Expr, Expr>> all = List.of(Map.of());
        for (AxisSplit split : splits) {
            if (!isOnGridAlone(split)) {
                List<Map<Expr, Expr>> own = points(split);
                all = all.stream()
                        .flatMap(earlier -> own.stream().map(point -> joined(earlier, point)))
                        .toList();
            }
        }
        return all;
    }

    static Map<Expr, Expr> joined(Map<Expr, Expr> first, Map<Expr, Expr> second) {
        Map<Expr, Expr> both = new HashMap<>(first);
        both.putAll(second);
        return both;
    }

    /** Positions past the end repeat the last pack, which needs no branch. */
    private List<Map<Expr, Expr>> points(AxisSplit split) {
        int pack = pack(split);
        if (pack == 1 && mayOverlap(split)) {
            return overlapping(split);
        }
        Axis last = split.axis();
        List<Axis> axes = new ArrayList<>(split.axes());
        axes.set(axes.size() - 1, pack == 1 ? last : Axis.of(graph, last.name(), last.length() / pack));
        Expr end = graph.argument("last", Axis.points(axes) - 1);
        List<Map<Expr, Expr>> points = new ArrayList<>();
        for (int register = 0; register < split.size(Level.REGISTERS); register += pack) {
            Expr number = position(split, register, pack, blocks(split).index()).min(end);
            Map<Expr, Expr> indices =
                    new LinkedHashMap<>(Axis.indicesOf(axes, axes.size() == 1 ? number : code.let("point", number)));
            indices.replaceAll((index, value) -> code.let(index.asVariable().name(), value));
            Expr packNumber =
                    Objects.requireNonNull(indices.remove(axes.getLast().index()));
            for (int at = 0; at < pack; at++) {
                points.add(joined(
                        indices, Map.of(last.index(), packNumber.times(pack).plus(at))));
            }
        }
        return points;
    }

    /** Shared operands are laid out by position, so there each point must stay where it is. */
    private boolean mayOverlap(AxisSplit split) {
        Part last = split.parts().getLast();
        return last.level() == Level.REGISTERS
                && last.size() > 1
                && last.size() == split.size(Level.REGISTERS)
                && split.axes().size() == 1
                && split.axis().count().isKnown()
                && split.axis().length() > last.size()
                && schedule.shared().isEmpty()
                && schedule.splitWith(Level.STAGED).isEmpty();
    }

    /** The last pack moves back to end with the axis, so that a pack's points are always neighbours. */
    private List<Map<Expr, Expr>> overlapping(AxisSplit split) {
        Axis axis = split.axis();
        int pack = split.size(Level.REGISTERS);
        Expr first = code.let(
                axis.name(),
                position(split, 0, 1, blocks(split).index()).min(axis.count().minus(pack)));
        return IntStream.range(0, pack)
                .mapToObj(at -> Map.of(axis.index(), first.plus(at)))
                .toList();
    }

    /** The neighbouring positions in one thread's registers, if the axis is made of such packs, and otherwise 1. */
    static int pack(AxisSplit split) {
        Part last = split.parts().getLast();
        boolean divides = last.level() == Level.REGISTERS
                && split.axis().count().isKnown()
                && split.axis().length() % last.size() == 0;
        return divides ? (int) last.size() : 1;
    }

    /** A register's position within its block. */
    Expr inBlock(AxisSplit split, int register) {
        return position(split, register, 1, graph.integer(0));
    }

    /** In packs, given the value of the split's rest. */
    private Expr position(AxisSplit split, int register, int pack, Expr rest) {
        Expr position = graph.integer(0);
        Expr stride = graph.integer(1);
        long digits = register / pack;
        List<Part> parts = split.parts();
        for (Part part : (pack == 1 ? parts : parts.subList(0, parts.size() - 1)).reversed()) {
            Expr digit = part.isRest()
                    ? rest
                    : part.level() == Level.THREADS ? member(split) : graph.integer(digits % part.size());
            digits /= part.level() == Level.REGISTERS ? part.size() : 1;
            position = position.plus(digit.times(stride));
            if (!part.isRest() || part.level() == Level.GRID) {
                stride = part.isRest() ? stride.times(blocks(split).count()) : stride.times(part.size());
            }
        }
        return position;
    }

    /** This group's stretch of the output axis that is in lanes; one point if there is none. */
    public Strip strip() {
        AxisSplit split = schedule.splitWith(Level.LANES).orElse(null);
        return split == null
                ? Strip.of(code, Axis.of(graph, "point", 1), graph.integer(0), 1)
                : Strip.of(code, split.axis(), first(split), split.blockSize());
    }
}
