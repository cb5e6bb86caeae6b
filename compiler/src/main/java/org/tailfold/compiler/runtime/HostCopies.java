package org.tailfold.compiler.runtime;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;

/** Moves boxes between the host's strided arrays and a machine's dense windows. */
public final class HostCopies {
    /** A strided box passes through a packed copy of about this size at a time. */
    private static final long PACKED_BYTES = 16 << 20;

    private HostCopies() {}

    /** A layout with no gaps, whose axes lie in the same order in memory. */
    public static Layout dense(Layout layout) {
        Long[] strides = new Long[layout.rank()];
        long stride = 1;
        for (int axis : slowestFirst(layout).reversed()) {
            strides[axis] = stride;
            stride = Layout.saturatedProduct(stride, layout.shape().get(axis));
        }
        return new Layout(layout.element(), layout.shape(), List.of(strides), 0);
    }

    /** The byte at which an array starts, or null if it has gaps. */
    public static @Nullable Long contiguousStart(Layout layout) {
        Layout dense = dense(layout);
        boolean isDense = IntStream.range(0, layout.rank())
                .allMatch(axis -> layout.shape().get(axis) == 1
                        || layout.strides().get(axis).equals(dense.strides().get(axis)));
        return isDense ? layout.offset() * layout.element().bytes() : null;
    }

    /** What is done with each packed piece of a window. */
    public interface PieceAction {
        /** The box is relative to the window, in which the piece starts at that byte. */
        void accept(Box box, HostArray piece, long windowOffset);
    }

    /** Cuts a dense window along its slowest axis, and lends one buffer for each piece in turn. */
    public static void forEachPiece(Layout window, PieceAction action) {
        int slowest = slowestFirst(window).stream()
                .filter(axis -> window.shape().get(axis) > 1)
                .findFirst()
                .orElse(-1);
        long length = slowest < 0 ? 1 : window.shape().get(slowest);
        long sliceBytes = window.denseBytes() / length;
        long slices = Math.clamp(PACKED_BYTES / sliceBytes, 1, length);
        try (Arena arena = Arena.ofShared()) {
            MemorySegment memory = arena.allocate(slices * sliceBytes, 64);
            for (long first = 0; first < length; first += slices) {
                List<Long> origin = new ArrayList<>(Collections.nCopies(window.rank(), 0L));
                List<Long> shape = new ArrayList<>(window.shape());
                if (slowest >= 0) {
                    origin.set(slowest, first);
                    shape.set(slowest, Math.min(slices, length - first));
                }
                Layout layout = new Layout(window.element(), shape, window.strides(), 0);
                action.accept(
                        new Box(origin, shape),
                        new HostArray(memory.asSlice(0, layout.denseBytes()), layout),
                        first * sliceBytes);
            }
        }
    }

    /** Between arrays of one shape and element. */
    public static void copy(HostArray from, HostArray to) {
        List<Integer> order = slowestFirst(to.layout()).stream()
                .filter(axis -> to.layout().shape().get(axis) > 1)
                .toList();
        copy(from, from.layout().offset(), to, to.layout().offset(), order);
    }

    private static void copy(HostArray from, long source, HostArray to, long target, List<Integer> axes) {
        int bytes = to.layout().element().bytes();
        long length = axes.isEmpty() ? 1 : to.layout().shape().get(axes.getFirst());
        long sourceStride = axes.isEmpty() ? 1 : from.layout().strides().get(axes.getFirst());
        long targetStride = axes.isEmpty() ? 1 : to.layout().strides().get(axes.getFirst());
        if (axes.size() > 1) {
            for (long at = 0; at < length; at++) {
                copy(from, source + at * sourceStride, to, target + at * targetStride, axes.subList(1, axes.size()));
            }
            return;
        }
        long run = sourceStride == 1 && targetStride == 1 ? length : 1;
        for (long at = 0; at < length; at += run) {
            MemorySegment.copy(
                    from.memory(),
                    (source + at * sourceStride) * bytes,
                    to.memory(),
                    (target + at * targetStride) * bytes,
                    run * bytes);
        }
    }

    private static List<Integer> slowestFirst(Layout layout) {
        return IntStream.range(0, layout.rank())
                .boxed()
                .sorted(Comparator.comparingLong(
                        (Integer axis) -> -Math.abs(layout.strides().get(axis))))
                .toList();
    }
}
