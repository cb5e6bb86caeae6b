package org.tailfold.compiler.group;

import java.util.List;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.stage.Accumulation;

/** A way to add a grouped stage's terms into some tables, which then merge in order. */
public interface HistogramStrategy {
    long tables();

    /** Whether the same entry of neighbouring tables should be neighbours in memory. */
    boolean interleaves();

    /** What an entry holds. */
    default List<Reducer.Slot> slots(Accumulation folds) {
        return folds.stateSlots();
    }

    Kernel kernel(Tables tables);

    /** A sentence for people. */
    String reason();
}
