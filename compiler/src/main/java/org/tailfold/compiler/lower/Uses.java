package org.tailfold.compiler.lower;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/** How often the text reads each definition, and which ones hold a reducer that uses their indices. */
final class Uses {
    private static final int MOST_SHORT_TERMS = 4;

    private final Map<Definition, Integer> readCounts = new HashMap<>();
    private final Set<Definition> reducing = new HashSet<>();
    private final Set<Definition> reducingLong = new HashSet<>();
    private final Set<Term.Shared> visited = new HashSet<>();

    Uses(Formula formula) {
        for (Definition definition : formula.definitions()) {
            visited.clear();
            visit(definition.body(), definition);
        }
    }

    int readCount(Definition definition) {
        return readCounts.getOrDefault(definition, 0);
    }

    boolean reduces(Definition definition) {
        return reducing.contains(definition);
    }

    /** Whether it holds more than one reducer of a few terms, such as a distance in space. */
    boolean reducesLong(Definition definition) {
        return reducingLong.contains(definition);
    }

    private static boolean isShort(Term.Reduce reduce) {
        Index index = reduce.indices().getFirst();
        return reduce.indices().size() == 1 && valueOf(index.bound()) - valueOf(index.first()) <= MOST_SHORT_TERMS;
    }

    /** NaN if it takes working out. */
    private static double valueOf(Term term) {
        return switch (term) {
            case Term.Literal literal -> literal.value().asDouble();
            case Term.Scalar scalar -> scalar.value().asDouble();
            default -> Double.NaN;
        };
    }

    private void visit(Term term, Definition within) {
        if (term instanceof Term.Shared shared && !visited.add(shared)) {
            return;
        }
        if (term instanceof Term.Reduce reduce) {
            if (!reducing.add(within) || !isShort(reduce)) {
                reducingLong.add(within);
            }
        } else if (term instanceof Term.Read read && read.array() instanceof Definition definition) {
            readCounts.merge(definition, 1, Integer::sum);
            if (reduces(definition)
                    && !definition.axes().isEmpty()
                    && !definition.isOutput()
                    && !(definition.body() instanceof Term.Recurrent)) {
                reducing.add(within);
                reducingLong.add(within);
            }
        }
        List<Term> valued = switch (term) {
            case Term.Has has -> has.read().subscripts();
            case Term.Derivative derivative -> List.of(derivative.value());
            default -> Terms.parts(term);
        };
        for (Term part : valued) {
            visit(part, within);
        }
    }
}
