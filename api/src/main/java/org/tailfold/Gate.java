package org.tailfold;

/** Counts the users of something that can be closed, so that it is freed only once they have left. */
final class Gate {
    private final String name;
    private int users;
    private volatile boolean closed;
    private boolean freed;

    Gate(String name) {
        this.name = name;
    }

    synchronized void enter() {
        requireOpen();
        users++;
    }

    synchronized void leave() {
        if (--users == 0 && closed) {
            notifyAll();
        }
    }

    boolean isClosed() {
        return closed;
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the " + name + " is closed");
        }
    }

    /** Admits nobody more, waits for the users, and frees once. Every caller returns only when that is done. */
    synchronized void close(Runnable free) {
        closed = true;
        boolean interrupted = false;
        while (users > 0) {
            try {
                wait();
            } catch (InterruptedException e) {
                // Returning now would let the caller free memory that a kernel still uses.
                interrupted = true;
            }
        }
        try {
            if (!freed) {
                freed = true;
                free.run();
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
