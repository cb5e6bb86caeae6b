package org.tailfold.compiler.check;

import java.util.List;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;

/**
 * What a script computes, for given bindings.
 *
 * @param formula every statement but the finds; it may have no outputs
 * @param searches the finds that are outputs, also those that the {@link Resolver} has run
 * @param outputNames those of both, in the statements' order
 */
public record CheckedScript(Formula formula, List<Search> searches, List<String> outputNames, Derivation derivation) {
    public static CheckedScript of(Formula formula) {
        return new CheckedScript(
                formula,
                List.of(),
                formula.outputs().stream().map(Definition::name).toList(),
                Derivation.NONE);
    }

    public static CheckedScript of(Search search) {
        return new CheckedScript(
                new Formula(search.formula().inputs(), List.of()),
                List.of(search),
                List.of(search.name()),
                Derivation.NONE);
    }
}
