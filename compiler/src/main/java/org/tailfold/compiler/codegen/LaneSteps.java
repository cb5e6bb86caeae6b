package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Stepping;
import org.tailfold.compiler.stage.Write;

/**
 * Recurrences on the CPU. A group puts its series in lanes, which take each step together. If it has only one, the lanes
 * work out a slab of what owes nothing to earlier steps, and a scalar loop does the rest.
 */
final class LaneSteps {
    /** Rows of a power of two would share a few sets of the cache. */
    private static final long PADDING = 16;

    /** In operations. Less is as quick in the scalar loop, which waits for its last step anyway. */
    private static final int WORTH_LANES = 8;

    private final Stepping node;
    private final Schedule schedule;
    private final Code code;
    private final Graph graph;
    private final Strip strip;
    private final Expr lane;
    private final StepCode step;
    private final int slab;
    private final StructOfArrays states;
    private final StructOfArrays totals;

    /** What the variables of a step, and its fixed parts, are for a lane. */
    private final Map<Expr, Expr> own = new HashMap<>();

    private LaneSteps(Stepping node, Schedule schedule, Code code, ThreadBinding binding) {
        this.node = node;
        this.schedule = schedule;
        this.code = code;
        this.graph = code.graph();
        this.strip = binding.strip();
        this.lane = strip.lane();
        this.step = new StepCode(node, binding, lane);
        this.slab = (int) schedule.splitOf(step.index()).orElseThrow().blockSize();
        long width = lane.range().size();
        this.states = StructOfArrays.ofSlots("state", Buffer.Role.LOCAL, step.slots(), width);
        this.totals = StructOfArrays.ofSlots("total", Buffer.Role.LOCAL, step.totalSlots(), width);
    }

    static Launch launch(Stepping node, Schedule schedule, Target target) {
        Code code = target.code(node.stage().graph());
        ThreadBinding binding = new ThreadBinding(code, schedule);
        new LaneSteps(node, schedule, code, binding).write();
        return binding.launch(node.stage());
    }

    private void write() {
        own.put(strip.axis().index(), strip.first().plus(lane));
        List<Expr> fixed = step.invariants();
        if (fixed.size() <= LoopFission.MOST_HOISTED) {
            List<Expr> values = Walk.replace(fixed, own);
            Map<Expr, Expr> kept = LoopFission.kept(
                    code,
                    "fixed",
                    values.stream()
                            .filter(value -> value.uses(lane.asVariable()))
                            .toList(),
                    lane,
                    strip.count());
            values.stream()
                    .filter(value -> !kept.containsKey(value))
                    .forEach(value -> own.put(value, code.let("fixed", value)));
            Walk.zip(fixed, values).forEach((part, value) -> own.putIfAbsent(part, kept.get(value)));
        }
        own.putAll(Walk.zip(step.state(), states.at(lane)));
        own.putAll(Walk.zip(step.totals(), totals.at(lane)));
        inLanes(states.set(graph.initial(step.slots()), lane));
        inLanes(totals.set(graph.initial(step.totalSlots()), lane));
        Expr count = node.steps().count();
        code.loop("start", graph.integer(0), count, graph.integer(slab), 0, start -> {
            Expr rows = code.declare(
                    "rows", new Interval(1, slab), count.minus(start).min(slab));
            if (schedule.splitWith(Level.LANES).isPresent()) {
                takeTogether(start, rows);
            } else {
                takeAlone(start, rows);
            }
            flush();
        });
        if (node.along() == null) {
            strip.finish(step.atEnd().replacing(own));
        }
    }

    private void inLanes(List<Write> writes) {
        if (!writes.isEmpty()) {
            code.lanes(strip.count(), each -> code.store(Write.replacing(writes, Map.of(lane, each))));
        }
    }

    private void flush() {
        List<Write> emptied = states.set(graph.initial(step.slots()), lane);
        inLanes(totals.set(Walk.replace(step.flushed(), own), lane));
        inLanes(emptied.subList(emptied.size() - step.runs().size(), emptied.size()));
    }

    private Map<Expr, Expr> at(Expr start, Expr row) {
        Expr number = code.declare("step", step.index().range(), start.plus(row));
        return ThreadBinding.joined(own, Map.of(step.index(), number));
    }

    private void takeTogether(Expr start, Expr rows) {
        TurnedSteps tile = new TurnedSteps(
                node, step, schedule, List.of((long) slab, lane.range().size() + PADDING));
        if (tile.hasLoads()) {
            seriesBySeries(start, rows, tile::filling);
        }
        code.loop("row", rows, row -> {
            Map<Expr, Expr> here = ThreadBinding.joined(at(start, row), tile.loads(row, lane));
            List<Expr> next = Walk.replace(step.next(), here);
            Stage after = tile.afterStep(row, lane).replacing(ThreadBinding.joined(here, Walk.zip(step.state(), next)));
            List<Write> writes = new ArrayList<>(states.set(next, lane));
            writes.addAll(after.writes());
            strip.finish(new Stage(after.name(), List.of(), null, writes, after.fault()));
        });
        if (tile.hasWrites()) {
            seriesBySeries(start, rows, tile::emptying);
        }
    }

    private void seriesBySeries(Expr start, Expr rows, BiFunction<Expr, Expr, List<Write>> writesAt) {
        code.lanes(
                strip.count(),
                each -> code.loop("row", rows, row -> {
                    List<Write> writes = Write.replacing(writesAt.apply(row, lane), at(start, row));
                    code.store(Write.replacing(writes, Map.of(lane, each)));
                }));
    }

    private void takeAlone(Expr start, Expr rows) {
        Expr zero = graph.integer(0);
        Map<Expr, Expr> alone = new HashMap<>(own);
        alone.replaceAll((_, value) -> Walk.replace(value, Map.of(lane, zero)));
        alone.put(lane, zero);
        List<Expr> parts = step.independentParts().stream()
                .filter(part -> Walk.cost(List.of(part)) >= WORTH_LANES)
                .limit(LoopFission.MOST_HOISTED)
                .toList();
        Expr row = graph.index("row", rows);
        List<Expr> values = Walk.replace(parts, ThreadBinding.joined(alone, Map.of(step.index(), start.plus(row))));
        Map<Expr, Expr> kept = LoopFission.kept(code, "ahead", values, row, rows);
        code.apart(() -> {
            List<Expr> state = code.declare(step.slots(), states.at(zero));
            code.loop("row", rows, each -> {
                Map<Expr, Expr> here = ThreadBinding.joined(alone, Walk.zip(step.state(), state));
                here.put(step.index(), code.declare("step", step.index().range(), start.plus(each)));
                Walk.zip(parts, Walk.replace(values, kept))
                        .forEach((part, load) -> here.put(part, Walk.replace(load, Map.of(row, each))));
                code.assign(state, Walk.replace(step.next(), here));
                code.finish(step.afterStep().replacing(here));
            });
            code.store(states.set(state, zero));
        });
    }
}
