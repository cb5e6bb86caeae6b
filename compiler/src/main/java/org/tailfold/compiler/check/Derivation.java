package org.tailfold.compiler.check;

import java.util.List;
import java.util.Set;
import org.tailfold.compiler.formula.Array;
import org.tailfold.compiler.formula.DeepStack;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Terms;

/**
 * What the {@code grad}s of a formula come to.
 *
 * @param statements those that hold a {@code grad}, and the {@code let}s that they need, in order
 * @param realParts the arrays that stand for the real part of a complex one, and the complex inputs
 * @param names all those of the formula
 */
public record Derivation(
        List<Definition> statements, Set<Array> realParts, Set<Definition> imaginaryParts, Set<String> names) {
    static final Derivation NONE = new Derivation(List.of(), Set.of(), Set.of(), Set.of());

    /** In the language itself, a statement to a line. It reads the formula's other statements by their names. */
    public String text() {
        int depth = Terms.depth(new Formula(List.of(), statements));
        return DeepStack.call(depth, () -> new FormulaText(this).statements());
    }
}
