package org.tailfold.bench;

import java.util.stream.IntStream;

/** The host's counts of the distances between points of the unit cube, in bins of 0.01. */
final class PairHistogram {
    private static final int BINS = 200;

    private final long[] counts = new long[BINS];

    /** The pairs that rounding may move into a bin, or out of it. */
    private final long[] doubtful = new long[BINS];

    static PairHistogram of(HostArray points, int count) {
        return IntStream.range(0, count)
                .parallel()
                .collect(PairHistogram::new, (part, i) -> part.addPairs(points, i), PairHistogram::add);
    }

    Bounded bin(int bin) {
        return new Bounded((double) counts[bin], (double) doubtful[bin]);
    }

    /** A point is at 0 from itself, and each other pair counts in both orders. */
    private void addPairs(HostArray points, int i) {
        counts[0]++;
        for (int j = 0; j < i; j++) {
            Bounded scaled = points.distance2(i, points, j).sqrt().times(Bounded.exact(100));
            counts[(int) scaled.value()] += 2;
            int low = (int) (scaled.value() - scaled.error());
            int high = (int) (scaled.value() + scaled.error());
            if (low != high) {
                doubtful[low] += 2;
                doubtful[high] += 2;
            }
        }
    }

    private void add(PairHistogram other) {
        for (int bin = 0; bin < BINS; bin++) {
            counts[bin] += other.counts[bin];
            doubtful[bin] += other.doubtful[bin];
        }
    }
}
