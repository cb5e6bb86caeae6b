package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.HistogramStrategy;
import org.tailfold.compiler.guarded.Costs;
import org.tailfold.compiler.guarded.Device;
import org.tailfold.compiler.guarded.LaggedFolds;
import org.tailfold.compiler.order.Descents;
import org.tailfold.compiler.order.MovingRanks;
import org.tailfold.compiler.order.SortedRanks;
import org.tailfold.compiler.order.Sorting;
import org.tailfold.compiler.order.WaveletMatrix;
import org.tailfold.compiler.plan.CodegenContext;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.PairBands;
import org.tailfold.compiler.recur.LinearScan;
import org.tailfold.compiler.reduce.Headroom;
import org.tailfold.compiler.schedule.Choice;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Balancing;
import org.tailfold.compiler.stage.Chain;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.EarlyStop;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Ranked;
import org.tailfold.compiler.stage.SharedFactor;
import org.tailfold.compiler.stage.SharedPairs;
import org.tailfold.compiler.stage.SharedTerms;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Stepping;
import org.tailfold.compiler.stage.TurnedInputs;
import org.tailfold.compiler.sweep.Interpolation;
import org.tailfold.compiler.transform.FourierSums;
import org.tailfold.compiler.transform.Transforms;
import org.tailfold.compiler.transform.WeightedWindows;

/** From a stage to its launches: recognises its kind, has the device choose a schedule, and lowers that. */
public abstract class StageCompiler implements MovingRanks.Kernels, Device {
    private static final long MANY_OUTPUTS = 1 << 18;

    /** Fewer do not repay the launch that clears the flags. */
    private static final double FEWEST_FLAGGED_TERMS = 1 << 24;

    protected abstract Target target();

    protected abstract Schedule chooseMap(Stage stage);

    protected abstract Choice chooseReduce(Stage stage);

    protected abstract Schedule chooseSteps(Stepping node);

    /** Empty where the terms do not suit the device's tiles. */
    protected abstract Optional<Choice> chooseTile(Contraction contraction);

    protected abstract HistogramStrategy chooseTables(Groups groups);

    protected abstract Slides.Kernels windowKernels();

    protected abstract LinearScan.Kernels scanKernels();

    protected abstract List<Launch> sort(Sorting sorting);

    protected abstract Transforms.Kernels transformKernels();

    /** The most that the states of windows and groups may take. */
    protected abstract long stateBytes();

    protected abstract Balancing balancing();

    /** The longest axis of a shared factor whose sums one thread or lane holds. */
    protected long mostWrittenOut() {
        return Long.MAX_VALUE;
    }

    /** For a formula's own stage, whose outputs may have very different numbers of terms. */
    @Override
    public final List<Launch> balanced(Stage stage) {
        return TurnedInputs.of(stage, stateBytes())
                .map(stages -> Launch.ofAll(stages, this::balanced))
                .or(() -> guarded(stage))
                .orElseGet(() -> asWritten(stage));
    }

    @Override
    public final List<Launch> asWritten(Stage stage) {
        return inTurn(balancing().stages(stage, stateBytes()));
    }

    @Override
    public final boolean hasLanes() {
        return target().hasLanes();
    }

    /** By a method that takes fewer terms, and bounds what that costs in accuracy. The bounds count on fused products. */
    private Optional<List<Launch>> guarded(Stage stage) {
        if (context().math().isExact()
                || (target().hasLanes() && !Fma.IS_IN_HARDWARE)
                || !new Costs(this).mayPay(stage)) {
            return Optional.empty();
        }
        return switch (Node.of(stage)) {
            case Node.Reduce _, Contraction _, SharedFactor _ ->
                overWindows(stage)
                        .or(() -> FourierSums.launches(stage, this, transformKernels()))
                        .or(() -> Interpolation.launches(stage, this));
            case Node.Window _ -> LaggedFolds.of(stage, this).flatMap(LaggedFolds::launches);
            default -> Optional.empty();
        };
    }

    /** A long hop leaves a transform too few outputs. */
    private Optional<List<Launch>> overWindows(Stage stage) {
        Optional<LaggedFolds> lagged = LaggedFolds.of(stage, this);
        double most = lagged.map(LaggedFolds::cost).orElse(Double.MAX_VALUE);
        return WeightedWindows.launches(stage, this, transformKernels(), most)
                .or(() -> lagged.flatMap(LaggedFolds::launches));
    }

    @Override
    public final CodegenContext context() {
        return target().context();
    }

    @Override
    public final long arrayBytes() {
        return stateBytes();
    }

    /** For the stages of a {@link Chain}. */
    public final List<Launch> together(List<Stage> stages) {
        return SharedPairs.of(stages)
                .flatMap(pairs -> inBands(pairs, this::balanced))
                .orElseGet(() -> inOnePass(stages, this::balanced));
    }

    private Optional<List<Launch>> inBands(SharedPairs pairs, Function<Stage, List<Launch>> compile) {
        return PairBands.launches(pairs, target().context(), compile, stages -> {
            List<Stage> all = stages.stream()
                    .flatMap(stage -> (Node.of(stage) instanceof Contraction tile
                                    ? withoutDifferences(tile)
                                    : Optional.<List<Stage>>empty())
                            .orElse(List.of(stage)).stream())
                    .toList();
            return Chain.sharingTerms(all).stream()
                    .flatMap(own -> inOnePass(own, compile).stream())
                    .toList();
        });
    }

    private List<Launch> inOnePass(List<Stage> stages, Function<Stage, List<Launch>> compile) {
        Optional<Stage> joined = stages.size() > 1 ? SharedTerms.joined(stages, this::writtenOut) : Optional.empty();
        return Launch.ofAll(joined.map(List::of).orElse(stages), compile);
    }

    /** Stages that do the work of {@link WeightedDifferences}, where the device gains by them. */
    protected Optional<List<Stage>> withoutDifferences(Contraction contraction) {
        return Optional.empty();
    }

    protected final List<Launch> inTurn(List<Stage> stages) {
        return Launch.ofAll(stages, this::launches);
    }

    @Override
    public final List<Launch> launches(Stage stage) {
        return launches(Node.of(stage));
    }

    @Override
    public List<Launch> launches(WaveletMatrix matrix, Expr inverse) {
        return inTurn(matrix.stages(inverse));
    }

    @Override
    public List<Launch> launches(Descents descents) {
        return launches(descents.writtenOut());
    }

    @Override
    public final List<Launch> launches(Sorting sorting) {
        return sorting.length() == 0 || sorting.rowCount() == 0 ? List.of() : sort(sorting);
    }

    private List<Launch> launches(Node kind) {
        Stage stage = kind.stage();
        return switch (kind) {
            case Node.Pointwise _ -> lowered(stage, chooseMap(stage));
            case Node.Reduce _ -> reduce(withoutDivisions(stage));
            case SharedFactor shared -> sharing(shared).orElseGet(() -> launches(shared.plain()));
            case Ranked ranked -> ranks(ranked);
            case Contraction contraction -> tile(contraction);
            case Stepping stepping -> scanned(stepping).orElseGet(() -> inOrder(stepping));
            case Node.Moving node ->
                Slides.launches(
                        withoutDivisions(stage).withFolds(Headroom::spared),
                        node.sliding(),
                        windowKernels(),
                        this::launches,
                        stateBytes());
            case Node.Group group ->
                Groups.of(withHeadroom(group), stateBytes())
                        .map(groups -> chooseTables(groups).launches(this::launches))
                        .or(() -> Groups.halves(group, stateBytes()).map(this::inTurn))
                        .orElseGet(() -> reduce(stage));
        };
    }

    private Stage withoutDivisions(Stage stage) {
        boolean pays = !target().context().math().isExact() && (!target().hasLanes() || Fma.IS_IN_HARDWARE);
        return pays ? KnownDivisors.multiplied(stage) : stage;
    }

    private Optional<List<Launch>> scanned(Stepping node) {
        return target().context().math().isExact()
                ? Optional.empty()
                : LinearScan.launches(node, scanKernels(), this::launches, stateBytes());
    }

    private List<Launch> inOrder(Stepping node) {
        Schedule schedule = chooseSteps(node);
        return target().hasLanes()
                ? List.of(LaneSteps.launch(node, schedule, target()))
                : ThreadSteps.launches(node, schedule, target(), this::launches);
    }

    private List<Launch> ranks(Ranked node) {
        long memoryBytes = target().context().memoryBytes();
        // A CPU would spend longer on fresh pages than on blocks that it takes a few bands at a time.
        long blockBytes = 2 * Math.min(stateBytes() / 2, target().context().bandBytes());
        return node.terms()
                .sliding(node.stage().axes())
                .map(sliding -> MovingRanks.launches(node, sliding, blockBytes, memoryBytes, this))
                .orElseGet(() -> SortedRanks.launches(node, stateBytes(), memoryBytes, this::launches, this::launches));
    }

    private static Node.Group withHeadroom(Node.Group group) {
        return new Node.Group(group.stage().withFolds(Headroom::spared), group.grouping());
    }

    private Optional<List<Launch>> sharing(SharedFactor shared) {
        if (!shared.fitsInRegisters()) {
            return inBands(SharedPairs.of(shared), this::launches);
        }
        return writtenOut(shared).map(this::launches);
    }

    /** For a shared factor that fits in registers. Empty if its axis is too long for this device. */
    private Optional<Stage> writtenOut(SharedFactor shared) {
        return shared.axis().length() > mostWrittenOut()
                ? Optional.empty()
                : Optional.of(shared.writtenOut(quotient -> target().expanded(quotient) == quotient));
    }

    /** Stages that do a contraction's work with a cheaper step. */
    protected Optional<List<Stage>> simplify(Contraction contraction) {
        CodegenContext context = target().context();
        return context.math().isExact()
                ? Optional.empty()
                : CentredProducts.of(contraction, context.storageBytes(), false);
    }

    private List<Launch> tile(Contraction contraction) {
        return withoutDifferences(contraction)
                .or(() -> simplify(contraction))
                .map(this::inTurn)
                .or(() -> chooseTile(contraction).map(choice -> inParts(contraction.stage(), choice)))
                .orElseGet(() -> reduce(contraction.stage()));
    }

    protected List<Launch> reduce(Stage stage) {
        return inParts(stage, chooseReduce(stage));
    }

    /** Cuts the reduced index where the groups would be too few or too long. */
    private List<Launch> inParts(Stage stage, Choice choice) {
        Accumulation folds = stage.accumulation().orElseThrow();
        Schedule whole = choice.schedule().apply(stage);
        double terms = folds.expectedCount(stage.points());
        double operations = (double) stage.points() * terms * folds.stepCost();
        // Later parts would work where the first decides, so outputs that can fill the device are not cut to balance
        // it.
        boolean staysWhole = EarlyStop.suits(folds) && stage.points() >= MANY_OUTPUTS;
        double wanted = Math.max(staysWhole ? 0 : (double) choice.enoughGroups(), operations / choice.longestGroup())
                / (double) whole.groups();
        long parts = (long) Math.min(
                wanted,
                Math.min(
                        terms / (double) choice.fewestTerms(),
                        Split.mostParts(stage, folds, target().context().storageBytes())));
        if (parts < 2) {
            return flagged(stage, whole, stage.axes());
        }
        Split split = Split.of(stage, folds, parts, choice.grain());
        List<Launch> launches =
                new ArrayList<>(flagged(split.parts(), choice.schedule().apply(split.parts()), stage.axes()));
        launches.addAll(launches(split.merge()));
        return launches;
    }

    /** With flags, where a long stage's points can decide for each other: those that agree on the outputs' axes. */
    private List<Launch> flagged(Stage stage, Schedule schedule, List<Axis> outputs) {
        Accumulation folds = stage.accumulation().orElseThrow();
        if (!EarlyStop.suits(folds)) {
            return lowered(stage, schedule);
        }
        List<Axis> apart = EarlyStop.isScalar(folds) ? List.of() : outputs;
        // Points that go through their terms together must have the same count.
        boolean areInStep = schedule.splitOf(stage.reduced()).isPresent()
                && schedule.splits().stream()
                        .anyMatch(
                                split -> apart.contains(split.axis()) && split.size(Level.LANES, Level.REGISTERS) > 1);
        if (Axis.points(apart) == stage.points()
                || areInStep
                || schedule.splitWith(Level.STAGED).isPresent()
                || (double) stage.points() * folds.expectedCount(stage.points()) < FEWEST_FLAGGED_TERMS) {
            return lowered(stage, schedule);
        }
        EarlyStop.Flags flags = EarlyStop.Flags.of(stage, apart);
        return Stream.concat(launches(flags.clear()).stream(), lowered(flags.stage(), schedule).stream())
                .toList();
    }

    protected final List<Launch> lowered(Stage stage, Schedule schedule) {
        return ScheduleLowering.launches(stage, schedule, target(), this::reduce);
    }
}
