package org.tailfold.gpu.opencl;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.driver.NativeFunction;
import org.tailfold.gpu.driver.NativeLibrary;

/** The loader's functions, all of them in OpenCL 1.2, and the three shapes that its calls take. */
final class OpenClApi {
    static final NativeLibrary LIBRARY = load();

    static final NativeFunction PLATFORMS = LIBRARY.function("clGetPlatformIDs");
    static final NativeFunction PLATFORM_INFO = LIBRARY.function("clGetPlatformInfo");
    static final NativeFunction DEVICES = LIBRARY.function("clGetDeviceIDs");
    static final NativeFunction DEVICE_INFO = LIBRARY.function("clGetDeviceInfo");
    static final NativeFunction CONTEXT_CREATE = LIBRARY.function("clCreateContext");
    static final NativeFunction CONTEXT_RELEASE = LIBRARY.function("clReleaseContext");
    static final NativeFunction QUEUE_CREATE = LIBRARY.function("clCreateCommandQueue");
    static final NativeFunction QUEUE_RELEASE = LIBRARY.function("clReleaseCommandQueue");
    static final NativeFunction FLUSH = LIBRARY.function("clFlush");
    static final NativeFunction FINISH = LIBRARY.function("clFinish");
    static final NativeFunction BUFFER_CREATE = LIBRARY.function("clCreateBuffer");
    static final NativeFunction BUFFER_RELEASE = LIBRARY.function("clReleaseMemObject");
    static final NativeFunction MAP = LIBRARY.function("clEnqueueMapBuffer");
    static final NativeFunction UNMAP = LIBRARY.function("clEnqueueUnmapMemObject");
    static final NativeFunction WRITE = LIBRARY.function("clEnqueueWriteBuffer");
    static final NativeFunction READ = LIBRARY.function("clEnqueueReadBuffer");
    static final NativeFunction FILL = LIBRARY.function("clEnqueueFillBuffer");
    static final NativeFunction PROGRAM_FROM_SOURCE = LIBRARY.function("clCreateProgramWithSource");
    static final NativeFunction PROGRAM_FROM_BINARY = LIBRARY.function("clCreateProgramWithBinary");
    static final NativeFunction PROGRAM_BUILD = LIBRARY.function("clBuildProgram");
    static final NativeFunction PROGRAM_INFO = LIBRARY.function("clGetProgramInfo");
    static final NativeFunction PROGRAM_BUILD_INFO = LIBRARY.function("clGetProgramBuildInfo");
    static final NativeFunction PROGRAM_RELEASE = LIBRARY.function("clReleaseProgram");
    static final NativeFunction KERNEL_CREATE = LIBRARY.function("clCreateKernel");
    static final NativeFunction KERNEL_GROUP_INFO = LIBRARY.function("clGetKernelWorkGroupInfo");
    static final NativeFunction KERNEL_ARGUMENT = LIBRARY.function("clSetKernelArg");
    static final NativeFunction KERNEL_RELEASE = LIBRARY.function("clReleaseKernel");
    static final NativeFunction LAUNCH = LIBRARY.function("clEnqueueNDRangeKernel");
    static final NativeFunction EVENT_WAIT = LIBRARY.function("clWaitForEvents");
    static final NativeFunction EVENT_PROFILE = LIBRARY.function("clGetEventProfilingInfo");
    static final NativeFunction EVENT_RELEASE = LIBRARY.function("clReleaseEvent");

    static final int SUCCESS = 0;
    static final int ALLOCATION_FAILURE = -4;
    static final int OUT_OF_RESOURCES = -5;
    static final int OUT_OF_HOST_MEMORY = -6;
    static final int BUILD_FAILURE = -11;

    private OpenClApi() {}

    private static NativeLibrary load() {
        if (NativeLibrary.ON_WINDOWS) {
            return NativeLibrary.load("OpenCL.dll");
        }
        return NativeLibrary.ON_MAC
                ? NativeLibrary.load("/System/Library/Frameworks/OpenCL.framework/OpenCL")
                : NativeLibrary.load("libOpenCL.so.1", "libOpenCL.so");
    }

    /** Calls a function that returns its status. */
    static void call(NativeFunction function, long... arguments) {
        check(function, function.status(arguments));
    }

    /** Calls a function that returns a new object, and writes its status through a last parameter. */
    static long create(NativeFunction function, long... leading) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(JAVA_INT);
            long created = function.call(followedBy(leading, status.address()));
            check(function, status.get(JAVA_INT, 0));
            return created;
        }
    }

    /** Calls a {@code clGet...Info} function for a number of up to 64 bits, or for the first of a list of them. */
    static long number(NativeFunction function, long... leading) {
        try (Arena arena = Arena.ofConfined()) {
            return info(arena, function, leading).get(JAVA_LONG, 0);
        }
    }

    /** Calls a {@code clGet...Info} function for a structure of 32-bit fields. */
    static int[] integers(NativeFunction function, long... leading) {
        try (Arena arena = Arena.ofConfined()) {
            return info(arena, function, leading).toArray(JAVA_INT);
        }
    }

    /** Calls a {@code clGet...Info} function for a string. */
    static String text(NativeFunction function, long... leading) {
        try (Arena arena = Arena.ofConfined()) {
            return info(arena, function, leading).getString(0).strip();
        }
    }

    /** The answer, with a word of zeros after it. */
    private static MemorySegment info(Arena arena, NativeFunction function, long... leading) {
        MemorySegment size = arena.allocate(JAVA_LONG);
        call(function, followedBy(leading, 0, 0, size.address()));
        long bytes = size.get(JAVA_LONG, 0);
        MemorySegment value = arena.allocate(bytes + Long.BYTES, Long.BYTES);
        if (bytes > 0) {
            call(function, followedBy(leading, bytes, value.address(), 0));
        }
        return value;
    }

    static long[] followedBy(long[] leading, long... trailing) {
        long[] all = Arrays.copyOf(leading, leading.length + trailing.length);
        System.arraycopy(trailing, 0, all, leading.length, trailing.length);
        return all;
    }

    static void check(NativeFunction function, int status) {
        if (status != SUCCESS) {
            // Elsewhere, "out of resources" is also how drivers report a kernel's fault.
            boolean allocating = function.equals(BUFFER_CREATE) || function.equals(FILL) || function.equals(MAP);
            boolean memory = status == ALLOCATION_FAILURE
                    || status == OUT_OF_HOST_MEMORY
                    || (status == OUT_OF_RESOURCES && allocating);
            throw new Problem(
                    memory ? Problem.Kind.MEMORY : Problem.Kind.DEVICE_FAILURE,
                    "OpenCL's " + function.name() + " failed: " + describe(status));
        }
    }

    /** OpenCL has no function that names its errors. These are the ones that our calls can meet. */
    private static String describe(int status) {
        String meaning = switch (status) {
            case -2 -> "the device is not available";
            case -3 -> "the compiler is not available";
            case ALLOCATION_FAILURE -> "out of device memory";
            case OUT_OF_RESOURCES -> "out of resources, or a kernel was stopped";
            case OUT_OF_HOST_MEMORY -> "out of host memory";
            case BUILD_FAILURE -> "the program did not build";
            case -14 -> "earlier work failed";
            case -30 -> "invalid value";
            case -36 -> "the queue is no longer valid";
            case -42 -> "invalid binary";
            case -43 -> "invalid build options";
            case -46 -> "no kernel of that name";
            case -49, -50, -51, -52 -> "the arguments do not fit the kernel";
            case -54, -55, -63 -> "invalid work size";
            case -61 -> "invalid buffer size";
            default -> "see CL/cl.h";
        };
        return "error " + status + " (" + meaning + ")";
    }
}
