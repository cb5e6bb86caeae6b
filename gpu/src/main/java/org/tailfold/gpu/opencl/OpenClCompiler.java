package org.tailfold.gpu.opencl;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.driver.Cleanup;
import org.tailfold.gpu.driver.CompilerThread;
import org.tailfold.gpu.driver.KernelCache;

/** Builds kernels for one device, from the disk cache if it can. Thread-safe. */
final class OpenClCompiler {
    private static final int PROGRAM_BINARY_SIZES = 0x1165;
    private static final int PROGRAM_BINARIES = 0x1166;
    private static final int PROGRAM_BUILD_LOG = 0x1183;

    private final OpenClDevice device;
    private final long context;
    private final String options;
    private final String keyPrefix;

    OpenClCompiler(OpenClDevice device, long context) {
        this.device = device;
        this.context = context;
        // Without -w, compilers count their warnings on the process's stderr.
        this.options = "-w -DNVIDIA_MAJOR=" + device.nvidiaMajor()
                + (device.roundsDivisionCorrectly() ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
        this.keyPrefix = String.join("\n", "opencl", device.identity(), options, "");
    }

    /** Returns a {@code cl_kernel}, which holds the only reference to its program. */
    long kernel(String source, String name) {
        return CompilerThread.call(() -> cachedOrBuilt(source, name));
    }

    private long cachedOrBuilt(String source, String name) {
        String key = keyPrefix + source;
        Optional<byte[]> cached = KernelCache.ofUser().read(key);
        if (cached.isPresent()) {
            try {
                return fromBinary(cached.get(), name);
            } catch (Problem refused) {
                // The source may fare better; if not, it reports the real trouble.
            }
        }
        return fromSource(source, name, key);
    }

    private long fromSource(String source, String name, String key) {
        try (Arena arena = Arena.ofConfined();
                Cleanup cleanup = new Cleanup()) {
            long sources = word(arena, arena.allocateFrom(source).address());
            long program = OpenClApi.create(OpenClApi.PROGRAM_FROM_SOURCE, context, 1, sources, 0);
            cleanup.add(() -> OpenClApi.call(OpenClApi.PROGRAM_RELEASE, program));
            build(program, arena);
            binary(program, arena).ifPresent(binary -> KernelCache.ofUser().write(key, binary));
            return kernelOf(program, name, arena);
        }
    }

    private long fromBinary(byte[] binary, String name) {
        try (Arena arena = Arena.ofConfined();
                Cleanup cleanup = new Cleanup()) {
            long devices = word(arena, device.handle());
            long sizes = word(arena, binary.length);
            long binaries = word(arena, arena.allocateFrom(JAVA_BYTE, binary).address());
            long program = OpenClApi.create(OpenClApi.PROGRAM_FROM_BINARY, context, 1, devices, sizes, binaries, 0);
            cleanup.add(() -> OpenClApi.call(OpenClApi.PROGRAM_RELEASE, program));
            build(program, arena);
            return kernelOf(program, name, arena);
        }
    }

    private void build(long program, Arena arena) {
        long optionText = arena.allocateFrom(options).address();
        int status = OpenClApi.PROGRAM_BUILD.status(program, 1, word(arena, device.handle()), optionText, 0, 0);
        if (status == OpenClApi.BUILD_FAILURE) {
            String log = OpenClApi.text(OpenClApi.PROGRAM_BUILD_INFO, program, device.handle(), PROGRAM_BUILD_LOG);
            throw new Problem(Problem.Kind.DEVICE_FAILURE, "OpenCL could not compile a kernel:\n" + log);
        }
        OpenClApi.check(OpenClApi.PROGRAM_BUILD, status);
    }

    private static long kernelOf(long program, String name, Arena arena) {
        return OpenClApi.create(
                OpenClApi.KERNEL_CREATE, program, arena.allocateFrom(name).address());
    }

    /** Empty if the driver gives none, which costs only a recompile. */
    private static Optional<byte[]> binary(long program, Arena arena) {
        try {
            long bytes = OpenClApi.number(OpenClApi.PROGRAM_INFO, program, PROGRAM_BINARY_SIZES);
            if (bytes == 0) {
                return Optional.empty();
            }
            MemorySegment binary = arena.allocate(bytes);
            OpenClApi.call(
                    OpenClApi.PROGRAM_INFO, program, PROGRAM_BINARIES, Long.BYTES, word(arena, binary.address()), 0);
            return Optional.of(binary.toArray(JAVA_BYTE));
        } catch (Problem withheld) {
            return Optional.empty();
        }
    }

    /** The address of a list of one. */
    private static long word(Arena arena, long value) {
        return arena.allocateFrom(JAVA_LONG, value).address();
    }
}
