package org.tailfold.compiler.transform;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.guarded.Costs;
import org.tailfold.compiler.guarded.Device;
import org.tailfold.compiler.guarded.Fallback;
import org.tailfold.compiler.guarded.Padding;
import org.tailfold.compiler.guarded.Pipeline;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.Additions;
import org.tailfold.compiler.reduce.FineSum;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * Sums of {@link Harmonics}, from the spectrum of each row's terms. A length that is no power of two is a correlation with a
 * chirp, as Bluestein has it.
 */
public final class FourierSums {
    private static final int SHORTEST = 16;
    private static final long LONGEST = 1L << 27;
    private static final int TILE = 1024;

    /** Roundings beside the transform's: of the signals, their parting, the chirps and the turn by the starting angle. */
    private static final int ROUNDINGS = 24;

    private final Stage stage;
    private final Device device;
    private final Transforms.Kernels kernels;
    private final Graph graph;
    private final Accumulation folds;
    private final Axis along;
    private final List<Harmonics> sums;
    private final List<Complex> pairs;
    private final Angle angle;
    private final List<Axis> rows;

    /** Of the transforms. */
    private final long length;

    private FourierSums(
            Stage stage, Device device, Transforms.Kernels kernels, Axis along, List<Harmonics> sums, Angle given) {
        this.stage = stage;
        this.device = device;
        this.kernels = kernels;
        this.graph = stage.graph();
        this.folds = stage.accumulation().orElseThrow();
        this.along = along;
        this.sums = sums;
        this.pairs =
                sums.stream().flatMap(sum -> sum.pairs().stream()).distinct().toList();
        long terms = Math.max(folds.axis().length(), SHORTEST);
        long turns = Math.ceilDiv(terms, given.order());
        this.angle = given.refined(Long.bitCount(given.order()) == 1 ? powerOfTwoFrom(turns) : turns);
        this.rows = stage.axes().stream()
                .filter(axis -> pairs.stream().anyMatch(pair -> pair.uses(axis)))
                .toList();
        this.length = hasChirp() ? powerOfTwoFrom(terms + angle.order() - 1) : angle.order();
    }

    private static long powerOfTwoFrom(long least) {
        return Long.highestOneBit(2 * least - 1);
    }

    /** Whether a fold is one, along an axis, with at least so many terms and frequencies. */
    static boolean isLong(FoldNode fold, Axis along, long fewest) {
        long terms = fold.count().range().high();
        return Math.min(terms, along.length()) >= fewest
                && Sums.isSum(fold)
                && Harmonics.of(fold, along)
                        .flatMap(sum -> Angle.of(sum.angle(), fold.index().asVariable()))
                        .filter(angle -> angle.order() / 4 <= Math.max(terms, along.length()))
                        .isPresent();
    }

    /** Empty unless the stage's folds are such, and gain. */
    public static Optional<List<Launch>> launches(Stage stage, Device device, Transforms.Kernels kernels) {
        Accumulation folds = stage.accumulation().orElseThrow();
        if (!folds.count().isKnown()
                || folds.axis().length() > LONGEST
                || !folds.foldings().stream().allMatch(Sums::isSum)) {
            return Optional.empty();
        }
        for (Axis along : stage.axes()) {
            List<Harmonics> sums = folds.foldings().stream()
                    .flatMap(fold -> Harmonics.of(fold, along).stream())
                    .toList();
            if (sums.size() == folds.foldings().size()
                    && sums.stream().map(Harmonics::angle).distinct().count() == 1) {
                Optional<List<Launch>> launches = Angle.of(sums.getFirst().angle(), folds.variable())
                        .flatMap(angle -> new FourierSums(stage, device, kernels, along, sums, angle).ifItPays());
                if (launches.isPresent()) {
                    return launches;
                }
            }
        }
        return Optional.empty();
    }

    private boolean hasChirp() {
        return Long.bitCount(angle.order()) > 1;
    }

    private boolean isSplit() {
        return hasChirp() && !sums.stream().allMatch(Harmonics::isNarrow);
    }

    private boolean isFused() {
        return !hasChirp()
                && pairs.size() == 1
                && Transforms.passes(kernels, length) == 1
                && rows.size() == stage.axes().size() - 1;
    }

    private Optional<List<Launch>> ifItPays() {
        Costs costs = new Costs(device);
        double plain = (double) stage.points() * (double) folds.axis().length() * costs.ofStep(stage);
        double transforms =
                (double) Axis.points(rows) * pairs.size() * (isSplit() ? 9 : hasChirp() ? 3 : isFused() ? 1 : 1.5);
        if (length > LONGEST || transforms * Transforms.cost(kernels, costs, length) > costs.budget(plain)) {
            return Optional.empty();
        }
        double arrays =
                isFused() ? 0 : (double) Axis.points(rows) * pairs.size() * (hasChirp() ? 3 : 2) + (hasChirp() ? 5 : 1);
        double bytes = arrays * (double) length * 2 * Double.BYTES;
        return bytes <= (double) device.arrayBytes()
                ? Optional.of(launches())
                : Pipeline.inHalves(device, stage, rows::contains)
                        .or(() -> bytes <= (double) device.context().memoryBytes() / 2
                                ? Optional.of(launches())
                                : Optional.empty());
    }

    private List<Launch> launches() {
        Pipeline pipeline = new Pipeline(device, stage);
        Transforms transforms = new Transforms(pipeline, kernels, graph);
        Axis element = transforms.fixed("element", length);
        // A tile of a contraction's rows keeps all of its frequencies, which share their cosines.
        boolean isTiled = Node.of(stage) instanceof Contraction;
        Fallback fallback =
                new Fallback(stage, along, isTiled ? along.length() : TILE, Axis.without(stage.axes(), along));
        Write flag = fallback.flag(pipeline);
        Map<Complex, Expr> totals = new HashMap<>();
        for (Harmonics sum : sums) {
            if (!totals.containsKey(sum.pairs().getFirst())) {
                Expr total = pipeline.stored(
                        "amplitude", rows, Sums.fold(new FineSum(false), folds.axis(), sum.amplitude()));
                sum.pairs().forEach(pair -> totals.put(pair, total));
            }
        }
        List<Expr> frequencies = Stream.of(1, -1, 2, -2)
                .map(multiple -> Angle.modulo(angle.frequency().times(multiple), angle.order()))
                .toList();
        if (isFused()) {
            List<Complex> values =
                    frequencies.stream().map(_ -> Complex.fresh(graph)).toList();
            List<Expr> places = frequencies.stream()
                    .map(frequency -> transforms.place(length, frequency))
                    .toList();
            Finish finish = finish(totals, flag, _ -> new Bins(values, Sums.real(graph, 0)));
            transforms.spectrum(
                    rows,
                    element,
                    padded(pairs.getFirst(), element),
                    new Pass.Output(along, places, values, List.of(finish)));
        } else {
            Correlations correlations = new Correlations(pipeline, transforms, rows, element, isSplit());
            Map<Complex, Bins> bins = new HashMap<>();
            Transforms.Rows chirp = hasChirp() ? chirp(transforms) : null;
            for (Complex pair : pairs) {
                if (chirp == null) {
                    Transforms.Rows spectrum = transforms.sortedSpectrum(rows, element, padded(pair, element));
                    bins.put(
                            pair,
                            new Bins(frequencies.stream().map(spectrum::at).toList(), Sums.real(graph, 0)));
                } else {
                    bins.put(pair, byChirp(correlations, chirp, element, pair, frequencies));
                }
            }
            transforms.finish(StrideAnalysis.withLast(stage.axes(), along), List.of(finish(totals, flag, bins::get)));
        }
        fallback.add(pipeline, flag);
        return pipeline.launches(String.format(
                Locale.ROOT,
                "Method: the Fourier sums over %s are taken by FFT, of length %,d%s. Bound: about %.0e of the terms' amplitudes. Outputs"
                        + " for which that exceeds the sum's own bound are summed as written.",
                folds.variable().name(),
                angle.order(),
                hasChirp() ? ", as a correlation with a chirp" : "",
                relativeError() + (hasChirp() && !isSplit() ? 6 * Transforms.error(length) : 0)));
    }

    /**
     * A pair's spectrum at the frequency, its negative, and twice each.
     *
     * @param error beside {@link #relativeError}
     */
    private record Bins(List<Complex> values, Expr error) {}

    /** A pair's magnitude is up to the root of 2 times the amplitude. */
    private double relativeError() {
        return 1.42 * ((hasChirp() ? 0 : Transforms.error(length)) + ROUNDINGS * Sums.ROUNDOFF);
    }

    private Complex padded(Complex pair, Axis element) {
        return pair.map(part -> Padding.at(part, folds.index(), element.index(), folds.count()));
    }

    /** {@code exp(-pi i n^2 / order)} below the order. */
    private Transforms.Rows chirp(Transforms transforms) {
        Axis position = Axis.of(graph, "position", angle.order());
        Expr square = position.index()
                .times(position.index())
                .remainder(position.count().times(2));
        return transforms.stored("chirp", List.of(), List.of(position), UnitRoots.of(square, 2 * angle.order()));
    }

    /** With 2 j k = j^2 + k^2 - (k - j)^2, where k - j wraps round the transform's length. */
    private Bins byChirp(
            Correlations correlations, Transforms.Rows chirp, Axis element, Complex pair, List<Expr> frequencies) {
        Expr last = graph.argument("last", angle.order() - 1);
        Expr at = element.index();
        Expr gap = at.less(folds.count()).select(at, element.count().minus(at));
        Complex weights = chirp.at(gap.min(last)).map(part -> last.less(gap).select(part.constant(0), part));
        Complex signal = padded(pair.times(chirp.at(folds.index())), element);
        Correlations.Result result = correlations.stored(weights, signal, angle.order());
        return new Bins(
                frequencies.stream()
                        .map(each -> result.values().at(each).times(chirp.at(each)))
                        .toList(),
                result.bound().error());
    }

    private Finish finish(Map<Complex, Expr> totals, Write flag, Function<Complex, @Nullable Bins> binsOf) {
        Expr isLevel = Angle.modulo(angle.frequency().times(2), angle.order()).equalTo(0);
        List<WindowSums.Results> results = new ArrayList<>();
        for (Harmonics sum : sums) {
            Expr total = Objects.requireNonNull(totals.get(sum.pairs().getFirst()));
            // Subnormal values lose more than their share.
            Expr rounding = total.fma(
                    total.constant(relativeError()), total.equalTo(0).select(total, total.constant(0x1p-1000)));
            List<Harmonics.Spectrum> spectra = new ArrayList<>();
            for (Complex pair : sum.pairs()) {
                Bins bins = Objects.requireNonNull(binsOf.apply(pair));
                Complex once = bins.values.getFirst().plus(bins.values.get(1).conjugate());
                Complex twice =
                        bins.values.get(2).minus(bins.values.get(3).conjugate()).timesMinusI();
                once = new Complex(once.re(), isLevel.select(total.constant(0), once.im()));
                spectra.add(
                        new Harmonics.Spectrum(waves(once, 1), waves(twice, 2), Additions.add(rounding, bins.error)));
            }
            results.add(sum.results(spectra, total, isLevel));
        }
        Expr isSure = Conditions.all(
                graph, results.stream().map(WindowSums.Results::isSure).toList());
        List<Write> writes =
                stage.replacing(folds.results(at -> results.get(at).values())).writes();
        return new Finish(along.index(), along.count(), writes, new Finish.Doubt(isSure, graph.bool(false), flag));
    }

    /** From twice a real signal's spectrum, at a multiple of the angle. */
    private Harmonics.Waves waves(Complex doubled, int multiple) {
        Complex sums = doubled.map(part -> part.times(part.constant(0.5)));
        if (!angle.start().isConstant(0)) {
            sums = sums.times(
                    UnitRoots.of(Angle.modulo(angle.start().times(multiple), angle.startOrder()), angle.startOrder()));
        }
        return new Harmonics.Waves(sums.re(), sums.im().negate());
    }
}
