package org.tailfold;

import java.util.List;

/** A formula that gives another's vector-Jacobian product, as automatic differentiation in reverse needs it. */
public final class Pullback {
    private final Program program;
    private final List<String> cotangents;

    Pullback(Program program, List<String> cotangents) {
        this.program = program;
        this.cotangents = List.copyOf(cotangents);
    }

    /** It takes the other's bindings and the cotangents. Its outputs are the gradients, in the order asked for. */
    public Program program() {
        return program;
    }

    /** The names of its new inputs. Each has the shape of its output. */
    public List<String> cotangents() {
        return cotangents;
    }
}
