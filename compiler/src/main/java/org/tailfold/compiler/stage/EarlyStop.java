package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Any;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.reduce.Partial;

/**
 * Folds that one term can decide: those of {@code any} and {@code all}. Their terms' errors are a fold of their own,
 * which never stops, so stopping hides none.
 */
public final class EarlyStop {
    /** Operations; a shorter loop gains less than its tests, and its loss of vectors, would cost. */
    private static final double SHORTEST_LOOP = 512;

    /** A guess, for loops that each decide one of many outputs. Trial division takes a fifth to an eighth of its terms. */
    private static final double SHARE_TAKEN = 1.0 / 6;

    private EarlyStop() {}

    public static boolean suits(Accumulation folds) {
        return folds.foldings().stream().allMatch(fold -> whole(fold.reducer()) instanceof Any && !fold.staysLoop())
                && (double) folds.count().range().high() * folds.stepCost() > SHORTEST_LOOP;
    }

    /** A guess at the share of the roots' operations that stopping saves. A search for one example may find none. */
    public static double sparedShare(List<Expr> roots) {
        double spared = spared(roots);
        return spared > 0 ? spared / Walk.cost(roots) : 0;
    }

    private static double spared(List<Expr> roots) {
        double spared = 0;
        for (Expr node : Walk.usualNodes(roots, each -> each.hasFold() && !Walk.isFold(each))) {
            if (Walk.isFold(node)) {
                Accumulation folds = new Accumulation(List.of(node));
                spared += suits(folds) && !isScalar(folds)
                        ? (1 - SHARE_TAKEN) * Walk.cost(List.of(node))
                        : FoldNode.of(node).expectedCount() * spared(folds.inputs());
            }
        }
        return spared;
    }

    /** Whether no term can change this state of such folds. */
    public static Expr isDecided(List<Expr> state) {
        return state.stream().map(slot -> slot.to(Type.BOOL)).reduce(Expr::and).orElseThrow();
    }

    /** Whether one term decides such folds at all points of their stage. */
    public static boolean isScalar(Accumulation folds) {
        return folds.foldings().stream().allMatch(fold -> whole(fold.reducer()).equals(new Any(true)));
    }

    private static Reducer whole(Reducer reducer) {
        return switch (reducer) {
            case Partial partial -> whole(partial.whole());
            case Merging merging -> whole(merging.whole());
            default -> reducer;
        };
    }

    /**
     * Flags by which points that decide spare others their terms. Threads race at them, but a flag only saves work, so
     * no result depends on who wins.
     *
     * @param clear runs first
     */
    public record Flags(Stage clear, Stage stage) {
        /** Points that agree on the axes share a flag. */
        public static Flags of(Stage stage, List<Axis> axes) {
            Graph graph = stage.graph();
            Accumulation folds = stage.accumulation().orElseThrow();
            // A write has no condition, so points that find nothing write to a row that nobody reads.
            List<Long> shape =
                    Stream.concat(Stream.of(2L), Axis.shape(axes).stream()).toList();
            Function<Expr, List<Expr>> inRow = row ->
                    Stream.concat(Stream.of(row), Axis.indices(axes).stream()).toList();
            List<Expr> flagged = inRow.apply(graph.integer(1));
            List<Write> clears = new ArrayList<>();
            List<Write> writes = new ArrayList<>(stage.writes());
            List<Expr> flags = new ArrayList<>();
            for (FoldNode fold : folds.foldings()) {
                Buffer flag = Buffer.holding("decided", Buffer.Role.TEMPORARY, Type.BOOL, Interval.ANY, shape);
                clears.add(new Write(flag, flagged, graph.integer(0)));
                writes.add(new Write(flag, inRow.apply(fold.results().getFirst()), graph.integer(1)));
                flags.add(graph.load(flag, flagged));
            }
            Expr count = isDecided(flags).select(graph.integer(0), folds.count());
            Map<Expr, Expr> spared = folds.results(at -> folds.foldings()
                    .get(at)
                    .over(folds.index(), count, folds.index())
                    .results());
            return new Flags(
                    new Stage("decided", axes, null, clears, graph.integer(0)),
                    new Stage(stage.name(), stage.axes(), stage.reduced(), writes, stage.fault()).replacing(spared));
        }
    }
}
