package org.tailfold.gpu.driver;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import org.tailfold.compiler.backend.DeviceMemory;

/** Prints what a driver's transfers, launches and compiles cost. Each figure is a median. */
final class DriverSpeed {
    private DriverSpeed() {}

    static void print(Gpu gpu) {
        long largest = Math.min(1L << 30, gpu.limits().largestAllocation() / 4) & -4;
        for (long bytes : new long[] {6 << 20, largest}) {
            try (Arena arena = Arena.ofConfined()) {
                transfers(gpu, "native", arena.allocate(bytes));
            }
            transfers(gpu, "heap", MemorySegment.ofArray(new float[(int) (bytes / 4)]));
        }
        String fresh = "KERNEL empty(GLOBAL int *unused) {} // " + System.nanoTime();
        Runnable compile =
                () -> CheckKernels.compile(gpu, fresh, "empty", 1, List.of()).close();
        System.out.printf(
                "compile %.1f ms, again from the disk cache %.1f ms%n",
                1e3 * median(compile, 1), 1e3 * median(compile, 5));
        try (GpuKernel empty = CheckKernels.compile(gpu, fresh, "empty", 1, List.of());
                DeviceMemory word = gpu.allocate(8)) {
            DeviceMemory[] buffers = {word};
            long[] scalars = {};
            MemorySegment host = MemorySegment.ofArray(new long[1]);
            Runnable launch = () -> gpu.launch(empty, 1, 1, buffers, scalars);
            latency("empty launch and wait", () -> {
                launch.run();
                gpu.finish();
            });
            latency("upload of 8 bytes", () -> gpu.upload(host, word, 0));
            latency("download of 8 bytes", () -> gpu.download(word, 0, host));
            System.out.printf("empty kernel, timed on the device: %.2f us%n", 1e6 * gpu.time(launch, 101));
        }
    }

    private static void transfers(Gpu gpu, String kind, MemorySegment host) {
        try (DeviceMemory memory = gpu.allocate(host.byteSize())) {
            double gigabytes = host.byteSize() / 1e9;
            double up = gigabytes / median(() -> gpu.upload(host, memory, 0), 7);
            double down = gigabytes / median(() -> gpu.download(memory, 0, host), 7);
            System.out.printf(
                    "%d MiB, %s: upload %.1f GB/s, download %.1f GB/s%n", host.byteSize() >> 20, kind, up, down);
        }
    }

    private static void latency(String what, Runnable action) {
        double cold = median(action, 200);
        System.out.printf("%s: %.1f us, at first %.1f%n", what, 1e6 * median(action, 30_000), 1e6 * cold);
    }

    private static double median(Runnable action, int repeats) {
        long[] nanoseconds = new long[repeats];
        for (int i = 0; i < repeats; i++) {
            long start = System.nanoTime();
            action.run();
            nanoseconds[i] = System.nanoTime() - start;
        }
        Arrays.sort(nanoseconds);
        return nanoseconds[repeats / 2] / 1e9;
    }
}
