package org.tailfold.compiler.search;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.search.JoinSides.Part;
import org.tailfold.compiler.stage.Axis;

/**
 * A further equation, which is joined where the earlier ones have matched. Its table gives some of the indices that are
 * still open.
 *
 * @param probing the open indices that are tried one by one, and the summands that are not tabled
 */
record LaterJoin(Part probing, Part tabled) {
    /** A thread cannot be cancelled while it follows one match. */
    private static final long LONGEST_LOOP = 1 << 20;

    /** The host's time for an entry, in probes. */
    private static final int PROBES_PER_ENTRY = 4;

    /**
     * The joins that follow a first one, the cheapest first. An index that they leave open is the first one's to try.
     *
     * @param matches a guess at how many points pass each join
     * @param limit the entries of each table
     */
    static List<LaterJoin> after(LoweredSearch search, List<Axis> first, double matches, long limit) {
        List<Axis> known = new ArrayList<>(first);
        List<List<UnaryOperator<Expr>>> left = new ArrayList<>(search.equations());
        List<LaterJoin> joins = new ArrayList<>();
        while (true) {
            LaterJoin next = left.stream()
                    .flatMap(equation -> of(search, equation, known, matches, limit).stream())
                    .min(Comparator.comparingDouble(join -> join.cost(matches)))
                    .orElse(null);
            if (next == null) {
                return joins;
            }
            known.addAll(next.probing.axes());
            known.addAll(next.tabled.axes());
            left.removeIf(equation -> equation.containsAll(next.tabled.summands()));
            joins.add(
                    next.probing.points() <= LONGEST_LOOP
                            ? next
                            : new LaterJoin(new Part(List.of(), next.probing.summands()), next.tabled));
        }
    }

    private static Optional<LaterJoin> of(
            LoweredSearch search, List<UnaryOperator<Expr>> equation, List<Axis> known, double matches, long limit) {
        List<Part> groups = JoinSides.groups(search, equation);
        List<Axis> used = JoinSides.union(search, groups).axes();
        // A test such as e % 2 == 0 passes too many points to be worth a table.
        List<Part> open = groups.stream()
                .filter(group -> groups.size() > 1 && Collections.disjoint(group.axes(), known))
                .toList();
        return JoinSides.unions(search, open).stream()
                .filter(tabled -> tabled.points() > 1 && tabled.points() <= limit)
                .map(tabled -> new LaterJoin(
                        new Part(
                                used.stream()
                                        .filter(axis -> !known.contains(axis)
                                                && !tabled.axes().contains(axis))
                                        .toList(),
                                equation.stream()
                                        .filter(summand -> !tabled.summands().contains(summand))
                                        .toList()),
                        tabled))
                .min(Comparator.comparingDouble(join -> join.cost(matches)));
    }

    /** In probes. */
    double cost(double matches) {
        return matches * (double) probing.points() + PROBES_PER_ENTRY * (double) tabled.points();
    }

    List<Axis> axes() {
        List<Axis> axes = new ArrayList<>(probing.axes());
        axes.addAll(tabled.axes());
        return axes;
    }
}
