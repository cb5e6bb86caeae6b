package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Write;

/** A state for each lane, in scratch arrays. Runs and states have loops of their own, since their widths differ. */
final class LaneStates {
    /** Vector registers. */
    private static final int MOST_HELD = 4;

    private final Code code;
    private final Accumulation folds;
    private final StructOfArrays runs;
    private final StructOfArrays states;

    /** Starts with empty states. */
    LaneStates(Code code, Accumulation folds, Expr lanes) {
        this.code = code;
        this.folds = folds;
        this.runs = StructOfArrays.ofSlots(
                "run", Buffer.Role.LOCAL, folds.runSlots(), lanes.range().high());
        this.states = StructOfArrays.ofSlots(
                "state", Buffer.Role.LOCAL, folds.stateSlots(), lanes.range().high());
        code.lanes(lanes, lane -> code.store(states.set(folds.emptyState(), lane)));
    }

    /** Adds a run of terms to each lane, given the inputs for a row and a lane. */
    void add(Expr lanes, Expr rows, BiFunction<Expr, Expr, List<Expr>> given) {
        add(lanes, 1, rows, given);
    }

    /** The same, with the lanes in stretches that take each row together. Where those overlap, they get the same bits. */
    void add(Expr lanes, int stretches, Expr rows, BiFunction<Expr, Expr, List<Expr>> given) {
        Expr each = stretches == 1
                ? lanes
                : code.let("each", lanes.plus(stretches - 1).over(stretches));
        List<Expr> firsts = IntStream.range(0, stretches)
                .mapToObj(at -> at == 0
                        ? lanes.constant(0)
                        : code.let(
                                "stretch", each.times(at).min(lanes.minus(each)).max(0)))
                .toList();
        code.lanes(each, lane -> addRuns(firsts.stream().map(lane::plus).toList(), rows, given));
        code.lanes(lanes, lane -> code.store(states.set(folds.flush(states.at(lane), runs.at(lane)), lane)));
    }

    private void addRuns(List<Expr> lanes, Expr rows, BiFunction<Expr, Expr, List<Expr>> given) {
        Graph graph = code.graph();
        Map<Expr, Expr> held = new HashMap<>();
        lanes.forEach(lane -> held.putAll(held(given, graph.index("row", rows), lane, lanes.getFirst())));
        BiFunction<Expr, Expr, List<Expr>> inputs = given.andThen(values -> Walk.replace(values, held));
        Expr zero = graph.integer(0);
        List<Expr> first = inputs.apply(zero, lanes.getFirst());
        List<Expr> sample = graph.fresh(folds.runSlots());
        boolean startsApart = !folds.stepAgain(sample, first).equals(folds.step(sample, first))
                && folds.withInputs(inputs.apply(graph.index("row", rows), lanes.getFirst())).stream()
                        .allMatch(fold -> fold.filter().isTrue());
        SequencedMap<Expr, List<Expr>> own = new LinkedHashMap<>();
        for (Expr lane : lanes) {
            own.put(
                    lane,
                    code.declare(
                            folds.runSlots(),
                            startsApart ? folds.step(folds.emptyRun(), inputs.apply(zero, lane)) : folds.emptyRun()));
        }
        code.loop("row", graph.integer(startsApart ? 1 : 0), rows, graph.integer(1), 0, row -> {
            List<Expr> stepped = new ArrayList<>();
            own.forEach((lane, run) -> stepped.addAll(
                    startsApart
                            ? folds.stepAgain(run, inputs.apply(row, lane))
                            : folds.step(run, inputs.apply(row, lane))));
            code.assign(own.values().stream().flatMap(List::stream).toList(), stepped);
        });
        List<Write> writes = new ArrayList<>();
        own.forEach((lane, run) -> writes.addAll(runs.set(run, lane)));
        code.store(writes);
    }

    /** Reads what a lane keeps for all its rows. HotSpot does not take an unchecked load out of a loop. */
    private Map<Expr, Expr> held(BiFunction<Expr, Expr, List<Expr>> inputs, Expr row, Expr lane, Expr first) {
        List<Expr> loads = Invariants.of(inputs.apply(row, lane), row.asVariable()).stream()
                .filter(part ->
                        part.head() instanceof Head.Load && part.type().isReal() && part.uses(first.asVariable()))
                .limit(MOST_HELD)
                .toList();
        return Walk.zip(loads, code.let("held", loads));
    }

    /** Call it once, before {@link #addInPasses}. */
    void emptyRuns(Expr lanes) {
        code.lanes(lanes, lane -> code.store(runs.set(folds.emptyRun(), lane)));
    }

    /** As {@link #add}, but a pass over the lanes reads only so many rows. */
    void addInPasses(Expr lanes, Expr rows, int rowsInPass, BiFunction<Expr, Expr, List<Expr>> inputs) {
        Graph graph = code.graph();
        code.loop("pass", graph.integer(0), rows, graph.integer(rowsInPass), 0, first -> {
            Expr count = code.declare(
                    "rows", new Interval(1, rowsInPass), rows.minus(first).min(rowsInPass));
            code.lanes(lanes, lane -> {
                List<Expr> run = code.declare(folds.runSlots(), runs.at(lane));
                code.loop("row", count, row -> code.assign(run, folds.step(run, inputs.apply(first.plus(row), lane))));
                code.store(runs.set(run, lane));
            });
        });
        code.lanes(lanes, lane -> {
            List<Write> writes = new ArrayList<>(states.set(folds.flush(states.at(lane), runs.at(lane)), lane));
            writes.addAll(runs.set(folds.emptyRun(), lane));
            code.store(writes);
        });
    }

    List<Expr> at(Expr lane) {
        return states.at(lane);
    }
}
