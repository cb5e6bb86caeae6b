package org.tailfold.compiler.order;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.runtime.Partition;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.Ranked;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * Works out ranks of a window, or of a range that grows. The sequence of terms is cut into blocks, which overlap so
 * that each output's terms lie in one. Each block is sorted once, and a {@link WaveletMatrix} of its terms' ranks then
 * gives any rank of any output in a logarithmic number of steps, whatever the data.
 */
public final class MovingRanks {
    /** A longer block repeats fewer terms, and takes more levels. */
    private static final int WINDOWS_PER_BLOCK = 4;

    /** What a back end adds. */
    public interface Kernels {
        List<Launch> launches(Stage stage);

        List<Launch> launches(Sorting sorting);

        /** Fills a matrix with the permutation whose inverse is given. */
        List<Launch> launches(WaveletMatrix matrix, Expr inverse);

        List<Launch> launches(Descents descents);
    }

    private final Ranked node;
    private final Stage stage;
    private final Population terms;
    private final Sliding sliding;
    private final Graph graph;
    private final Kernels kernels;
    private final long span;
    private final long stride;
    private final Axis block;
    private final Axis place;
    private final List<Axis> others;
    private final List<Launch> launches = new ArrayList<>();

    private MovingRanks(Ranked node, Sliding sliding, Kernels kernels) {
        this.node = node;
        this.stage = node.stage();
        this.terms = node.terms();
        this.sliding = sliding;
        this.graph = stage.graph();
        this.kernels = kernels;
        this.span = sliding.span(terms.asFold());
        long starts = span - terms.length() + 1;
        long longest = Long.highestOneBit(2 * WINDOWS_PER_BLOCK * terms.length() - 1);
        this.block = Axis.of(graph, "block", Math.ceilDiv(starts, longest - terms.length() + 1));
        this.stride = Math.ceilDiv(starts, block.length());
        this.place = Axis.of(
                graph, "place", Math.ceilDiv(stride + terms.length() - 1, WaveletMatrix.WORD) * WaveletMatrix.WORD);
        this.others = Axis.without(terms.rows(stage.axes()), sliding.axis(stage));
    }

    /** As many blocks at a time as fit in so many bytes. A longer block may take all the memory that a run has. */
    public static List<Launch> launches(Ranked node, Sliding sliding, long bytes, long memoryBytes, Kernels kernels) {
        if (sliding.dilation() > 1) {
            return Launch.ofAll(sliding.byPhase(node.stage()), kernels::launches);
        }
        MovingRanks ranks = new MovingRanks(node, sliding, kernels);
        List<Stage> pieces = ranks.pieces(bytes, memoryBytes);
        if (pieces.size() > 1) {
            return Launch.ofAll(pieces, kernels::launches);
        }
        node.requireMemory(ranks.bytes(), memoryBytes);
        return ranks.written();
    }

    /** Keys and places are held twice in the sort, and the ranks twice after it. */
    private double bytes() {
        int places = place.index().isNarrow() ? Integer.BYTES : Long.BYTES;
        int keys = terms.keyOrLast().filter(Expr::isNarrow).isPresent() ? Integer.BYTES : Long.BYTES;
        return (2.0 * keys + 4.0 * places) * (double) Axis.points(rows()) * (double) place.length();
    }

    /** Cutting another axis repeats no work. Cutting the sliding one repeats a window, so blocks stay whole if they can. */
    private List<Stage> pieces(long bytes, long memoryBytes) {
        Axis axis = sliding.axis(stage);
        Axis cut =
                others.stream().filter(other -> other.length() > 1).findFirst().orElse(axis);
        long count = (long) Math.ceil(bytes() / (double) bytes);
        if (cut.equals(axis)) {
            long windows = span / terms.length();
            count = Math.min(count, block.length() == 1 && bytes() > (double) memoryBytes ? windows : block.length());
        }
        return Partition.along(stage, cut, Math.ceilDiv(cut.length(), count));
    }

    private List<Axis> rows() {
        return StrideAnalysis.withLast(others, block);
    }

    private List<Launch> written() {
        Expr each = graph.argument("stride", stride);
        Expr last = graph.argument("last", span - 1);
        Expr position = block.index().times(each).plus(place.index()).min(last);
        // A reversed sequence is turned back, so that the first of ties stays first.
        List<Expr> inputs = sliding.inputsAt(terms.asFold(), sliding.isReversed() ? last.minus(position) : position);
        Population inBlock = new Population(place.index(), place.count(), inputs.getFirst(), inputs.getLast());
        Expr key = inBlock.keyOrLast().orElse(inBlock.filter().select(inBlock.key(), graph.integer(Long.MAX_VALUE)));
        Buffer keys = node.wants(false) ? array("keys", key.range()) : null;
        Expr places = inBlock.keyOrLast().isEmpty() && node.wants(true)
                ? passingFirst(inBlock.filter(), key, keys)
                : sorted(key, keys);
        WaveletMatrix matrix = WaveletMatrix.of(stage.name(), rows(), place);
        launches.addAll(kernels.launches(matrix, places));

        Expr count = terms.count().max(0);
        Expr moved = graph.of(sliding.index())
                .times(sliding.hop() <= 1 ? graph.integer(sliding.hop()) : graph.argument("hop", sliding.hop()));
        Expr start = sliding.isReversed() ? last.plus(1).minus(moved).minus(count) : moved;
        Expr own = block.length() == 1 ? graph.integer(0) : start.over(each);
        Expr from = block.length() == 1 ? start : start.remainder(each);
        Map<Expr, List<Expr>> starts = new LinkedHashMap<>();
        Map<Expr, Expr> results = new HashMap<>();
        for (Write write : stage.writes()) {
            Expr fold = write.value();
            Expr element = graph.variable(
                    "element", Type.INT, Interval.below(1L << matrix.level().length()));
            starts.put(element, List.of(from, from.plus(count), Population.rankIn(fold), graph.integer(0)));
            // A rank that does not exist may lead past the block's end.
            Expr found = element.min(place.count().minus(1));
            Expr result = Population.givesPosition(fold)
                    ? at(places, found).minus(from)
                    : at(load(Objects.requireNonNull(keys)), found);
            results.put(fold, Rank.within(Walk.replace(result, Map.of(block.index(), own)), fold.range()));
        }
        launches.addAll(
                kernels.launches(new Descents(matrix, stage.replacing(results), sliding.axis(stage), own, starts)));
        return launches;
    }

    /** For keys that leave no room for a greater one: terms that fail the filter then lose their ties. */
    private Expr passingFirst(Expr filter, Expr key, @Nullable Buffer keys) {
        Expr byFilter = sorted(filter.not().to(Type.INT), null);
        return at(byFilter, sorted(at(key, byFilter), keys));
    }

    /** The place of the key of each rank. */
    private Expr sorted(Expr key, @Nullable Buffer keys) {
        Expr cheap = key;
        if (key.hasFold()) {
            Buffer stored = array("key", key.range());
            Assignment assignment = Assignment.to(stored, StrideAnalysis.withLast(rows(), place), key);
            launches.addAll(Launch.ofAll(
                    Passes.whole(List.of(assignment), stored.layout().denseBytes()), kernels::launches));
            cheap = load(stored);
        }
        Buffer places = array("places", place.index().range());
        launches.addAll(kernels.launches(new Sorting(stage.name(), rows(), place, cheap, keys, places)));
        return load(places);
    }

    private Buffer array(String name, Interval range) {
        return Buffer.holding(
                name, Buffer.Role.TEMPORARY, Type.INT, range, Axis.shape(StrideAnalysis.withLast(rows(), place)));
    }

    private Expr load(Buffer array) {
        return graph.load(array, Axis.indices(StrideAnalysis.withLast(rows(), place)));
    }

    private Expr at(Expr value, Expr position) {
        return Walk.replace(value, Map.of(place.index(), position));
    }
}
