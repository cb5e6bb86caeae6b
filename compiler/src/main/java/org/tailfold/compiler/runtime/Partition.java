package org.tailfold.compiler.runtime;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;

/**
 * A box of axes, cut into blocks of equal lengths but for the last along each axis. Blocks are numbered in row-major
 * order.
 */
public record Partition(List<Long> shape, List<Long> lengths) {
    /** Halving an axis must bring the cost down to this share of the best so far. */
    private static final double WORTHWHILE = 0.9;

    /** What a cut is for: a block's bytes, its work, or its state. */
    public interface Objective {
        /** Of one block. */
        double cost(Partition partition);

        boolean isMet(Partition partition, double cost);

        /** The axes that may be halved next, the preferred first. */
        List<Integer> axes(Partition partition);
    }

    public static Partition whole(List<Long> shape) {
        return new Partition(shape, shape);
    }

    /** A stage in blocks of some length along one of its axes. */
    public static List<Stage> along(Stage stage, Axis axis, long length) {
        List<Long> lengths = stage.axes().stream()
                .map(each -> each.equals(axis) ? length : each.length())
                .toList();
        return new Partition(Axis.shape(stage.axes()), lengths).blocks(stage);
    }

    /** Halves an axis again and again, until the objective is met or no halving helps. */
    public static Partition of(List<Long> shape, Objective objective) {
        Partition partition = whole(shape);
        double cost = objective.cost(partition);
        while (!objective.isMet(partition, cost)) {
            Partition best = null;
            for (int axis : objective.axes(partition)) {
                Partition halved = partition.halved(axis);
                double after = objective.cost(halved);
                if (after < WORTHWHILE * cost) {
                    best = halved;
                    cost = after;
                }
            }
            if (best == null) {
                break;
            }
            partition = best;
        }
        return partition;
    }

    public Partition halved(int axis) {
        List<Long> halved = new ArrayList<>(lengths);
        halved.set(axis, Math.ceilDiv(lengths.get(axis), 2));
        return new Partition(shape, halved);
    }

    /** The same cut of the leading axes alone. */
    public Partition leading(int axes) {
        return new Partition(shape.subList(0, axes), lengths.subList(0, axes));
    }

    /** For the same stage with its reduced index split: each of these blocks, for each part. */
    public Partition ofParts(Split split) {
        return new Partition(
                Axis.shape(split.parts().axes()),
                Stream.concat(Stream.of(1L), lengths.stream()).toList());
    }

    public long countAlong(int axis) {
        return Math.ceilDiv(shape.get(axis), lengths.get(axis));
    }

    /** Held at {@code Long.MAX_VALUE}. */
    public long count() {
        return IntStream.range(0, shape.size()).mapToLong(this::countAlong).reduce(1, Layout::saturatedProduct);
    }

    public Box box(long number) {
        List<Long> origin = new ArrayList<>();
        List<Long> own = new ArrayList<>();
        long rest = number;
        for (int axis = shape.size() - 1; axis >= 0; axis--) {
            origin.addFirst(rest % countAlong(axis) * lengths.get(axis));
            own.addFirst(lengthFrom(axis, origin.getFirst()));
            rest /= countAlong(axis);
        }
        return new Box(origin, own);
    }

    private long lengthFrom(int axis, long first) {
        return Math.min(lengths.get(axis), shape.get(axis) - first);
    }

    /** Of a stage whose axes have this shape. */
    public Stage block(Stage stage, long number) {
        Box box = box(number);
        Stage block = stage;
        for (int axis = shape.size() - 1; axis >= 0; axis--) {
            if (countAlong(axis) > 1) {
                block = block.restricted(
                        axis, box.origin().get(axis), box.shape().get(axis));
            }
        }
        return block;
    }

    /** All of them, in order. */
    public List<Stage> blocks(Stage stage) {
        List<Stage> blocks = List.of(stage);
        for (int axis = 0; axis < shape.size(); axis++) {
            if (countAlong(axis) > 1) {
                List<Stage> finer = new ArrayList<>();
                for (Stage block : blocks) {
                    for (long first = 0; first < shape.get(axis); first += lengths.get(axis)) {
                        finer.add(block.restricted(axis, first, lengthFrom(axis, first)));
                    }
                }
                blocks = finer;
            }
        }
        return blocks;
    }
}
