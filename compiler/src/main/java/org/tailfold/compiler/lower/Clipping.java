package org.tailfold.compiler.lower;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Op;

/**
 * A window whose ends are clipped, as in {@code max(0, t - W)..t}, as one of fixed length with a test on its index.
 * In that form it can slide.
 *
 * @param end the first index value past the window
 */
record Clipping(Expr first, Expr end, List<Expr> floors, List<Expr> ceilings) {
    static Optional<Clipping> of(Expr first, Expr end) {
        if (end.minus(first).isKnown()) {
            return Optional.empty();
        }
        List<Expr> floors = arms(first, Op.MAX);
        List<Expr> ceilings = arms(end, Op.MIN);
        return floors.stream()
                .flatMap(floor -> ceilings.stream().map(ceiling -> new Clipping(floor, ceiling, floors, ceilings)))
                .filter(window -> !window.first.isKnown()
                        && window.count().isKnown()
                        && window.count().isNarrow()
                        && window.count().value().bits() > 0)
                .filter(window ->
                        !window.first.range().isAny() && !window.end.range().isAny())
                .findFirst();
    }

    /** The values that a bound is the least or the greatest of. */
    private static List<Expr> arms(Expr bound, Op choice) {
        List<Expr> choices = Linear.of(bound).multiples().entrySet().stream()
                .filter(part -> part.getKey().is(choice) && !part.getKey().isKnown() && part.getValue() == 1)
                .map(Map.Entry::getKey)
                .toList();
        return choices.size() == 1
                ? choices.getFirst().operands().stream()
                        .map(bound.minus(choices.getFirst())::plus)
                        .toList()
                : List.of(bound);
    }

    Expr count() {
        return end.minus(first);
    }

    Expr admits(Expr index) {
        Stream<Expr> above = floors.stream().filter(floor -> floor != first).map(floor -> floor.atMost(index));
        Stream<Expr> below = ceilings.stream().filter(ceiling -> ceiling != end).map(index::less);
        return Conditions.all(index.graph(), Stream.concat(above, below).toList());
    }
}
