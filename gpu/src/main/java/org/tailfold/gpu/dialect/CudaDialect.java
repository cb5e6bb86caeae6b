package org.tailfold.gpu.dialect;

import java.util.List;
import java.util.Set;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.text.Dialect;

/** CUDA C, as NVRTC takes it. Its f32 functions all meet the accuracy bound. */
public record CudaDialect(MathMode math) implements Dialect {
    private static final Set<Op> IN_HARDWARE = Set.of(Op.SIN, Op.COS, Op.EXP, Op.LOG, Op.LOG2, Op.LOG10);

    @Override
    public String prelude() {
        return """
                typedef signed char i8; typedef unsigned char u8; typedef short i16; typedef unsigned short u16;
                typedef unsigned int u32; typedef long long i64; typedef unsigned long long u64;
                template <class T, int N> struct alignas(sizeof(T) * N) Pack { T at[N]; };
                #if __CUDA_ARCH__ >= 800
                __device__ inline float leastf(float a, float b) { asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); return a; }
                __device__ inline float greatestf(float a, float b) { asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b)); return a; }
                #else
                __device__ inline float leastf(float a, float b) { return a < b || a != a ? a : b; }
                __device__ inline float greatestf(float a, float b) { return b < a || a != a ? a : b; }
                #endif
                #if __CUDA_ARCH__ >= 900
                __device__ inline void mma(double& p, double& q, double& r, double& s, double a, double b, double c, double d, double x, double y) {
                    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                        : "+d"(p), "+d"(q), "+d"(r), "+d"(s) : "d"(a), "d"(c), "d"(b), "d"(d), "d"(x), "d"(y));
                }
                #elif __CUDA_ARCH__ >= 800
                __device__ inline void mma(double& p, double& q, double a, double x) {
                    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};" : "+d"(p), "+d"(q) : "d"(a), "d"(x));
                }
                __device__ inline void mma(double& p, double& q, double& r, double& s, double a, double b, double c, double d, double x, double y) {
                    mma(p, q, a, x); mma(r, s, c, x); mma(p, q, b, y); mma(r, s, d, y);
                }
                #endif
                __device__ inline i64 word_product(u32 a, u32 b) { i64 p; asm("mul.wide.u32 %0, %1, %2;" : "=l"(p) : "r"(a), "r"(b)); return p; }
                __device__ inline float normal_rsqrtf(float a) { asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(a)); return a; }
                __device__ inline float normal_log2f(float a) { asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(a)); return a; }
                __device__ inline void raise_to(int* at, int value) { if (*(volatile int*) at < value) atomicMax(at, value); }
                __device__ inline void add_halves(u32* at, u64 value) {
                    u32 low = value, high = (value + atomicAdd(at, low)) >> 32;
                    if (high) atomicAdd(at + 1, high);
                }
                __device__ inline int publish(int* counter, int value) {
                #if __CUDA_ARCH__ >= 700
                    asm volatile("atom.acq_rel.gpu.add.s32 %0, [%1], %0;" : "+r"(value) : "l"(counter) : "memory");
                #else
                    __threadfence(); value = atomicAdd(counter, value); __threadfence();
                #endif
                    return value;
                }
                """;
    }

    @Override
    public String helperPrefix() {
        return "__device__ ";
    }

    @Override
    public String kernelPrefix(int groupSize, int groupsPerUnit) {
        return "extern \"C\" __global__ void __launch_bounds__(" + groupSize
                + (groupsPerUnit > 0 ? ", " + groupsPerUnit : "") + ")";
    }

    @Override
    public String restrict() {
        return "__restrict__";
    }

    @Override
    public String localArray(String type, String name, long length) {
        return "__shared__ __align__(16) " + type + " " + name + "[" + length + "]";
    }

    @Override
    public String groupNumber() {
        return "blockIdx.x";
    }

    @Override
    public String threadNumber() {
        return "threadIdx.x";
    }

    @Override
    public String call(Op op, Type type, List<String> arguments) {
        String name = op.cName();
        boolean isApproximate = math == MathMode.FAST && IN_HARDWARE.contains(op);
        String prefix = isApproximate ? "__" : op == Op.RECIPROCAL_ROOT ? "normal_" : "";
        return Dialect.call(type == Type.F64 ? name : prefix + name + "f", arguments);
    }

    @Override
    public String reinterpret(String value, String from, String to) {
        return "__" + from.replace("i64", "longlong") + "_as_" + to.replace("i64", "longlong") + "(" + value + ")";
    }

    @Override
    public String narrowed(String value) {
        return "__double2float_rn(" + value + ")";
    }

    @Override
    public String bitCount(String value) {
        return "__popc(" + value + ")";
    }

    /** From C, the compiler leaves an addition of 0 after each. */
    @Override
    public String wordProduct(String a, String b) {
        return Dialect.call("word_product", List.of(a, b));
    }

    @Override
    public String barrier() {
        return "__syncthreads()";
    }

    @Override
    public String publishingFetchAdd(String pointer, String value) {
        return "publish((int*) " + pointer + ", " + value + ")";
    }

    /** Shared memory has no 64-bit addition of its own. */
    @Override
    public String atomic(Op op, boolean isWide, boolean isShared, String pointer, String value) {
        if (op == Op.MAX) {
            return "raise_to(" + pointer + ", " + value + ")";
        }
        return isWide
                ? (isShared ? "add_halves((u32*) " : "atomicAdd((u64*) ") + pointer + ", (i64) (" + value + "))"
                : fetchAdd(pointer, value);
    }

    @Override
    public String shuffle(String value, int bit) {
        return "__shfl_xor_sync(0xffffffffu, " + value + ", " + bit + ")";
    }

    @Override
    public String tensorProduct(List<String> arguments) {
        return Dialect.call("mma", arguments);
    }

    @Override
    public String wideLoad(String name, String type, int width, String pointer, boolean isShared) {
        String pack = "Pack<" + type + ", " + width + ">";
        return "const " + pack + " " + name + " = *(const " + pack + "*) " + pointer;
    }

    @Override
    public String wideElement(String name, int position) {
        return name + ".at[" + position + "]";
    }

    @Override
    public String fetchAdd(String pointer, String value) {
        return "atomicAdd((int*) " + pointer + ", " + value + ")";
    }
}
