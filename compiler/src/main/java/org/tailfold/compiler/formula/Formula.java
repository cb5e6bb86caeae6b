package org.tailfold.compiler.formula;

import java.util.List;

/**
 * A checked program.
 *
 * @param inputs the arrays that it reads; an input's {@link Input#number} is its place here
 * @param definitions its statements in order, each reading only earlier ones
 */
public record Formula(List<Input> inputs, List<Definition> definitions) {
    public List<Definition> outputs() {
        return definitions.stream().filter(Definition::isOutput).toList();
    }
}
