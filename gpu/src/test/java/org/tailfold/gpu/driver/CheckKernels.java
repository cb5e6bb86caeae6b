package org.tailfold.gpu.driver;

import java.util.List;

/** The kernels of the driver checks, in either dialect. */
final class CheckKernels {
    private static final String CUDA = """
            #define KERNEL extern "C" __global__ void
            #define GLOBAL
            #define ID ((long long) blockIdx.x * blockDim.x + threadIdx.x)
            typedef long long i64;
            """;
    private static final String OPENCL = """
            #pragma OPENCL FP_CONTRACT OFF
            #pragma OPENCL EXTENSION cl_khr_fp64 : enable
            #define KERNEL __kernel void
            #define GLOBAL __global
            #define ID ((long) get_global_id(0))
            typedef long i64;
            """;

    /** Its narrow scalar lies between wide ones, which tries the parameters' alignment. */
    static final String AFFINE = """
            KERNEL affine(GLOBAL i64 *out, GLOBAL const i64 *in, i64 count, int factor, i64 offset) {
                if (ID < count) out[ID] = in[ID] * factor + offset;
            }
            """;

    static final String ARITHMETIC = """
            KERNEL arithmetic(GLOBAL float *out, GLOBAL const float *in) {
                float a = in[3 * ID], b = in[3 * ID + 1], c = in[3 * ID + 2];
                out[3 * ID] = a * b + c;
                out[3 * ID + 1] = a / b;
                out[3 * ID + 2] = sqrt(a);
            }
            """;

    private CheckKernels() {}

    private static String source(GpuLimits.Language language, String kernel) {
        return (language == GpuLimits.Language.CUDA ? CUDA : OPENCL) + kernel;
    }

    static GpuKernel affine(Gpu gpu) {
        return compile(gpu, AFFINE, "affine", 2, List.of(8, 4, 8));
    }

    static GpuKernel compile(Gpu gpu, String kernel, String name, int buffers, List<Integer> scalarBytes) {
        return gpu.compile(source(gpu.limits().language(), kernel), name, buffers, scalarBytes);
    }
}
