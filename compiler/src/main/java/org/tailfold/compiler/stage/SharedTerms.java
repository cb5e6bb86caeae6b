package org.tailfold.compiler.stage;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;

/**
 * Stages whose terms have a costly part in common, as an energy and its forces do. They are one pass, once the short axis
 * of each {@link SharedFactor} is written out.
 */
public final class SharedTerms {
    private static final int MOST_SLOTS = 16;
    private static final int MOST_BUFFERS = 40;

    /** Instructions for each term. Less would not repay the registers that more sums take. */
    private static final int LEAST_SAVING = 8;

    private SharedTerms() {}

    /** Whether there is such a pass, on a device that writes out every axis that fits. */
    static boolean suit(List<Stage> stages) {
        return joined(stages, shared -> Optional.of(shared.writtenOut(_ -> false)))
                .isPresent();
    }

    /** The one stage, if it pays. */
    public static Optional<Stage> joined(List<Stage> stages, Function<SharedFactor, Optional<Stage>> writtenOut) {
        Optional<Stage> all = flat(stages.getFirst(), writtenOut);
        for (Stage later : stages.subList(1, stages.size())) {
            all = all.filter(earlier -> !earlier.conflictsWith(later))
                    .flatMap(earlier -> flat(later, writtenOut).flatMap(stage -> joined(earlier, stage)));
        }
        return all;
    }

    private static Optional<Stage> flat(Stage stage, Function<SharedFactor, Optional<Stage>> writtenOut) {
        Accumulation folds = stage.accumulation().orElse(null);
        if (folds == null
                || folds.inputs().stream().anyMatch(Expr::hasFold)
                || !Sliding.isLinear(Sliding.unclamped(folds.count()))
                || !stage.axes().stream().allMatch(axis -> axis.count().isKnown())
                || EarlyStop.suits(folds)) {
            return Optional.empty();
        }
        return switch (Node.of(stage)) {
            case Node.Reduce _ -> Optional.of(stage);
            case SharedFactor shared
            when shared.fitsInRegisters() && shared.plain() instanceof Node.Reduce -> writtenOut.apply(shared);
            default -> Optional.empty();
        };
    }

    private static Optional<Stage> joined(Stage earlier, Stage later) {
        if (!Axis.shape(earlier.axes()).equals(Axis.shape(later.axes()))) {
            return Optional.empty();
        }
        Accumulation first = earlier.accumulation().orElseThrow();
        Expr count = Walk.replace(
                later.accumulation().orElseThrow().count(),
                Walk.zip(Axis.indices(later.axes()), Axis.indices(earlier.axes())));
        if (!count.minus(first.count()).range().isWithin(new Interval(0, 0))) {
            return Optional.empty();
        }
        Stage renamed = later.renamed(earlier.axes(), first.axis());
        Stage both = new Stage(
                earlier.name() + ", " + later.name(),
                earlier.axes(),
                earlier.reduced(),
                Stream.concat(earlier.writes().stream(), renamed.writes().stream())
                        .toList(),
                earlier.fault().max(renamed.fault()));
        Accumulation all = both.accumulation().orElseThrow();
        // Under one filter, a triangle stays one.
        boolean fits = all.foldings().stream().map(FoldNode::filter).distinct().count() == 1
                && all.stateSlots().size() <= MOST_SLOTS
                && both.reads().size() + both.writes().size() <= MOST_BUFFERS;
        double saving = termCost(earlier, first) + termCost(renamed, first) - termCost(both, first);
        return fits && saving >= LEAST_SAVING ? Optional.of(both) : Optional.empty();
    }

    private static double termCost(Stage stage, Accumulation along) {
        return Walk.cost(
                stage.accumulation().map(Accumulation::inputs).orElse(List.of()),
                node -> node.type().isReal() && node.uses(along.variable()));
    }
}
