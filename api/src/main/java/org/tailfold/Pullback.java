package org.tailfold;

import java.util.List;

/**
 * A formula that gives another's vector-Jacobian product, as automatic differentiation in reverse needs it.
 *
 * @param program takes the other's bindings and the cotangents. Its outputs are the gradients, in the order asked for
 * @param cotangents the names of its new inputs. Each has the shape of its output
 */
public record Pullback(Program program, List<String> cotangents) {
    public Pullback {
        cotangents = List.copyOf(cotangents);
    }
}
