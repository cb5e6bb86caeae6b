package org.tailfold.compiler.guarded;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Stage;

/**
 * Whether a method pays, in f32 operations. It must cost a small share of the plain sums, since those follow it where its
 * bound fails.
 */
public record Costs(Device device) {
    private static final double MOST_SHARE = 0.25;

    /** A register tile has next to no loads, and runs nearer the peak than other code. */
    private static final double TILE_OPERATION = 0.8;

    /** A card's threads slide a lone signal through their registers, and so load little. */
    private static final double SLID_LOAD = 0.25;

    /** Tests take a method wherever it is possible, and a benchmark may ask for the plain sums. */
    private static final String PROPERTY = "tailfold.guarded";

    public static boolean areForced() {
        return "always".equals(System.getProperty(PROPERTY)) || marksDoubts();
    }

    /** Whether the sums that would be taken as written are NaN instead, so that a test sees which they are. */
    static boolean marksDoubts() {
        return "marked".equals(System.getProperty(PROPERTY));
    }

    /** A quick test, which most stages fail. One whose errors depend on its sums cannot put those off. */
    public boolean mayPay(Stage stage) {
        return stage.fault().isConstant(0)
                && !stage.axes().isEmpty()
                && !"never".equals(System.getProperty(PROPERTY))
                && stage.accumulation()
                        .filter(folds -> Walk.outermostFolds(stage.roots()).equals(stage.folds()))
                        .filter(folds -> budget((double) stage.points()
                                        * (double) folds.axis().length()
                                        * folds.stepCost()
                                        * wide())
                                > 0)
                        .isPresent();
    }

    /** The most that a method may cost in place of so many plain operations. */
    public double budget(double plain) {
        return areForced() ? Double.MAX_VALUE : plain < device.fewestOperations() ? 0 : MOST_SHARE * plain;
    }

    /** Of one f64 operation. */
    public double wide() {
        return Math.max(2, device.context().f64Slowdown());
    }

    /** Of the operations on reals that pass a test. */
    public double of(List<Expr> roots, Predicate<Expr> counts) {
        Predicate<Expr> isArithmetic =
                node -> node.type().isReal() && !(node.head() instanceof Head.Load) && counts.test(node);
        return Walk.cost(roots, isArithmetic) + (wide() - 1) * Walk.cost(roots, isArithmetic.and(Walk::needsF64Unit));
    }

    /** Of one plain term at one point. The points that a value does not vary over are taken to share its cost. */
    public double ofStep(Stage stage) {
        Accumulation folds = stage.accumulation().orElseThrow();
        List<Expr> step = folds.step();
        ToLongFunction<Expr> sharers = node -> Axis.points(stage.axes().stream()
                .filter(axis -> !node.uses(axis.variable()))
                .toList());
        double arithmetic = Walk.nodes(step).stream()
                .mapToLong(sharers)
                .distinct()
                .mapToDouble(count ->
                        of(step, node -> node.uses(folds.variable()) && sharers.applyAsLong(node) == count)
                                / (double) count)
                .sum();
        if (Node.of(stage) instanceof Contraction) {
            return TILE_OPERATION * arithmetic;
        }
        long signals = Walk.nodes(step).stream()
                .filter(node -> node.head() instanceof Head.Load && node.uses(folds.variable()))
                .filter(node -> sharers.applyAsLong(node) < stage.points())
                .count();
        return arithmetic + (!device.hasLanes() && signals == 1 ? SLID_LOAD : 1);
    }
}
