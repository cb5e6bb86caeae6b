package org.tailfold.compiler.runtime;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Iterator;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;

/** An array as runs of bytes, for another process. */
public final class Packing {
    private static final int CHUNK_BYTES = 16 << 20;

    private static final int MOST_GROWTH = 4;

    private Packing() {}

    /** Passes on the array's memory as it is, or if that is mostly gaps, only the elements. */
    public static void pack(HostArray array, Consumer<byte[]> chunks) {
        try (Arena arena = Arena.ofConfined()) {
            long bytes = bytesSent(array.layout());
            MemorySegment sent = keepsLayout(array.layout()) ? array.memory() : arena.allocate(bytes);
            if (!keepsLayout(array.layout())) {
                HostCopies.copy(array, new HostArray(sent, HostCopies.dense(array.layout())));
            }
            for (long at = 0; at < bytes; at += CHUNK_BYTES) {
                chunks.accept(
                        sent.asSlice(at, Math.min(CHUNK_BYTES, bytes - at)).toArray(ValueLayout.JAVA_BYTE));
            }
        }
    }

    /** Storage that stands in for the array with this layout. */
    public static Storage unpack(Layout layout, Iterator<byte[]> chunks, Arena arena) {
        MemorySegment sent = arena.allocate(bytesSent(layout), 64);
        for (long at = 0; chunks.hasNext(); ) {
            MemorySegment chunk = MemorySegment.ofArray(chunks.next());
            sent.asSlice(at).copyFrom(chunk);
            at += chunk.byteSize();
        }
        Layout dense = HostCopies.dense(layout);
        return keepsLayout(layout)
                ? new Storage.Host(sent)
                : new Storage.From((box, into) -> HostCopies.copy(new HostArray(sent, dense.slice(box)), into));
    }

    private static long bytesSent(Layout layout) {
        return keepsLayout(layout) ? bytesToLastElement(layout) : layout.denseBytes();
    }

    /** Kernels can then read it in place, where they would need a copy for each task. */
    private static boolean keepsLayout(Layout layout) {
        return bytesToLastElement(layout) / MOST_GROWTH <= layout.denseBytes();
    }

    private static long bytesToLastElement(Layout layout) {
        long last = layout.offset()
                + IntStream.range(0, layout.rank())
                        .mapToLong(axis -> Math.max(
                                0,
                                (layout.shape().get(axis) - 1)
                                        * layout.strides().get(axis)))
                        .sum();
        return layout.count() == 0 ? 0 : (last + 1) * layout.element().bytes();
    }
}
