package org.tailfold.compiler.stage;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Stepper;

/**
 * Folds that are recurrences.
 *
 * @param along the axis whose points are the steps, if each step is written. It must never be cut, since each piece
 *     would start from the first step. Otherwise the writes follow the last step.
 */
public record Stepping(Stage stage, @Nullable Axis along) implements Node {
    /** The most loads, and the most writes, that go through tiles. */
    public static final int MOST_TURNED = 4;

    static Stepping of(Stage stage, Accumulation folds) {
        Axis along = stage.axes().stream()
                .filter(axis -> folds.count().uses(axis.variable()))
                .findFirst()
                .orElse(null);
        assert along == null || folds.count().range().equals(new Interval(1, along.length())) : "the steps are cut";
        return new Stepping(stage, along);
    }

    /**
     * Whether each piece of a stage would repeat steps of a recurrence, if an index were cut: the stage's own, or one
     * that it reads in bands.
     */
    public static boolean staysWhole(Stage stage, Variable index) {
        return stage.folds().stream()
                        .map(FoldNode::of)
                        .anyMatch(fold -> fold.reducer().isRecurrence()
                                && (fold.index().uses(index) || fold.count().uses(index)))
                || stage.loads().stream()
                        .anyMatch(load -> load.buffer().wholeAxis().stream()
                                .anyMatch(axis -> load.subscripts().get(axis).uses(index)));
    }

    public Accumulation folds() {
        return stage.accumulation().orElseThrow();
    }

    public boolean hasRings() {
        return folds().foldings().stream()
                .flatMap(fold -> Stepper.of(fold).components().stream())
                .anyMatch(Stepper.Component::isInRing);
    }

    /** The folds' index, over all the steps. */
    public Axis steps() {
        return along == null ? folds().axis() : new Axis(folds().index(), along.count());
    }

    /** The other axes, whose points share nothing. */
    public List<Axis> across() {
        return along == null ? stage.axes() : Axis.without(stage.axes(), along);
    }

    /** With the one that most memory is contiguous along last. */
    public List<Axis> acrossInMemoryOrder() {
        return StrideAnalysis.inMemoryOrder(stage).stream()
                .filter(axis -> !axis.equals(along))
                .toList();
    }

    /** The most steps for which the riders' runs keep their bounds. */
    public long longestRun() {
        return folds().foldings().stream()
                .map(fold -> Stepper.of(fold).rider())
                .mapToLong(rider -> rider == null ? Long.MAX_VALUE : rider.longestRun())
                .min()
                .orElseThrow();
    }

    /** Whether neighbouring steps of a series, and no neighbouring series, have neighbouring elements. */
    public boolean followsSteps(LoadNode place) {
        boolean isContiguous = Stream.concat(Stream.of(steps()), Stream.ofNullable(along))
                .anyMatch(axis -> Math.abs(place.step(axis.variable())) == 1);
        return isContiguous
                && across().stream()
                        .anyMatch(axis -> axis.length() > 1 && place.offset().uses(axis.variable()));
    }

    /** The loads that follow the steps, and owe nothing to earlier ones. */
    public List<Expr> turnedLoads() {
        return Walk.usualNodes(folds().inputs(), node -> !node.isKnown() && !Walk.isFold(node)).stream()
                .filter(node -> node.head() instanceof Head.Load && followsSteps(LoadNode.of(node)))
                .filter(load ->
                        !load.hasFold() && Walk.earlierValues(List.of(load)).isEmpty())
                .limit(MOST_TURNED)
                .toList();
    }

    /** What tiles take at most, for a step of one series. */
    public long turnedBytes() {
        Stream<Expr> written = stage.writes().stream()
                .filter(write -> along != null && followsSteps(write.place()))
                .limit(MOST_TURNED)
                .map(Write::value);
        return Stream.concat(turnedLoads().stream(), written)
                .mapToLong(value -> value.type().element().bytes())
                .sum();
    }

    /** Where a step lies on the axis that is written. */
    public Expr position(Expr step) {
        Axis axis = Objects.requireNonNull(along);
        boolean isReversed =
                Sliding.knownSlope(folds().count(), axis.variable()).orElseThrow() < 0;
        return isReversed ? axis.count().minus(1).minus(step) : step;
    }
}
