package org.tailfold;

import org.tailfold.compiler.data.Layout;

/**
 * Finds tensors that may share an element. The exact question is a knapsack problem, so this proves the usual cases
 * apart (other memory, other ranges, other columns) and takes anything else for an overlap.
 */
final class Overlap {
    private Overlap() {}

    /** Whether two positions of one tensor may be the same element. */
    static boolean within(Layout layout) {
        if (layout.rank() == 0 || Layouts.isEmpty(layout)) {
            return false;
        }
        long covered = 0;
        for (int axis : Layouts.axesByStride(layout)) {
            if (Math.abs(layout.strides().get(axis)) <= covered) {
                return true;
            }
            covered += Math.abs(Layouts.reach(layout, axis));
        }
        return false;
    }

    static boolean between(Tensor a, Tensor b) {
        if (Layouts.isEmpty(a.layout()) || Layouts.isEmpty(b.layout()) || !shareAddresses(a.buffer(), b.buffer())) {
            return false;
        }
        Footprint first = new Footprint(address(a.buffer()), a.layout());
        Footprint second = new Footprint(address(b.buffer()), b.layout());
        return first.start() < second.end()
                && second.start() < first.end()
                && !first.interleaves(second)
                && !second.interleaves(first);
    }

    private static boolean shareAddresses(Buffer a, Buffer b) {
        if (a instanceof Buffer.Host first && b instanceof Buffer.Host second) {
            return first.segment().asOverlappingSlice(second.segment()).isPresent();
        }
        boolean bothResident = a instanceof Buffer.Resident && b instanceof Buffer.Resident;
        return a == b || (bothResident && address(a) != 0 && address(b) != 0);
    }

    private static long address(Buffer buffer) {
        return switch (buffer) {
            case Buffer.Host host -> host.segment().address();
            case Buffer.Resident resident -> resident.memory().address();
        };
    }

    /** The bytes that a tensor touches. */
    private record Footprint(long base, Layout layout) {
        long start() {
            return base + Layouts.lowest(layout) * size();
        }

        long end() {
            return base + (Layouts.highest(layout) + 1) * size();
        }

        /** Whether the two keep to different parts of each period, for one of this one's strides as the period. */
        boolean interleaves(Footprint other) {
            for (int axis : Layouts.axesByStride(layout)) {
                long period = Math.abs(layout.strides().get(axis)) * size();
                if (period > 0) {
                    long distance = Math.floorMod(other.start() - start(), period);
                    if (widthWithin(period) <= distance && distance + other.widthWithin(period) <= period) {
                        return true;
                    }
                }
            }
            return false;
        }

        private long widthWithin(long period) {
            long width = size();
            for (int axis = 0; axis < layout.rank(); axis++) {
                if (layout.strides().get(axis) * size() % period != 0) {
                    width += Math.abs(Layouts.reach(layout, axis)) * size();
                }
            }
            return width;
        }

        private long size() {
            return layout.element().bytes();
        }
    }
}
