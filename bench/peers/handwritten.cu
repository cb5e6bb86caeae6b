// Hand-written CUDA for the benchmark jobs, beside CUB and the card's ceilings. It shows what a generated kernel
// can reach. It prints a line of JSON for each time, with the error of sampled results against the host's float64.
// The arguments choose cases, as those of `tailfold bench` do; with none it runs all.
//   nvcc -O3 -std=c++17 -arch=native --default-stream per-thread handwritten.cu -o handwritten
//   ./handwritten [sum columns sweep xcov beal transfers]
#include <cub/cub.cuh>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <numeric>
#include <string>
#include <vector>

using u64 = unsigned long long;
#define CHECK(call) do { cudaError_t e = (call); if (e) { fprintf(stderr, "line %d: %s\n", __LINE__, cudaGetErrorString(e)); exit(1); } } while (0)

std::vector<std::string> choices;
// Whether a choice covers this case or job, or names a case inside it.
bool wanted(const std::string& name) {
  auto within = [](const std::string& inner, const std::string& outer) { return (inner + "/").rfind(outer + "/", 0) == 0; };
  return choices.empty() || std::any_of(choices.begin(), choices.end(), [&](auto& c) { return within(name, c) || within(c, name); });
}
void emit(const std::string& name, const char* peer, double microseconds, double error = NAN) {
  printf("{\"case\": \"%s\", \"peer\": \"%s\", \"seconds\": %.6e", name.c_str(), peer, microseconds * 1e-6);
  if (std::isfinite(error)) printf(", \"error\": %.1e", error);
  printf("}\n"); fflush(stdout);
}

template <class T> T* alloc(size_t n) { T* p; CHECK(cudaMalloc(&p, n * sizeof(T))); return p; }
template <class T> std::vector<T> fetch(const T* p, size_t n) {
  std::vector<T> v(n); CHECK(cudaMemcpy(v.data(), p, n * sizeof(T), cudaMemcpyDeviceToHost)); return v;
}
template <class T> T* upload(const std::vector<T>& v) {
  T* p = alloc<T>(v.size()); CHECK(cudaMemcpy(p, v.data(), v.size() * sizeof(T), cudaMemcpyHostToDevice)); return p;
}
__global__ void fillUniform(float* x, size_t n, u64 seed) {
  for (size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x; i < n; i += (size_t)gridDim.x * blockDim.x) {
    u64 z = (i + seed) * 0x9E3779B97F4A7C15ull; z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9ull; z = (z ^ z >> 27) * 0x94D049BB133111EBull;
    x[i] = (z >> 40) * 0x1p-24f;
  }
}
float* uniform(size_t n, u64 seed) { float* x = alloc<float>(n); fillUniform<<<2048, 256>>>(x, n, seed << 40); return x; }

// Median microseconds of launch(k), k = 0, 1, ..., over batches queued back to back.
template <class F> double micros(F launch, int batch = 5) {
  cudaEvent_t a, b; cudaEventCreate(&a); cudaEventCreate(&b);
  std::vector<float> t; int k = 0;
  for (int r = 0; r < 11; r++) {
    cudaEventRecord(a); for (int i = 0; i < batch; i++) launch(k++); cudaEventRecord(b);
    CHECK(cudaEventSynchronize(b)); CHECK(cudaGetLastError());
    float ms; cudaEventElapsedTime(&ms, a, b); if (r > 1) t.push_back(ms * 1000 / batch);
  }
  std::sort(t.begin(), t.end()); return t[t.size() / 2];
}
// The same through a CUDA graph, so that the host's launch cost is left out.
template <class F> double graphMicros(F launch) {
  cudaGraph_t graph; cudaGraphExec_t exec; CHECK(cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeRelaxed));
  for (int k = 0; k < 60; k++) launch(k, cudaStreamPerThread);
  CHECK(cudaStreamEndCapture(cudaStreamPerThread, &graph)); CHECK(cudaGraphInstantiate(&exec, graph));
  return micros([&](int) { cudaGraphLaunch(exec, cudaStreamPerThread); }, 1) / 60;
}
__device__ double warpSum(double v) { for (int o = 16; o; o >>= 1) v += __shfl_xor_sync(~0u, v, o); return v; }
__device__ double blockSum(double v) {
  __shared__ double s[32]; v = warpSum(v); __syncthreads();
  if (threadIdx.x % 32 == 0) s[threadIdx.x / 32] = v;
  __syncthreads(); return warpSum(threadIdx.x % 32 < blockDim.x / 32 ? s[threadIdx.x % 32] : 0);
}
__device__ double wide(float4 v) { return ((double)v.x + v.y) + ((double)v.z + v.w); }

// Sum: one launch, f64 accumulators; the last block to finish folds the partials in a fixed order.
__global__ void __launch_bounds__(512) sumAll(const float* x, size_t n, double* part, unsigned* done, float* out) {
  const float4* v = (const float4*)x; size_t n4 = n / 4, step = (size_t)gridDim.x * 512, i = blockIdx.x * 512ull + threadIdx.x;
  double s = 0;
  for (; i + 3 * step < n4; i += 4 * step) {
    float4 a = __ldcs(v + i), b = __ldcs(v + i + step), c = __ldcs(v + i + 2 * step), d = __ldcs(v + i + 3 * step);
    s += (wide(a) + wide(b)) + (wide(c) + wide(d));
  }
  for (; i < n4; i += step) s += wide(__ldcs(v + i));
  if (blockIdx.x == 0 && threadIdx.x < n % 4) s += x[n4 * 4 + threadIdx.x];
  s = blockSum(s); __shared__ bool last;
  if (threadIdx.x == 0) { part[blockIdx.x] = s; __threadfence(); last = atomicInc(done, gridDim.x - 1) == gridDim.x - 1; }
  __syncthreads(); if (!last) return;
  s = 0; for (int b = threadIdx.x; b < gridDim.x; b += 512) s += __ldcg(part + b);
  s = blockSum(s); if (threadIdx.x == 0) *out = s;
}
void benchSum(int sms) {
  size_t pool = (1ull << 31) + 4096; float *x = uniform(pool, 1), *out = alloc<float>(1);
  double* part = alloc<double>(4096); unsigned* done = upload(std::vector<unsigned>{0});
  size_t tempBytes = 1 << 24; char* temp = alloc<char>(tempBytes);
  for (size_t n : {1048576ull, 1501294ull, 3135229ull, 8422203ull, 14680102ull, 33554432ull, 268435456ull, 2147483659ull}) {
    std::string name = "sum/" + std::to_string(n); if (!wanted(name)) continue;
    size_t stride = (n + 63) / 64 * 64, slots = pool / stride;  // rotate, so that L2 never holds the input
    int grid = std::min<size_t>(sms * 4, (n + 8191) / 8192);
    sumAll<<<grid, 512>>>(x, n, part, done, out); float mine = fetch(out, 1)[0];
    cub::DeviceReduce::Sum(temp, tempBytes, x, out, n); float theirs = fetch(out, 1)[0];
    double exact = 0;
    for (size_t at = 0, chunk = 1 << 22; at < n; at += chunk) {
      auto h = fetch(x + at, std::min(chunk, n - at)); exact += std::accumulate(h.begin(), h.end(), 0.0);
    }
    double a = graphMicros([&](int k, cudaStream_t s) { sumAll<<<grid, 512, 0, s>>>(x + k % slots * stride, n, part, done, out); });
    double b = graphMicros([&](int k, cudaStream_t s) { cub::DeviceReduce::Sum(temp, tempBytes, x + k % slots * stride, out, n, s); });
    emit(name, "hand", a, fabs(mine / exact - 1)); emit(name, "cub", b, fabs(theirs / exact - 1));
  }
  cudaFree(x);
}

// Column sums of a stored matrix: a warp a column where columns are contiguous, else a thread per four columns.
__global__ void sumContiguous(const float4* m, int rows4, int cols, float* out) {
  int c = (blockIdx.x * blockDim.x + threadIdx.x) / 32; if (c >= cols) return;
  double s = 0;
#pragma unroll 4
  for (int r = threadIdx.x % 32; r < rows4; r += 32) s += wide(__ldcs(m + (size_t)c * rows4 + r));
  s = warpSum(s); if (threadIdx.x % 32 == 0) out[c] = s;
}
__global__ void sumStrided(const float4* m, int rows, int cols4, float* out) {
  __shared__ double s[8][128]; int c = blockIdx.x * 32 + threadIdx.x; double a[4] = {};
#pragma unroll 8
  for (int r = threadIdx.y; r < rows; r += 8) { float4 v = __ldcs(m + (size_t)r * cols4 + c); a[0] += v.x; a[1] += v.y; a[2] += v.z; a[3] += v.w; }
  for (int k = 0; k < 4; k++) s[threadIdx.y][threadIdx.x * 4 + k] = a[k];
  __syncthreads(); int t = threadIdx.y * 32 + threadIdx.x; if (t >= 128) return;
  double total = 0; for (int y = 0; y < 8; y++) total += s[y][t];
  out[blockIdx.x * 128 + t] = total;
}

// A generated matrix: each thread keeps 4 outputs, inputs pass through shared memory, f32 runs of 32 join f64 totals.
template <int OUTS, class Term> __global__ void __launch_bounds__(128) generated(Term term, int n, int m, int chunk, double* part) {
  __shared__ float2 tile[128]; float p[4]; double total[OUTS][4] = {}; int j0 = blockIdx.x * 512 + threadIdx.x;
  for (int k = 0; k < 4; k++) p[k] = term.column(min(j0 + k * 128, m - 1));
  __shared__ float2 more[128];
  for (int i0 = blockIdx.y * chunk, end = min(n, i0 + chunk); i0 < end; i0 += 128) {
    __syncthreads(); term.row(i0 + threadIdx.x, i0 + threadIdx.x < end, tile[threadIdx.x], more[threadIdx.x]); __syncthreads();
    for (int q = 0; q < 128; q += 32) {
      float run[OUTS][4] = {};
#pragma unroll 4
      for (int i = q; i < q + 32; i++)
#pragma unroll
        for (int k = 0; k < 4; k++) term.add(tile[i], more[i], p[k], run, k);
      for (int o = 0; o < OUTS; o++) for (int k = 0; k < 4; k++) total[o][k] += run[o][k];
    }
  }
  for (int o = 0; o < OUTS; o++) for (int k = 0; k < 4; k++) if (j0 + k * 128 < m) part[((size_t)blockIdx.y * OUTS + o) * m + j0 + k * 128] = total[o][k];
}
__global__ void foldParts(const double* part, int parts, int m, float* out) {
  int j = blockIdx.x * blockDim.x + threadIdx.x; if (j >= m) return;
  double s = 0; for (int p = 0; p < parts; p++) s += part[(size_t)p * m + j];
  out[j] = s;
}
template <bool FAST> struct Gauss {
  const float *x, *w, *y;
  __device__ float column(int j) const { return y[j]; }
  __device__ void row(int i, bool in, float2& a, float2&) const { a = in ? make_float2(x[i], w[i]) : make_float2(0, 0); }
  __device__ void add(float2 a, float2, float y, float (*run)[4], int k) const { float d = a.x - y; run[0][k] += a.y * (FAST ? __expf(-d * d) : expf(-d * d)); }
};
// Branch-free sine and logarithm: valid where range analysis shows a modest argument, and a positive normal one.
__device__ float sinModest(float x) {
  float shifted = fmaf(x, 0.318309886f, 12582912.f), k = shifted - 12582912.f;
  float r = fmaf(k, 3.43024902e-15f, fmaf(k, 8.74227766e-8f, fmaf(k, -3.14159274f, x))), u = r * r;
  r = __int_as_float(__float_as_int(r) ^ __float_as_int(shifted) << 31);
  return fmaf(fmaf(fmaf(fmaf(2.63476698e-06f, u, -0.000198227404f), u, 0.00833324208f), u, -0.16666666f) * u, r, r);
}
__device__ float logNormal(float x) {
  int e = (__float_as_int(x) - 0x3f2aaaab) & 0xff800000; float m = __int_as_float(__float_as_int(x) - e) - 1;
  float p = fmaf(fmaf(fmaf(fmaf(fmaf(fmaf(fmaf(fmaf(-0.127341521f, m, 0.137565388f), m, -0.122196175f), m, 0.140542183f), m, -0.166780941f), m, 0.200073221f), m, -0.249998387f), m, 0.333332714f), m, -0.500000004f);
  return fmaf((float)e, 8.26295829e-8f, fmaf(p * m, m, m));
}
enum Math { LIBRARY, POLYNOMIAL, HARDWARE };
template <Math M> struct Sweep {  // A1 is t * sum(B*C*D): one pass over N, left out of this kernel
  const float *B, *C, *D; float dt;
  __device__ float column(int j) const { return j * dt; }
  __device__ void row(int i, bool in, float2& a, float2& b) const { a = in ? make_float2(B[i] * C[i], D[i]) : make_float2(0, 0); b = in ? make_float2(B[i], C[i] * D[i]) : make_float2(0, 0); }
  __device__ void add(float2 a, float2 b, float t, float (*run)[4], int k) const {
    float u = a.y * t, v = 1 + b.y * t;
    run[0][k] += a.x * (M == HARDWARE ? __sinf(u) : M == POLYNOMIAL ? sinModest(u) : sinf(u));
    run[1][k] += b.x * (M == HARDWARE ? __logf(v) : M == POLYNOMIAL ? logNormal(v) : logf(v));
  }
};
template <int OUTS, class Term, class Exact> void benchGenerated(const char* name, const char* peer, Term term, int n, int m, int chunk, Exact exact) {
  if (!wanted(name)) return;
  int parts = (n + chunk - 1) / chunk; double* part = alloc<double>((size_t)parts * OUTS * m); float* out = alloc<float>(OUTS * m);
  double t = micros([&](int) { generated<OUTS><<<dim3((m + 511) / 512, parts), 128>>>(term, n, m, chunk, part); foldParts<<<(OUTS * m + 127) / 128, 128>>>(part, parts, OUTS * m, out); }, 2);
  auto h = fetch(out, OUTS * m); double err = 0;
  for (int o = 0; o < OUTS; o++) for (int j : {1, m / 3, m - 1}) err = fmax(err, fabs(h[o * m + j] / exact(o, j) - 1));
  emit(name, peer, t, err);
}
struct Times { int by; __host__ __device__ long long operator()(long long i) const { return i * by; } };
void benchStoredColumns() {
  int rows = 5000, cols = 160000; size_t n = (size_t)rows * cols; float *m = uniform(n, 2), *out = alloc<float>(cols); auto h = fetch(m, n);
  auto report = [&](const char* name, const char* peer, double t, size_t rowStep, size_t colStep) {
    double s = 0; for (int r = 0; r < rows; r++) s += h[r * rowStep + (cols - 1) * colStep];
    emit(name, peer, t, fabs(fetch(out, cols)[cols - 1] / s - 1));
  };
  report("columns/col-major", "hand", micros([&](int) { sumContiguous<<<cols / 8, 256>>>((float4*)m, rows / 4, cols, out); }), 1, rows);
  report("columns/row-major", "hand", micros([&](int) { sumStrided<<<cols / 128, dim3(32, 8)>>>((float4*)m, rows, cols / 4, out); }), cols, 1);
  size_t tempBytes = 1 << 24; char* temp = alloc<char>(tempBytes);
  auto offsets = thrust::make_transform_iterator(thrust::counting_iterator<long long>(0), Times{rows});
  report("columns/col-major", "cub", micros([&](int) { cub::DeviceSegmentedReduce::Sum(temp, tempBytes, m, out, cols, offsets, offsets + 1); }), 1, rows);
  cudaFree(m);
}
void benchGeneratedColumns() {
  int rows = 5000, cols = 160000;
  float *x = uniform(rows, 3), *w = uniform(rows, 4), *y = uniform(cols, 5); auto hx = fetch(x, rows), hw = fetch(w, rows), hy = fetch(y, cols);
  auto exact = [&](int, int j) { double s = 0; for (int i = 0; i < rows; i++) s += hw[i] * exp(-pow((double)hx[i] - hy[j], 2)); return s; };
  benchGenerated<1>("columns/generated", "hand", Gauss<false>{x, w, y}, rows, cols, 640, exact);
  benchGenerated<1>("columns/generated-fast", "hand", Gauss<true>{x, w, y}, rows, cols, 640, exact);
}
void benchSweep() {
  int n = 1000000, m = 10001; float dt = 1e-3f, *B = uniform(n, 6), *C = uniform(n, 7), *D = uniform(n, 8); auto b = fetch(B, n), c = fetch(C, n), d = fetch(D, n);
  auto exact = [&](int o, int j) { double s = 0, t = j * dt; for (int i = 0; i < n; i++) s += o ? b[i] * log(1 + t * c[i] * d[i]) : (double)b[i] * c[i] * sin(d[i] * t); return s; };
  benchGenerated<2>("sweep/accurate", "hand-libm", Sweep<LIBRARY>{B, C, D, dt}, n, m, 2048, exact);
  benchGenerated<2>("sweep/accurate", "hand", Sweep<POLYNOMIAL>{B, C, D, dt}, n, m, 2048, exact);
  benchGenerated<2>("sweep/fast", "hand", Sweep<HARDWARE>{B, C, D, dt}, n, m, 2048, exact);
}

// Short-time cross-covariance, out[time][lag]: a thread slides one lag's f64 window sum along a run of times.
// The inputs are padded with zeros; sx and sy hold their window sums.
constexpr int LAGS = 401, WINDOW = 1024, PAD = 2048;
__global__ void windowSums(const float* x, int n, double* wideX, double* s) {
  int i0 = (blockIdx.x * blockDim.x + threadIdx.x) * 8; if (i0 >= n) return;
  double t = 0; for (int k = 0; k < WINDOW; k++) t += x[i0 + k];
  for (int i = i0; i < i0 + 8; i++) { s[i] = t; wideX[i] = x[i]; t += (double)x[i + WINDOW] - x[i]; }
}
__global__ void crossCovariance(const double* x, const double* y, const double* sx, const double* sy, int n, int run, float* out) {
  int lag = threadIdx.x, t0 = blockIdx.x * run, end = min(n, t0 + run); if (lag >= LAGS) return;
  x += lag - LAGS / 2; sx += lag - LAGS / 2; double s = 0;
#pragma unroll 8
  for (int k = 0; k < WINDOW; k++) s += x[t0 + k] * y[t0 + k];
#pragma unroll 4
  for (int t = t0; t < end; t++) {
    __stcs(out + (size_t)t * LAGS + lag, (float)((s - sx[t] * sy[t] * (1.0 / WINDOW)) * (1.0 / (WINDOW - 1))));
    s += x[t + WINDOW] * y[t + WINDOW] - x[t] * y[t];
  }
}
void benchCrossCovariance(int sms) {
  int n = 389475, all = n + 2 * PAD; float *in[2], *out = alloc<float>((size_t)n * LAGS); double *wideIn[2], *sums[2];
  for (int k = 0; k < 2; k++) {
    in[k] = upload(std::vector<float>(all + 2 * WINDOW)); fillUniform<<<256, 256>>>(in[k] + PAD, n, (9ull + k) << 40);
    wideIn[k] = alloc<double>(all + 8); sums[k] = alloc<double>(all + 8);
  }
  auto prepare = [&](int) { for (int k = 0; k < 2; k++) windowSums<<<all / 8 / 128 + 1, 128>>>(in[k], all, wideIn[k], sums[k]); };
  int run = (n + sms * 4 - 1) / (sms * 4); double p = micros(prepare);
  double t = micros([&](int) { crossCovariance<<<(n + run - 1) / run, 416>>>(wideIn[0] + PAD, wideIn[1] + PAD, sums[0] + PAD, sums[1] + PAD, n, run, out); });
  auto x = fetch(in[0], all), y = fetch(in[1], all); int at = 200001, lag = 77; double mx = 0, my = 0, c = 0;
  for (int k = 0; k < WINDOW; k++) { mx += x[PAD + at + lag + k] / (double)WINDOW; my += y[PAD + at + k] / (double)WINDOW; }
  for (int k = 0; k < WINDOW; k++) c += (x[PAD + at + lag + k] - mx) * (y[PAD + at + k] - my) / (WINDOW - 1);
  emit("xcov/401-lags", "hand", t + p, fabs(fetch(out + (size_t)at * LAGS + lag + LAGS / 2, 1)[0] / c - 1));
  emit("xcov/without-window-sums", "hand", t);
  emit("xcov/write-only", "memset", micros([&](int) { cudaMemsetAsync(out, 1, (size_t)n * LAGS * 4); }));
}

// Beal as a join: residues of all powers modulo a safe prime; each pair's sum probes a bit filter in shared memory,
// then the sorted table. The time leaves out building the table and confirming the matches.
constexpr u64 PRIME = 1981044071005606667ull; constexpr int FILTER_WORDS = 1 << 15;
__host__ __device__ unsigned filterBits(u64 r) { return 1u << (r >> 15 & 31) | 1u << (r >> 20 & 31) | 1u << (r >> 25 & 31) | 1u << (r >> 30 & 31); }
__global__ void __launch_bounds__(1024) joinPowers(const u64* sorted, int n, const unsigned* filter, unsigned* hits) {
  extern __shared__ unsigned bits[];
  for (int w = threadIdx.x; w < FILTER_WORDS; w += 1024) bits[w] = filter[w];
  __syncthreads();
  for (int a = blockIdx.x; a < n; a += gridDim.x)
    for (int b = a + threadIdx.x; b < n; b += 1024) {
      u64 r = sorted[a] + sorted[b]; if (r >= PRIME) r -= PRIME;
      unsigned want = filterBits(r); if ((bits[r % FILTER_WORDS] & want) != want) continue;
      int lo = 0, hi = n; while (lo < hi) { int mid = (lo + hi) / 2; if (sorted[mid] < r) lo = mid + 1; else hi = mid; }
      if (lo < n && sorted[lo] == r) atomicAdd(hits, 1);
    }
}
void benchBeal(int sms) {
  std::vector<u64> powers; std::vector<unsigned> filter(FILTER_WORDS);
  for (u64 base = 1000; base <= 10000; base++) { u64 r = base * base; for (int e = 3; e <= 9; e++) powers.push_back(r = (unsigned __int128)r * base % PRIME); }
  std::sort(powers.begin(), powers.end()); for (u64 r : powers) filter[r % FILTER_WORDS] |= filterBits(r);
  u64* sorted = upload(powers); unsigned *bits = upload(filter), *hits = alloc<unsigned>(1); int n = powers.size();
  CHECK(cudaFuncSetAttribute(joinPowers, cudaFuncAttributeMaxDynamicSharedMemorySize, FILTER_WORDS * 4));
  double t = micros([&](int) { cudaMemsetAsync(hits, 0, 4); joinPowers<<<sms, 1024, FILTER_WORDS * 4>>>(sorted, n, bits, hits); }, 1);
  emit("beal", "hand", t); fprintf(stderr, "beal: %u pairs hit\n", fetch(hits, 1)[0]);
}

// The time to move 1 GiB.
void benchTransfers() {
  size_t bytes = 1 << 30; char *dev = alloc<char>(bytes), *pinned; CHECK(cudaMallocHost(&pinned, bytes)); std::vector<char> pageable(bytes, 1);
  emit("transfers/from-pinned", "cuda", micros([&](int) { cudaMemcpyAsync(dev, pinned, bytes, cudaMemcpyHostToDevice); }, 1));
  emit("transfers/from-pageable", "cuda", micros([&](int) { cudaMemcpy(dev, pageable.data(), bytes, cudaMemcpyHostToDevice); }, 1));
  emit("transfers/to-pinned", "cuda", micros([&](int) { cudaMemcpyAsync(pinned, dev, bytes, cudaMemcpyDeviceToHost); }, 1));
}

int main(int argc, char** argv) {
  choices.assign(argv + 1, argv + argc);
  cudaDeviceProp p; CHECK(cudaGetDeviceProperties(&p, 0)); int khz; cudaDeviceGetAttribute(&khz, cudaDevAttrMemoryClockRate, 0);
  int sms = p.multiProcessorCount;
  fprintf(stderr, "%s, %d SMs, datasheet peak %.0f GB/s, CUB %d\n", p.name, sms, khz * 2e-6 * p.memoryBusWidth / 8, CUB_VERSION);
  if (wanted("transfers")) benchTransfers();
  if (wanted("sum")) benchSum(sms);
  if (wanted("columns/col-major") || wanted("columns/row-major")) benchStoredColumns();
  benchGeneratedColumns();
  if (wanted("sweep")) benchSweep();
  if (wanted("xcov")) benchCrossCovariance(sms);
  if (wanted("beal")) benchBeal(sms);
}
