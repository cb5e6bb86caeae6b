package org.tailfold;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.tailfold.compiler.data.Layout;

/** Copies between two views of one shape and type, with any strides, on the host or on a GPU. */
final class Copier {
    private static final long LARGEST_STAGE = 32 << 20;

    /** A transfer's fixed cost is worth about this many bytes, so gaps up to it are fetched rather than skipped. */
    private static final long LARGEST_GAP = 16 << 10;

    private Copier() {}

    /** The caller holds both buffers. */
    static void copy(Buffer from, Layout source, Buffer to, Layout target) {
        if (Layouts.isEmpty(source)) {
            return;
        }
        if (from instanceof Buffer.Host reader && to instanceof Buffer.Host writer) {
            copyOnHost(reader.segment(), source, writer.segment(), target);
        } else if (from instanceof Buffer.Host reader
                && to instanceof Buffer.Resident writer
                && isBlock(source, target)) {
            writer.device().heap().upload(span(reader.segment(), source), writer.memory(), firstByte(target));
        } else if (from instanceof Buffer.Resident reader
                && to instanceof Buffer.Host writer
                && isBlock(source, target)) {
            reader.device().heap().download(reader.memory(), firstByte(source), span(writer.segment(), target));
        } else if (to instanceof Buffer.Resident && !canStageForWriting(target)) {
            copyHalves(from, source, to, target, widestAxis(target));
        } else if (from instanceof Buffer.Resident && !canStageForReading(source)) {
            copyHalves(from, source, to, target, widestAxis(source));
        } else {
            copyThroughStage(from, source, to, target);
        }
    }

    private static boolean isBlock(Layout source, Layout target) {
        return Layouts.haveSameStrides(source, target) && Layouts.isDense(source);
    }

    private static boolean canStageForWriting(Layout target) {
        return Layouts.isDense(target) && target.denseBytes() <= LARGEST_STAGE;
    }

    private static boolean canStageForReading(Layout source) {
        long bytes = spanBytes(source);
        return bytes <= LARGEST_STAGE && bytes / LARGEST_GAP <= source.count();
    }

    private static int widestAxis(Layout layout) {
        return Layouts.axesByStride(layout).getLast();
    }

    private static void copyHalves(Buffer from, Layout source, Buffer to, Layout target, int axis) {
        long length = source.shape().get(axis);
        long half = length / 2;
        copy(from, Layouts.slice(source, axis, 0, half, 1), to, Layouts.slice(target, axis, 0, half, 1));
        copy(from, Layouts.slice(source, axis, half, length, 1), to, Layouts.slice(target, axis, half, length, 1));
    }

    private static void copyThroughStage(Buffer from, Layout source, Buffer to, Layout target) {
        try (Arena arena = Arena.ofConfined()) {
            if (from instanceof Buffer.Resident reader) {
                MemorySegment stage = arena.allocate(spanBytes(source));
                reader.device().heap().download(reader.memory(), firstByte(source), stage);
                Layout staged = Layouts.withOffset(source, source.offset() - Layouts.lowest(source));
                copy(Buffer.Host.borrowing(stage), staged, to, target);
            } else {
                Buffer stage = Buffer.Host.borrowing(arena.allocate(target.denseBytes()));
                Layout staged = Layouts.withOffset(target, 0);
                copy(from, source, stage, staged);
                copy(stage, staged, to, target);
            }
        }
    }

    private static void copyOnHost(MemorySegment from, Layout source, MemorySegment to, Layout target) {
        if (isBlock(source, target)) {
            span(to, target).copyFrom(span(from, source));
        } else {
            new Walk(from, source, to, target, Layouts.axesByStride(target).reversed())
                    .copy(0, source.offset(), target.offset());
        }
    }

    private static MemorySegment span(MemorySegment memory, Layout layout) {
        return memory.asSlice(firstByte(layout), spanBytes(layout));
    }

    private static long firstByte(Layout layout) {
        return Layouts.lowest(layout) * layout.element().bytes();
    }

    private static long spanBytes(Layout layout) {
        return (Layouts.highest(layout) - Layouts.lowest(layout) + 1)
                * layout.element().bytes();
    }

    /** Nested loops over the axes, outermost first. */
    private record Walk(MemorySegment from, Layout source, MemorySegment to, Layout target, List<Integer> axes) {
        void copy(int depth, long read, long write) {
            int axis = axes.get(depth);
            long length = source.shape().get(axis);
            long readStep = source.strides().get(axis);
            long writeStep = target.strides().get(axis);
            int bytes = source.element().bytes();
            if (depth + 1 < axes.size()) {
                for (long i = 0; i < length; i++) {
                    copy(depth + 1, read + i * readStep, write + i * writeStep);
                }
            } else if (readStep == 1 && writeStep == 1) {
                MemorySegment.copy(from, read * bytes, to, write * bytes, length * bytes);
            } else {
                for (long i = 0; i < length; i++) {
                    copyElement(bytes, read + i * readStep, write + i * writeStep);
                }
            }
        }

        private void copyElement(int bytes, long read, long write) {
            switch (bytes) {
                case 1 -> to.set(JAVA_BYTE, write, from.get(JAVA_BYTE, read));
                case 2 -> to.setAtIndex(JAVA_SHORT_UNALIGNED, write, from.getAtIndex(JAVA_SHORT_UNALIGNED, read));
                case 4 -> to.setAtIndex(JAVA_INT_UNALIGNED, write, from.getAtIndex(JAVA_INT_UNALIGNED, read));
                default -> to.setAtIndex(JAVA_LONG_UNALIGNED, write, from.getAtIndex(JAVA_LONG_UNALIGNED, read));
            }
        }
    }
}
