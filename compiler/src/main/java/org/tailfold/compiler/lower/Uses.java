package org.tailfold.compiler.lower;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Term;

/** How often the text reads each definition, and which ones hold a reducer that uses their indices. */
final class Uses {
    private final Map<Definition, Integer> readCounts = new HashMap<>();
    private final Set<Definition> reducing = new HashSet<>();

    Uses(Formula formula) {
        formula.definitions().forEach(definition -> visit(definition.body(), definition));
    }

    int readCount(Definition definition) {
        return readCounts.getOrDefault(definition, 0);
    }

    boolean reduces(Definition definition) {
        return reducing.contains(definition);
    }

    private void visit(Term term, Definition within) {
        List<Term> parts = switch (term) {
            case Term.Literal _, Term.Scalar _, Term.IndexValue _ -> List.of();
            case Term.Has has -> has.read().subscripts();
            case Term.OrElse orElse -> List.of(orElse.read(), orElse.fallback());
            case Term.Convert convert -> List.of(convert.operand());
            case Term.Apply apply -> apply.operands();
            case Term.Where where -> List.of(where.test(), where.ifTrue(), where.ifFalse());
            case Term.Read read -> {
                if (read.array() instanceof Definition definition) {
                    readCounts.merge(definition, 1, Integer::sum);
                    if (reduces(definition) && !definition.axes().isEmpty() && !definition.isOutput()) {
                        reducing.add(within);
                    }
                }
                yield read.subscripts();
            }
            case Term.Reduce reduce -> {
                reducing.add(within);
                yield Stream.concat(Stream.of(reduce.filter()), reduce.bodies().stream())
                        .toList();
            }
        };
        for (Term part : parts) {
            visit(part, within);
        }
    }
}
