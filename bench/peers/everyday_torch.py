"""The jobs `everyday`, `tiles` and `applied` in PyTorch, for a GPU or the CPU. A function has its case's name."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import torch
import torch.nn.functional as F

torch.backends.cuda.matmul.allow_tf32 = False
torch.backends.cudnn.allow_tf32 = False

Formula = Callable[..., Any]


@cache
def compiled(formula: Formula) -> Formula:
    result: Formula = torch.compile(formula, dynamic=False)
    return result


def fused(formula: Formula, *arrays: Any) -> Any:
    """On the CPU, Numba stands for compiled loops."""
    return (compiled(formula) if arrays[0].is_cuda else formula)(*arrays)


def parts(x: Any, on_gpu: int, on_cpu: int) -> Any:
    return x.split(on_gpu if x.is_cuda else on_cpu)


def by_rows(formula: Formula, on_gpu: int, on_cpu: int, x: Any, *others: Any) -> Any:
    """So many rows at a time, for all pairs would not fit in the memory, or in the cache."""
    pieces = parts(x, on_gpu, on_cpu)
    if x.is_cuda:
        return torch.cat([fused(formula, part, *others) for part in pieces])
    # Small results that are kept would pin the heap's large free blocks, until memory ran out.
    first = formula(pieces[0], *others)
    whole = first.new_empty(len(x), *first.shape[1:])
    for at, (part, rows) in enumerate(
        zip(pieces, whole.split(len(first)), strict=True)
    ):
        rows.copy_(formula(part, *others) if at else first)
    return whole


def distances2(x: Any, y: Any) -> Any:
    return sum((x[:, d, None] - y[None, :, d]) ** 2 for d in range(3))


def fft_valid(x: Any, h: Any) -> Any:
    n = 1 << (x.shape[-1] - 1).bit_length()
    return torch.fft.irfft(torch.fft.rfft(x, n) * torch.fft.rfft(h, n).conj(), n)[
        ..., : x.shape[-1] - len(h) + 1
    ]


def matmul(a: Any, b: Any) -> Any:
    return a @ b


matmul_f64 = matmul_odd = matmul_batch = matmul


def matmul_tn(a: Any, b: Any) -> Any:
    return a.T @ b


def matmul_nt(a: Any, b: Any) -> Any:
    return a @ b.T


def gram(x: Any) -> Any:
    return x @ x.T


def chain(a: Any, b: Any, v: Any) -> Any:
    return a @ (b @ v)


def min_plus_rows(a: Any, b: Any) -> Any:
    return (a[:, :, None] + b).amin(1)


def min_plus(a: Any, b: Any) -> Any:
    return by_rows(min_plus_rows, 2048, 8, a, b)


def gauss_d64_rows(x: Any, y: Any, b: Any) -> Any:
    return (torch.exp(2 * x @ y.T - (x * x).sum(1)[:, None] - (y * y).sum(1)) * b).sum(
        1
    )


def gauss_d64(x: Any, y: Any, b: Any) -> Any:
    if x.is_cuda:
        return torch.cat([fused(gauss_d64_rows, part, y, b) for part in x.split(10000)])
    norms = -(y * y).sum(1)
    return torch.cat(
        [
            torch.addmm(norms, p, y.T, alpha=2).sub_((p * p).sum(1)[:, None]).exp_() @ b
            for p in x.split(250)
        ]
    )


def nearest_rows(x: Any, y: Any) -> Any:
    return ((y * y).sum(1) - 2 * x @ y.T).amin(1) + (x * x).sum(1)


def nearest_d128(x: Any, y: Any) -> Any:
    if x.is_cuda:
        return torch.cat([fused(nearest_rows, part, y) for part in x.split(2500)])
    least = [
        torch.addmm((part * part).sum(1), x, part.T, alpha=-2).amin(1)
        for part in y.split(1000)
    ]
    return torch.stack(least).amin(0) + (x * x).sum(1)


def knn_d3(x: Any, y: Any) -> Any:
    return torch.cat(
        [
            torch.cdist(part, y).topk(10, largest=False).indices
            for part in parts(x, 5000, 64)
        ]
    )


def knn_d64(x: Any, y: Any) -> Any:
    return knn_d3(x, y)


def argmin_rows(x: Any, y: Any, norms: Any) -> Any:
    return (norms - 2 * x @ y.T).argmin(1)


def argmin_d64(x: Any, y: Any) -> Any:
    return by_rows(argmin_rows, 2500, 100, x, y, (y * y).sum(1))


def l1_rows(x: Any, y: Any) -> Any:
    return (x[:, None] - y).abs().sum(2)


def l1_distances(x: Any, y: Any) -> Any:
    return fused(l1_rows, x, y) if x.is_cuda else torch.cdist(x, y, p=1)


def logsumexp_rows(q: Any, k: Any) -> Any:
    return (q / 8 @ k.T).logsumexp(1)


def logsumexp_scores(q: Any, k: Any) -> Any:
    return by_rows(logsumexp_rows, 8192, 256, q, k)


def covariance_matrix(x: Any) -> Any:
    return torch.cov(x)


def attention(q: Any, k: Any, v: Any) -> Any:
    return F.scaled_dot_product_attention(q[None, None], k[None, None], v[None, None])[
        0, 0
    ]


def gauss_d3_rows(x: Any, y: Any, b: Any) -> Any:
    return (torch.exp(-distances2(x, y)) * b).sum(1)


def gauss_d3(x: Any, y: Any, b: Any) -> Any:
    return by_rows(gauss_d3_rows, 20000, 200, x, y, b)


def gauss_d3_e16_rows(x: Any, y: Any, b: Any) -> Any:
    return torch.exp(-distances2(x, y)) @ b


def gauss_d3_e16(x: Any, y: Any, b: Any) -> Any:
    return by_rows(gauss_d3_e16_rows, 10000, 500, x, y, b)


def nbody_rows(p: Any, x: Any, m: Any) -> Any:
    d = [x[None, :, k] - p[:, k, None] for k in range(3)]
    w = m * torch.rsqrt(0.01 + sum(c * c for c in d)) ** 3
    return torch.stack([(w * c).sum(1) for c in d], 1)


def nbody(x: Any, m: Any) -> Any:
    return by_rows(nbody_rows, 16384, 256, x, x, m)


def softmax(x: Any) -> Any:
    return torch.softmax(x, 1)


def transposed(a: Any) -> Any:
    return a.T.contiguous()


def transpose(a: Any) -> Any:
    return fused(transposed, a)


def running_sum(x: Any) -> Any:
    return x.cumsum(0)


def shifted_sum(image: Any, w: Any) -> Any:
    n, m = image.shape
    return sum(
        w[a, b] * image[a : n - 6 + a, b : m - 6 + b]
        for a in range(7)
        for b in range(7)
    )


def stencil_7x7(image: Any, w: Any) -> Any:
    return (
        fused(shifted_sum, image, w)
        if image.is_cuda
        else F.conv2d(image[None, None], w[None, None])[0, 0]
    )


def sparse_product(at: Any, col: Any, v: Any, x: Any) -> Any:
    return (
        torch.sparse_csr_tensor(at, col, v, (len(x), len(x)), check_invariants=False)
        @ x
    )


def kmeans_centres(x: Any, g: Any) -> Any:
    return (
        x.new_zeros(1000, 32).index_add_(0, g, x)
        / torch.bincount(g, minlength=1000)[:, None]
    )


def distances(x: Any, y: Any) -> Any:
    return torch.sqrt(distances2(x, y))


def pair_histogram(x: Any) -> Any:
    return sum(
        torch.histc(fused(distances, part, x), 200, 0, 2).double()
        for part in parts(x, 2500, 500)
    )


def debye_rows(q: Any, r: Any) -> Any:
    return torch.sinc(q[:, None] * r.flatten() / math.pi).sum(1)


def debye(x: Any, q: Any) -> Any:
    return by_rows(
        debye_rows, 20, 2, q, torch.sqrt(1e-12 + ((x[:, None] - x) ** 2).sum(2))
    )


fir_4096_taps = fft_valid


def tapered_xcov(x: Any, y: Any, h: Any) -> Any:
    return fft_valid(x[:-400] * y.unfold(0, len(x) - 400, 1), h)[:, : len(x) - 1423]


def spectrogram(x: Any, h: Any) -> Any:
    return torch.fft.rfft(x.unfold(0, 1024, 256) * h).abs() ** 2


def energy_rows(rows: Any, x: Any) -> Any:
    square = 0.5 + distances2(x[rows], x)
    return torch.where(
        rows[:, None] > torch.arange(len(x), device=x.device),
        square**-6 - square**-3,
        0,
    ).sum(1)


def pair_energy(x: Any) -> Any:
    return by_rows(energy_rows, 40000, 100, torch.arange(len(x), device=x.device), x)


def squared_steps(later: Any, x: Any) -> Any:
    return ((later - x) ** 2).mean((1, 2))


def displacement(x: Any) -> Any:
    flat = x.flatten(1)
    return by_rows(
        squared_steps,
        100,
        1,
        flat.unfold(0, len(x) - 100, 1)[:100].transpose(1, 2),
        flat[:-100],
    )


def histogram_2d(x: Any, y: Any) -> Any:
    return torch.bincount(
        (x * 64).long() * 64 + (y * 64).long(), minlength=64 * 64
    ).view(64, 64)


def beam_rows(lag: Any, x: Any) -> Any:
    times = lag[:, :, None] + torch.arange(x.shape[1] - 100, device=x.device)
    return (x[torch.arange(len(x), device=x.device)[:, None], times].sum(1) ** 2).mean(
        1
    )


def beamformer(x: Any, lag: Any) -> Any:
    return by_rows(beam_rows, 360, 1, lag, x)


def filter_bank(x: Any, w: Any) -> Any:
    return F.conv1d(x, w)


def causal_attention(q: Any, k: Any, v: Any) -> Any:
    return F.scaled_dot_product_attention(
        q[None, None], k[None, None], v[None, None], is_causal=True
    )[0, 0]


def structure_rows(q: Any, x: Any) -> Any:
    """In reals, since torch.compile makes no kernels of complex numbers."""
    phase = sum(q[:, d, None] * x[None, :, d] for d in range(3))
    return (torch.cos(phase).sum(1) ** 2 + torch.sin(phase).sum(1) ** 2) / len(x)


def structure_factor(q: Any, x: Any) -> Any:
    return by_rows(structure_rows, 20000, 16, q, x)


CUBLAS = {matmul, matmul_tn, matmul_nt, gram, chain}
COMPILED = {
    *(min_plus, gauss_d64, nearest_d128, argmin_d64, l1_distances, logsumexp_scores),
    *(gauss_d3, gauss_d3_e16, nbody, transpose, stencil_7x7, pair_histogram, debye),
    *(pair_energy, displacement, beamformer, structure_factor),
}


def gpu_peer(formula: Formula) -> str:
    """What does the work on a GPU."""
    return (
        "cublas"
        if formula in CUBLAS
        else "torch.compile"
        if formula in COMPILED
        else "torch"
    )
