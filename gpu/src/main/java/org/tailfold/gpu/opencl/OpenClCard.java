package org.tailfold.gpu.opencl;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.driver.Card;
import org.tailfold.gpu.driver.Cleanup;
import org.tailfold.gpu.driver.NativeFunction;

/** One OpenCL context and its in-order queue, with the memory and the kernels that they use. */
final class OpenClCard implements Card {
    private static final long CONTEXT_PLATFORM = 0x1084;
    private static final long QUEUE_PROFILING = 1 << 1;
    private static final long MEMORY_READ_WRITE = 1;
    private static final long MEMORY_ALLOCATE_ON_HOST = 1 << 4;
    private static final long MAP_READ_WRITE = 1 | 1 << 1;
    private static final int KERNEL_WORK_GROUP_SIZE = 0x11B0;
    private static final int PROFILING_START = 0x1282;
    private static final int PROFILING_END = 0x1283;

    private static final int WIDEST_PATTERN = 16;
    private static final long ZEROS =
            Arena.global().allocate(WIDEST_PATTERN, WIDEST_PATTERN).address();

    private final OpenClDevice device;
    private final long context;
    private final long queue;
    private final long copies;
    private final Cleanup cleanup;
    private final OpenClCompiler compiler;

    // What a call passes by pointer. Calls come one at a time, and the driver copies the values.
    private final Arena scratch = Arena.ofAuto();
    private final MemorySegment argument = scratch.allocate(JAVA_LONG);
    private final MemorySegment workSizes = scratch.allocate(JAVA_LONG, 2);
    private final MemorySegment event = scratch.allocate(JAVA_LONG);

    /** Profiling slows every launch, so timed work has a queue of its own. */
    private record Timing(long queue, List<Long> events) {}

    private @Nullable Timing timing;

    private OpenClCard(OpenClDevice device, long context, Cleanup cleanup) {
        this.device = device;
        this.context = context;
        this.queue = createQueue(context, device, 0, cleanup);
        this.copies = createQueue(context, device, 0, cleanup);
        this.cleanup = cleanup;
        this.compiler = new OpenClCompiler(device, context);
    }

    static OpenClCard open(OpenClDevice device) {
        Cleanup cleanup = new Cleanup();
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment properties = arena.allocateFrom(JAVA_LONG, CONTEXT_PLATFORM, device.platform(), 0);
            MemorySegment devices = arena.allocateFrom(JAVA_LONG, device.handle());
            long context = OpenClApi.create(OpenClApi.CONTEXT_CREATE, properties.address(), 1, devices.address(), 0, 0);
            cleanup.add(() -> OpenClApi.call(OpenClApi.CONTEXT_RELEASE, context));
            return new OpenClCard(device, context, cleanup);
        } catch (RuntimeException failure) {
            throw cleanup.after(failure);
        }
    }

    private static long createQueue(long context, OpenClDevice device, long properties, Cleanup cleanup) {
        long queue = OpenClApi.create(OpenClApi.QUEUE_CREATE, context, device.handle(), properties);
        cleanup.add(() -> OpenClApi.call(OpenClApi.QUEUE_RELEASE, queue));
        cleanup.add(() -> OpenClApi.call(OpenClApi.FINISH, queue));
        return queue;
    }

    @Override
    public Function compile(String source, String name, int bufferCount, List<Integer> scalarBytes) {
        int[] sizes = new int[bufferCount + scalarBytes.size()];
        for (int i = 0; i < sizes.length; i++) {
            sizes[i] = i < bufferCount ? Long.BYTES : scalarBytes.get(i - bufferCount);
        }
        long kernel = compiler.kernel(source, name);
        Cleanup onFailure = new Cleanup();
        onFailure.add(() -> OpenClApi.call(OpenClApi.KERNEL_RELEASE, kernel));
        try {
            long largest =
                    OpenClApi.number(OpenClApi.KERNEL_GROUP_INFO, kernel, device.handle(), KERNEL_WORK_GROUP_SIZE);
            return new OpenClFunction(kernel, (int) largest, sizes);
        } catch (RuntimeException failure) {
            throw onFailure.after(failure);
        }
    }

    @Override
    public long mostParameterBytes() {
        return device.mostParameterBytes();
    }

    @Override
    public long allocate(long bytes) {
        long buffer = OpenClApi.create(OpenClApi.BUFFER_CREATE, context, MEMORY_READ_WRITE, bytes, 0);
        Cleanup onFailure = new Cleanup();
        onFailure.add(() -> free(buffer));
        try {
            // Drivers put off allocating until first use; a lack of room is easier to handle now.
            clear(buffer, 1);
            finish();
            return buffer;
        } catch (RuntimeException failure) {
            throw onFailure.after(failure);
        }
    }

    @Override
    public void free(long handle) {
        OpenClApi.call(OpenClApi.BUFFER_RELEASE, handle);
    }

    /** OpenCL has no call that pins memory, but drivers pin a mapped buffer that they allocated on the host. */
    @Override
    public Pinned pin(long bytes, boolean isWriteOnly) {
        long flags = MEMORY_READ_WRITE | MEMORY_ALLOCATE_ON_HOST;
        long buffer = OpenClApi.create(OpenClApi.BUFFER_CREATE, context, flags, bytes, 0);
        cleanup.add(() -> free(buffer));
        long address = OpenClApi.create(OpenClApi.MAP, copies, buffer, 1, MAP_READ_WRITE, 0, bytes, 0, 0, 0);
        cleanup.add(() -> OpenClApi.call(OpenClApi.UNMAP, copies, buffer, address, 0, 0, 0));
        Pinned pinned = new OpenClPinned(NativeFunction.memoryAt(address, bytes));
        cleanup.add(pinned::await);
        return pinned;
    }

    /** A kernel may not use a buffer while it is mapped. */
    @Override
    public Optional<Mapped> map(long bytes) {
        return Optional.empty();
    }

    @Override
    public void checkBorrowed(long address, long bytes) {
        throw new Problem(Problem.Kind.INPUT, "a device pointer can be wrapped only on a CUDA device");
    }

    @Override
    public void clear(long handle, long bytes) {
        long pattern = Math.min(Long.lowestOneBit(bytes), WIDEST_PATTERN);
        enqueue(OpenClApi.FILL, handle, ZEROS, pattern, 0, bytes);
    }

    /** Both commands that can be timed take five arguments between the queue and the events. */
    private void enqueue(NativeFunction command, long a, long b, long c, long d, long e) {
        if (timing == null) {
            OpenClApi.call(command, queue, a, b, c, d, e, 0, 0, 0);
        } else {
            OpenClApi.call(command, timing.queue(), a, b, c, d, e, 0, 0, event.address());
            timing.events().add(event.get(JAVA_LONG, 0));
        }
    }

    @Override
    public void finish() {
        OpenClApi.call(OpenClApi.FINISH, queue);
    }

    /** A repeat's time is the sum of its commands' own, so the host's cost for each launch stays out of it. */
    @Override
    public double[] time(Runnable enqueue, int repeats) {
        finish();
        try (Cleanup afterwards = new Cleanup()) {
            long profiled = createQueue(context, device, QUEUE_PROFILING, afterwards);
            timeOnce(enqueue, profiled);
            double[] seconds = new double[repeats];
            for (int i = 0; i < repeats; i++) {
                seconds[i] = timeOnce(enqueue, profiled);
            }
            return seconds;
        }
    }

    private double timeOnce(Runnable enqueue, long profiled) {
        List<Long> events = new ArrayList<>();
        timing = new Timing(profiled, events);
        try {
            enqueue.run();
            OpenClApi.call(OpenClApi.FINISH, profiled);
            long nanoseconds = 0;
            for (long each : events) {
                nanoseconds += OpenClApi.number(OpenClApi.EVENT_PROFILE, each, PROFILING_END)
                        - OpenClApi.number(OpenClApi.EVENT_PROFILE, each, PROFILING_START);
            }
            return nanoseconds / 1e9;
        } finally {
            timing = null;
            events.forEach(each -> OpenClApi.call(OpenClApi.EVENT_RELEASE, each));
        }
    }

    @Override
    public void close() {
        cleanup.close();
    }

    private final class OpenClFunction implements Function {
        private final long kernel;
        private final int largestGroup;
        private final int[] argumentBytes;

        OpenClFunction(long kernel, int largestGroup, int[] argumentBytes) {
            this.kernel = kernel;
            this.largestGroup = largestGroup;
            this.argumentBytes = argumentBytes;
        }

        @Override
        public int largestGroup() {
            return largestGroup;
        }

        @Override
        public void launch(long groups, int groupSize, long[] arguments) {
            for (int i = 0; i < arguments.length; i++) {
                argument.set(JAVA_LONG, 0, arguments[i]);
                OpenClApi.call(OpenClApi.KERNEL_ARGUMENT, kernel, i, argumentBytes[i], argument.address());
            }
            workSizes.setAtIndex(JAVA_LONG, 0, groups * groupSize);
            workSizes.setAtIndex(JAVA_LONG, 1, groupSize);
            enqueue(OpenClApi.LAUNCH, kernel, 1, 0, workSizes.address(), workSizes.address() + Long.BYTES);
            // Or the kernel might not start until the copies that should overlap it are over.
            OpenClApi.call(OpenClApi.FLUSH, queue);
        }

        @Override
        public void unload() {
            OpenClApi.call(OpenClApi.KERNEL_RELEASE, kernel);
        }
    }

    private final class OpenClPinned implements Pinned {
        private final MemorySegment host;
        private final MemorySegment copied = scratch.allocate(JAVA_LONG);
        private boolean busy;

        OpenClPinned(MemorySegment host) {
            this.host = host;
        }

        @Override
        public MemorySegment host() {
            return host;
        }

        @Override
        public void send(long handle, long offset, long bytes) {
            start(OpenClApi.WRITE, handle, offset, bytes);
        }

        @Override
        public void fetch(long handle, long offset, long bytes) {
            start(OpenClApi.READ, handle, offset, bytes);
        }

        private void start(NativeFunction copy, long handle, long offset, long bytes) {
            OpenClApi.call(copy, copies, handle, 0, offset, bytes, host.address(), 0, 0, copied.address());
            busy = true;
            OpenClApi.call(OpenClApi.FLUSH, copies);
        }

        @Override
        public void await() {
            if (busy) {
                busy = false;
                try {
                    OpenClApi.call(OpenClApi.EVENT_WAIT, 1, copied.address());
                } finally {
                    OpenClApi.call(OpenClApi.EVENT_RELEASE, copied.get(JAVA_LONG, 0));
                }
            }
        }
    }
}
