package org.tailfold;

import java.util.Locale;
import org.tailfold.compiler.error.Problem;

/** The bytes of tensors that an engine has allocated in one memory, against its limit there. */
final class MemoryBudget {
    private static final String[] UNITS = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    private final String place;
    private final long limit;
    private final String origin;
    private long used;

    /** @param origin follows the limit in messages, where no option set it */
    MemoryBudget(String place, long limit, String origin) {
        this.origin = origin;
        this.place = place;
        this.limit = limit;
    }

    long limit() {
        return limit;
    }

    /** Fails if the bytes could not be had even with nothing else allocated. */
    void requireWithinLimit(String what, long bytes) {
        if (bytes > limit) {
            throw new Problem(
                    Problem.Kind.MEMORY,
                    what + " is too large: it needs " + inWords(bytes) + ", and the memory limit on " + place + " is "
                            + inWords(limit) + origin);
        }
    }

    synchronized void reserve(String what, long bytes) {
        requireWithinLimit(what, bytes);
        if (bytes > limit - used) {
            throw new Problem(
                    Problem.Kind.MEMORY,
                    what + " is too large: it needs " + inWords(bytes) + ", and open tensors and results hold "
                            + inWords(used) + " of the memory limit of " + inWords(limit) + " on " + place + origin);
        }
        used += bytes;
    }

    synchronized void release(long bytes) {
        used -= bytes;
    }

    static String inWords(long bytes) {
        if (bytes < 1024) {
            return bytes + " bytes";
        }
        int unit = (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        String size = String.format(Locale.ROOT, "%.1f %s", bytes / (double) (1L << (10 * unit)), UNITS[unit - 1]);
        return bytes == Long.MAX_VALUE ? "over " + size : size;
    }
}
