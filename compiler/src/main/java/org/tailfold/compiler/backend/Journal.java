package org.tailfold.compiler.backend;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.Optional;

/** What earlier runs of the same formula on the same inputs have finished. One thread uses it. */
public interface Journal {
    Journal NONE = new Journal() {
        @Override
        public Optional<MemorySegment> recall(String key) {
            return Optional.empty();
        }

        @Override
        public List<String> keysAfter(String prefix) {
            return List.of();
        }

        @Override
        public void record(String key, MemorySegment payload) {}
    };

    Optional<MemorySegment> recall(String key);

    /** What follows the prefix, in each key that starts with it. */
    List<String> keysAfter(String prefix);

    /** A record may be lost, or too large to keep. Its work is then done again. */
    void record(String key, MemorySegment payload);

    /** The number that the first run chose, so that later ones cut the work alike, on any device. */
    default long settle(String key, long proposed) {
        Optional<Long> known = recallNumber(key);
        if (known.isEmpty()) {
            record(key, MemorySegment.ofArray(new long[] {proposed}));
        }
        return known.orElse(proposed);
    }

    default Optional<Long> recallNumber(String key) {
        return recall(key)
                .filter(payload -> payload.byteSize() == Long.BYTES)
                .map(payload -> payload.get(ValueLayout.JAVA_LONG_UNALIGNED, 0));
    }

    /** Whether {@link #within} that part there is any record. */
    default boolean holds(String part) {
        return !keysAfter(part + "/").isEmpty();
    }

    /** For one part of a run, whose keys are its own. */
    default Journal within(String part) {
        Journal whole = this;
        return equals(NONE)
                ? NONE
                : new Journal() {
                    @Override
                    public Optional<MemorySegment> recall(String key) {
                        return whole.recall(part + "/" + key);
                    }

                    @Override
                    public List<String> keysAfter(String prefix) {
                        return whole.keysAfter(part + "/" + prefix);
                    }

                    @Override
                    public void record(String key, MemorySegment payload) {
                        whole.record(part + "/" + key, payload);
                    }
                };
    }
}
