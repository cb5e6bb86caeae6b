package org.tailfold.compiler.slide;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.runtime.Partition;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Plans a stage whose folds slide. Outputs are taken in stretches. All windows of a stretch share a core, and differ
 * by a margin on each side, which {@link Stretches} adds. The cores are themselves windows, with a hop; those are
 * windows over blocks' states, and so on down to a fold short enough to do plainly. A running total is the same with
 * no left margin.
 */
public final class Slides {
    /** What a back end adds. */
    public interface Kernels {

        /** The most outputs that one thread should take: a power of two, from 8 to 512. */
        int longestStretch(Stage stage, boolean threadsFollowAxis);

        /** The same for a running total. If a whole group takes each stretch, it may be any larger power of two. */
        default int longestTotal(Stage stage, Axis axis, boolean threadsFollowAxis) {
            return longestStretch(stage, threadsFollowAxis);
        }

        /** Whether a short core costs less to work out than to store, where neighbouring threads' loads combine. */
        boolean foldsShortCores();

        Launch launch(Stretches stretches);
    }

    private final Stage stage;
    private final Graph graph;
    private final Accumulation folds;
    private final Sliding sliding;
    private final Axis axis;
    private final Kernels kernels;
    private final Function<Stage, List<Launch>> compiler;
    private final long storageBytes;
    private final List<Assignment> earlier = new ArrayList<>();

    private Slides(
            Stage stage, Sliding sliding, Kernels kernels, Function<Stage, List<Launch>> compiler, long storageBytes) {
        this.stage = stage;
        this.graph = stage.graph();
        this.folds = stage.accumulation().orElseThrow();
        this.sliding = sliding;
        this.axis = sliding.axis(stage);
        this.kernels = kernels;
        this.compiler = compiler;
        this.storageBytes = storageBytes;
    }

    /** The compiler takes any stage, sliding or not. */
    public static List<Launch> launches(
            Stage stage, Sliding sliding, Kernels kernels, Function<Stage, List<Launch>> compiler, long storageBytes) {
        return new Slides(stage, sliding, kernels, compiler, storageBytes).launches();
    }

    private List<Launch> launches() {
        if (sliding.dilation() > 1) {
            return inTurn(sliding.byPhase(stage));
        }
        long growth = Sliding.knownSlope(folds.count(), axis.variable()).orElse(0L);
        boolean isEven = sliding.isWindow() ? sliding.hop() == 1 : Math.abs(growth) == 1;
        boolean threadsFollowAxis = order(axis).getLast().equals(axis);
        int stretch = sliding.isWindow()
                ? kernels.longestStretch(stage, threadsFollowAxis)
                : kernels.longestTotal(stage, axis, threadsFollowAxis);
        double states = isEven
                ? 3.0 * (double) stage.points() / stretch
                : sliding.isWindow()
                        ? 2.0 * (double) stage.points()
                        : (double) Axis.points(others())
                                * (double) folds.count().range().high();
        List<Stage> pieces =
                states * Long.BYTES * folds.stateSlots().size() > (double) storageBytes ? halves() : List.of();
        if (!pieces.isEmpty()) {
            return inTurn(pieces);
        }
        List<Launch> last;
        if (!isEven) {
            last = compiler.apply(sliding.isWindow() ? overBlocks() : fromAllTotals());
        } else if (sliding.isWindow()) {
            last = List.of(kernels.launch(windows(stretch)));
        } else {
            last = List.of(kernels.launch(totals(stretch, growth < 0)));
        }
        return Stream.concat(inTurn(Passes.whole(earlier, storageBytes)).stream(), last.stream())
                .toList();
    }

    private List<Launch> inTurn(List<Stage> stages) {
        return stages.stream().flatMap(each -> compiler.apply(each).stream()).toList();
    }

    /** Cutting another axis repeats no work. Cutting this one repeats a window, so it must leave many. */
    private List<Stage> halves() {
        boolean isLong = sliding.isWindow()
                && axis.length() * sliding.hop() > 4 * folds.count().value().bits();
        Axis cut = others().stream()
                .filter(other -> other.length() > (isLong ? 512 : 1))
                .findFirst()
                .orElse(isLong ? axis : null);
        if (cut == null) {
            return List.of();
        }
        return Partition.whole(Axis.shape(stage.axes()))
                .halved(stage.axes().indexOf(cut))
                .blocks(stage);
    }

    private List<Axis> others() {
        return Axis.without(stage.axes(), axis);
    }

    /** A window with a hop is one that moves by 1 over the states of hop-long blocks, and a rest. */
    private Stage overBlocks() {
        long length = folds.count().value().bits();
        Expr hop = graph.argument("hop", sliding.hop());
        Axis blocks = Axis.of(graph, "block", length / sliding.hop());
        Axis block = Axis.of(graph, "block", axis.length() + blocks.length() - 1);
        List<Expr> ofBlock = stored(states(block.index().times(hop), hop), block);
        Expr restStart = axis.index().plus(blocks.count()).times(hop);
        List<Expr> rest = length % sliding.hop() == 0
                ? null
                : stored(states(restStart, graph.argument("rest", length % sliding.hop())), axis);
        List<Expr> whole =
                merged(Walk.replace(ofBlock, Map.of(block.index(), axis.index().plus(blocks.index()))), blocks);
        return stage.replacing(folds.results(rest == null ? whole : folds.merge(whole, rest)))
                .over(stage.axes(), blocks.index());
    }

    /** A total whose count does not move by 1 is looked up among the totals of all counts. */
    private Stage fromAllTotals() {
        Axis count = Axis.of(graph, "count", folds.count().range().high() + 1);
        List<Expr> totals = stored(states(graph.integer(0), count.index()), count);
        return stage.replacing(folds.results(Walk.replace(totals, Map.of(count.index(), folds.count()))))
                .over(stage.axes(), null);
    }

    private Stretches windows(int longest) {
        long length = folds.count().value().bits();
        int size = (int) Math.min(longest, Long.highestOneBit(length / 2));
        Axis stretch = Axis.of(graph, "stretch", Math.ceilDiv(axis.length(), size));
        List<Expr> core =
                states(stretch.index().plus(1).times(size), folds.count().minus(size));

        List<Expr> shared = kernels.foldsShortCores()
                        && length < 4L * size
                        && !order(stretch).getLast().equals(stretch)
                ? core
                : stored(core, stretch);
        return new Stretches(stage, sliding, axis, order(stretch), stretch, size, shared, folds.count(), false);
    }

    private Stretches totals(int size, boolean shrinks) {
        Axis stretch = Axis.of(graph, "stretch", Math.ceilDiv(axis.length(), size));
        Expr fewest = Walk.replace(
                folds.count(), Map.of(axis.index(), shrinks ? axis.count().minus(1) : graph.integer(0)));
        List<Expr> core = states(graph.integer(0), fewest);
        if (stretch.length() > 1) {
            // Where totals include their own term, each stretch adds it, so that the blocks' loads are aligned.
            boolean isInclusive = fewest.isKnown() && fewest.value().bits() == 1;
            Axis block = Axis.of(graph, "block", stretch.length() - 1);
            Expr start = block.index().times(size);
            List<Expr> ofBlock = stored(states(isInclusive ? start : start.plus(fewest), graph.integer(size)), block);
            Axis before = new Axis(graph.index("block", stretch.index()), stretch.index());
            core = folds.merge(
                    isInclusive ? stateOf(stretch.index().times(size)) : stored(core, null),
                    stored(merged(Walk.replace(ofBlock, Map.of(block.index(), before.index())), before), stretch));
        }
        return new Stretches(stage, sliding, axis, order(stretch), stretch, size, core, fewest, shrinks);
    }

    /** The state of a part of the sequence. */
    private List<Expr> states(Expr start, Expr count) {
        Expr index = graph.index(folds.variable().name(), count);
        return folds.foldings().stream()
                .flatMap(fold -> new FoldNode(Partial.of(fold.reducer()), index, count, fold.filter(), fold.terms())
                        .withInputs(sliding.inputsAt(fold, start.plus(index))).results().stream())
                .toList();
    }

    /** The state of one term of the sequence. */
    private List<Expr> stateOf(Expr position) {
        return folds.widen(folds.step(folds.emptyRun(), sliding.inputsAt(folds, position)));
    }

    /** The merge of states along an axis. */
    private List<Expr> merged(List<Expr> states, Axis along) {
        List<List<Expr>> each = folds.states(states);
        return IntStream.range(0, each.size())
                .mapToObj(at -> graph.fold(
                        Partial.of(Merging.of(folds.foldings().get(at).reducer())),
                        along.variable(),
                        along.count(),
                        graph.bool(true),
                        each.get(at)))
                .flatMap(List::stream)
                .toList();
    }

    /** Has earlier stages store values for each point of the other axes and of one more, and reads them back. */
    private List<Expr> stored(List<Expr> values, @Nullable Axis along) {
        List<Axis> axes = along == null ? others() : order(along);
        return values.stream()
                .map(value -> {
                    if (value.isKnown()) {
                        return value;
                    }
                    String name = along == null ? "start" : along.name();
                    Buffer buffer = Buffer.holding(
                            name + "_state", Buffer.Role.TEMPORARY, value.type(), value.range(), Axis.shape(axes));
                    earlier.add(Assignment.to(buffer, axes, value));
                    return graph.load(buffer, Axis.indices(axes));
                })
                .toList();
    }

    /** The other axes and one that stands for the sliding one, with the best for neighbouring threads last. */
    private List<Axis> order(Axis along) {
        List<Axis> order = StrideAnalysis.withLast(others(), along);
        return others().stream()
                .filter(other -> stage.places().stream().anyMatch(place -> place.isContiguous(other.variable()))
                        && other.length() > 1)
                .max(Comparator.comparingLong(Axis::length))
                .map(contiguous -> StrideAnalysis.withLast(order, contiguous))
                .orElse(order);
    }
}
