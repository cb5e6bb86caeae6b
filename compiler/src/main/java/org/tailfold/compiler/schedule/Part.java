package org.tailfold.compiler.schedule;

import java.util.Locale;

/** One digit of a position on an axis. Size 0 stands for all that the other parts leave. */
public record Part(Level level, long size) {
    public boolean isRest() {
        return size == 0;
    }

    @Override
    public String toString() {
        return level.name().toLowerCase(Locale.ROOT).replace('_', ' ') + (isRest() ? "" : " " + size);
    }
}
