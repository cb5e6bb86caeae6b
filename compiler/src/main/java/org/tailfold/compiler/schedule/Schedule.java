package org.tailfold.compiler.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Carry;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;

/**
 * How a kernel does its stage. A fold whose index is not split is a plain loop.
 *
 * @param name for people
 * @param splits where several have parts on the grid, or on threads, neighbouring ones follow the last
 * @param shared the operands that a group works out once, and keeps in its shared memory
 * @param hasNarrowTotals whether sums stay in their terms' type, as their {@link Carry} allows, to save registers
 * @param groupsPerUnit how many groups must fit in the registers of a card's unit, or 0 to leave that to its compiler
 * @param reasons sentences for people
 */
public record Schedule(
        String name,
        List<AxisSplit> splits,
        List<Expr> shared,
        boolean hasNarrowTotals,
        int groupsPerUnit,
        List<String> reasons) {
    public Schedule {
        splits = List.copyOf(splits);
        shared = List.copyOf(shared);
        reasons = List.copyOf(reasons);
    }

    public static Schedule of(String name, String... reasons) {
        return new Schedule(name, List.of(), List.of(), false, 0, List.of(reasons));
    }

    public Schedule split(Axis axis, Part... parts) {
        return split(List.of(axis), parts);
    }

    public Schedule split(List<Axis> axes, Part... parts) {
        return axes.isEmpty()
                ? this
                : new Schedule(
                        name,
                        with(splits, List.of(new AxisSplit(axes, List.of(parts)))),
                        shared,
                        hasNarrowTotals,
                        groupsPerUnit,
                        reasons);
    }

    /** Gives each point of these axes groups of its own. */
    public Schedule onGrid(List<Axis> axes) {
        return split(axes, Level.GRID.rest());
    }

    public Schedule share(List<Expr> operands) {
        return new Schedule(name, splits, with(shared, operands), hasNarrowTotals, groupsPerUnit, reasons);
    }

    public Schedule withNarrowTotals(boolean areNarrow) {
        return new Schedule(name, splits, shared, areNarrow, groupsPerUnit, reasons);
    }

    public Schedule withGroupsPerUnit(int groups) {
        return new Schedule(name, splits, shared, hasNarrowTotals, groups, reasons);
    }

    public Schedule because(String... sentences) {
        return new Schedule(name, splits, shared, hasNarrowTotals, groupsPerUnit, with(reasons, List.of(sentences)));
    }

    public Optional<AxisSplit> splitOf(@Nullable Expr index) {
        return splits.stream().filter(split -> split.axis().index() == index).findFirst();
    }

    public Optional<AxisSplit> splitWith(Level level) {
        return splits.stream().filter(split -> split.has(level)).findFirst();
    }

    public long groups() {
        long groups = 1;
        for (AxisSplit split : splits) {
            for (Part part : split.parts()) {
                groups = Layout.saturatedProduct(groups, part.level() == Level.GRID ? split.count(part) : 1);
            }
        }
        return groups;
    }

    /** The least position that a group is given on an axis, if the groups go along that more slowly than any other. */
    public Optional<Expr> firstOf(Axis axis, Expr group) {
        Graph graph = group.graph();
        return splits.stream()
                .findFirst()
                .filter(split -> split.axes().getFirst().equals(axis)
                        && split.parts().getFirst().equals(Level.GRID.rest()))
                .map(split -> group.over(graph.argument(
                                "groups_each",
                                groups() / split.count(split.parts().getFirst())))
                        .times(split.blockSize())
                        .over(graph.argument("points_each", Axis.points(Axis.without(split.axes(), axis)))));
    }

    public int groupSize() {
        return splits.stream().mapToInt(split -> split.size(Level.THREADS)).reduce(1, (a, b) -> a * b);
    }

    /** A line for each split, and one that names the arrays behind the shared operands. */
    public List<String> lines() {
        List<String> lines = new ArrayList<>();
        splits.forEach(split -> lines.add(split.toString()));
        if (!shared.isEmpty()) {
            lines.add(shared.stream().map(Schedule::describe).collect(Collectors.joining(", ", "shared: ", "")));
        }
        return lines;
    }

    private static String describe(Expr operand) {
        String arrays = Walk.loads(List.of(operand)).stream()
                .map(load -> LoadNode.of(load).buffer().name())
                .distinct()
                .collect(Collectors.joining(" "));
        return operand.head() instanceof Head.Load
                ? LoadNode.of(operand).buffer().name()
                : "f(" + arrays + ")";
    }

    private static <T> List<T> with(List<T> first, List<T> more) {
        return Stream.concat(first.stream(), more.stream()).toList();
    }
}
