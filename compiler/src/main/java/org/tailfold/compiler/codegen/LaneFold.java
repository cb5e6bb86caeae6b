package org.tailfold.compiler.codegen;

import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Interior;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.EarlyStop;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * Folds with lanes across the outputs: each lane folds one output by itself, a run of terms at a time. What depends on
 * the output alone, or on the reduced index alone, is worked out once and kept in scratch arrays.
 */
public final class LaneFold {
    /** In vector instructions. */
    private static final int COSTLY_STEP = 16;

    private static final int MOST_TURNED = 4;

    private final Code code;
    private final Graph graph;
    private final Strip strip;
    private final Stage stage;
    private final Accumulation folds;
    private final Expr count;
    private final List<Expr> inputs;
    private final LaneStates states;
    private final int run;

    /** Of the strip, which take each term together. */
    private final int stretches;
    /** The terms that one pass over the lanes reads. */
    private final int pass;

    /** The stage is written in terms of the lane. The split's last two parts are the passes of a run, and their terms. */
    LaneFold(Code code, Strip strip, int stretches, Stage stage, AxisSplit reduced) {
        this.code = code;
        this.graph = code.graph();
        this.strip = strip;
        this.stretches = stretches;
        this.stage = stage;
        this.folds = stage.accumulation().orElseThrow();
        this.count = code.let("count", folds.count());
        this.inputs = kept(
                "of_output",
                withSharedFixed(folds, strip.lane(), shared -> code.let("fixed", shared)),
                folds.index(),
                strip.lane(),
                strip.count());
        this.states = new LaneStates(code, folds, strip.count());
        this.run = reduced.has(Level.REGISTERS)
                ? runLength(folds, strip.lane(), (int) reduced.blockSize())
                : (int) reduced.blockSize();
        this.pass = reduced.has(Level.REGISTERS)
                ? run
                : (int) reduced.parts().getLast().size();
        if (pass < run) {
            states.emptyRuns(strip.count());
        }
    }

    /** The longest power of two that divides a block of terms, and that a run may hold. */
    private static int runLength(Accumulation folds, Expr lane, int block) {
        return Math.min(Integer.lowestOneBit(block), needsFission(folds, lane) ? 8 : 32);
    }

    /** Whether a step takes several loops over the lanes, once what depends on the output alone is kept. */
    public static boolean needsFission(Accumulation folds, Expr lane) {
        List<Expr> inputs = withSharedFixed(
                folds,
                lane,
                shared -> shared.stream()
                        .map(part -> lane.graph().variable("fixed", part.type(), part.range()))
                        .toList());
        List<Expr> parts = Invariants.of(inputs, folds.variable());
        List<Expr> loads =
                StructOfArrays.local("of_output", parts, lane.range().size()).at(lane);
        return LoopFission.isNeeded(
                parts.size() > LoopFission.MOST_HOISTED ? inputs : Walk.replace(inputs, Walk.zip(parts, loads)), lane);
    }

    /** What all lanes share must be seen to be one value, or their loads would be gathers, and each would redo a term's work. */
    private static List<Expr> withSharedFixed(Accumulation folds, Expr lane, UnaryOperator<List<Expr>> fixed) {
        List<Expr> shared = Invariants.of(folds.inputs(), folds.variable(), lane.asVariable()).stream()
                .filter(part -> part.type() != Type.BOOL)
                .sorted(Comparator.comparing(part -> part.type().isReal()))
                .limit(LoopFission.MOST_HOISTED)
                .toList();
        return Walk.replace(folds.inputs(), Walk.zip(shared, fixed.apply(shared)));
    }

    Expr count() {
        return count;
    }

    /** Adds the terms from one position to another. */
    void add(Expr from, Expr below) {
        Interior interior = Interior.of(folds.withInputs(inputs), folds.index());
        new Stopping(code, folds, this::areAllDecided).loop(from, below, run, start -> {
            Expr rows = code.declare(
                    "rows", new Interval(1, run), below.minus(start).min(run));
            Expr isInside = interior.holdsIn(
                    new Interior.Side(folds.index(), start, start.plus(rows).minus(1)),
                    new Interior.Side(
                            strip.lane(), graph.integer(0), strip.count().minus(1)));
            code.when(isInside, () -> addRun(interior.inside(inputs), start, rows));
            code.when(isInside.not(), () -> addRun(inputs, start, rows));
        });
    }

    private Expr areAllDecided() {
        Expr all = code.declare("all", new Interval(0, 1), graph.integer(1));
        code.loop(
                "lane",
                strip.count(),
                lane -> code.assign(
                        all, all.min(EarlyStop.isDecided(states.at(lane)).to(Type.INT))));
        return all.to(Type.BOOL);
    }

    void finish() {
        strip.finish(stage.replacing(folds.results(states.at(strip.lane()))));
    }

    private void addRun(List<Expr> terms, Expr start, Expr rows) {
        Expr lane = strip.lane();
        Expr row = graph.index("row", rows);
        List<Expr> ofRow =
                kept("of_term", Walk.replace(terms, Map.of(folds.index(), start.plus(row))), lane, row, rows);
        List<Expr> ready = turned(LoopFission.beforeRows(code, ofRow, row, rows, lane, strip.count()), row, rows);
        BiFunction<Expr, Expr, List<Expr>> inputsAt =
                (ownRow, ownLane) -> Walk.replace(ready, Map.of(row, ownRow, lane, ownLane));
        if (pass < run) {
            states.addInPasses(strip.count(), rows, pass, inputsAt);
        } else {
            states.add(strip.count(), stretches, rows, inputsAt);
        }
    }

    /** The loads that alone keep a costly step out of vectors, which pays for copying them. */
    public static List<Expr> stridedLoads(Accumulation folds, List<Expr> inputs, Expr lane) {
        List<Expr> strided = Walk.loads(inputs).stream()
                .filter(load -> load.uses(lane.asVariable()) && !Vectorizable.isVector(load, lane.asVariable()))
                .toList();
        if (strided.isEmpty() || strided.size() > MOST_TURNED || inputs.stream().anyMatch(Expr::hasFold)) {
            return List.of();
        }
        List<Expr> copies =
                StructOfArrays.local("turned", strided, lane.range().size()).at(lane);
        List<Expr> step =
                folds.step(lane.graph().fresh(folds.runSlots()), Walk.replace(inputs, Walk.zip(strided, copies)));
        return LoopFission.size(step) >= COSTLY_STEP && LoopFission.areShortVectors(step, lane) ? strided : List.of();
    }

    /** Copies such loads to scratch arrays in which the lanes are neighbours, and reads them back. */
    private List<Expr> turned(List<Expr> terms, Expr row, Expr rows) {
        List<Expr> strided = stridedLoads(folds, terms, strip.lane());
        if (strided.isEmpty()) {
            return terms;
        }
        StructOfArrays turned = StructOfArrays.local(
                "turned", strided, run * strip.count().range().high());
        Expr slot = row.times(strip.count().range().high()).plus(strip.lane());
        List<Write> writes = turned.set(strided, slot);
        code.loop(
                "row",
                rows,
                ownRow -> code.lanes(
                        strip.count(),
                        lane -> code.store(Write.withParts(
                                writes, Walk.replace(Write.parts(writes), Map.of(row, ownRow, strip.lane(), lane))))));
        return Walk.replace(terms, Walk.zip(strided, turned.at(slot)));
    }

    /** Works out the parts that do not use one variable, for each value of the other, and reads them back. */
    private List<Expr> kept(String name, List<Expr> roots, Expr unused, Expr position, Expr positions) {
        List<Expr> parts = Invariants.of(roots, unused.asVariable());
        return parts.size() > LoopFission.MOST_HOISTED
                ? roots
                : Walk.replace(roots, LoopFission.kept(code, name, parts, position, positions));
    }
}
