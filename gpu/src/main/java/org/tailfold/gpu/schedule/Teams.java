package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.THREADS;
import static org.tailfold.compiler.schedule.Level.UNROLLED;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.codegen.WideLoads;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Interior;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.schedule.Choice;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.EarlyStop;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Chooses for folds whose terms come from memory. A team of threads folds each output. Neighbouring threads follow the
 * contiguous axis, so that their loads combine: they are one team if that is the reduced index, and different teams if
 * it is an output's. Any fold can run this way.
 */
final class Teams {
    private final Stage stage;
    private final GpuTarget target;
    private final Accumulation folds;
    private final double terms;

    /** The terms that a thread takes at a time: several packs of neighbours. */
    private record Share(int packs, int width) {
        int terms() {
            return packs * width;
        }
    }

    Teams(Stage stage, GpuTarget target) {
        this.stage = stage;
        this.target = target;
        this.folds = stage.accumulation().orElseThrow();
        this.terms = folds.expectedCount(stage.points());
    }

    /** For one output, the team is the whole grid. */
    Optional<Choice> wholeGrid() {
        if (stage.points() > 1
                || terms * folds.stepCost()
                        >= GpuTuning.LONGEST_GROUP * target.limits().units()) {
            return Optional.empty();
        }
        int size = target.groupSize(GpuTuning.WHOLE_GROUP_SIZE, folds, 2);
        Share share = fromMemory(folds, true);
        long wave = Math.max(1, target.residentThreads() / size);
        long waves = Math.clamp((long) (terms / GpuTuning.TERMS_PER_WAVE), 1, GpuTuning.MOST_WHOLE_WAVES);
        long fed = (long) Math.ceil(terms / size / share.terms());
        // A small array waits on latency alone: 2^20 floats take 4.2 us in 128 groups, and 4.0 in 256.
        long groups = Math.clamp(fed > 1 && fed <= wave / 2 ? 2 * fed : fed, 1, wave * waves);
        // The merge of groups' states must not need a merge itself.
        boolean isMerge = folds.foldings().getFirst().reducer() instanceof Merging
                && folds.inputs().stream().noneMatch(Expr::hasFold)
                && terms <= (double) (wave * GpuTuning.MOST_WHOLE_WAVES);
        return Optional.of(Choice.whole(Schedule.of(
                        "the whole grid on one output",
                        "The grid is as many threads as the card keeps in flight, or as the terms can feed.")
                .onGrid(stage.axes())
                .split(
                        folds.axis(),
                        SERIAL.rest(),
                        UNROLLED.of(share.packs),
                        GRID.of(isMerge ? 1 : groups),
                        THREADS.of(size),
                        REGISTERS.of(share.width))));
    }

    Choice choose() {
        int contiguous = StrideAnalysis.contiguousAxis(stage.loads(), folds.index(), stage.axes());
        boolean isFullWithoutTeams = stage.points() >= target.residentThreads();
        if (contiguous >= 0 || (contiguous == StrideAnalysis.NONE && isFullWithoutTeams)) {
            return across(
                    contiguous >= 0
                            ? stage.axes().get(contiguous)
                            : StrideAnalysis.inMemoryOrder(stage).getLast());
        }
        int size = target.groupSize(GpuTuning.GROUP_SIZE, folds, 1);
        int each = fromMemory(folds, true).terms();
        if (4 * stage.points() >= target.residentThreads()) {
            // Each slot of the state is merged across the team, which fewer terms for a thread would not repay.
            each = Math.max(each, Integer.highestOneBit(folds.stateSlots().size() + 1));
        }
        double typical = folds.count().isKnown() || isFullWithoutTeams ? FoldNode.expected(folds.count()) : terms;
        // A team wider than a warp pays for barriers, which only a row that feeds it repays. On an H200, rows of 5000
        // floats take 687 us in teams of 256, and 728 in warps.
        boolean isWide = typical >= size * each || stage.points() * GpuTuning.WARP < target.residentThreads();
        int team = Math.min(powerOfTwoFrom(typical / each), isWide ? size : Math.min(size, GpuTuning.WARP));
        return choice(size / team, team, part -> {
            Accumulation own = part.accumulation().orElseThrow();
            Share share = fromMemory(own, true);
            return named("threads along ", part, own.index())
                    .split(part.axes(), GRID.rest(), THREADS.of(size / team))
                    .split(
                            own.axis(),
                            SERIAL.rest(),
                            UNROLLED.of(share.packs),
                            THREADS.of(team),
                            REGISTERS.of(share.width));
        });
    }

    private Choice across(Axis axis) {
        if (StrideAnalysis.overlaps(stage, axis)
                && stage.points() > target.residentThreads()
                && axis.length() % GpuTuning.OVERLAPPING_WIDTH == 0
                && folds.count().isKnown()
                && folds.stateSlots().size() <= 2) {
            return across(axis, GpuTuning.OVERLAPPING_WIDTH, target.groupSize(GpuTuning.GROUP_SIZE, 0), 1);
        }
        boolean isLight =
                !folds.count().uses(axis.variable()) && folds.stateSlots().size() <= 4 && folds.stepCost() <= 20;
        int width = isLight
                ? (int) Math.min(
                        Math.min(WideLoads.width(folds.inputs(), axis.index()), Long.lowestOneBit(axis.length())), 8)
                : 1;
        int size = target.groupSize(GpuTuning.GROUP_SIZE, folds, width);
        long packs = axis.length() / width;
        if (packs * continuing(axis).map(Axis::length).orElse(1L) < GpuTuning.WARP) {
            int teams = (int) Math.min(packs, size);
            int team = Math.min(size / teams, powerOfTwoFrom(terms / 8));
            return across(axis, width, team == size / teams ? teams : size / team, team);
        }
        double wanted = Math.min(4 * (double) target.residentThreads() * width / (double) stage.points(), terms / 16);
        // The rest of a team would go on after one thread has decided.
        boolean stopsAlone = EarlyStop.suits(folds) && stage.points() >= target.residentThreads();
        int team = stopsAlone ? 1 : Math.min(powerOfTwoFrom(wanted), Math.max(1, size / GpuTuning.WARP));
        return across(axis, width, size / team, team);
    }

    /** Threads run on from a short axis into the next one in memory. */
    private Optional<Axis> continuing(Axis axis) {
        return axis.length() < 4 * GpuTuning.WARP && !folds.count().uses(axis.variable())
                ? StrideAnalysis.continuing(stage, axis)
                        .filter(next -> !folds.count().uses(next.variable()))
                : Optional.empty();
    }

    /** Each team takes so many neighbouring outputs along the axis. */
    private Choice across(Axis axis, int width, int teams, int team) {
        return choice(teams, team, part -> {
            Expr pack =
                    Axis.of(part.graph(), axis.name(), axis.length() / width).index();
            Accumulation own = part.atEach(IntStream.range(0, width)
                            .mapToObj(
                                    at -> Map.of(axis.index(), pack.times(width).plus(at)))
                            .toList())
                    .accumulation()
                    .orElseThrow();
            Share share = team == 1 && StrideAnalysis.overlaps(part, axis) ? fromCache(own) : fromMemory(own, false);
            return named("threads across ", part, axis.index())
                    .split(
                            part.accumulation().orElseThrow().axis(),
                            SERIAL.rest(),
                            UNROLLED.of(share.packs),
                            THREADS.of(team),
                            REGISTERS.of(share.width))
                    .split(
                            StrideAnalysis.withLast(
                                    continuing(axis)
                                            .map(next -> StrideAnalysis.withLast(part.axes(), next))
                                            .orElse(part.axes()),
                                    axis),
                            GRID.rest(),
                            THREADS.of(teams),
                            REGISTERS.of(width));
        });
    }

    private static Schedule named(String way, Stage part, Expr followed) {
        return Schedule.of(
                way + followed.asVariable().name(),
                "The threads that share an output are as many as it takes to fill the card, and no more than the terms can feed.",
                StrideAnalysis.verdict(part, followed));
    }

    private Choice choice(int teams, int team, Function<Stage, Schedule> schedule) {
        return new Choice(
                schedule,
                GpuTuning.TEAM_WAVES * target.residentThreads() / ((long) teams * team),
                Math.max(GpuTuning.FEWEST_TERMS_EACH * team, 256),
                16 * team,
                GpuTuning.LONGEST_GROUP);
    }

    /** As many terms as a run holds. */
    private static Share fromCache(Accumulation folds) {
        int affordable = affordable(folds);
        int width = Math.min(4, affordable);
        return new Share(affordable / width, width);
    }

    /** Enough that their loads hide the memory's latency. */
    private static Share fromMemory(Accumulation folds, boolean inPacks) {
        int affordable = affordable(folds);
        int width = inPacks ? Math.min(WideLoads.width(folds.inputs(), folds.index()), affordable) : 1;
        int bytes = Walk.loads(folds.inputs()).stream()
                .filter(load -> load.uses(folds.variable()))
                .mapToInt(load -> LoadNode.of(load).buffer().element().bytes())
                .sum();
        int terms = Math.clamp(
                Integer.highestOneBit(GpuTuning.BYTES_IN_FLIGHT / Math.max(bytes, Float.BYTES)),
                4,
                GpuTuning.LONGEST_RUN);
        return new Share(Math.max(1, Math.min(terms, affordable) / width), width);
    }

    private static int affordable(Accumulation folds) {
        List<Expr> inputs = Interior.of(folds.foldings(), folds.index()).inside(folds.inputs());
        double step = Walk.cost(folds.step(folds.index().graph().fresh(folds.runSlots()), inputs));
        return Integer.highestOneBit(Math.clamp((long) (GpuTuning.LONGEST_BODY / step), 1, GpuTuning.LONGEST_RUN));
    }

    static int powerOfTwoFrom(double least) {
        return least <= 1 ? 1 : Integer.highestOneBit((int) Math.min(Math.ceil(least) - 1, 1 << 20)) * 2;
    }
}
