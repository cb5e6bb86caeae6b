package org.tailfold.compiler.backend;

import java.util.List;
import java.util.function.Consumer;

/** A planned {@code find}. It may run many times, and on several threads at once. */
public interface Searcher {
    /**
     * Passes every hit's index values on, once each and in no fixed order. After an exception, nothing touches the
     * inputs any more.
     *
     * @param hits is called on this thread, with whole rows one after another
     */
    void run(List<Storage> inputs, Consumer<long[]> hits, Journal journal, Monitor monitor);

    /** The plan and its reasons, for people. */
    String explain();

    /** The program after each of the compiler's passes, for people. */
    default String passes() {
        return "";
    }

    /** The kernels' text. */
    String source();

    Executable.Work work();
}
