package org.tailfold.compiler.backend;

import java.io.Serializable;
import java.util.Map;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;

/** Work whose tasks may run in any order, with all that a device needs to cut it as the leader has. */
public sealed interface Job extends Serializable {
    Settings settings();

    /** Its arrays are the formula's inputs, its outputs, and then what phases pass to later ones. */
    record OfPhase(Formula formula, Settings settings, long storageBytes, Map<Integer, Long> tasksOfStages, int phase)
            implements Job {}

    /**
     * Its arrays are the search's inputs.
     *
     * @param columns the leading indices, which are all that a hit reports
     * @param order says what the passes and the rows mean
     */
    record OfSearch(Search search, int columns, Settings settings, long mostTabled, String order) implements Job {}
}
