package org.tailfold.compiler.backend;

/** One device, ready for the tiles of one round. One thread at a time uses it, and after an exception only closes it. */
public interface Hand extends AutoCloseable {
    Found run(Tile tile, Monitor monitor);

    @Override
    default void close() {}
}
