package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.SharedFactor;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/** Gathers assignments over the same ranges, which do not read each other, into stages that share one pass. */
final class FuseIntoStages {
    // More would spill a GPU thread's registers, or pass the limit on a kernel's parameters.
    private static final int MOST_SLOTS = 32;
    private static final int MOST_BUFFERS = 40;

    /** What folds must have in common to share a pass. */
    private record Pass(
            Object count, int contiguousAxis, Optional<Sliding> sliding, Optional<Expr> key, boolean isRecurrence) {
        static Pass of(FoldNode folding, List<Axis> axes) {
            List<LoadNode> loads =
                    Walk.loads(folding.inputs()).stream().map(LoadNode::of).toList();
            Expr count = folding.count();
            return new Pass(
                    count.isKnown() ? count.value() : count,
                    StrideAnalysis.contiguousAxis(loads, folding.index(), axes),
                    Sliding.of(folding, axes.stream().map(Axis::variable).toList()),
                    Grouping.of(folding, axes)
                            .map(grouping ->
                                    Walk.replace(grouping.equality(), Map.of(folding.index(), count.constant(1)))),
                    folding.reducer().isRecurrence());
        }
    }

    /** An array that a contraction reads, and the axes that it follows. */
    private record Operand(Buffer buffer, List<Axis> axes) {}

    /** @param pairs stages with other {@link SharedPairs} would store both in each band */
    private record Key(
            int level, List<Long> shape, @Nullable Object pass, boolean isBanded, Set<Operand> pairs) {}

    private final Map<Buffer, Integer> levels = new HashMap<>();
    private final Map<List<Long>, List<Axis>> axesByShape = new HashMap<>();
    private final Map<Key, List<Stage>> stages = new LinkedHashMap<>();

    static boolean share(FoldNode a, FoldNode b, List<Axis> axes) {
        return Pass.of(a, axes).equals(Pass.of(b, axes));
    }

    static Program in(Program program) {
        FuseIntoStages pass = new FuseIntoStages();
        program.assignments().forEach(pass::add);
        return program.withStages(pass.stages.entrySet().stream()
                .sorted(Comparator.comparingInt(entry -> entry.getKey().level))
                .flatMap(entry -> entry.getValue().stream())
                .toList());
    }

    private void add(Assignment assignment) {
        Graph graph = assignment.value().graph();
        int level = 1
                + assignment.reads().stream()
                        .mapToInt(buffer -> levels.getOrDefault(buffer, 0))
                        .max()
                        .orElse(0);
        if (assignment.target() != null) {
            levels.put(assignment.target(), level);
        }
        List<Long> shape = Axis.shape(assignment.axes());
        List<Axis> axes = axesByShape.computeIfAbsent(
                shape,
                _ -> assignment.axes().stream()
                        .map(axis -> Axis.of(graph, axis.name(), axis.length()))
                        .toList());
        Expr value = Walk.replace(assignment.value(), Walk.zip(Axis.indices(assignment.axes()), Axis.indices(axes)));
        FoldNode first = Walk.outermostFolds(List.of(value)).stream()
                .map(FoldNode::of)
                .filter(FoldNode::mayLead)
                .findFirst()
                .orElse(null);
        Object pass = Population.isRank(value) ? Population.of(value) : first == null ? null : Pass.of(first, axes);
        List<Stage> group = stages.computeIfAbsent(
                new Key(level, shape, pass, assignment.isBanded(), first == null ? Set.of() : pairs(first, axes)),
                _ -> new ArrayList<>());
        Assignment renamed = assignment.with(axes, value);
        if (!group.isEmpty()) {
            Stage joined = joined(group.getLast(), renamed, first);
            if (fits(joined)) {
                group.set(group.size() - 1, joined);
                return;
            }
        }
        Expr index =
                first == null ? null : graph.index(first.index().asVariable().name(), first.count());
        group.add(joined(new Stage("", axes, index, List.of(), graph.integer(0)), renamed, first));
    }

    private static Set<Operand> pairs(FoldNode fold, List<Axis> axes) {
        return Walk.loads(SharedFactor.within(fold.results().getFirst(), axes)).stream()
                .map(load -> new Operand(LoadNode.of(load).buffer(), Storing.usedBy(load, axes)))
                .collect(Collectors.toSet());
    }

    private static Stage joined(Stage stage, Assignment assignment, @Nullable FoldNode first) {
        Map<Expr, Expr> shared = new HashMap<>();
        Expr index = stage.reduced();
        if (first != null && index != null) {
            Expr count = stage.accumulation().map(Accumulation::count).orElse(first.count());
            for (Expr fold : Walk.outermostFolds(List.of(assignment.value()))) {
                FoldNode folding = FoldNode.of(fold);
                if (share(first, folding, stage.axes())) {
                    shared.put(fold, folding.over(index, count, index).results().get(FoldNode.resultOf(fold)));
                }
            }
        }
        Expr value = Walk.replace(assignment.value(), shared);
        Buffer target = assignment.target();
        String name = target == null && !stage.name().isEmpty()
                ? stage.name()
                : stage.name() + (stage.name().isEmpty() ? "" : ", ") + assignment.name();
        if (target == null) {
            return new Stage(
                    name,
                    stage.axes(),
                    index,
                    stage.writes(),
                    stage.fault().isConstant(0) ? value : stage.fault().max(value));
        }
        List<Write> writes = new ArrayList<>(stage.writes());
        writes.add(new Write(target, Axis.indices(stage.axes()), value));
        return new Stage(name, stage.axes(), index, writes, stage.fault());
    }

    private static boolean fits(Stage stage) {
        return stage.reads().size() + stage.writes().size() <= MOST_BUFFERS
                && stage.accumulation().map(all -> all.stateSlots().size()).orElse(0) <= MOST_SLOTS;
    }
}
