package org.tailfold.compiler.runtime;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Stepping;

/**
 * Cuts a stage into blocks: boxes of its axes, each a stage of its own that knows which box of each array it touches.
 * Where the reduced index must be cut too, the blocks write partial states, and a last stage merges them in order.
 */
public final class Blocks {
    /** All are planned before the first runs, and more would not fit the heap. */
    private static final int MOST_BLOCKS = 1 << 17;

    private final Set<Buffer> remote;
    private final long blockBytes;
    private final String limit;

    /**
     * @param remote the arrays that must pass through staging buffers, of this many bytes in all
     * @param limit what keeps them to that, for messages
     */
    public Blocks(Set<Buffer> remote, long blockBytes, String limit) {
        this.limit = limit;
        this.remote = remote;
        this.blockBytes = blockBytes;
    }

    /** Refuses a stage whose blocks cannot be made to need less than the most bytes. */
    public List<Stage> of(Stage stage, long mostBytes, String limitOnMost) {
        List<Stage> blocks = asSmallAsHelps(stage);

        double bytes =
                blocks.stream().mapToDouble(block -> bytes(boxes(block))).max().orElse(0);
        if (bytes > (double) mostBytes) {
            throw new Problem(
                    Problem.Kind.MEMORY,
                    String.format(
                            Locale.ROOT,
                            "%s needs %,.0f bytes of its arrays at once, which is too large for %s",
                            stage.name(),
                            bytes,
                            limitOnMost));
        }
        return blocks;
    }

    /** Blocks may be larger than wanted, where cutting them would not shrink their boxes. */
    public List<Stage> asSmallAsHelps(Stage stage) {
        Accumulation folds =
                stage.accumulation().filter(all -> all.count().isKnown()).orElse(null);
        List<Axis> axes = new ArrayList<>(stage.axes());
        if (folds != null) {
            axes.add(new Axis(folds.index(), folds.count()));
        }
        Partition all = thatFits(stage, axes);
        Partition outputs = all.leading(stage.axes().size());
        long parts = folds == null ? 1 : all.countAlong(axes.size() - 1);
        if (folds == null || parts == 1) {
            return cut(stage, outputs);
        }
        Split split = Split.of(stage, folds, parts, 1);
        List<Stage> blocks = new ArrayList<>(cut(split.parts(), outputs.ofParts(split)));
        blocks.addAll(cut(split.merge(), thatFits(split.merge(), split.merge().axes())));
        return blocks;
    }

    /** The box of each remote array that a stage touches. */
    public Map<Buffer, Box> boxes(Stage stage) {
        return boxes(places(stage));
    }

    private List<LoadNode> places(Stage stage) {
        return stage.places().stream()
                .filter(place -> remote.contains(place.buffer()))
                .map(Blocks::withWholeAxis)
                .toList();
    }

    private static LoadNode withWholeAxis(LoadNode place) {
        List<Expr> subscripts = new ArrayList<>(place.subscripts());
        place.buffer()
                .wholeAxis()
                .ifPresent(axis -> subscripts.set(
                        axis,
                        Axis.of(
                                        place.guard().graph(),
                                        "step",
                                        place.buffer().layout().shape().get(axis))
                                .index()));
        return new LoadNode(place.buffer(), place.guard(), subscripts);
    }

    public static Map<Buffer, Box> boxes(List<LoadNode> places) {
        Map<Buffer, List<Interval>> hulls = new LinkedHashMap<>();
        for (LoadNode place : places) {
            hulls.merge(
                    place.buffer(),
                    place.subscripts().stream().map(Expr::range).toList(),
                    (a, b) -> IntStream.range(0, a.size())
                            .mapToObj(axis -> a.get(axis).union(b.get(axis)))
                            .toList());
        }
        Map<Buffer, Box> boxes = new LinkedHashMap<>();
        hulls.forEach((buffer, hull) -> {
            List<Long> origin = new ArrayList<>();
            List<Long> shape = new ArrayList<>();
            for (Interval range : hull) {
                long last = buffer.layout().shape().get(origin.size()) - 1;
                origin.add(Math.clamp(range.low(), 0, last));
                shape.add(Math.clamp(range.high(), 0, last) - origin.getLast() + 1);
            }
            boxes.put(buffer, new Box(origin, shape));
        });
        return boxes;
    }

    /** Halves the axis with the longest stride first, so that copied boxes stay contiguous. Bands keep their folds whole. */
    private Partition thatFits(Stage stage, List<Axis> axes) {
        List<LoadNode> places = places(stage);
        boolean areCopied = remote.stream().noneMatch(array -> array.role() == Buffer.Role.BANDED);
        List<Integer> order = IntStream.range(0, axes.size())
                .filter(axis -> !Stepping.staysWhole(stage, axes.get(axis).variable()))
                .boxed()
                .sorted(Comparator.comparingLong(
                        (Integer axis) -> areCopied ? -longestStride(places, axes.get(axis)) : axis))
                .toList();
        return Partition.of(Axis.shape(axes), new Partition.Objective() {
            @Override
            public double cost(Partition partition) {
                return bytes(places, axes, partition.lengths());
            }

            @Override
            public boolean isMet(Partition partition, double bytes) {
                return bytes <= (double) blockBytes;
            }

            @Override
            public List<Integer> axes(Partition partition) {
                return order;
            }
        });
    }

    private static long longestStride(List<LoadNode> places, Axis axis) {
        return places.stream()
                .mapToLong(place -> Math.abs(place.stride(axis.variable()).orElse(0)))
                .max()
                .orElse(0);
    }

    /** Of a block in the middle, where no edge of an array clips its boxes. */
    private static double bytes(List<LoadNode> places, List<Axis> axes, List<Long> lengths) {
        Map<Expr, Expr> narrowed = new HashMap<>();
        for (int at = 0; at < axes.size(); at++) {
            Axis axis = axes.get(at);
            long first = (axis.length() - lengths.get(at)) / 2;
            narrowed.put(
                    axis.index(),
                    axis.index()
                            .graph()
                            .variable(axis.name(), Type.INT, new Interval(first, first + lengths.get(at) - 1)));
        }
        List<LoadNode> inBlock = places.stream()
                .map(place -> new LoadNode(place.buffer(), place.guard(), Walk.replace(place.subscripts(), narrowed)))
                .toList();
        return bytes(boxes(inBlock));
    }

    public static double bytes(Map<Buffer, Box> boxes) {
        return boxes.entrySet().stream()
                .mapToDouble(box ->
                        (double) box.getKey().layout().slice(box.getValue()).denseBytes())
                .sum();
    }

    public void requireFew(Stage stage, long count) {
        if (count > MOST_BLOCKS) {
            throw new Problem(
                    Problem.Kind.MEMORY,
                    stage.name() + " is too large for " + limit + ": it would take more than " + MOST_BLOCKS
                            + " tiles");
        }
    }

    private List<Stage> cut(Stage stage, Partition partition) {
        requireFew(stage, partition.count());
        return partition.blocks(stage);
    }
}
