package org.tailfold;

import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.tailfold.compiler.error.Problem;

/** The bytes of tensors that an engine has allocated in one memory, against its limit there. */
final class MemoryBudget {
    private static final String[] UNITS = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};

    private final String place;
    private final long limit;
    private final String origin;
    private final Set<Lease> leases = ConcurrentHashMap.newKeySet();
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

    /** The collector does not feel memory outside the heap, so it is asked for dropped tensors before a refusal. */
    void reserve(String what, long bytes) {
        requireWithinLimit(what, bytes);
        if (!tryToReserve(bytes)) {
            System.gc();
            endDroppedLeases();
            reserveOrFail(what, bytes);
        }
    }

    /** For bytes that are reserved. When it ends, they are freed and released. */
    Lease lease(long bytes, Runnable free) {
        Lease lease = new Lease(ended -> {
            try {
                free.run();
            } finally {
                release(bytes);
                leases.remove(ended);
            }
        });
        leases.add(lease);
        return lease;
    }

    void endDroppedLeases() {
        leases.forEach(Lease::endIfDropped);
    }

    private synchronized boolean tryToReserve(long bytes) {
        boolean fits = bytes <= limit - used;
        used += fits ? bytes : 0;
        return fits;
    }

    private synchronized void reserveOrFail(String what, long bytes) {
        if (!tryToReserve(bytes)) {
            throw new Problem(
                    Problem.Kind.MEMORY,
                    what + " is too large: it needs " + inWords(bytes) + ", and open tensors and results hold "
                            + inWords(used) + " of the memory limit of " + inWords(limit) + " on " + place + origin);
        }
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
