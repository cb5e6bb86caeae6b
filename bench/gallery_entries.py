"""Each example's place in the gallery: its inputs, the size that is shown, and the size that is timed."""

from dataclasses import dataclass

Numbers = dict[str, float]


@dataclass(frozen=True)
class Entry:
    """A number goes to the formula of the inputs if that has a param of its name, and otherwise to the example."""

    name: str
    title: str
    # Both texts are filled in from the numbers.
    about: str
    size: str
    shown: Numbers
    timed: Numbers
    inputs: str = ""
    has_picture: bool = True


UNIFORM = "param n = 0; x[i in 0..<n] = rand(1, i)"
WAVES = "param n = 0; param rows = 0; M[i in 0..<rows, j in 0..<n] = sin(20 * j / n) + randn(1, i, j)"
BUMPS = """param n = 0; param rows = 0
w[i in 0..<rows] = rand(1, i); x[i in 0..<rows] = randn(2, i) / 2 + 4 * (i % 3); y[j in 0..<n] = f32(16 * j / n - 4)"""
SWEEP = "param n = 0; B[i in 0..<n] = rand(1, i); C[i in 0..<n] = rand(2, i); D[i in 0..<n] = rand(3, i)"
NOISY = "param n = 0; x[t in 0..<n] = sin(t / 80) + randn(1, t) / 2"
BURSTS = "param n = 0; x[t in 0..<n] = randn(1, t) * (1 + 3 * (t // 200 % 2))"
SPIKY = "param n = 0; x[t in 0..<n] = sin(t / 80) + randn(1, t) / 20 + 50 * (t % 97 == 40)"
SIGNAL = "param n = 0; let signal(t) = sum(k in -12..12: randn(1, t + k + 200) * cos(0.35 * k) * exp(-(k / 6)^2))\n"
DELAYED = SIGNAL + "x[t in 0..<n] = signal(t - 25) + randn(2, t); y[t in 0..<n] = signal(t) + randn(3, t)"
DRIFTING = SIGNAL + "x[t in 0..<n] = signal(t - int(10 * sin(6 * t / n))); y[t in 0..<n] = signal(t)"
UNEVEN = """param n = 0; param m = 0
t[i in 0..<n] = (i + f64(rand(1, i))) / 2
y[i] = sin(2 * pi * 0.3 * t[i]) + 0.6 * sin(2 * pi * 0.7 * t[i]) + randn(2, i)
f[k in 1..m] = 0.95 * k / m"""
PASSING = """param n = 0; param m = 0
points[p in 0..<n, d in 0..2] = rand(1, p, d); queries[q in 0..<m, d in 0..2] = f32(q / m)"""
HELIX = "param n = 0; points[p in 0..<n, d in 0..2] = where(d == 2, p / 8, cos(p / 3 + d * pi / 2)) + randn(1, p, d) / 50"
LATTICE = """param side = 0
let site(i, d) = i // side^d % side + randn(1, i, d) / 20
"""
CRYSTAL = LATTICE + "p[i in 0..<side^3, d in 0..2] = site(i, d)"
SCATTERING = (
    LATTICE + "param m = 0; x[i in 0..<side^3, d in 0..2] = site(i, d)\n"
    "q[k in 0..<m, d in 0..2] = f32((d == 0) * (1 + 20 * k / m))"
)

WINDOWS = "{n:,} samples in windows of {W:,}"
LAGS = "{n:,} samples at lags up to ±{L:,}"
LAGGED_WINDOWS = LAGS + ", in windows of {W:,}"
DRIFT = "The ridge follows a delay that drifts."
RECORDING: Numbers = {"n": 389_475, "L": 200, "W": 1024}

SECTIONS = {
    "Sums": [
        Entry("sum", "A sum", "The values are uniform between 0 and 1.", "{n:,} values",
              {"n": 1000}, {"n": 10**8}, UNIFORM, has_picture=False),
        Entry("columns", "Column sums", "Each row is the same wave, with noise of its own.", "a matrix of {rows:,} × {n:,}",
              {"rows": 200, "n": 300}, {"rows": 5000, "n": 20_000}, WAVES),
        Entry("columns-generated", "Column sums with no matrix", "The values of `x` lie in three clusters.",
              "a matrix of {rows:,} × {n:,}", {"rows": 300, "n": 300}, {"rows": 5000, "n": 160_000}, BUMPS),
        Entry("sweep", "A sweep", "The inputs are those of the next example.", "{n:,} terms at steps 0 to {steps:,}",
              {"n": 1000, "steps": 10_000}, {"n": 10**6, "steps": 10_000}, SWEEP),
        Entry("sweep-inputs", "Random inputs", "Each value depends only on its seed and its index.",
              "three vectors of {n:,}", {"n": 12}, {"n": 10**7}),
    ],
    "Moving windows": [
        Entry("movmean", "A moving mean", "The input is a sine wave with noise.", WINDOWS,
              {"n": 1000, "W": 41}, {"n": 10**7, "W": 1001}, NOISY),
        Entry("movstd", "A moving standard deviation", "The input is noise that grows four times as loud in bursts.", WINDOWS,
              {"n": 1000, "W": 41}, {"n": 10**7, "W": 1001}, BURSTS),
        Entry("despike", "Removing spikes", "The input is this wave with a spike of 50 at every 97th sample.",
              "{n:,} samples in windows of ±{h:,}", {"n": 1000, "h": 10}, {"n": 10**7, "h": 50}, SPIKY),
    ],
    "Correlations": [
        Entry("drifting-delay", "Two signals to correlate", "The delay is hard to see by eye.", "{n:,} samples",
              {"n": 200}, {"n": 10**6}),
        Entry("xcov", "Short-time cross-covariance", DRIFT, LAGGED_WINDOWS,
              {"n": 3000, "L": 20, "W": 300}, RECORDING, DRIFTING),
        Entry("xcov-global-means", "The same about the whole signals' means", DRIFT, LAGGED_WINDOWS,
              {"n": 3000, "L": 20, "W": 300}, RECORDING, DRIFTING),
        Entry("xcov-hann", "The same under a taper", DRIFT, LAGGED_WINDOWS + " with a hop of {H:,}",
              {"n": 3000, "L": 20, "W": 300, "H": 50}, RECORDING | {"H": 256}, DRIFTING),
        Entry("xcov-whole", "Cross-covariance of whole signals", "`x` trails `y` by 25 samples.", LAGS,
              {"n": 3000, "L": 100}, {"n": 10**6, "L": 10_000}, DELAYED),
        Entry("xcorr-whole", "Cross-correlation of whole signals", "`x` trails `y` by 25 samples.", LAGS,
              {"n": 3000, "L": 100}, {"n": 10**6, "L": 10_000}, DELAYED),
        Entry("lomb-scargle", "A periodogram for uneven times", "The input is two tones in noise.",
              "{n:,} times and {m:,} frequencies", {"n": 200, "m": 500}, {"n": 10_000, "m": 10_000}, UNEVEN),
    ],
    "Points in space": [
        Entry("nearest", "The nearest point", "The queries run along the diagonal of a cube of random points.",
              "{n:,} points and {m:,} queries", {"n": 200, "m": 300}, {"n": 10**5, "m": 50_000}, PASSING),
        Entry("neighbours", "The k nearest neighbours", "The points lie along a helix.",
              "{n:,} points with {k} neighbours each", {"n": 60, "k": 8}, {"n": 50_000, "k": 10}, HELIX),
        Entry("pair-distances", "A histogram of distances", "The points are a cubic crystal, slightly shaken.",
              "{side}³ points and {bins:,} bins of {width}",
              {"side": 8, "bins": 200, "width": 0.02}, {"side": 30, "bins": 200, "width": 0.25}, CRYSTAL),
        Entry("structure-factor", "A structure factor", "The same crystal gives Bragg peaks along one of its axes.",
              "{side}³ points and {m:,} wave vectors", {"side": 8, "m": 400}, {"side": 40, "m": 50_000}, SCATTERING),
    ],
    "Monte Carlo": [
        Entry("option-paths", "Prices of options", "The Black-Scholes price of this call is 9.41.",
              "{paths:,} paths of {steps} steps", {"paths": 20_000, "steps": 50}, {"paths": 10**6, "steps": 250},
              has_picture=False),
    ],
    "Searches": [
        Entry("beal", "Beal's equation", "Each row is a solution.", "bases {lo:,} to {hi:,} and exponents 3 to {top}",
              {"lo": 2, "hi": 6, "top": 5}, {"lo": 1000, "hi": 10_000, "top": 9}, has_picture=False),
        Entry("taxicab", "Taxicab numbers", "Each row is one number's two ways.", "bases up to {n:,}",
              {"n": 20}, {"n": 1000}, has_picture=False),
        Entry("like-powers", "Sums of like powers", "The one row is Lander and Parkin's counterexample.",
              "powers of {k} and bases up to {n:,}", {"k": 5, "n": 150}, {"k": 5, "n": 300}, has_picture=False),
    ],
}  # fmt: skip
ENTRIES = {entry.name: entry for entries in SECTIONS.values() for entry in entries}
