package org.tailfold.bench;

import java.util.stream.LongStream;

/** The worst error among a case's sampled results, as a share of what the accuracy promises allow. */
final class Check {
    /** The distance between neighbouring f32 values, at most, relative to them. */
    static final double ULP = 0x1p-23;

    private double worst;

    /** Positions spread over an axis, with both its ends, where tails go wrong. */
    static long[] samples(long length, int count) {
        return LongStream.range(0, count)
                .map(sample -> sample * (length - 1) / (count - 1))
                .distinct()
                .toArray();
    }

    void expect(double actual, HostSum expected) {
        expect(actual, expected.value(), expected.f32Bound());
    }

    void expect(double actual, Bounded expected) {
        expect(actual, expected.value(), expected.error());
    }

    void expect(double actual, double expected, double bound) {
        boolean isSame = actual == expected || (Double.isNaN(actual) && Double.isNaN(expected));
        double share = isSame ? 0 : Math.abs(actual - expected) / bound;
        worst = Math.max(worst, Double.isNaN(share) ? Double.POSITIVE_INFINITY : share);
    }

    double worstShareOfBound() {
        return worst;
    }
}
