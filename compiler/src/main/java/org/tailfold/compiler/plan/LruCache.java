package org.tailfold.compiler.plan;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import java.util.function.Supplier;

/** Keeps the values that were used last. Safe for several threads. */
public final class LruCache<K, V> {
    private final int capacity;
    private final SequencedMap<K, V> values = new LinkedHashMap<>(16, 0.75f, true);

    public LruCache(int capacity) {
        this.capacity = capacity;
    }

    /** A missing value is made outside the lock; of two made at once, the first stays. */
    public V get(K key, Supplier<V> maker) {
        synchronized (values) {
            V known = values.get(key);
            if (known != null) {
                return known;
            }
        }
        V made = maker.get();
        synchronized (values) {
            V first = values.putIfAbsent(key, made);
            if (values.size() > capacity) {
                values.pollFirstEntry();
            }
            return first == null ? made : first;
        }
    }
}
