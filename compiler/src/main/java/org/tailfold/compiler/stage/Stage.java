package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.polynomial.Polynomials;

/**
 * One pass: for every point of the axes, some folds over one shared index, and the writes that use them.
 *
 * @param name what it computes, for people
 * @param reduced the shared index; folds over any other are loops inside an expression
 * @param fault a code that ends the run unless it is 0
 */
public record Stage(String name, List<Axis> axes, @Nullable Expr reduced, List<Write> writes, Expr fault) {
    /** What an output costs where folds slide. */
    private static final int SLIDING_TERMS = 4;

    public Graph graph() {
        return fault.graph();
    }

    /** Whether its arrays are too large to store. */
    public boolean isBanded() {
        return !writes.isEmpty() && writes.getFirst().buffer().role() == Buffer.Role.BANDED;
    }

    public long points() {
        return Axis.points(axes);
    }

    /** Whether the two must keep their order. */
    boolean conflictsWith(Stage other) {
        return writesFor(other) || other.writesFor(this);
    }

    private boolean writesFor(Stage other) {
        Set<Buffer> touched = other.places().stream().map(LoadNode::buffer).collect(Collectors.toSet());
        return writes.stream().anyMatch(write -> touched.contains(write.buffer()));
    }

    /** The writes' parts, then the fault. */
    public List<Expr> roots() {
        return Stream.concat(Write.parts(writes).stream(), Stream.of(fault)).toList();
    }

    public Stage withRoots(List<Expr> roots) {
        return new Stage(name, axes, reduced, Write.withParts(writes, roots), roots.getLast());
    }

    public Stage replacing(Map<Expr, Expr> replacements) {
        return withRoots(Walk.replace(roots(), replacements));
    }

    public Stage over(List<Axis> newAxes, @Nullable Expr newReduced) {
        return new Stage(name, newAxes, newReduced, writes, fault);
    }

    /** The same work over other axes of the same lengths, in their order, and with its folds along another. */
    Stage renamed(List<Axis> newAxes, Axis along) {
        return replacing(Walk.zip(Axis.indices(axes), Axis.indices(newAxes)))
                .withFolds(fold ->
                        fold.over(along.index(), along.count(), along.index()).results())
                .over(newAxes, along.index());
    }

    /** The fold nodes over the shared index. */
    public List<Expr> folds() {
        return Walk.outermostFolds(roots()).stream()
                .filter(fold -> FoldNode.of(fold).index() == reduced)
                .toList();
    }

    public Optional<Accumulation> accumulation() {
        List<Expr> folds = folds();
        return folds.isEmpty() ? Optional.empty() : Optional.of(new Accumulation(folds));
    }

    /** With other results for each fold over the shared index. */
    public Stage withFolds(Function<FoldNode, List<Expr>> results) {
        return accumulation().map(folds -> replacing(folds.resultsBy(results))).orElse(this);
    }

    public List<LoadNode> loads() {
        return Walk.loads(roots()).stream().map(LoadNode::of).toList();
    }

    /** The elements that it reads or writes. */
    public List<LoadNode> places() {
        return Stream.concat(loads().stream(), writes.stream().map(Write::place))
                .toList();
    }

    public Set<Buffer> reads() {
        return Walk.buffers(roots());
    }

    /** An estimate that counts each element once, as a perfect cache would. */
    public Executable.Work work() {
        double bytes = writes.stream()
                .mapToDouble(
                        write -> (double) points() * write.buffer().element().bytes())
                .sum();
        Map<Buffer, Double> elementsRead = new HashMap<>();
        for (LoadNode load : loads()) {
            elementsRead.merge(load.buffer(), elements(load), Double::sum);
        }
        for (Map.Entry<Buffer, Double> read : elementsRead.entrySet()) {
            Layout layout = read.getKey().layout();
            bytes += Math.min(read.getValue(), (double) layout.count())
                    * layout.element().bytes();
        }
        Node node = Node.of(this);
        double each = costEach(node, _ -> true);
        return new Executable.Work(
                bytes,
                (double) points() * (1 + each),
                (double) points() * costEach(node, Walk::needsF64Unit),
                Walk.nodes(roots()).stream().anyMatch(Polynomials::needsLibrary)
                        ? (double) points() * costEach(node, Polynomials::needsLibrary)
                        : 0,
                LikelyWork.of(node, each));
    }

    /** The terms that its folds take for each point. Sliding ones take only those that enter the window. */
    public double newTerms() {
        return Node.of(this) instanceof Node.Moving moving
                ? (double) moving.sliding().hop()
                : accumulation().orElseThrow().expectedCount(points());
    }

    /** The points of the indices that a load uses. */
    static double elements(LoadNode load) {
        return load.offset().variables().stream()
                .mapToDouble(index -> (double) index.range().size())
                .reduce(1, (a, b) -> a * b);
    }

    /** For each point, of the operations that pass a test. */
    private double costEach(Node node, Predicate<Expr> counts) {
        Accumulation folds = accumulation().orElse(null);
        if (folds == null) {
            return node instanceof Ranked ranked ? ranked.cost(counts) : Walk.cost(roots(), counts);
        }
        double terms = folds.expectedCount(points());
        double step = Walk.cost(folds.step(), counts);
        return switch (node) {
            case Node.Moving moving ->
                (double) (SLIDING_TERMS + moving.sliding().hop()) * step;
            case Node.Group group -> terms / (double) group.grouping().axis().length() * step;
            case Contraction tile ->
                (tile.isReducedAgain() ? terms * FoldNode.expected(tile.folds().count()) : terms)
                        * Walk.cost(tile.step(), counts);
            case SharedFactor shared -> terms * shared.cost(counts);
            case Stepping stepping -> stepping.along() == null ? terms * step : step;
            case Node.Pointwise _, Node.Reduce _, Ranked _ -> terms * step;
        };
    }

    /** The points of this stage from {@code first} on, along one axis. */
    public Stage restricted(int axis, long first, long length) {
        Axis whole = axes.get(axis);
        Axis part = Axis.of(graph(), whole.name(), length);
        Expr start = graph().argument(whole.name() + "_first", first);
        List<Axis> changed = new ArrayList<>(axes);
        changed.set(axis, part);
        return replacing(Map.of(whole.index(), length == 1 ? start : start.plus(part.index())))
                .over(changed, reduced);
    }

    /** All the work of several points, each given by its indices' values. */
    public Stage atEach(List<Map<Expr, Expr>> points) {
        List<Stage> each = points.stream().map(this::replacing).toList();
        return new Stage(
                name,
                axes,
                reduced,
                each.stream().flatMap(point -> point.writes.stream()).toList(),
                each.stream().map(Stage::fault).reduce(Expr::max).orElseThrow());
    }
}
