package org.tailfold;

import java.util.LinkedHashMap;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/** The programs that an engine checked and planned most recently. Kernels are cached apart, by the back ends. */
final class PlanCache {
    static final int CAPACITY = 256;

    private final SequencedMap<Signature, CheckedProgram> entries = new LinkedHashMap<>(16, 0.75f, true);

    synchronized @Nullable CheckedProgram get(Signature signature) {
        return entries.get(signature);
    }

    synchronized void put(Signature signature, CheckedProgram program) {
        entries.put(signature, program);
        if (entries.size() > CAPACITY) {
            entries.pollFirstEntry();
        }
    }
}
