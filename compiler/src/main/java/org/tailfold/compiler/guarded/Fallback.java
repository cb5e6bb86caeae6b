package org.tailfold.compiler.guarded;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.FineSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * Sums as written the outputs that a method left in doubt. They go in <em>tiles</em>, which are listed. Launches of
 * several sizes stand by, and the smallest that holds the list runs. If many tiles are listed, the plain stage runs.
 */
public final class Fallback {
    /** A launch that reads the list may be slower for each term than the plain one. */
    private static final int GROWTH = 4;

    private static final int MOST_SIZES = 5;
    private static final int FEWEST_OUTPUTS = 4;

    private final Stage stage;
    private final Graph graph;
    private final Axis along;
    private final Axis within;
    private final Axis tile;
    private final List<Axis> keys;

    /**
     * A tile is so many outputs along one axis.
     *
     * @param apart the other axes whose points have tiles of their own. A tile has all of the rest
     */
    public Fallback(Stage stage, Axis along, long tileLength, List<Axis> apart) {
        this.stage = Costs.marksDoubts() && isAsWritten(stage)
                ? stage.withFolds(fold -> fold.results().stream()
                                .map(result -> result.constant(Double.NaN))
                                .toList())
                        .over(stage.axes(), null)
                : stage;
        this.graph = stage.graph();
        this.along = along;
        this.within = Axis.of(graph, along.name(), Math.min(tileLength, along.length()));
        this.tile = Axis.of(graph, "tile", Math.ceilDiv(along.length(), tileLength));
        this.keys = StrideAnalysis.withLast(apart, tile);
    }

    /** A method may also fall back on a second one, and counts are never in doubt. */
    private static boolean isAsWritten(Stage stage) {
        return stage.folds().stream()
                .noneMatch(fold -> fold.type() == Type.INT || FoldNode.of(fold).reducer() instanceof FineSum);
    }

    /** Whether so many tiles in doubt, out of some number, would be summed without the others. */
    public static Expr listsUpTo(Expr doubts, long tiles) {
        return Costs.marksDoubts()
                ? doubts.graph().bool(true)
                : doubts.atMost(doubts.graph().argument("most", tiles / GROWTH));
    }

    /** Clears a flag for each tile, and returns the write that sets the flag of the stage's point. */
    public Write flag(Pipeline pipeline) {
        Buffer flags = pipeline.buffer("doubt", Type.BOOL, Interval.ANY, Axis.shape(keys));
        Write cleared = new Write(flags, Axis.indices(keys), graph.bool(false));
        pipeline.add(new Stage(flags.name(), keys, null, List.of(cleared), graph.integer(0)));
        Expr number = tile.length() == 1
                ? graph.integer(0)
                : tile.clamped(along.index().over(within.count()));
        return new Write(flags, Walk.replace(cleared.subscripts(), Map.of(tile.index(), number)), graph.bool(true));
    }

    public void add(Pipeline pipeline, Write flag) {
        add(pipeline, graph.load(flag.buffer(), Axis.indices(keys)).to(Type.BOOL));
    }

    /** For a stored test of each output. */
    void addAny(Pipeline pipeline, Expr isInDoubt) {
        Expr test = Walk.replace(
                isInDoubt, Map.of(along.index(), firstOf(tile.index()).plus(within.index())));
        add(pipeline, pipeline.stored("doubt", keys, Sums.count(within, test).to(Type.BOOL)));
    }

    /** For a stored test that is the same along the axis, or tiles of one output. */
    public void addEach(Pipeline pipeline, Expr isInDoubt) {
        add(pipeline, Walk.replace(isInDoubt, Map.of(along.index(), tile.index())));
    }

    private void add(Pipeline pipeline, Expr isInDoubt) {
        Compaction doubtful = Compaction.of(pipeline, "doubts", keys, isInDoubt);
        Expr count = doubtful.count();
        long most = Axis.points(keys) / GROWTH;
        Expr smaller = graph.integer(0);
        if (most > 0) {
            Axis all = Axis.of(graph, "slot", most);
            Expr listed = pipeline.stored("listed", List.of(all), doubtful.pointIn(all.index()));
            for (long size : sizes(most)) {
                Axis slot = Axis.of(graph, "slot", size);
                Stage some = ofList(slot, Walk.replace(listed, Map.of(all.index(), slot.index())));
                List<Launch> launches = pipeline.device().asWritten(some);
                // A later launch would merge what the skipped groups left unwritten.
                pipeline.addOnlyIf(
                        smaller.less(count).and(count.atMost(slot.count())),
                        launches.size() == 1 ? List.of(launches.getFirst().below(slot, count)) : launches);
                smaller = slot.count();
            }
        }
        pipeline.addOnlyIf(smaller.less(count), pipeline.device().asWritten(stage));
    }

    /** Rising, up to the most. */
    private List<Long> sizes(long most) {
        long least = Math.ceilDiv(FEWEST_OUTPUTS, within.length());
        double growth = Math.max(GROWTH, Math.pow((double) most / (double) least, 1.0 / (MOST_SIZES - 1)));
        List<Long> sizes = new ArrayList<>(List.of(most));
        while (Math.round((double) sizes.getFirst() / growth) >= least) {
            sizes.addFirst(Math.round((double) sizes.getFirst() / growth));
        }
        return sizes;
    }

    /** The last tile overlaps the one before. Where outputs are worked out twice, they get the same bits. */
    private Expr firstOf(Expr number) {
        return number.times(within.count()).min(along.count().minus(within.count()));
    }

    private Stage ofList(Axis slot, Expr number) {
        Map<Expr, Expr> places = new HashMap<>(Axis.indicesOf(keys, number));
        Expr first = firstOf(Objects.requireNonNull(places.remove(tile.index())));
        List<Axis> axes = new ArrayList<>(List.of(slot));
        for (Axis axis : stage.axes()) {
            if (!axis.equals(along) && !keys.contains(axis)) {
                axes.add(axis);
            } else if (axis.equals(along) && within.length() > 1) {
                axes.add(within);
            }
        }
        places.put(
                along.index(),
                within.length() == along.length()
                        ? within.index()
                        : within.length() == 1 ? first : first.plus(within.index()));
        return stage.replacing(places).over(axes, stage.reduced());
    }
}
