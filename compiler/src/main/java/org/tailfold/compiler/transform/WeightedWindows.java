package org.tailfold.compiler.transform;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Sampling;
import org.tailfold.compiler.guarded.Costs;
import org.tailfold.compiler.guarded.Device;
import org.tailfold.compiler.guarded.Fallback;
import org.tailfold.compiler.guarded.Pipeline;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.guarded.Unclipped;
import org.tailfold.compiler.guarded.Window;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * Folds over a {@link Window}, by overlap-save. The signal is cut into <em>blocks</em> that overlap by a window, and two
 * blocks are the parts of one complex signal. So each output's error follows from the values near it alone.
 */
public final class WeightedWindows {
    private static final int SHORTEST_BLOCK = 16;
    private static final long LONGEST_BLOCK = 1L << 27;

    /** The outputs that are summed as written, if one of them is in doubt. */
    private static final int TILE = 1024;

    /** A window that is so many times as long as all of its moves is cut into parts. */
    private static final int LONG_WINDOW = 16;

    private final Stage stage;
    private final Device device;
    private final Transforms.Kernels kernels;
    private final Graph graph;
    private final Accumulation folds;
    private final Window window;
    private final List<WindowSums> sums;
    private final List<WindowSums.Part> parts;
    private final List<Axis> others;
    private final boolean isSplit;

    private WeightedWindows(
            Stage stage, Device device, Transforms.Kernels kernels, Window window, List<WindowSums> sums) {
        this.stage = stage;
        this.device = device;
        this.kernels = kernels;
        this.graph = stage.graph();
        this.folds = stage.accumulation().orElseThrow();
        this.window = window;
        this.sums = sums;
        this.parts = sums.stream().flatMap(each -> each.parts().stream()).toList();
        this.others = Axis.without(stage.axes(), window.along());
        this.isSplit = !sums.stream().allMatch(WindowSums::isNarrow);
    }

    /** Whether a fold is one, along an axis, with at least so many weights and outputs. */
    static boolean isLong(FoldNode fold, Axis along, long fewest) {
        return Unclipped.of(new Accumulation(fold.results())).stream()
                .findFirst()
                .flatMap(whole -> Window.of(whole, along)
                        .filter(window ->
                                Math.min(window.taps().length() / window.hop(), along.length() / window.dilation())
                                        >= fewest)
                        .flatMap(window -> WindowSums.of(whole, window)))
                .isPresent();
    }

    /** Empty unless the stage's folds are such, and gain at no more than some cost. */
    public static Optional<List<Launch>> launches(Stage stage, Device device, Transforms.Kernels kernels, double most) {
        return stage.axes().stream()
                .sorted(Comparator.comparingLong(Axis::length).reversed())
                .flatMap(along -> of(stage, device, kernels, along).flatMap(method -> method.ifItPays(most)).stream())
                .findFirst();
    }

    private static Optional<WeightedWindows> of(Stage stage, Device device, Transforms.Kernels kernels, Axis along) {
        List<FoldNode> folds = Unclipped.of(stage.accumulation().orElseThrow());
        return folds.stream()
                .findFirst()
                .flatMap(first -> Window.of(first, along))
                .flatMap(window -> {
                    List<WindowSums> sums = folds.stream()
                            .flatMap(fold -> WindowSums.of(fold, window).stream())
                            .toList();
                    return sums.size() < folds.size()
                            ? Optional.empty()
                            : Optional.of(new WeightedWindows(stage, device, kernels, window, sums));
                });
    }

    private Optional<List<Launch>> ifItPays(double most) {
        Costs costs = new Costs(device);
        double plain = (double) stage.points()
                * Sampling.mean(folds.count()).orElse((double) folds.axis().length())
                * costs.ofStep(stage);
        if (costs.budget(plain) == 0) {
            return Optional.empty();
        }
        long moves = window.span() - window.length() + 1;
        if (window.length() / LONG_WINDOW > Math.max(moves, Transforms.longest(kernels, false) / 4)
                && folds.foldings().stream().allMatch(Sums::isSum)) {
            return inParts(Math.max(4 * Long.highestOneBit(2 * moves - 1), Transforms.longest(kernels, false)) - moves);
        }
        long shortest = Math.max(SHORTEST_BLOCK, Long.highestOneBit(2 * window.length() - 1));
        List<Long> lengths = LongStream.iterate(shortest, length -> length <= LONGEST_BLOCK, length -> 2 * length)
                .filter(length -> cost(length, costs) <= Math.min(most, costs.budget(plain)))
                .boxed()
                .sorted(Comparator.comparingDouble(length -> cost(length, costs)))
                .toList();
        if (lengths.isEmpty()) {
            return Optional.empty();
        }
        if (bytes(lengths.getFirst()) <= (double) device.arrayBytes()) {
            return Optional.of(launches(lengths.getFirst()));
        }
        return Pipeline.inHalves(device, stage, axis -> !axis.equals(window.along()) || moves > 8 * window.length())
                .or(() -> lengths.stream()
                        .filter(length ->
                                bytes(length) <= (double) device.context().memoryBytes() / 2)
                        .findFirst()
                        .map(this::launches));
    }

    /** Each part has weights of its own, and the parts' sums are added as usual. */
    private Optional<List<Launch>> inParts(long length) {
        long parts = Math.ceilDiv(window.length(), length);
        if ((double) parts > Split.mostParts(stage, folds, device.arrayBytes())) {
            return Optional.empty();
        }
        // Parts of a clipped range would start at no linear place.
        List<FoldNode> fixed = Unclipped.of(folds);
        Stage whole = stage.replacing(folds.results(at -> fixed.get(at).results()))
                .over(stage.axes(), fixed.getFirst().index());
        Split split = Split.ofSize(whole, whole.accumulation().orElseThrow(), Math.max(1, length / window.dilation()));
        return of(split.parts(), device, kernels, window.along())
                .flatMap(method -> method.ifItPays(Double.MAX_VALUE))
                .map(first -> Stream.concat(first.stream(), device.asWritten(split.merge()).stream())
                        .toList());
    }

    private long outputsEach(long length) {
        return (length - window.length()) / window.hop() + 1;
    }

    private long pairs(long length) {
        return Math.ceilDiv(window.along().length(), 2 * outputsEach(length));
    }

    private double rowsOf(Expr... values) {
        return (double) Axis.points(others.stream()
                .filter(row -> Stream.of(values).anyMatch(value -> value.uses(row.variable())))
                .toList());
    }

    private double blocks(WindowSums.Part part, long length) {
        return rowsOf(part.weight(), part.signal().apply(UnaryOperator.identity())) * (double) pairs(length);
    }

    private double cost(long length, Costs costs) {
        double transforms = parts.stream()
                .mapToDouble(part -> (isFused() ? 2 : 3) * blocks(part, length) + rowsOf(part.weight()))
                .sum();
        return (isSplit ? 3 : 1) * transforms * Transforms.cost(kernels, costs, length);
    }

    private double bytes(long length) {
        int between = Transforms.passes(kernels, length) > 1 ? 1 : 0;
        int arrays = (isFused() ? 0 : 1) + (isSplit ? 1 : 0);
        double rows = parts.stream()
                .mapToDouble(
                        part -> (arrays + between) * blocks(part, length) + (isSplit ? 4 : 1) * rowsOf(part.weight()))
                .sum();
        return (rows + between) * (double) length * 2 * Double.BYTES;
    }

    /** Whether the last pass of the one correlation writes the outputs. */
    private boolean isFused() {
        return parts.size() == 1
                && !isSplit
                && window.hop() == 1
                && blocks(parts.getFirst(), window.span() + window.length()) == (double) Axis.points(others);
    }

    private List<Launch> launches(long length) {
        Pipeline pipeline = new Pipeline(device, stage);
        Transforms transforms = new Transforms(pipeline, kernels, graph);
        Axis element = transforms.fixed("element", length);
        Axis pair = Axis.of(graph, "pair", pairs(length));
        Axis output = Axis.of(graph, window.along().name(), outputsEach(length));
        List<Axis> rows = StrideAnalysis.withLast(others, pair);
        Correlations correlations = new Correlations(pipeline, transforms, rows, element, isSplit);
        // A contraction's other side stays whole, so that it keeps its register tile.
        List<Axis> apart =
                Node.of(stage) instanceof Contraction tile ? Axis.without(others, tile.rows(), tile.columns()) : others;
        Fallback fallback = new Fallback(stage, window.along(), TILE, apart);
        Blocks blocks = new Blocks(pipeline, pair, output, element, fallback.flag(pipeline));
        if (isFused()) {
            WindowSums.Part part = parts.getFirst();
            correlations.into(
                    blocks.weights(part),
                    blocks.signal(part),
                    bound -> (at, value) -> blocks.finishes(
                            at, half -> List.of(new WindowSums.Sum(value.parts().get(half), bound))));
        } else {
            Map<List<Complex>, Correlations.Result> known = new HashMap<>();
            List<Correlations.Result> results = parts.stream()
                    .map(part -> known.computeIfAbsent(
                            List.of(blocks.weights(part), blocks.signal(part)),
                            both -> correlations.stored(
                                    both.getFirst(), both.getLast(), (output.length() - 1) * window.hop() + 1)))
                    .toList();
            transforms.finish(
                    StrideAnalysis.withLast(rows, output),
                    blocks.finishes(
                            output.index(),
                            half -> results.stream()
                                    .map(result -> new WindowSums.Sum(
                                            result.values()
                                                    .at(output.index().times(blocks.hop))
                                                    .parts()
                                                    .get(half),
                                            result.bound()))
                                    .toList()));
        }
        fallback.add(pipeline, blocks.flag);
        return pipeline.launches(String.format(
                Locale.ROOT,
                "Method: the weighted windows over %s are taken by FFT, in blocks of %,d. Bound: %.0e of the norms of the weights and of"
                        + " two blocks%s. Outputs for which that exceeds the reducer's own bound are summed as written.",
                folds.variable().name(),
                length,
                3 * Transforms.error(length),
                isSplit ? ", for what is left of them beside a part that is exact" : ""));
    }

    /** The two blocks of a pair, which are its halves 0 and 1. */
    private final class Blocks {
        final Expr hop = window.hop() == 1 ? graph.integer(1) : graph.argument("hop", window.hop());
        final Write flag;
        private final Pipeline pipeline;
        private final Axis pair;
        private final Axis output;
        private final Axis element;
        private final Map<Expr, Expr> pivots = new HashMap<>();

        Blocks(Pipeline pipeline, Axis pair, Axis output, Axis element, Write flag) {
            this.pipeline = pipeline;
            this.pair = pair;
            this.output = output;
            this.element = element;
            this.flag = flag;
        }

        private Expr firstOutput(int half) {
            return pair.index().times(2).plus(half).times(output.count());
        }

        Complex weights(WindowSums.Part part) {
            return Complex.of(window.weightAt(part.weight(), element.index()));
        }

        Complex signal(WindowSums.Part part) {
            IntFunction<Expr> ofHalf = half -> {
                Expr first = firstOutput(half).times(hop);
                return window.signalAt(part.signal().apply(value -> pivot(value, first)), first.plus(element.index()));
            };
            return new Complex(ofHalf.apply(0), ofHalf.apply(1));
        }

        private Expr pivot(Expr value, Expr first) {
            Expr middle = first.plus(graph.argument("middle", window.length() / 2));
            return pivots.computeIfAbsent(
                    window.signalAt(value, middle),
                    pivot -> pipeline.stored(
                            "pivot",
                            StrideAnalysis.withLast(
                                    others.stream()
                                            .filter(row -> pivot.uses(row.variable()))
                                            .toList(),
                                    pair),
                            pivot));
        }

        List<Finish> finishes(Expr position, IntFunction<List<WindowSums.Sum>> ofHalf) {
            return List.of(finish(position, 0, ofHalf.apply(0)), finish(position, 1, ofHalf.apply(1)));
        }

        private Finish finish(Expr position, int half, List<WindowSums.Sum> all) {
            List<WindowSums.Results> results = new ArrayList<>();
            int at = 0;
            for (WindowSums each : sums) {
                results.add(each.results(all.subList(at, at += each.parts().size())));
            }
            Expr first = firstOutput(half);
            Expr isSure = Conditions.all(
                    graph, results.stream().map(WindowSums.Results::isSure).toList());
            Expr isProven = Conditions.all(
                    graph,
                    results.stream()
                            .map(each -> each.isSure().or(each.isProven()))
                            .toList());
            List<Write> writes = stage.replacing(
                            folds.results(fold -> results.get(fold).values()))
                    .writes();
            return new Finish(
                            position,
                            window.along().count().minus(first).min(output.count()),
                            writes,
                            new Finish.Doubt(isSure, isProven, flag))
                    .replacing(Map.of(window.along().index(), first.plus(position)));
        }
    }
}
