package org.tailfold.gpu.driver;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.tailfold.gpu.driver.Checks.GROUP;
import static org.tailfold.gpu.driver.Checks.add;
import static org.tailfold.gpu.driver.Checks.expect;
import static org.tailfold.gpu.driver.Checks.filled;
import static org.tailfold.gpu.driver.Checks.refused;
import static org.tailfold.gpu.driver.Checks.require;
import static org.tailfold.gpu.driver.Checks.thrown;
import static org.tailfold.gpu.driver.Checks.upload;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.tailfold.compiler.backend.DeviceMemory;
import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.cuda.Cuda;
import org.tailfold.gpu.opencl.OpenCl;

/**
 * What every {@link Gpu} must do. The JUnit tests run these checks; so does {@code DriverCheck cuda|opencl [N]}, which
 * needs no test library on the machine with the card, and adds the speeds.
 */
public final class DriverCheck {
    private final Supplier<Gpu> opener;

    public DriverCheck(Supplier<Gpu> opener) {
        this.opener = opener;
    }

    public static void main(String[] arguments) {
        if (arguments.length == 0 || !List.of("cuda", "opencl").contains(arguments[0])) {
            System.err.println("usage: DriverCheck cuda|opencl [N]");
            System.exit(2);
        }
        boolean cuda = arguments[0].equals("cuda");
        int number = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 0;
        Supplier<Gpu> opener = () -> cuda ? Cuda.open(number) : OpenCl.open(number);
        System.out.println(cuda ? Cuda.list() : OpenCl.list());
        int failures = 0;
        // This one stays open so that the driver does not tear its context down after each check.
        try (Gpu gpu = opener.get()) {
            System.out.println(gpu.limits());
            for (Map.Entry<String, Runnable> check :
                    new DriverCheck(opener).checks().entrySet()) {
                try {
                    check.getValue().run();
                    System.out.println("ok    " + check.getKey());
                } catch (RuntimeException | AssertionError failure) {
                    failures++;
                    System.out.println("FAIL  " + check.getKey());
                    failure.printStackTrace(System.out);
                }
            }
            DriverSpeed.print(gpu);
        }
        System.exit(failures == 0 ? 0 : 1);
    }

    /** By name. Each opens the device for itself. */
    public Map<String, Runnable> checks() {
        Map<String, Consumer<Gpu>> checks = new LinkedHashMap<>();
        checks.put("a kernel gets its buffers and scalars", DriverCheck::launches);
        checks.put("arithmetic is IEEE, and not contracted", DriverCheck::arithmetic);
        checks.put("copies of any size, offset and kind of segment", DriverCheck::copies);
        checks.put("offsets past 4 GiB, where a card has room", DriverCheck::farOffsets);
        checks.put("clear zeroes any length", DriverCheck::clears);
        checks.put("memory near the host follows the queue's order", DriverCheck::nearHost);
        checks.put("memory may be freed under queued work", DriverCheck::freeWhileQueued);
        checks.put("a pointer is wrapped only if it is valid", DriverCheck::wraps);
        checks.put("the device works after running out of memory", DriverCheck::outOfMemory);
        checks.put("the device works after a compile error", DriverCheck::compileError);
        checks.put("many virtual threads share the device", DriverCheck::virtualThreads);
        checks.put("timed work runs, and grows with its size", DriverCheck::timing);
        checks.put("misuse is an exception", this::misuse);
        Map<String, Runnable> runnable = new LinkedHashMap<>();
        checks.forEach((name, check) -> runnable.put(name, () -> {
            try (Gpu gpu = opener.get()) {
                check.accept(gpu);
            }
        }));
        return runnable;
    }

    private static void launches(Gpu gpu) {
        try (GpuKernel kernel = CheckKernels.affine(gpu)) {
            long[] values = LongStream.range(0, 100_003).toArray();
            DeviceMemory in = upload(gpu, values);
            DeviceMemory out = gpu.allocate(in.bytes());
            int group = kernel.largestGroup();
            long[] scalars = {values.length, -3, 1L << 40};
            gpu.launch(kernel, Math.ceilDiv(values.length, group), group, new DeviceMemory[] {out, in}, scalars);
            expect(gpu, out, LongStream.of(values).map(v -> v * -3 + (1L << 40)).toArray());
        }
    }

    private static void arithmetic(Gpu gpu) {
        SplittableRandom random = new SplittableRandom(1);
        float[] in = new float[3 * 4096];
        float[] expected = new float[in.length];
        for (int i = 0; i < in.length; i += 3) {
            float a = (float) random.nextDouble(1, 2) * (i % 2 == 0 ? 1 : 0x1p-135f);
            float b = (float) random.nextDouble(1, 2);
            System.arraycopy(new float[] {a, b, -a}, 0, in, i, 3);
            System.arraycopy(new float[] {a * b - a, a / b, (float) Math.sqrt(a)}, 0, expected, i, 3);
        }
        DeviceMemory[] buffers = {gpu.allocate(4L * in.length), gpu.allocate(4L * in.length)};
        gpu.upload(MemorySegment.ofArray(in), buffers[1], 0);
        GpuKernel kernel = CheckKernels.compile(gpu, CheckKernels.ARITHMETIC, "arithmetic", 2, List.of());
        gpu.launch(kernel, in.length / 3 / GROUP, GROUP, buffers, new long[0]);
        float[] actual = new float[in.length];
        gpu.download(buffers[0], 0, MemorySegment.ofArray(actual));
        int wrong = Arrays.mismatch(expected, actual);
        require(wrong < 0, "result " + wrong + " differs; by threes they are a * b + c, a / b and sqrt(a)");
    }

    private static void copies(Gpu gpu) {
        for (int size : new int[] {0, 1, 4097, 1 << 20, (1 << 20) + 1, (9 << 20) + 5, (67 << 20) + 3}) {
            byte[] bytes = new byte[size];
            new SplittableRandom(size).nextBytes(bytes);
            MemorySegment heap = MemorySegment.ofArray(bytes);
            try (Arena confined = Arena.ofConfined();
                    Arena shared = Arena.ofShared();
                    DeviceMemory memory = gpu.allocate(size + 7L)) {
                MemorySegment floats = MemorySegment.ofArray(new float[size / 4 + 2]);
                MemorySegment from = heap.asReadOnly();
                for (MemorySegment to :
                        List.of(confined.allocate(size), mapped(size, shared), floats.asSlice(1, size))) {
                    gpu.clear(memory);
                    gpu.upload(from, memory, 7);
                    gpu.download(memory, 7, to);
                    require(to.mismatch(heap) < 0, size + " bytes changed on their way to " + to);
                    from = to;
                }
            }
        }
    }

    private static MemorySegment mapped(long bytes, Arena arena) {
        try {
            Path file = Files.createTempFile("tailfold", ".bin");
            try (FileChannel channel = FileChannel.open(
                    file, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE)) {
                return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void farOffsets(Gpu gpu) {
        boolean roomy = gpu.facts().peakIsKnown() || gpu.limits().units() > 64;
        long bytes = roomy && gpu.limits().largestAllocation() > 6L << 30 ? (4L << 30) + 64 : 1 << 20;
        DeviceMemory memory = gpu.allocate(bytes);
        long[] last = {42};
        gpu.upload(MemorySegment.ofArray(last), memory, bytes - 8);
        gpu.upload(MemorySegment.ofArray(new long[8]), memory, 0);
        gpu.download(memory, bytes - 8, MemorySegment.ofArray(last));
        require(last[0] == 42, "the last word is " + last[0]);
        gpu.clear(memory);
        gpu.download(memory, bytes - 8, MemorySegment.ofArray(last));
        require(last[0] == 0, "the last word was not cleared");
    }

    private static void clears(Gpu gpu) {
        for (int size : new int[] {0, 1, 6, 1000, 4096, 100_001}) {
            MemorySegment host = MemorySegment.ofArray(new byte[size]).fill((byte) 1);
            try (DeviceMemory memory = gpu.allocate(size)) {
                gpu.upload(host, memory, 0);
                gpu.clear(memory);
                gpu.download(memory, 0, host);
                require(Arrays.equals(host.toArray(JAVA_BYTE), new byte[size]), size + " bytes were not cleared");
            }
        }
    }

    private static void nearHost(Gpu gpu) {
        GpuKernel kernel = CheckKernels.affine(gpu);
        List<DeviceMemory> pieces = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            DeviceMemory piece = gpu.allocateNearHost(2000);
            require(piece.address() % 256 == 0, "a piece is not aligned");
            gpu.clear(piece);
            add(gpu, kernel, piece, 99);
            gpu.clear(piece);
            add(gpu, kernel, piece, i);
            pieces.add(piece);
        }
        for (int i = 0; i < pieces.size(); i++) {
            expect(gpu, pieces.get(i), filled(250, i));
        }
        add(gpu, kernel, pieces.getFirst(), 1);
        gpu.upload(MemorySegment.ofArray(filled(250, 5)), pieces.getFirst(), 0);
        expect(gpu, pieces.getFirst(), filled(250, 5));
        require(gpu.allocateNearHost(1 << 20).bytes() == 1 << 20, "a large piece has the wrong size");
    }

    private static void freeWhileQueued(Gpu gpu) {
        DeviceMemory out = gpu.allocate(8 << 18);
        try (GpuKernel kernel = CheckKernels.affine(gpu);
                DeviceMemory in = upload(gpu, filled(1 << 18, 3))) {
            gpu.launch(kernel, (1 << 18) / GROUP, GROUP, new DeviceMemory[] {out, in}, new long[] {1 << 18, 2, 0});
            in.close();
            expect(gpu, upload(gpu, filled(1 << 18, 9)), filled(1 << 18, 9));
        }
        expect(gpu, out, filled(1 << 18, 6));
    }

    private static void wraps(Gpu gpu) {
        DeviceMemory owner = upload(gpu, new long[] {1, 2, 3});
        if (gpu.limits().language() == GpuLimits.Language.CUDA) {
            try (DeviceMemory tail = gpu.wrap(owner.address() + 8, 16)) {
                add(gpu, CheckKernels.affine(gpu), tail, 10);
            }
            expect(gpu, owner, new long[] {1, 12, 13});
        }
        refused(Problem.Kind.INPUT, () -> gpu.wrap(owner.address(), 1L << 40));
        refused(Problem.Kind.INPUT, () -> gpu.wrap(0, 8));
        try (Arena arena = Arena.ofConfined()) {
            refused(Problem.Kind.INPUT, () -> gpu.wrap(arena.allocate(8).address(), 8));
        }
    }

    private static void outOfMemory(Gpu gpu) {
        refused(Problem.Kind.MEMORY, () -> gpu.allocate(Long.MAX_VALUE));
        gpu.allocate(1 << 20).close();
        // A context takes some of its card's memory, so on CUDA it is the driver that refuses this.
        long margin = gpu.limits().language() == GpuLimits.Language.CUDA ? -4 << 20 : 1;
        refused(Problem.Kind.MEMORY, () -> gpu.allocate(gpu.facts().memoryBytes() + margin));
        launches(gpu);
    }

    private static void compileError(Gpu gpu) {
        Runnable compile =
                () -> CheckKernels.compile(gpu, "KERNEL broken() { unheardOf = 1; }", "broken", 0, List.of());
        String message =
                String.valueOf(refused(Problem.Kind.DEVICE_FAILURE, compile).getMessage());
        require(message.contains("unheardOf"), "the compiler's log is not in: " + message);
        refused(Problem.Kind.DEVICE_FAILURE, () -> CheckKernels.compile(gpu, CheckKernels.AFFINE, "no", 0, List.of()));
        launches(gpu);
    }

    private static void virtualThreads(Gpu gpu) {
        GpuKernel common = CheckKernels.affine(gpu);
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            IntStream.range(0, 32)
                    .mapToObj(id -> CompletableFuture.runAsync(
                            () -> accumulate(gpu, id % 8 == 0 ? CheckKernels.affine(gpu) : common, id), threads))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    private static void accumulate(Gpu gpu, GpuKernel kernel, long step) {
        try (DeviceMemory memory = step % 2 == 0 ? gpu.allocate(800) : gpu.allocateNearHost(800)) {
            gpu.clear(memory);
            for (int round = 1; round <= 20; round++) {
                add(gpu, kernel, memory, step);
                // Parking lets the thread wake on another carrier.
                LockSupport.parkNanos(1000);
                expect(gpu, memory, filled(100, round * step));
            }
            if (step % 8 == 1) {
                require(gpu.time(() -> add(gpu, kernel, memory, 0), 1) >= 0, "time ran backwards");
            }
        }
    }

    private static void timing(Gpu gpu) {
        GpuKernel kernel = CheckKernels.affine(gpu);
        DeviceMemory counter = upload(gpu, new long[1]);
        DeviceMemory flag = gpu.allocateNearHost(8);
        DeviceMemory large = gpu.allocate(64 << 20);
        double brief = gpu.time(() -> add(gpu, kernel, counter, 1), 5);
        expect(gpu, counter, new long[] {6});
        Runnable work = () -> {
            gpu.clear(flag);
            add(gpu, kernel, flag, 7);
            gpu.clear(large);
            add(gpu, kernel, large, 1);
        };
        double longer = gpu.time(work, 3);
        expect(gpu, flag, new long[] {7});
        require(brief > 0 && brief < longer && longer < 10, "the times are " + brief + " and " + longer);
        thrown(IllegalStateException.class, () -> gpu.time(gpu::finish, 1));
        launches(gpu);
    }

    private void misuse(Gpu gpu) {
        GpuKernel kernel = CheckKernels.affine(gpu);
        DeviceMemory memory = gpu.allocate(4 << 20);
        DeviceMemory[] both = {memory, memory};
        MemorySegment word = MemorySegment.ofArray(new long[1]);
        thrown(IndexOutOfBoundsException.class, () -> gpu.upload(word, memory, memory.bytes() - 7));
        thrown(IndexOutOfBoundsException.class, () -> gpu.download(memory, -1, word));
        thrown(IllegalArgumentException.class, () -> gpu.launch(kernel, 1, GROUP, both, new long[2]));
        thrown(IllegalArgumentException.class, () -> gpu.launch(kernel, 1L << 32, GROUP, both, new long[3]));
        thrown(IllegalArgumentException.class, () -> gpu.launch(kernel, 1, 1 << 20, both, new long[3]));
        MemorySegment host;
        try (Arena arena = Arena.ofConfined()) {
            host = arena.allocate(memory.bytes());
            thrown(IllegalArgumentException.class, () -> gpu.download(memory, 0, host.asReadOnly()));
            CompletableFuture.runAsync(() -> thrown(WrongThreadException.class, () -> gpu.upload(host, memory, 0)))
                    .join();
        }
        thrown(IllegalStateException.class, () -> gpu.download(memory, 0, host));
        try (Gpu other = opener.get()) {
            thrown(IllegalArgumentException.class, () -> other.clear(memory));
        }
        launches(gpu);
        kernel.close();
        thrown(IllegalStateException.class, () -> gpu.launch(kernel, 1, GROUP, both, new long[3]));
        memory.close();
        thrown(IllegalStateException.class, () -> gpu.clear(memory));
        DeviceMemory survivor = gpu.allocateNearHost(8);
        gpu.close();
        thrown(IllegalStateException.class, () -> gpu.download(survivor, 0, word));
        survivor.close();
    }
}
