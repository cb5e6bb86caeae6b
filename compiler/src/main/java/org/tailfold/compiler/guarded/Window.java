package org.tailfold.compiler.guarded;

import java.util.Map;
import java.util.Optional;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;

/**
 * A fold whose terms are weights, which follow its own index, times a <em>signal</em>, which follows a sum of that and an output's.
 *
 * @param hop how far the window moves for each output, in positions of the signal
 * @param dilation how far apart its weights are. One of the two is 1
 * @param isReversed whether the fold's own index runs against the positions
 */
public record Window(Axis along, Axis taps, long hop, long dilation, boolean isReversed) {
    /** For a fold of a known count. Empty unless it holds such a sum of the two indices. */
    public static Optional<Window> of(FoldNode fold, Axis along) {
        Axis taps = new Axis(fold.index(), fold.count());
        return Walk.nodes(fold.inputs(), node -> usesBoth(node, along, taps)).reversed().stream()
                .filter(node -> node.type() == Type.INT && usesBoth(node, along, taps))
                .flatMap(node -> Sliding.knownSlope(node, along.variable())
                        .flatMap(outer -> Sliding.knownSlope(node, taps.variable())
                                .filter(own -> outer != 0 && own != 0)
                                .map(own -> {
                                    long common = Evaluation.gcd(outer, own);
                                    return new Window(
                                            along,
                                            taps,
                                            Math.abs(outer / common),
                                            Math.abs(own / common),
                                            outer > 0 != own > 0);
                                }))
                        .stream())
                .findFirst()
                .filter(window -> (window.dilation == 1 && window.hop <= taps.length())
                        || (window.hop == 1 && window.dilation <= along.length()))
                .filter(_ -> taps.length() > 1 && taps.length() < 1L << 40 && along.length() < 1L << 40);
    }

    private static boolean usesBoth(Expr node, Axis along, Axis taps) {
        return node.uses(along.variable()) && node.uses(taps.variable());
    }

    /** The positions that one window covers. */
    public long length() {
        return (taps.length() - 1) * dilation + 1;
    }

    /** Those that all do. */
    public long span() {
        return (along.length() - 1) * hop + length();
    }

    /** Whether a node is the same for all of an output's terms. */
    public boolean isOutside(Expr node) {
        return !node.uses(taps.variable());
    }

    public boolean isWeight(Expr node) {
        return !isOutside(node) && !node.uses(along.variable());
    }

    public boolean isSignal(Expr node) {
        return usesBoth(node, along, taps)
                && Sliding.dependsOnSum(
                        node, along.variable(), hop, taps.variable(), isReversed ? -dilation : dilation);
    }

    public boolean isWhole(Expr node) {
        return isOutside(node) || isWeight(node) || isSignal(node);
    }

    /** A weight at a position of the window, and 0 past its end. */
    public Expr weightAt(Expr weight, Expr position) {
        Graph graph = position.graph();
        Expr apart = dilation == 1 ? graph.integer(1) : graph.argument("dilation", dilation);
        Expr tap = graph.index("tap", taps.count());
        Expr value = Padding.at(
                Walk.replace(weight, Map.of(taps.index(), own(tap))), tap, position.over(apart), taps.count());
        return position.remainder(apart).equalTo(0).select(value, value.constant(0));
    }

    /** A signal at a position, and 0 past the last. */
    public Expr signalAt(Expr signal, Expr position) {
        Graph graph = position.graph();
        Expr span = graph.argument("span", span());
        Expr at = graph.index("position", span);
        Expr zero = graph.integer(0);
        Map<Expr, Expr> indices = dilation == 1
                ? Map.of(along.index(), zero, taps.index(), own(at))
                : Map.of(along.index(), at, taps.index(), own(zero));
        return Padding.at(Walk.replace(signal, indices), at, position, span);
    }

    private Expr own(Expr tap) {
        return isReversed ? taps.count().minus(1).minus(tap) : tap;
    }
}
