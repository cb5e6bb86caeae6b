package org.tailfold.gpu.driver;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.DeviceMemory;
import org.tailfold.compiler.error.Problem;

/**
 * Makes a {@link Card} safe to use: it checks arguments and lifetimes, so that misuse is an exception and never reaches
 * the driver, and adds the pool and the staged copies. One lock covers all but compiling. That costs little, since the
 * queue runs one thing at a time anyway, and it keeps waiting virtual threads off their carriers.
 */
public final class ManagedGpu implements Gpu {
    private final Card card;
    private final DeviceFacts facts;
    private final GpuLimits limits;
    private final MemoryPool pool;
    private final MappedSlabs slabs;
    private final QueueOrder order;
    private final Set<ManagedKernel> kernels = ConcurrentHashMap.newKeySet();

    /** Fair, so that a long run's stream of launches does not starve a short one. */
    private final ReentrantLock queue = new ReentrantLock(true);

    private final Turn turn = queue::unlock;

    /** Compiles share it; closing takes it alone. */
    private final ReadWriteLock compiling = new ReentrantReadWriteLock();

    private volatile boolean closed;

    private boolean timing;
    private int openBlocks;

    /** What a leak would raise. */
    public record Holdings(int openBlocks, long pooledBytes, int kernels) {}

    public ManagedGpu(Card card, DeviceFacts facts, GpuLimits limits) {
        this.card = card;
        this.facts = facts;
        this.limits = limits.loweredForTests();
        this.pool = new MemoryPool(card, facts.memoryBytes(), this.limits.largestAllocation());
        this.slabs = new MappedSlabs(card);
        this.order = new QueueOrder(card, pool);
    }

    @Override
    public DeviceFacts facts() {
        return facts;
    }

    @Override
    public GpuLimits limits() {
        return limits;
    }

    public Holdings holdings() {
        try (Turn _ = takeTurn()) {
            return new Holdings(openBlocks, pool.heldBytes(), kernels.size());
        }
    }

    @Override
    public GpuKernel compile(String source, String name, int bufferCount, List<Integer> scalarBytes) {
        Parameters parameters = new Parameters(bufferCount, scalarBytes);
        compiling.readLock().lock();
        try {
            requireOpen();
            Card.Function function;
            try {
                function = card.compile(source, name, bufferCount, scalarBytes);
            } catch (Problem problem) {
                trimOrThrow(problem);
                function = card.compile(source, name, bufferCount, scalarBytes);
            }
            ManagedKernel kernel = new ManagedKernel(this, function, parameters);
            kernels.add(kernel);
            return kernel;
        } catch (Problem problem) {
            throw parameters.blamed(problem, card, facts.name());
        } finally {
            compiling.readLock().unlock();
        }
    }

    @Override
    public void launch(GpuKernel kernel, long groups, int groupSize, DeviceMemory[] buffers, long[] scalars) {
        try (Turn _ = takeTurn()) {
            requireOpen();
            ManagedKernel own = own(kernel);
            own.parameters.check(buffers.length, scalars.length);
            own.checkGrid(groups, groupSize);
            long[] arguments = new long[buffers.length + scalars.length];
            for (int i = 0; i < buffers.length; i++) {
                arguments[i] = ManagedMemory.of(this, buffers[i]).handle;
                order.use(arguments[i]);
            }
            System.arraycopy(scalars, 0, arguments, buffers.length, scalars.length);
            if (groups == 0) {
                return;
            }
            order.beforeWork();
            try {
                own.function.launch(groups, groupSize, arguments);
            } catch (Problem problem) {
                trimOrThrow(own.parameters.blamed(problem, card, facts.name()));
                own.function.launch(groups, groupSize, arguments);
            }
        }
    }

    @Override
    public void clear(DeviceMemory memory) {
        try (Turn _ = takeTurn()) {
            requireOpen();
            ManagedMemory own = ManagedMemory.of(this, memory);
            if (own.host != null && !order.hasWork() && !timing) {
                own.host.fill((byte) 0);
            } else if (own.bytes() > 0) {
                order.beforeWork();
                order.use(own.handle);
                card.clear(own.handle, own.bytes());
            }
        }
    }

    @Override
    public void finish() {
        try (Turn _ = takeTurn()) {
            requireReady();
            order.awaitWork();
        }
    }

    @Override
    public void endRun() {
        try (Turn _ = takeTurn()) {
            if (!order.mayRunAhead()) {
                finish();
            }
        }
    }

    @Override
    public DeviceMemory allocate(long bytes) {
        requireSize(bytes);
        try (Turn _ = takeTurn()) {
            requireReady();
            MemoryPool.Block block = pool.take(bytes);
            return opened(block.handle(), bytes, null, () -> pool.giveBack(block));
        }
    }

    @Override
    public void keepWithin(long bytes) {
        try (Turn _ = takeTurn()) {
            pool.keepWithin(bytes);
        }
    }

    @Override
    public DeviceMemory allocateNearHost(long bytes) {
        requireSize(bytes);
        try (Turn _ = takeTurn()) {
            requireReady();
            Optional<Card.Mapped> mapped = slabs.take(bytes);
            if (mapped.isEmpty()) {
                return allocate(bytes);
            }
            Card.Mapped piece = mapped.get();
            return opened(piece.address(), bytes, piece.host().asSlice(0, bytes), () -> slabs.giveBack(piece));
        }
    }

    @Override
    public DeviceMemory wrap(long address, long bytes) {
        requireSize(bytes);
        try (Turn _ = takeTurn()) {
            requireOpen();
            card.checkBorrowed(address, bytes);
            return opened(address, bytes, null, () -> {});
        }
    }

    @Override
    public void upload(MemorySegment from, DeviceMemory to, long toOffset) {
        upload(from, to, toOffset, false);
    }

    @Override
    public void send(MemorySegment from, DeviceMemory to, long toOffset) {
        upload(from, to, toOffset, true);
    }

    private void upload(MemorySegment from, DeviceMemory to, long toOffset, boolean mayQueue) {
        try (Turn _ = takeTurn()) {
            requireReady();
            ManagedMemory own = ManagedMemory.of(this, to);
            Objects.checkFromIndexSize(toOffset, from.byteSize(), own.bytes());
            if (own.host != null) {
                order.awaitWork();
                MemorySegment.copy(from, 0, own.host, toOffset, from.byteSize());
            } else if (from.byteSize() > 0) {
                order.upload(from, own.handle, toOffset);
                if (!mayQueue) {
                    order.awaitCopies();
                }
            }
        }
    }

    @Override
    public void download(DeviceMemory from, long fromOffset, MemorySegment to) {
        try (Turn _ = takeTurn()) {
            requireReady();
            ManagedMemory own = ManagedMemory.of(this, from);
            Objects.checkFromIndexSize(fromOffset, to.byteSize(), own.bytes());
            if (own.host != null) {
                order.awaitWork();
                MemorySegment.copy(own.host, fromOffset, to, 0, to.byteSize());
            } else if (to.byteSize() > 0) {
                order.download(own.handle, fromOffset, to);
            }
        }
    }

    @Override
    public double time(Runnable enqueue, int repeats) {
        if (repeats < 1) {
            throw new IllegalArgumentException("cannot time " + repeats + " repeats");
        }
        double[] seconds;
        try (Turn _ = takeTurn()) {
            requireReady();
            order.awaitWork();
            order.awaitCopies();
            timing = true;
            try {
                seconds = card.time(enqueue, repeats);
            } finally {
                timing = false;
            }
        }
        Arrays.sort(seconds);
        return (seconds[(repeats - 1) / 2] + seconds[repeats / 2]) / 2;
    }

    @Override
    public boolean isTiming() {
        return queue.isHeldByCurrentThread() && timing;
    }

    @Override
    public void close() {
        try (Turn _ = takeTurn()) {
            if (closed) {
                return;
            }
            requireReady();
            closed = true;
        }
        compiling.writeLock().lock();
        try (Cleanup cleanup = new Cleanup()) {
            cleanup.add(card::close);
            pool.drainInto(cleanup);
            kernels.forEach(kernel -> cleanup.add(kernel.function::unload));
            kernels.clear();
            cleanup.add(card::finish);
            cleanup.add(order::awaitCopies);
        } finally {
            compiling.writeLock().unlock();
        }
    }

    void free(ManagedMemory memory) {
        try (Turn _ = takeTurn()) {
            if (!closed && !memory.isReleased()) {
                requireReady();
                openBlocks--;
                memory.release();
            }
        }
    }

    void unload(ManagedKernel kernel) {
        try (Turn _ = takeTurn()) {
            if (!closed && kernels.contains(kernel)) {
                finish();
                kernels.remove(kernel);
                kernel.function.unload();
            }
        }
    }

    private ManagedMemory opened(long handle, long bytes, @Nullable MemorySegment host, Runnable release) {
        openBlocks++;
        return new ManagedMemory(this, handle, bytes, host, release);
    }

    /** A hold on the queue's lock. */
    private interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    private Turn takeTurn() {
        queue.lock();
        return turn;
    }

    private void trimOrThrow(Problem problem) {
        try (Turn _ = takeTurn()) {
            pool.trimOrThrow(problem);
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException(facts.name() + " is closed");
        }
    }

    private void requireReady() {
        requireOpen();
        if (timing) {
            throw new IllegalStateException("timed work may only launch and clear");
        }
    }

    private static void requireSize(long bytes) {
        if (bytes < 0) {
            throw new IllegalArgumentException("a negative size: " + bytes);
        }
    }

    private ManagedKernel own(GpuKernel kernel) {
        if (!(kernel instanceof ManagedKernel own) || !kernels.contains(own)) {
            throw new IllegalStateException("the kernel is closed, or belongs to another device");
        }
        return own;
    }
}
