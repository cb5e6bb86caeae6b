package org.tailfold.compiler.passes;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Narrows the search for the k least of many terms. They lie in the k chunks whose own least terms are least. So the one
 * pass over all terms is a plain minimum, in whatever tile suits them, and only those chunks are ranked.
 */
final class BestChunks {
    /** With fewer terms for each that is wanted, the chosen chunks would be much of the whole. */
    private static final int FEWEST_PER_RANK = 128;

    private static final int FEWEST_TERMS = 1 << 16;

    private static final int MANY_ROWS = 256;
    private static final int LONG_SUM = 16;

    private final Storing storing;
    private final BiFunction<Expr, List<Axis>, Expr> ranking;

    /** @param ranking finds a rank fold's value at the points of some axes */
    BestChunks(Storing storing, BiFunction<Expr, List<Axis>, Expr> ranking) {
        this.storing = storing;
        this.ranking = ranking;
    }

    Optional<Expr> of(Expr fold, List<Axis> axes) {
        Population given = Population.of(fold);
        Population terms = given.inBox();
        Graph graph = terms.graph();
        Expr rank = Population.rankIn(fold);
        List<Axis> rows = terms.rows(axes);
        long wanted = rank.range().high() + 1;
        long length = terms.length();
        if (wanted < 2
                || wanted > length / FEWEST_PER_RANK
                || Layout.saturatedProduct(Axis.points(rows), length) < FEWEST_TERMS
                || !Axis.areBox(List.of(given.axis()))
                || given.sliding(axes).isPresent()
                || terms.grouping(axes).isPresent()
                || terms.keyOrLast().isEmpty()
                // The second pass gathers, so it cannot be streamed.
                || graph.keepsFilters()) {
            return Optional.empty();
        }
        long size = Long.highestOneBit((long) Math.sqrt(2.0 * (double) length / (double) wanted));
        Axis chunk = Axis.of(graph, "chunk", Math.ceilDiv(length, size));
        if (!storing.mayBand() && !storing.fits((double) Axis.points(rows) * (double) chunk.length())) {
            return Optional.empty();
        }
        Expr each = graph.argument("chunk_length", size);
        Expr last = terms.count().minus(1);
        Expr inChunk = graph.index(terms.axis().name(), each);
        Expr key = Walk.replace(
                terms.keyOrLast().orElseThrow(),
                Map.of(terms.index(), chunk.index().times(each).plus(inChunk).min(last)));
        Expr least = new Population(inChunk, each, graph.bool(true), key)
                .asFold()
                .results()
                .getFirst();
        // Many rows are ranked side by side, each by one lane or thread.
        List<Axis> order = Axis.points(rows) < MANY_ROWS
                ? StrideAnalysis.withLast(rows, chunk)
                : Stream.concat(Stream.of(chunk), rows.stream()).toList();
        Population minima = new Population(
                chunk.index(), chunk.count(), graph.bool(true), storing.stored("minima", order, least, chunk.length()));

        Axis choice = Axis.of(graph, "choice", wanted);
        List<Axis> chosen = StrideAnalysis.withLast(rows, choice);
        Expr best = stored("best", minima.ranked(choice.index(), true), chosen, wanted);
        // In their own order, so that the first of ties stays first.
        Axis other = Axis.of(graph, "choice", wanted);
        Population all = new Population(
                other.index(),
                other.count(),
                graph.bool(true),
                Walk.replace(best, Map.of(choice.index(), other.index())));
        Expr inOrder = stored("chosen", all.ranked(choice.index(), false), chosen, wanted);

        Axis candidate = Axis.of(graph, terms.axis().name(), wanted * size);
        int bits = Long.numberOfTrailingZeros(size);
        Expr number = candidate.index().apply(Op.SHIFT_RIGHT, graph.argument("chunk_bits", bits));
        Expr position = Walk.replace(inOrder, Map.of(choice.index(), number))
                .times(each)
                .plus(candidate.index().and(each.minus(1)));
        Population there = terms.replacing(Map.of(terms.index(), position.min(last)));
        Population candidates = new Population(
                candidate.index(),
                candidate.count(),
                position.atMost(last).and(there.filter()),
                keys(there.key(), rows, candidate));
        Expr found = ranking.apply(candidates.ranked(rank, Population.givesPosition(fold)), axes);
        return Optional.of(
                Population.givesPosition(fold)
                        ? Walk.replace(
                                position,
                                Map.of(
                                        candidate.index(),
                                        Rank.within(found, candidate.index().range())))
                        : found);
    }

    /** A key that holds a long sum gets a stage of its own, whose lanes or threads can follow that sum's terms. */
    private Expr keys(Expr key, List<Axis> rows, Axis candidate) {
        List<Axis> all = StrideAnalysis.withLast(rows, candidate);
        boolean isLong = Walk.outermostFolds(List.of(key)).stream()
                .anyMatch(fold -> fold.uses(candidate.variable())
                        && FoldNode.expected(FoldNode.of(fold).count()) >= LONG_SUM);
        return isLong && (storing.mayBand() || storing.fits((double) Axis.points(all)))
                ? storing.stored("candidates", all, key, candidate.length())
                : key;
    }

    private Expr stored(String name, Expr fold, List<Axis> axes, long wanted) {
        return storing.stored(name, axes, Rank.within(ranking.apply(fold, axes), fold.range()), wanted);
    }
}
