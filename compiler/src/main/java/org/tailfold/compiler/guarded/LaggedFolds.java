package org.tailfold.compiler.guarded;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.WeightedMoments;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * Folds over one window at many lags, such as a tapered covariance, or a count of the pairs that hold no NaN. The lags at a
 * point of the other axes are a <em>row</em>.
 *
 * <p>In most rows the signal passes its tests throughout, so what then no longer varies with the lag is folded once. The other
 * rows take their tests. Moments are {@link PivotedSums} in both, and are taken as written where those are in doubt.
 */
public final class LaggedFolds {
    private static final int FEWEST_LAGS = 16;

    /** One pivot serves a row, so its lags should not reach far beyond the window. */
    private static final int MOST_WINDOWS = 64;

    /** The lags that take their tests together, and those that are taken as written together. */
    private static final int TESTED_TILE = 128;

    private static final int WRITTEN_TILE = 32;

    /** The f64 operations of a moment's term at each lag, and once in a row. */
    private static final int MOMENT_STEP = 3;

    private static final double COVARIANCE_STEP = 1.5;

    private static final int MOMENT_ROW = 24;

    private final Stage stage;
    private final Device device;
    private final Graph graph;
    private final Window window;
    private final List<FoldNode> folds;
    private final List<Axis> rows;

    /** If all the moments are such. */
    private final @Nullable LaggedCovariance covariance;

    private LaggedFolds(Stage stage, Device device, Window window, List<FoldNode> folds) {
        this.stage = stage;
        this.device = device;
        this.graph = stage.graph();
        this.window = window;
        this.folds = folds;
        this.rows = Axis.without(stage.axes(), window.along());
        this.covariance = folds.stream()
                                .filter(fold -> LaggedCovariance.suits(fold, window))
                                .count()
                        == moments()
                ? LaggedCovariance.of(window)
                : null;
    }

    /** Empty unless the stage's folds are such, and gain. */
    public static Optional<LaggedFolds> of(Stage stage, Device device) {
        List<FoldNode> folds = Unclipped.of(stage.accumulation().orElseThrow());
        Costs costs = new Costs(device);
        double terms = stage.newTerms();
        return stage.axes().stream()
                .flatMap(lag -> windowOf(folds, lag).stream())
                .map(window -> new LaggedFolds(stage, device, window, folds))
                .min(Comparator.comparingDouble(LaggedFolds::cost))
                .filter(method -> method.cost() <= costs.budget((double) stage.points() * terms * costs.ofStep(stage)));
    }

    /** Whether a fold is one, with its lags along an axis. */
    public static boolean suits(FoldNode fold, Axis lag) {
        return windowOf(Unclipped.of(new Accumulation(fold.results())), lag).isPresent();
    }

    private static Optional<Window> windowOf(List<FoldNode> folds, Axis lag) {
        return folds.stream()
                .findFirst()
                .filter(_ -> lag.length() >= (Costs.areForced() ? 2 : FEWEST_LAGS))
                .flatMap(first -> Window.of(first, lag))
                .filter(window -> window.hop() == 1 && window.dilation() == 1)
                .filter(window -> lag.length() / MOST_WINDOWS <= window.length())
                .filter(window -> folds.stream().allMatch(fold -> suits(fold, window)));
    }

    private static boolean suits(FoldNode fold, Window window) {
        Predicate<Expr> isFixed = part -> !part.uses(window.along().variable());
        if (fold.inputs().stream().anyMatch(Expr::hasFold)
                || !Conditions.conjuncts(fold.filter()).stream().allMatch(isFixed.or(window::isSignal))) {
            return false;
        }
        return fold.reducer() instanceof WeightedMoments moments
                ? moments.plain().split().isEmpty()
                        && isFixed.test(fold.terms().getLast())
                        && fold.terms().stream().allMatch(isFixed.or(window::isSignal))
                : fold.reducer() instanceof IntegerSum && fold.terms().stream().allMatch(isFixed);
    }

    private long moments() {
        return folds.stream()
                .filter(fold -> fold.reducer() instanceof WeightedMoments)
                .count();
    }

    /** In f32 operations. */
    public double cost() {
        double ofMoments = (double) moments() * (double) window.length() * new Costs(device).wide();
        double ofRow = MOMENT_ROW * ofMoments + (double) (folds.size() + 1) * (double) window.span();
        return (double) Axis.points(rows) * ofRow
                + (double) stage.points() * (1 + (covariance == null ? MOMENT_STEP : COVARIANCE_STEP) * ofMoments);
    }

    /** Empty if its arrays are too large, and the rows cannot be cut. */
    public Optional<List<Launch>> launches() {
        if ((double) stage.points() * Double.BYTES / 2 > (double) device.arrayBytes()) {
            return Pipeline.inHalves(device, stage, rows::contains);
        }
        Pipeline pipeline = new Pipeline(device, stage);
        Rows shared = new Rows(pipeline);
        if (moments() == 0) {
            pipeline.add(shared.stage(shared.each(shared::untested), List.of()));
            new Fallback(stage, window.along(), testedTile(), rows)
                    .addEach(pipeline, shared.isClear().not());
        } else {
            Buffer doubts = new Buffer(
                    pipeline.named("unsure"),
                    Buffer.Role.TEMPORARY,
                    Layout.rowMajor(Element.BOOL, Axis.shape(StrideAnalysis.withLast(rows, window.along()))));
            List<Expr> place = Axis.indices(StrideAnalysis.withLast(rows, window.along()));
            Function<List<Part>, List<Write>> noting = parts -> List.of(new Write(
                    doubts,
                    place,
                    Conditions.all(graph, parts.stream().map(Part::isSure).toList())
                            .not()));
            Expr isInDoubt = graph.load(doubts, place).to(Type.BOOL);
            List<Part> clear = shared.each(shared::untested);
            if (covariance == null) {
                pipeline.add(shared.stage(clear, noting.apply(clear)));
            } else {
                pipeline.add(shared.stage(clear, List.of()));
                pipeline.add(new Stage(
                        doubts.name(), stage.axes(), covariance.sample().index(), noting.apply(clear), stage.fault()));
            }
            List<Part> any = shared.each(shared::tested);
            Stage tested = shared.stage(any, noting.apply(any));
            new Fallback(tested, window.along(), testedTile(), rows).addAny(pipeline, isInDoubt);
            new Fallback(stage, window.along(), WRITTEN_TILE, rows).addAny(pipeline, isInDoubt);
        }
        return Optional.of(
                pipeline.launches(
                        "Method: what the lags " + window.along().name()
                                + " share is folded once, wherever the signal passes its tests."
                                + (moments() == 0
                                        ? ""
                                        : " Moments come from plain sums. Outputs for which those cancel are taken as written.")));
    }

    /** Equal tiles, so that the last repeats few lags. */
    private long testedTile() {
        long lags = window.along().length();
        return Math.ceilDiv(lags, Math.ceilDiv(lags, TESTED_TILE));
    }

    /** A fold's results, and whether they keep its bound. */
    private record Part(List<Expr> results, Expr isSure) {}

    /** What the lags of each row share. */
    private final class Rows {
        private final Pipeline pipeline;
        private final Axis taps = window.taps();
        private final Axis position = Axis.of(graph, "position", window.span());
        private final Variable lag = window.along().variable();
        private final Map<Expr, Expr> stored = new HashMap<>();
        private final List<FoldNode> cheap;

        Rows(Pipeline pipeline) {
            this.pipeline = pipeline;
            this.cheap = folds.stream().map(this::withStoredTaper).toList();
        }

        private FoldNode withStoredTaper(FoldNode fold) {
            Variable[] axes = stage.axes().stream().map(Axis::variable).toArray(Variable[]::new);
            Map<Expr, Expr> loads = new HashMap<>();
            for (Expr part : Invariants.of(fold.inputs(), axes)) {
                if (part.uses(taps.variable())) {
                    loads.put(part, stored("taper", List.of(taps), part));
                }
            }
            return fold.withInputs(Walk.replace(fold.inputs(), loads));
        }

        private Expr stored(String name, List<Axis> axes, Expr value) {
            List<Axis> used =
                    axes.stream().filter(axis -> value.uses(axis.variable())).toList();
            return value.isKnown() ? value : stored.computeIfAbsent(value, _ -> pipeline.stored(name, used, value));
        }

        private Expr onceIfFixed(Expr value) {
            return value.uses(lag) ? value : stored("row", rows, value);
        }

        List<Part> each(Function<FoldNode, Part> part) {
            return cheap.stream().map(part).toList();
        }

        Stage stage(List<Part> parts, List<Write> more) {
            Accumulation own = stage.accumulation().orElseThrow();
            List<Write> writes = new ArrayList<>(
                    stage.replacing(own.results(at -> parts.get(at).results())).writes());
            writes.addAll(more);
            return new Stage(stage.name(), stage.axes(), taps.index(), writes, stage.fault());
        }

        private Expr tests(FoldNode fold, Predicate<Expr> which) {
            return Conditions.all(
                    graph,
                    Conditions.conjuncts(fold.filter()).stream().filter(which).toList());
        }

        /** Whether the signal passes its tests at every position of a row. */
        Expr isClear() {
            Expr passes = Conditions.all(
                    graph,
                    cheap.stream()
                            .map(fold -> tests(fold, test -> test.uses(lag)))
                            .toList());
            Expr fails = window.signalAt(passes.not(), position.index());
            return stored("clear", rows, Sums.count(position, fails).equalTo(0));
        }

        /** Right for a clear row, and for one that the fixed tests leave no weight. */
        Part untested(FoldNode fold) {
            Expr passes = tests(fold, test -> !test.uses(lag));
            if (!(fold.reducer() instanceof WeightedMoments reducer)) {
                FoldNode fixed = new FoldNode(fold.reducer(), fold.index(), fold.count(), passes, fold.terms());
                return new Part(fixed.results().stream().map(this::onceIfFixed).toList(), isClear());
            }
            // A weight of 0 cancels a finite signal, and any other leaves the sums in doubt.
            List<Expr> away = values(fold).stream()
                    .map(value -> value.uses(lag) ? distance(fold, value) : orZero(passes, distance(fold, value)))
                    .toList();
            Expr weight = orZero(passes, fold.terms().getLast());
            int moving = away.getFirst().uses(lag) ? 0 : 1;
            PivotedSums sums = covariance == null
                    ? PivotedSums.of(reducer, weight, away, term -> onceIfFixed(Sums.fold(PivotedSums.SUM, taps, term)))
                    : covariance.sums(reducer, weight, away.get(moving), away.get(1 - moving), this::onceIfFixed);
            Expr isEmpty = onceIfFixed(Sums.fold(PivotedSums.SUM, taps, weight)).equalTo(0);
            return new Part(sums.results(), isClear().and(sums.isSure()).or(isEmpty));
        }

        /** For any row. Bounds stay a filter, which loops drop away from the edges. */
        Part tested(FoldNode fold) {
            if (!(fold.reducer() instanceof WeightedMoments reducer)) {
                return new Part(fold.results(), graph.bool(true));
            }
            Predicate<Expr> isBound = test -> Walk.loads(List.of(test)).isEmpty();
            Expr passes = tests(fold, isBound.negate());
            PivotedSums sums = PivotedSums.of(
                    reducer,
                    orZero(passes, fold.terms().getLast()),
                    values(fold).stream()
                            .map(value -> orZero(passes, distance(fold, value)))
                            .toList(),
                    term -> onceIfFixed(fold(PivotedSums.SUM, tests(fold, isBound), term)));
            return new Part(sums.results(), sums.isSure().or(sums.isUndefined()));
        }

        private static List<Expr> values(FoldNode fold) {
            return fold.terms().subList(0, fold.terms().size() - 1);
        }

        private static Expr orZero(Expr test, Expr value) {
            return test.select(value.to(Type.F64), Sums.real(test.graph(), 0));
        }

        private Expr fold(Reducer reducer, Expr filter, Expr term) {
            return graph.fold(reducer, taps.variable(), taps.count(), filter, List.of(term))
                    .getFirst();
        }

        /** From the value's mean at the middle lag. That is kept within its range, so that equal values are at 0. */
        private Expr distance(FoldNode fold, Expr value) {
            Expr wide = value.to(Type.F64);
            Expr weight = fold.terms().getLast().to(Type.F64);
            Expr passes =
                    tests(fold, test -> value.uses(lag) || !test.uses(lag)).and(wide.isFinite());
            Expr mean = fold(PivotedSums.SUM, passes, weight.times(wide))
                    .over(fold(PivotedSums.SUM, passes, weight))
                    .min(fold(Extreme.of(true, wide), passes, wide))
                    .max(fold(Extreme.of(false, wide), passes, wide));
            Expr middle = graph.argument("middle", window.along().length() / 2);
            Expr pivot = Walk.replace(
                    orZero(mean.isFinite(), mean), Map.of(window.along().index(), middle));
            return wide.minus(stored("pivot", rows, pivot));
        }
    }
}
