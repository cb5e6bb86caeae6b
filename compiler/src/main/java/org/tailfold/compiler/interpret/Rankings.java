package org.tailfold.compiler.interpret;

import java.util.IdentityHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/** The latest sorted terms of each reducer that takes a rank, so that a sort does not take n² log n. */
final class Rankings {
    /** @param indices those from outside that the terms use */
    private record Latest(
            List<Term> indices,
            List<Value> values,
            @Nullable Ranking ranking) {}

    private final Evaluator evaluator;
    private final IdentityHashMap<Term.Reduce, Latest> latest = new IdentityHashMap<>();

    Rankings(Evaluator evaluator) {
        this.evaluator = evaluator;
    }

    Ranking of(Term.Reduce reduce) {
        Latest last = latest.computeIfAbsent(reduce, _ -> new Latest(indicesOf(reduce), List.of(), null));
        List<Value> values = last.indices.stream().map(evaluator::evaluate).toList();
        Ranking ranking = last.ranking;
        if (ranking == null || !values.equals(last.values)) {
            ranking = (Ranking) evaluator.accumulated(reduce);
            latest.put(reduce, new Latest(last.indices, values, ranking));
        }
        return ranking;
    }

    private static List<Term> indicesOf(Term.Reduce reduce) {
        Term terms = new Term.Reduce(
                Reduction.MEDIAN, reduce.indices(), reduce.filter(), reduce.terms(), reduce.type(), reduce.span());
        return Terms.freeIndices(terms).stream()
                .<Term>map(index -> new Term.IndexValue(index, reduce.span()))
                .toList();
    }
}
