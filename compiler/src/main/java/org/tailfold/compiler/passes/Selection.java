package org.tailfold.compiler.passes;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Finds a few ranks of many terms digit by digit, with no term stored. Each pass counts the next digit of the keys that
 * begin as the wanted one does. The passes are groups and running totals, so they stream like any other.
 */
final class Selection {
    /** A card's shared memory, and a CPU's first cache, hold a table of so many bits. */
    private static final int WIDEST_DIGIT = 11;

    private static final int NARROWEST_DIGIT = 8;
    private static final int TERMS_PER_BIN = 16;

    /** Each rank takes passes of its own, so more are sorted, unless the terms are too many to store. */
    private static final int MOST_RANKS = 4;

    private static final int MOST_RANKS_OF_HUGE = 128;
    private static final int HUGE = 8;

    /** The leading digits of the wanted key, and its rank among the keys that have them. */
    private record Found(Expr prefix, Expr rank) {}

    private final Storing storing;
    private final Map<List<Object>, Axis> digitAxes = new HashMap<>();

    Selection(Storing storing) {
        this.storing = storing;
    }

    /** Empty where a sort would be quicker. */
    Optional<Expr> of(Expr fold, List<Axis> axes) {
        Population terms = Population.of(fold);
        Grouping grouping = terms.grouping(axes).orElse(null);
        long each = terms.length() / (grouping == null ? 1 : grouping.axis().length());
        int bits = Math.min(WIDEST_DIGIT, 63 - Long.numberOfLeadingZeros(each / TERMS_PER_BIN));
        while (bits >= NARROWEST_DIGIT && !storing.fits(Math.scalb((double) Axis.points(axes), bits))) {
            bits--;
        }
        long ranks = Axis.points(axes) / Math.max(1, Axis.points(terms.rows(axes)));
        boolean isHuge = !storing.fits((double) terms.length() / HUGE);
        if (bits < NARROWEST_DIGIT || ranks > (isHuge ? MOST_RANKS_OF_HUGE : MOST_RANKS)) {
            return Optional.empty();
        }
        Found key = select(terms, Population.rankIn(fold), axes, grouping, bits);
        if (!Population.givesPosition(fold)) {
            return Optional.of(key.prefix);
        }
        Expr isTied = terms.filter().and(terms.key().equalTo(key.prefix));
        Population ties = new Population(terms.index(), terms.count(), isTied, terms.index());
        return Optional.of(select(ties, key.rank, axes, grouping, bits).prefix);
    }

    private Found select(Population terms, Expr rank, List<Axis> axes, @Nullable Grouping grouping, int widest) {
        Graph graph = terms.graph();
        Interval range = terms.key().range();
        int width = Long.SIZE - Long.numberOfLeadingZeros(range.high() - range.low());
        int bits = Math.ceilDiv(width, Math.max(1, Math.ceilDiv(width, widest)));
        int shift = Math.max(0, width - bits);
        Expr start = graph.argument("start", range.low() >> shift);
        long bins = (range.high() >> shift) - (range.low() >> shift) + 1;
        Found found = pass(terms, terms.filter(), leading(terms, shift), new Found(start, rank), bins, axes, grouping);
        while (shift > 0) {
            int taken = Math.min(bits, shift);
            Expr filter = terms.filter().and(leading(terms, shift).equalTo(found.prefix));
            shift -= taken;
            Expr digit = leading(terms, shift).and(graph.argument("mask", (1L << taken) - 1));
            Found next =
                    pass(terms, filter, digit, new Found(graph.integer(0), found.rank), 1L << taken, axes, grouping);
            Expr prefix =
                    found.prefix.times(graph.argument("base", 1L << taken)).plus(next.prefix);
            found = new Found(storing.stored("prefix", Storing.usedBy(prefix, axes), prefix), next.rank);
        }
        return found;
    }

    private static Expr leading(Population terms, int shift) {
        return terms.key().apply(Op.SHIFT_RIGHT, terms.graph().argument("shift", shift));
    }

    /** The digit that has some rank. Digits count from the given prefix. */
    private Found pass(
            Population terms,
            Expr filter,
            Expr digit,
            Found from,
            long bins,
            List<Axis> axes,
            @Nullable Grouping grouping) {
        Graph graph = terms.graph();
        Axis bin = digitAxis(graph, "digit", bins);
        Expr test = filter.and(digit.minus(from.prefix).equalTo(bin.index()));
        Reducer sum = new IntegerSum(new Interval(0, 1), new Interval(0, terms.length()));
        Expr count = graph.fold(
                        sum,
                        terms.index().asVariable(),
                        terms.count(),
                        grouping == null ? test : inOwnGroup(test, grouping),
                        List.of(graph.integer(1)))
                .getFirst();
        List<Axis> table = StrideAnalysis.withLast(Storing.usedBy(count, axes), bin);
        Expr counts = storing.stored("counts", table, count);
        Axis earlier = digitAxis(graph, "earlier", bins);
        Expr total = graph.fold(
                        new IntegerSum(counts.range(), counts.range()),
                        earlier.variable(),
                        bin.index().plus(1),
                        graph.bool(true),
                        List.of(Walk.replace(counts, Map.of(bin.index(), earlier.index()))))
                .getFirst();
        Expr isBefore = storing.stored("totals", table, total).atMost(from.rank);
        BiFunction<Expr, Interval, Expr> before = (term, range) -> graph.fold(
                        new IntegerSum(term.range(), range), bin.variable(), bin.count(), isBefore, List.of(term))
                .getFirst();
        Expr found = before.apply(graph.integer(1), new Interval(0, bins))
                .min(bin.count().minus(1));
        Expr rank = from.rank.minus(before.apply(counts, counts.range())).max(0);
        return new Found(
                storing.stored("digit", Storing.usedBy(found, axes), found.plus(from.prefix)),
                storing.stored("rank", Storing.usedBy(rank, axes), rank));
    }

    /** With each term's own group in place of the index, so that the groups and the digits share one table. */
    private static Expr inOwnGroup(Expr test, Grouping grouping) {
        Set<Expr> others = Conditions.conjuncts(test);
        others.remove(grouping.equality());
        Expr rest = Conditions.all(test.graph(), others);
        return grouping.equality().and(Walk.replace(rest, Map.of(grouping.axis().index(), grouping.bin())));
    }

    /** Shared, so that two ranks of the same terms share their first table. */
    private Axis digitAxis(Graph graph, String name, long bins) {
        return digitAxes.computeIfAbsent(List.of(name, bins), _ -> Axis.of(graph, name, bins));
    }
}
