package org.tailfold.cpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.LANES;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.SERIAL;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.codegen.LaneFold;
import org.tailfold.compiler.codegen.LoopFission;
import org.tailfold.compiler.codegen.Vectorizable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.schedule.Choice;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.EarlyStop;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/** Chooses which index of a plain reduction goes in lanes: the contiguous one, if it is long enough. */
final class LaneSchedules {
    private LaneSchedules() {}

    static Schedule inStrips(Schedule schedule, List<Axis> axes, Axis lanes, int width) {
        return schedule.onGrid(Axis.without(axes, lanes)).split(lanes, GRID.rest(), LANES.of(width));
    }

    /** Halves a strip while a stage has too few for a large machine's threads. */
    static int narrowed(int most, Stage stage, Axis lanes, double operationsEach) {
        int width = most;
        while (width > 4 * CpuTuning.LANES
                && (double) stage.points() / width < CpuTuning.ENOUGH_STRIPS
                && operationsEach * Math.min(width, lanes.length()) > 2 * CpuTuning.FEWEST_OPERATIONS_PER_STRIP) {
            width /= 2;
        }
        return width;
    }

    static Choice choose(Stage stage) {
        Accumulation folds = stage.accumulation().orElseThrow();
        double terms = folds.expectedCount(stage.points());
        // Lanes wait for each other, which only vectors repay.
        boolean stopsAlone = EarlyStop.suits(folds)
                && stage.points() >= CpuTuning.ENOUGH_GROUPS
                && Walk.usualNodes(folds.inputs()).stream()
                        .anyMatch(node -> node.head() instanceof Op
                                && node.uses(folds.variable())
                                && node.type() == Type.INT
                                && !Vectorizable.isVector(node, folds.variable()));
        Axis lanes = stopsAlone ? null : outputInLanes(stage, folds, terms);
        if (lanes != null) {
            return new Choice(
                    part -> across(part, lanes),
                    CpuTuning.ENOUGH_GROUPS,
                    CpuTuning.FEWEST_TERMS_ACROSS,
                    CpuTuning.RUN,
                    CpuTuning.LONGEST_GROUP);
        }
        return new Choice(
                !stopsAlone && (terms >= CpuTuning.LONG_FOLD || LoopFission.isLong(folds.inputs()))
                        ? LaneSchedules::along
                        : Maps::choose,
                CpuTuning.ENOUGH_GROUPS,
                CpuTuning.FEWEST_TERMS_ALONG,
                CpuTuning.LANES * CpuTuning.RUN,
                CpuTuning.LONGEST_GROUP);
    }

    /** A read that moves only with the range itself serves all outputs that share that range, as generated terms do. */
    private static int contiguousAxis(Stage stage, Accumulation folds) {
        List<LoadNode> ofOutputs = stage.loads().stream()
                .filter(load -> stage.axes().stream()
                        .anyMatch(axis -> load.offset().uses(axis.variable())
                                && !folds.count().uses(axis.variable())))
                .toList();
        return StrideAnalysis.contiguousAxis(ofOutputs, folds.index(), stage.axes());
    }

    /** Null if the reduced index is the better one. */
    private static @Nullable Axis outputInLanes(Stage stage, Accumulation folds, double terms) {
        List<Axis> candidates = StrideAnalysis.inMemoryOrder(stage).stream()
                .filter(axis ->
                        axis.length() >= CpuTuning.LANES && !folds.count().uses(axis.variable()))
                .toList();
        int contiguous = contiguousAxis(stage, folds);
        if (contiguous >= 0 && candidates.contains(stage.axes().get(contiguous))) {
            return stage.axes().get(contiguous);
        }
        if (candidates.isEmpty()) {
            return null;
        }
        Axis sharing = sharingTerms(stage, folds, candidates);
        if (contiguous == StrideAnalysis.REDUCED && sharing != null) {
            return sharing;
        }
        Axis last = candidates.getLast();
        boolean isShort =
                terms < CpuTuning.LONG_FOLD || (terms <= CpuTuning.LONGEST_TURNED_ROW && turnsRows(stage, folds, last));
        return contiguous == StrideAnalysis.NONE || isShort ? last : null;
    }

    /** An axis whose lanes would share each read of a term, where lanes along the terms would have to gather them. */
    private static @Nullable Axis sharingTerms(Stage stage, Accumulation folds, List<Axis> candidates) {
        List<LoadNode> ofTerms = stage.loads().stream()
                .filter(load -> load.offset().uses(folds.variable()))
                .toList();
        return ofTerms.stream().allMatch(load -> load.isContiguous(folds.variable()))
                ? null
                : candidates.reversed().stream()
                        .filter(axis ->
                                ofTerms.stream().noneMatch(load -> load.offset().uses(axis.variable())))
                        .findFirst()
                        .orElse(null);
    }

    /** Whether each lane would read a stored row of its own, through a copy that lets the steps be vectors. */
    private static boolean turnsRows(Stage stage, Accumulation folds, Axis lanes) {
        return StrideAnalysis.contiguousAxis(stage.loads(), folds.index(), stage.axes()) == StrideAnalysis.REDUCED
                && !LaneFold.needsFission(folds, lanes.index())
                && !LaneFold.stridedLoads(folds, folds.inputs(), lanes.index()).isEmpty();
    }

    private static Schedule across(Stage stage, Axis lanes) {
        Accumulation folds = stage.accumulation().orElseThrow();
        double terms = folds.expectedCount(stage.points());
        int contiguous = contiguousAxis(stage, folds);
        boolean overlaps = StrideAnalysis.overlaps(stage, lanes);
        boolean streams =
                contiguous == stage.axes().indexOf(lanes) && !overlaps && folds.stepCost() <= CpuTuning.CHEAP_STEP;
        boolean isInPasses = streams && terms > CpuTuning.RUN;
        // The prefetcher needs long runs of a row to get ahead; where arithmetic is the limit, the states should stay
        // near.
        boolean isLarge = isInPasses
                && terms * (double) stage.points() >= CpuTuning.FEWEST_FOR_WIDEST
                && lanes.length() >= CpuTuning.WIDEST_STRIP;
        boolean turns = turnsRows(stage, folds, lanes);
        int width = isLarge
                ? CpuTuning.WIDEST_STRIP
                : streams && lanes.length() >= CpuTuning.STREAMED_STRIP ? CpuTuning.STREAMED_STRIP : CpuTuning.STRIP;
        // Each long stored row is a stream, and the hardware prefetches only so many.
        int run = (contiguous == StrideAnalysis.NONE
                                || isInPasses
                                || overlaps
                                || turns
                                || lanes.length() < CpuTuning.LONG_ROW)
                        && !LaneFold.needsFission(folds, lanes.index())
                ? CpuTuning.RUN
                : CpuTuning.STREAMS;
        int pass = isInPasses ? CpuTuning.STREAMS : run;
        Schedule schedule = Schedule.of(
                "lanes across " + lanes.name(),
                "Each lane folds one output.",
                StrideAnalysis.verdict(stage, lanes.index()));
        int most = turns ? CpuTuning.TURNED_ROWS : width;
        // A long fold is cut into parts instead.
        int least = terms >= 2 * CpuTuning.FEWEST_TERMS_ACROSS ? most : isInPasses ? CpuTuning.NARROWEST_STREAMED : 0;
        int strip = Math.clamp(least, narrowed(most, stage, lanes, terms * folds.stepCost()), most);
        int stretches = overlaps && run == CpuTuning.RUN ? stretches(folds, lanes, strip) : 1;
        return schedule.onGrid(Axis.without(stage.axes(), lanes))
                .split(lanes, GRID.rest(), REGISTERS.of(stretches), LANES.of(strip / stretches))
                .split(folds.axis(), SERIAL.rest(), SERIAL.of(run / pass), SERIAL.of(pass));
    }

    /** A light step waits for the one before it, so several vectors take it together. Each stretch must fill one. */
    private static int stretches(Accumulation folds, Axis lanes, int strip) {
        long shortest = lanes.length() > 8L * strip ? strip : (lanes.length() - 1) % strip + 1;
        int stretches = CpuTuning.MOST_STRETCHES;
        while (stretches > 1
                && (stretches * folds.runSlots().size() > CpuTuning.TILE_VECTORS
                        || stretches > shortest / CpuTuning.LANES
                        || stretches * sizeInLanes(folds, lanes) > CpuTuning.LONGEST_TILE_STEP / 2)) {
            stretches /= 2;
        }
        return stretches;
    }

    private static long sizeInLanes(Accumulation folds, Axis lanes) {
        return (long) Walk.cost(folds.step(), node -> node.type().isReal() && node.uses(lanes.variable()));
    }

    private static Schedule along(Stage stage) {
        Accumulation folds = stage.accumulation().orElseThrow();
        Schedule schedule = Schedule.of(
                "lanes along " + folds.variable().name(),
                "Lanes take neighbouring terms of one output, and merge in order at the end.",
                StrideAnalysis.verdict(stage, folds.index()));
        boolean hasRowsTogether = readsShortRows(stage, folds);
        // Where lanes read with a stride, neighbouring groups should take what lies between.
        int contiguous = contiguousAxis(stage, folds);
        List<Axis> axes = contiguous < 0 || hasRowsTogether
                ? stage.axes()
                : StrideAnalysis.withLast(stage.axes(), stage.axes().get(contiguous));
        schedule = hasRowsTogether
                ? schedule.onGrid(axes.subList(0, axes.size() - 1))
                        .split(axes.getLast(), REGISTERS.of(CpuTuning.ROWS_TOGETHER), GRID.rest())
                : schedule.onGrid(axes);
        boolean isStreamed = FoldNode.expected(folds.count()) >= CpuTuning.FEWEST_STREAMED
                && Walk.loads(folds.inputs()).stream().anyMatch(load -> load.uses(folds.variable()))
                && !LoopFission.isNeeded(folds.inputs(), folds.index());
        if (hasRowsTogether && folds.runSlots().stream().allMatch(slot -> slot.type() == Type.F64)) {
            // Each vector of lanes is a pass over the rows, so f64s take just one.
            return schedule.split(
                    folds.axis(),
                    SERIAL.rest(),
                    SERIAL.of(Math.min(folds.longestRun(), CpuTuning.F64_RUN)),
                    LANES.of(CpuTuning.F64_LANES));
        }
        return isStreamed
                ? schedule.split(
                        folds.axis(), SERIAL.of(CpuTuning.STREAMS), SERIAL.rest(), LANES.of(CpuTuning.STREAMED_LANES))
                : schedule.split(folds.axis(), SERIAL.rest(), SERIAL.of(CpuTuning.RUN), LANES.of(CpuTuning.LANES));
    }

    /** Such rows are read several at a time, each as a stream of its own. */
    private static boolean readsShortRows(Stage stage, Accumulation folds) {
        return !stage.axes().isEmpty()
                && stage.axes().getLast().length() >= CpuTuning.FEWEST_ROWS_TOGETHER
                && folds.count().isKnown()
                && folds.count().value().bits() < CpuTuning.FEWEST_STREAMED
                && folds.stepCost() <= CpuTuning.CHEAP_STEP
                && folds.stateSlots().size() <= 2
                && Walk.cost(stage.replacing(folds.results(folds.emptyState())).roots()) <= 16
                && stage.loads().stream()
                        .anyMatch(load -> load.offset().uses(folds.variable())
                                && load.offset().uses(stage.axes().getLast().variable()));
    }
}
