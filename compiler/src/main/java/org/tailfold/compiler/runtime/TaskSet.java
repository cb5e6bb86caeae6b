package org.tailfold.compiler.runtime;

import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Task;

/** A node of a {@link TaskGraph}: numbered tasks that do not depend on each other. One thread at a time uses it. */
public interface TaskSet {
    /** By their numbers, the arrays that its tasks read. It depends on the sets that write them. */
    default Set<Integer> reads() {
        return Set.of();
    }

    /**
     * Takes up what earlier runs have left, and says whether anything remains to do.
     *
     * @param wanted the arrays that unfinished sets read
     */
    default boolean resume(Set<Integer> wanted) {
        return true;
    }

    /** Its time, in proportion to the other sets'. */
    default double weight() {
        return 1;
    }

    Task first();

    /** What follows a task that went as far as a row; null at the end. */
    @Nullable
    Task next(Task task, long end);

    /** The part of the set's work that a task does as far as a row. */
    double share(Task task, long end);

    /** Null unless an earlier run has done it. */
    @Nullable
    Found recall(Task task);

    void record(Task task, Found found);

    /** Is given every task's result, recalled or not, and says whether to go on. */
    default boolean take(Task task, Found found) {
        return true;
    }

    /** It is asked once, when the sets before it are done. */
    Placement placement();

    /** Called at its end, with the arrays that later sets read. */
    default void release(Set<Integer> wanted) {}
}
