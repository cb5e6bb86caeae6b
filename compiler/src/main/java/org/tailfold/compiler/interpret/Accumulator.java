package org.tailfold.compiler.interpret;

import org.tailfold.compiler.data.Value;

/** One run of a reducer. None stops early, so an error in any term is reported. */
public interface Accumulator {
    /** Takes the values of the reducer's bodies, and the value of its last index. */
    void add(long index, Value[] bodies);

    Value result();
}
