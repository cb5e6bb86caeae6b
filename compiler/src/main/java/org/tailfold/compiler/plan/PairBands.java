package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.SharedPairs;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Stores {@link SharedPairs} for a band of rows, and does that band's stages from there. Both products of attention are
 * then tiles. The same kernels serve every band, whose number they read from memory.
 */
public final class PairBands {
    /** Fewer would not fill a tile. */
    private static final long FEWEST_ROWS = 8;
    /** Rows. Bands are whole tiles where they can be. */
    private static final long GRAIN = 128;

    private final SharedPairs pairs;
    private final Graph graph;
    private final CodegenContext context;
    private final Function<Stage, List<Launch>> compile;
    private final List<Expr> stored;

    private PairBands(SharedPairs pairs, CodegenContext context, Function<Stage, List<Launch>> compile) {
        this.pairs = pairs;
        this.graph = pairs.column().index().graph();
        this.context = context;
        this.compile = compile;
        List<Expr> nodes = Walk.nodes(
                pairs.stages().stream().flatMap(stage -> stage.roots().stream()).toList());
        this.stored =
                pairs.stored().stream().map(fold -> narrowest(fold, nodes)).toList();
    }

    /** An f32 sum is an f64 until it is used. */
    private static Expr narrowest(Expr fold, List<Expr> nodes) {
        List<Expr> users =
                nodes.stream().filter(node -> node.operands().contains(fold)).toList();
        return users.size() == 1 && users.getFirst().is(Op.CONVERT) ? users.getFirst() : fold;
    }

    /** Empty if not even a thin band fits in the storage. */
    public static Optional<List<Launch>> launches(
            SharedPairs pairs,
            CodegenContext context,
            Function<Stage, List<Launch>> compile,
            Function<List<Stage>, List<Launch>> compileAll) {
        PairBands bands = new PairBands(pairs, context, compile);
        long rowBytes = Layout.saturatedProduct(
                pairs.column().length(),
                bands.stored.stream()
                        .mapToLong(value -> value.type().element().bytes())
                        .sum());
        long most = Math.min(context.storageBytes() / rowBytes, Math.max(2 * GRAIN, context.bandBytes() / rowBytes));
        return most < FEWEST_ROWS ? Optional.empty() : Optional.of(bands.launches(most, compileAll));
    }

    private List<Launch> launches(long mostRows, Function<List<Stage>, List<Launch>> compileAll) {
        Map<Axis, Axis> inBand = new HashMap<>();
        List<Axis> steps = new ArrayList<>();
        long left = mostRows;
        // The longest axis first, since a tile will lie along it.
        List<Axis> order = pairs.rows().stream()
                .sorted(Comparator.comparingLong(Axis::length).reversed())
                .toList();
        for (Axis axis : order) {
            long length = evenShare(axis.length(), left);
            inBand.put(axis, Axis.of(graph, axis.name(), length));
            steps.add(Axis.of(graph, "band", Math.ceilDiv(axis.length(), length)));
            left /= length;
        }
        long bands = Axis.points(steps);
        Buffer counter = Buffer.holding("band", Buffer.Role.TEMPORARY, Type.INT, Interval.below(bands), List.of());
        Expr band = bands == 1 ? graph.integer(0) : graph.load(counter, List.of());
        Map<Expr, Expr> numbers = Axis.indicesOf(steps, band);
        Map<Expr, Expr> moved = new HashMap<>();
        for (int at = 0; at < order.size(); at++) {
            Axis whole = order.get(at);
            Axis part = Objects.requireNonNull(inBand.get(whole));
            Expr number = Objects.requireNonNull(numbers.get(steps.get(at).index()));
            // The last band overlaps the one before, and writes the same values again.
            Expr first = number.times(part.count()).min(whole.count().minus(part.count()));
            moved.put(whole.index(), part.length() == whole.length() ? part.index() : first.plus(part.index()));
        }
        List<Launch> each = compileAll.apply(stages(inBand, moved));
        if (bands == 1) {
            return each;
        }
        List<Launch> once = new ArrayList<>();
        List<Launch> again = new ArrayList<>(each);
        for (Launch launch : each) {
            if (isSameForEachBand(launch, again, counter)) {
                once.add(launch);
                again.remove(launch);
            }
        }
        once.addAll(new Launch.Rounds(counter, bands).of(again, graph, compile));
        return once;
    }

    /** As the columns' norms are. */
    private static boolean isSameForEachBand(Launch launch, List<Launch> repeated, Buffer counter) {
        return launch.loops().isEmpty()
                && !launch.buffers().contains(counter)
                && repeated.stream()
                        .filter(other -> !other.equals(launch))
                        .noneMatch(other -> launch.buffers().stream().anyMatch(other.kernel()::writes));
    }

    /** The length of equal bands, each within a limit, that cover an axis. */
    private static long evenShare(long length, long most) {
        if (length <= most) {
            return length;
        }
        long grain = most >= GRAIN ? GRAIN : 1;
        return Math.ceilDiv(Math.ceilDiv(length, grain), Math.ceilDiv(length, most / grain * grain)) * grain;
    }

    private List<Stage> stages(Map<Axis, Axis> inBand, Map<Expr, Expr> moved) {
        Function<List<Axis>, List<Axis>> cut = axes ->
                axes.stream().map(axis -> inBand.getOrDefault(axis, axis)).toList();
        List<Axis> axes = StrideAnalysis.withLast(cut.apply(pairs.rows()), pairs.column());
        // Contractions of other arrays would only halve each other's tile.
        Map<Set<Buffer>, List<Assignment>> assignments = new LinkedHashMap<>();
        Map<Expr, Expr> replacements = new HashMap<>(moved);
        for (Expr value : stored) {
            Buffer buffer =
                    Buffer.holding("pairs", Buffer.Role.TEMPORARY, value.type(), value.range(), Axis.shape(axes));
            assignments
                    .computeIfAbsent(Walk.buffers(List.of(value)), _ -> new ArrayList<>())
                    .add(Assignment.to(buffer, axes, Walk.replace(value, moved)));
            replacements.put(value, graph.load(buffer, Axis.indices(axes)).to(value.type()));
        }
        List<Stage> stages = new ArrayList<>();
        assignments.values().forEach(alike -> stages.addAll(Passes.whole(alike, context.storageBytes())));
        pairs.stages()
                .forEach(stage ->
                        stages.add(stage.replacing(replacements).over(cut.apply(stage.axes()), stage.reduced())));
        return stages;
    }
}
