package org.tailfold.compiler.stage;

import java.util.List;
import java.util.function.Predicate;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Sampling;
import org.tailfold.compiler.expr.Walk;

/** What estimates of time know beyond a stage's counts, which take each range at its longest and each element once. */
final class LikelyWork {
    private static final int CACHE_LINE = 64;
    private static final long CACHED_BYTES = 8 << 20;
    private static final long MANY_OUTPUTS = 64;

    private LikelyWork() {}

    /** @param counted the operations for each point */
    static Executable.Work.Guesses of(Node node, double counted) {
        Stage stage = node.stage();
        double points = (double) stage.points();
        return new Executable.Work.Guesses(
                points * (1 + operations(node, counted)),
                points * counted * EarlyStop.sparedShare(stage.roots()),
                points * scalarOperations(node),
                gatheredBytes(stage),
                node instanceof Stepping stepping
                                && StateSpace.ofLinear(stepping).isEmpty()
                        ? (double) stepping.steps().length() * stepping.folds().stepCost()
                        : 0);
    }

    /** The cache lines that gathers fetch from arrays too large for a CPU's cache. */
    private static double gatheredBytes(Stage stage) {
        double lines = 0;
        for (LoadNode load : stage.loads()) {
            if (load.buffer().layout().denseBytes() > CACHED_BYTES) {
                lines += Walk.loads(load.subscripts()).stream()
                        .filter(place -> place.variables().stream().noneMatch(load::isContiguous))
                        .mapToDouble(place -> Math.min(Stage.elements(LoadNode.of(place)), (double)
                                LoadNode.of(place).buffer().layout().count()))
                        .max()
                        .orElse(0);
            }
        }
        return lines * CACHE_LINE;
    }

    /** For each point, given the count of them. */
    private static double operations(Node node, double counted) {
        Stage stage = node.stage();
        Accumulation folds = stage.accumulation().orElse(null);
        if (folds == null) {
            return node instanceof Ranked ? counted : cost(stage.roots(), _ -> true);
        }
        return switch (node) {
            case Node.Reduce _ -> terms(stage, folds) * cost(folds.step(), part -> isRepeated(part, stage, folds));
            case Node.Group _ -> counted * passing(folds);
            case Node.Moving _, Stepping _, Ranked _ -> counted;
            case Contraction _, SharedFactor _, Node.Pointwise _ ->
                counted * terms(stage, folds) / Math.max(1, folds.expectedCount(stage.points()));
        };
    }

    /** For each point: divisions of integers, and all that shares a loop with the proof of a wide equality. */
    private static double scalarOperations(Node node) {
        Stage stage = node.stage();
        Accumulation folds = stage.accumulation().orElse(null);
        if (node instanceof Ranked ranked) {
            return ranked.cost(_ -> true) / 4;
        }
        if (folds != null && !(node instanceof Node.Reduce)) {
            return 0;
        }
        List<Expr> roots = folds == null ? stage.roots() : folds.step();
        List<Expr> tests = Walk.outermostFolds(roots).stream()
                .filter(fold -> fold.type() == Type.INT)
                .map(fold -> FoldNode.of(fold).count())
                .filter(count -> count.is(Op.SPECULATE))
                .toList();
        double each = cost(roots, part -> isDivision(part) && (folds == null || isRepeated(part, stage, folds)))
                + (tests.isEmpty() ? 0 : Walk.cost(roots) + Walk.cost(tests));
        return folds == null ? each : each * terms(stage, folds);
    }

    private static boolean isDivision(Expr part) {
        return part.type() == Type.INT && (part.is(Op.QUOTIENT) || part.is(Op.REMAINDER));
    }

    private static double terms(Stage stage, Accumulation folds) {
        return Sampling.mean(folds.count()).orElseGet(() -> folds.expectedCount(stage.points()));
    }

    /** The share of the terms that pass the tests on indices alone, as those of a triangle do. */
    private static double passing(Accumulation folds) {
        return Conditions.conjuncts(folds.foldings().getFirst().filter()).stream()
                .filter(test -> test.variables().equals(List.of(folds.variable())))
                .filter(test -> (test.is(Op.NOT) ? test.operand(0) : test).is(Op.LESS))
                .mapToDouble(test -> Sampling.mean(test).orElse(1))
                .min()
                .orElse(1);
    }

    /** Kernels hoist what the reduced index does not change, keep what many outputs share, and step their subscripts. */
    private static boolean isRepeated(Expr part, Stage stage, Accumulation folds) {
        boolean isOfOutputs = part.variables().stream()
                .allMatch(variable -> stage.axes().stream().anyMatch(axis -> axis.variable() == variable));
        boolean isShared = stage.points() >= MANY_OUTPUTS && part.variables().equals(List.of(folds.variable()));
        return !isOfOutputs && !isShared && !isSubscript(part, 8);
    }

    private static boolean isSubscript(Expr part, int depth) {
        return part.type() == Type.INT
                && (part.isKnown()
                        || (part.operands().isEmpty() && !(part.head() instanceof Head.Load))
                        || (depth > 0
                                && (part.is(Op.ADD)
                                        || (part.is(Op.MULTIPLY)
                                                && part.operand(1).isKnown()))
                                && part.operands().stream().allMatch(each -> isSubscript(each, depth - 1))));
    }

    private static double cost(List<Expr> roots, Predicate<Expr> counts) {
        return Walk.cost(roots, counts, fold -> Sampling.mean(fold.count()).orElseGet(fold::expectedCount));
    }
}
