package org.tailfold.agreement;

/** A range that depends on no index. */
record Range(long start, long step, long count) {
    static Range ofLength(long length) {
        return new Range(0, 1, length);
    }

    long last() {
        return start + (count - 1) * step;
    }
}
