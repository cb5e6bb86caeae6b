package org.tailfold.compiler.crew;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Iterator;
import java.util.Objects;
import java.util.function.Consumer;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.plan.HostCopies;

/** An array as runs of bytes, for another process. */
public final class Packing {
    private static final int CHUNK_BYTES = 16 << 20;

    private Packing() {}

    /** Passes on the elements with no gaps, in the order in which they are stored. */
    public static void pack(HostArray array, Consumer<byte[]> chunks) {
        Layout dense = HostCopies.dense(array.layout());
        long bytes = dense.denseBytes();
        if (bytes == 0) {
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            Long start = HostCopies.contiguousStart(array.layout());
            MemorySegment packed =
                    start == null ? arena.allocate(bytes) : array.memory().asSlice(start, bytes);
            if (start == null) {
                HostCopies.copy(array, new HostArray(packed, dense));
            }
            for (long at = 0; at < bytes; at += CHUNK_BYTES) {
                chunks.accept(
                        packed.asSlice(at, Math.min(CHUNK_BYTES, bytes - at)).toArray(ValueLayout.JAVA_BYTE));
            }
        }
    }

    /** Storage that stands in for the array with this layout. */
    public static Storage unpack(Layout layout, Iterator<byte[]> chunks, Arena arena) {
        Layout dense = HostCopies.dense(layout);
        MemorySegment packed = arena.allocate(dense.denseBytes(), 64);
        for (long at = 0; chunks.hasNext(); ) {
            MemorySegment chunk = MemorySegment.ofArray(chunks.next());
            packed.asSlice(at).copyFrom(chunk);
            at += chunk.byteSize();
        }
        return Objects.equals(HostCopies.contiguousStart(layout), 0L)
                ? new Storage.Host(packed)
                : new Storage.From((box, into) -> HostCopies.copy(new HostArray(packed, dense.slice(box)), into));
    }
}
