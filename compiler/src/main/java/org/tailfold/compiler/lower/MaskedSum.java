package org.tailfold.compiler.lower;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;

/**
 * A sum whose masks have become part of its filter, where they can be a range or a group.
 *
 * @param dropsNan whether a term that the masks leave out was NaN, as 0 times an infinity is
 */
record MaskedSum(Expr filter, Expr term, Expr dropsNan) {
    static Optional<MaskedSum> of(Loops loops, Expr filter, Expr term) {
        Map<Expr, Expr> masks = Masks.of(term);
        if (masks.isEmpty()) {
            return Optional.empty();
        }
        // A read that gives 0 outside its array is as quick as it can be.
        Walk.loads(List.of(term)).forEach(load -> masks.keySet().removeAll(Conditions.conjuncts(load.operand(0))));
        masks.keySet().removeIf(test -> !loops.mayPrune(test));
        return masks.values().stream()
                .distinct()
                .flatMap(isNan -> of(
                        loops,
                        filter,
                        term,
                        masks.keySet().stream()
                                .filter(test -> masks.get(test) == isNan)
                                .toList(),
                        isNan)
                        .stream())
                .findFirst();
    }

    private static Optional<MaskedSum> of(Loops loops, Expr filter, Expr term, List<Expr> tests, Expr isNan) {
        Expr mask = Conditions.all(term.graph(), tests);
        Expr kept = Masks.given(tests, term);
        if (kept == term) {
            return Optional.empty();
        }
        if (isNan.isFalse()) {
            return Optional.of(new MaskedSum(filter.and(mask), kept, isNan));
        }
        // The NaNs among all terms must be counted, which is quick only if many outputs share that count.
        Expr spoilt = filter.and(isNan);
        boolean isShared = mask.variables().stream()
                .anyMatch(index ->
                        !spoilt.uses(index) && !loops.areUsedBy(term.graph().of(index)));
        return isShared && loops.prunes(filter.and(mask), kept)
                ? Optional.of(new MaskedSum(
                        filter.and(mask), kept, loops.count(spoilt.and(mask)).less(loops.count(spoilt))))
                : Optional.empty();
    }
}
