package org.tailfold.compiler.interpret;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.tailfold.compiler.formula.Definition;

/**
 * The elements of definitions that were read most recently. Each definition has its own share, so that a pass over a
 * large one does not push out the costly elements of a small one.
 */
final class Memo<V> {
    private static final int ELEMENTS = 1 << 19;
    private static final int SMALLEST_SHARE = 64;

    private final Map<Definition, LinkedHashMap<Key, V>> tables = new HashMap<>();

    V get(Definition definition, long[] indices, Supplier<V> compute) {
        LinkedHashMap<Key, V> table = tables.computeIfAbsent(definition, _ -> new LinkedHashMap<>(16, 0.75f, true));
        Key key = new Key(indices);
        V value = table.get(key);
        if (value == null) {
            value = compute.get();
            table.put(key, value);
            while (table.size() > Math.max(SMALLEST_SHARE, ELEMENTS / tables.size())) {
                table.pollFirstEntry();
            }
        }
        return value;
    }

    private static final class Key {
        private final long[] indices;

        Key(long[] indices) {
            this.indices = indices;
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Key key && Arrays.equals(indices, key.indices);
        }

        /** The usual multiplier of 31 would pile a matrix's rows on top of each other. */
        @Override
        public int hashCode() {
            long hash = 0;
            for (long index : indices) {
                hash = hash * 0x9E3779B97F4A7C15L + index;
            }
            return Long.hashCode(hash);
        }
    }
}
