package org.tailfold.compiler.backend;

/** One device, ready for the tasks of one job. One thread at a time uses it, and after an exception only closes it. */
public interface Worker extends AutoCloseable {
    Found run(Task task, Monitor monitor);

    @Override
    default void close() {}
}
