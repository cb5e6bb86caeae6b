package org.tailfold;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Value;

/** The programs that an engine checked and planned most recently. Kernels are cached apart, by the back ends. */
final class PlanCache {
    static final int CAPACITY = 256;

    private record Key(Signature signature, Map<String, Value> scalars) {}

    private final SequencedMap<Key, CheckedProgram> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final Map<Signature, Key> latest = new HashMap<>();

    /** The one that was checked last, for any {@linkplain CheckedProgram#scalars scalars}. */
    synchronized @Nullable CheckedProgram latest(Signature signature) {
        Key key = latest.get(signature);
        return key == null ? null : entries.get(key);
    }

    @Nullable
    CheckedProgram get(Call call) {
        CheckedProgram any = latest(call.signature());
        return any == null
                ? null
                : get(call.signature(), call.scalars(any.scalars().keySet()));
    }

    synchronized @Nullable CheckedProgram get(Signature signature, Map<String, Value> scalars) {
        return entries.get(new Key(signature, scalars));
    }

    synchronized void put(Signature signature, CheckedProgram program) {
        Key key = new Key(signature, program.scalars());
        entries.put(key, program);
        latest.put(signature, key);
        if (entries.size() > CAPACITY) {
            Key oldest = Objects.requireNonNull(entries.pollFirstEntry()).getKey();
            latest.remove(oldest.signature, oldest);
        }
    }
}
