package org.tailfold.compiler.formula;

import java.io.Serializable;
import java.util.List;

/**
 * A checked program.
 *
 * @param inputs the arrays that it reads; an input's {@link Input#number} is its place here
 * @param definitions its statements in order, each reading only earlier ones. A complex statement is two of the same
 *     name: its real part, and then its imaginary part
 */
public record Formula(List<Input> inputs, List<Definition> definitions) implements Serializable {
    public Formula {
        inputs = List.copyOf(inputs);
        definitions = List.copyOf(definitions);
    }

    public List<Definition> outputs() {
        return definitions.stream().filter(Definition::isOutput).toList();
    }
}
