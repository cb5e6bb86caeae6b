package org.tailfold.compiler.lower;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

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
        if (term instanceof Term.Reduce) {
            reducing.add(within);
        } else if (term instanceof Term.Read read && read.array() instanceof Definition definition) {
            readCounts.merge(definition, 1, Integer::sum);
            if (reduces(definition) && !definition.axes().isEmpty() && !definition.isOutput()) {
                reducing.add(within);
            }
        }
        for (Term part : term instanceof Term.Has has ? has.read().subscripts() : Terms.parts(term)) {
            visit(part, within);
        }
    }
}
