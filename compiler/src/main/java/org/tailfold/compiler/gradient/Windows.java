package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.formula.Index;

/**
 * Sums over an index that outer ones bound, as the transposes of windows and running totals are. They are written so
 * that their terms are those of one sequence, which later steps slide along.
 */
final class Windows {
    /** A shorter window is summed plainly. */
    private static final int SHORTEST = 17;

    private final Algebra algebra;
    private final Integers integers;
    private final Equations equations;
    private final Lets lets;
    private final Summation summation;

    /** Between two bounds, an index's {@code factor}-fold is at most {@code top}, and at most {@code width} less. */
    private record Window(Index index, Affine top, long factor, long step, long width) {
        boolean sharesWork() {
            return count() > 1 && width >= SHORTEST - 1;
        }

        /** The most values that lie in it. */
        long count() {
            return Math.max(0, Math.floorDiv(width, factor * step) + 1);
        }
    }

    Windows(Algebra algebra, Integers integers, Equations equations, Lets lets, Summation summation) {
        this.algebra = algebra;
        this.integers = integers;
        this.equations = equations;
        this.lets = lets;
        this.summation = summation;
    }

    /** The forms that are at least 0, by which an index's range and the guards bound it. */
    private List<Affine> bounds(Sum sum, Index index) {
        return Stream.concat(
                        sum.tests().stream()
                                .filter(test -> integers.isSafe(test))
                                .flatMap(test -> integers.slack(test).stream()),
                        Stream.of(
                                integers.of(index).minus(integers.first(index)),
                                integers.last(index).minus(integers.of(index))))
                .filter(slack -> integers.factor(slack, index) != 0 && integers.isLinear(slack, Set.of(index)))
                .toList();
    }

    private List<Index> outerIndices(Sum sum, Affine form) {
        return integers.indices(form).stream()
                .filter(index -> !sum.indices().contains(index))
                .toList();
    }

    private Optional<Window> window(Sum sum, Index index) {
        List<Affine> bounds = bounds(sum, index);
        List<Window> windows = new ArrayList<>();
        for (Affine upper : bounds) {
            for (Affine lower : bounds) {
                long factor = -integers.factor(upper, index);
                if (factor > 0 && !outerIndices(sum, upper).isEmpty()) {
                    integers.value(upper.plus(lower))
                            .flatMap(width -> integers.step(index)
                                    .map(step ->
                                            new Window(index, integers.without(upper, index), factor, step, width)))
                            .ifPresent(windows::add);
                }
            }
        }
        return windows.stream().min(Comparator.comparingLong(Window::count));
    }

    /** The sum, with each window as a loop of its own length.  */
    Product summed(Sum sum) {
        for (Index index : sum.indices()) {
            Optional<Product> narrow = window(sum, index)
                    .filter(window -> window.count() < integers.length(index))
                    .flatMap(window -> hopping(sum, window)
                            .or(() -> narrowed(sum, window, last(window), 0, window.count())
                                    .map(this::summed)));
            if (narrow.isPresent()) {
                return narrow.get();
            }
        }
        return summation.plain(sum);
    }

    /** The number of the last value in a window, counted along its index's range. */
    private Affine last(Window window) {
        return integers.quotient(
                window.top.minus(integers.first(window.index).times(window.factor)), window.factor * window.step);
    }

    /** Over some of the values before the last. */
    private Optional<Sum> narrowed(Sum sum, Window window, Affine last, long from, long to) {
        Index index = window.index;
        boolean isOne = to - from == 1;
        Index back =
                algebra.index(index.name(), to <= SHORTEST || isOne ? algebra.integer(to) : lets.scalar("window", to));
        Affine value = last.minus(isOne ? Affine.of(from) : integers.of(back))
                .times(window.step)
                .plus(integers.first(index));
        // Where the indices that it needs are in sight, and before any guard that the window's bounds protect.
        int at = sum.clauses().indexOf(new Clause.Loop(index)) + 1;
        for (int later = at; later < sum.clauses().size(); later++) {
            at = sum.clauses()
                            .get(later)
                            .bound()
                            .filter(integers.indices(value)::contains)
                            .isPresent()
                    ? later + 1
                    : at;
        }
        List<Clause> clauses = new ArrayList<>(sum.clauses());
        clauses.add(at, new Clause.Guard(algebra.bool(true)));
        if (!isOne) {
            clauses.add(at++, new Clause.Loop(back));
        }
        return equations
                .eliminated(new Sum(clauses, sum.value()), at, index, value, 1)
                .map(equations::simplified);
    }

    /** Where windows lie a hop apart, all results within a hop share their terms but one. Those slide, as a {@code let}. */
    private Optional<Product> hopping(Sum sum, Window window) {
        long hop = window.factor * window.step;
        long shared = (window.width + 1) / hop;
        Affine last = last(window);
        Affine upper = window.top.minus(integers.of(window.index).times(window.factor));
        List<Clause> others = sum.clauses().stream()
                .filter(clause -> !(clause instanceof Clause.Guard guard
                        && integers.slack(guard.test())
                                .filter(slack -> isEnd(slack, upper, window.width))
                                .isPresent()))
                .toList();
        Long first = integers.least(last).orElse(null);
        Long most = integers.greatest(last).orElse(null);
        if (hop == 1
                || shared == 0
                || !window.sharesWork()
                || first == null
                || most == null
                || others.size() + 2 != sum.clauses().size()) {
            return Optional.empty();
        }
        Index block = new Index(
                "block", algebra.integer(first), lets.scalar("blocks", most), true, algebra.integer(1), algebra.span());
        Optional<Product> core = narrowed(new Sum(others, sum.value()), window, integers.of(block), 0, shared)
                .map(this::summed)
                .filter(total -> !algebra.uses(total.term(), outerIndices(sum, window.top)))
                .map(total ->
                        total.with(new Substitution(algebra, integers, List.of(block), List.of(integers.term(last)))
                                .apply(lets.named("hops", total.term()))));
        return shared == window.count()
                ? core
                : core.flatMap(
                        total -> narrowed(sum, window, last, shared, shared + 1).map(rest -> total.plus(summed(rest))));
    }

    private boolean isEnd(Affine slack, Affine upper, long width) {
        return integers.value(slack.minus(upper)).equals(Optional.of(0L))
                || integers.value(slack.plus(upper)).equals(Optional.of(width));
    }

    /** The same sum, with what belongs to the result taken out of its long windows, if that lets them slide. */
    Optional<Sum> separated(Sum sum) {
        Set<Index> moving = new HashSet<>();
        Set<Index> anchors = new HashSet<>();
        for (Index index : sum.indices()) {
            if (window(sum, index).map(Window::sharesWork).orElse(true) && integers.length(index) >= SHORTEST) {
                bounds(sum, index).stream()
                        .filter(slack -> isLongest(index, slack, sum))
                        .flatMap(slack -> outerIndices(sum, slack).stream())
                        .max(Comparator.comparingLong(integers::length))
                        .ifPresent(anchor -> {
                            moving.add(index);
                            anchors.add(anchor);
                        });
            }
        }
        List<Clause> before = new ArrayList<>();
        List<Clause> inside = new ArrayList<>();
        List<Clause> after = new ArrayList<>();
        for (Clause clause : sum.clauses()) {
            boolean isBound = clause instanceof Clause.Guard guard
                    && clause.isSafe(integers)
                    && integers.slack(guard.test()).isPresent();
            boolean isAnchored = !Collections.disjoint(clause.indices(algebra), anchors);
            if (clause.bound().filter(moving::contains).isPresent()) {
                inside.add(clause);
            } else if (!Collections.disjoint(clause.indices(algebra), moving)) {
                if (!isBound && (isAnchored || clause instanceof Clause.Loop)) {
                    return Optional.empty();
                }
                inside.add(clause);
            } else {
                boolean isProtected = !clause.isSafe(integers)
                        && (!after.isEmpty() || !Clause.testsOf(inside).isEmpty());
                (isProtected || (clause instanceof Clause.Loop && !after.isEmpty()) ? after : before).add(clause);
            }
        }
        boolean staysPut = after.isEmpty()
                && !algebra.uses(sum.value().term(), anchors)
                && Clause.indicesOf(before).isEmpty();
        if (moving.isEmpty()
                || staysPut
                || !Clause.indicesOf(after).isEmpty()
                || Lets.readsEarlier(sum.value().term())) {
            return Optional.empty();
        }
        return new Separation(
                        algebra,
                        moving,
                        anchors,
                        term -> summed(new Sum(inside, new Product(algebra, 1, term)))
                                .term())
                .sumOf(sum.value().term())
                .map(value -> new Sum(
                        Clause.joined(
                                before,
                                Clause.joined(
                                        algebra.uses(sum.value().term(), anchors) || !after.isEmpty()
                                                ? Clause.guards(summation.reach(inside))
                                                : List.of(),
                                        after)),
                        sum.value().with(algebra.convert(value, sum.value().type()))));
    }

    /** Of the summed indices in a bound, the one that it moves: the longest. */
    private boolean isLongest(Index index, Affine slack, Sum sum) {
        return integers.indices(slack).stream()
                .filter(sum.indices()::contains)
                .allMatch(other -> other == index || integers.length(other) < integers.length(index));
    }
}
