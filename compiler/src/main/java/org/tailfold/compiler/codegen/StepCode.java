package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.reduce.Stepper;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StateSpace;
import org.tailfold.compiler.stage.Stepping;
import org.tailfold.compiler.stage.Write;

/**
 * What a kernel does for one series of a stage of recurrences, in terms of variables for which it puts in its own.
 * Folds with the same steps share their latest values.
 */
final class StepCode {
    private final Graph graph;
    private final Expr index;

    /** What changes at each step: the latest values, and then the riders' runs. */
    private final List<Reducer.Slot> slots = new ArrayList<>();

    private final List<Expr> state = new ArrayList<>();
    private final List<Expr> next = new ArrayList<>();
    private final @Nullable Accumulation riders;
    private final List<Expr> totals;
    private final Stage afterStep;
    private final Stage atEnd;

    /** A ring holds the earlier values of each member of each group. */
    StepCode(Stepping node, ThreadBinding binding, Expr member) {
        this.graph = node.stage().graph();
        this.index = node.steps().index();
        List<Write> writes = new ArrayList<>();
        StateSpace space = StateSpace.of(node, (stepper, newest) -> {
            Map<Buffer, Buffer> rings = rings(stepper, newest, binding.group(), member, writes);
            return terms -> inRings(terms, rings, binding.group(), member);
        });
        slots.addAll(space.slots());
        state.addAll(space.state());
        next.addAll(space.next());
        Stage ending = space.end();
        this.riders = ending.accumulation().orElse(null);
        this.totals = graph.fresh(totalSlots());
        if (riders != null) {
            List<Expr> run = graph.fresh(riders.runSlots());
            slots.addAll(riders.runSlots());
            state.addAll(run);
            next.addAll(riders.stepInAnyOrder(run, riders.inputs()));
            ending = ending.replacing(riders.results(totals));
        }
        writes.addAll(space.each().writes());
        this.afterStep =
                new Stage(ending.name(), List.of(), null, writes, space.each().fault());
        this.atEnd = ending;
    }

    private Map<Buffer, Buffer> rings(Stepper stepper, List<Expr> values, Expr group, Expr member, List<Write> writes) {
        Map<Buffer, Buffer> rings = new HashMap<>();
        for (int at = 0; at < values.size(); at++) {
            Stepper.Component component = stepper.components().get(at);
            if (component.isInRing()) {
                Buffer history = component.history();
                List<Long> shape = List.of(
                        group.range().size(),
                        2 * Long.highestOneBit(component.depth()),
                        member.range().size());
                Buffer ring = Buffer.holding(
                        history.name(), Buffer.Role.TEMPORARY, history.loadedType(), history.range(), shape);
                rings.put(history, ring);
                writes.add(new Write(ring, List.of(group, slotOf(ring, index), member), values.get(at)));
            }
        }
        return rings;
    }

    private Expr slotOf(Buffer ring, Expr step) {
        return step.and(ring.layout().shape().get(1) - 1);
    }

    private List<Expr> inRings(List<Expr> terms, Map<Buffer, Buffer> rings, Expr group, Expr member) {
        Map<Expr, Expr> loads = new HashMap<>();
        for (Expr load : Walk.earlierValues(terms)) {
            Buffer ring = rings.get(LoadNode.of(load).buffer());
            if (ring != null) {
                Expr step = index.minus(Stepper.lagOf(load));
                Expr guard = LoadNode.of(load).guard().and(step.less(0).not());
                loads.put(load, graph.load(ring, guard, List.of(group, slotOf(ring, step), member)));
            }
        }
        return Walk.replace(terms, loads);
    }

    /** Counts the steps. */
    Expr index() {
        return index;
    }

    List<Reducer.Slot> slots() {
        return slots;
    }

    List<Expr> state() {
        return state;
    }

    /** The state after a step. */
    List<Expr> next() {
        return next;
    }

    /** The riders' states, which take their runs over. */
    List<Expr> totals() {
        return totals;
    }

    List<Reducer.Slot> totalSlots() {
        return riders == null ? List.of() : riders.stateSlots();
    }

    /** The last part of the state. */
    List<Expr> runs() {
        return state.subList(state.size() - emptyRuns().size(), state.size());
    }

    List<Expr> emptyRuns() {
        return riders == null ? List.of() : riders.emptyRun();
    }

    /** The totals, with the runs. */
    List<Expr> flushed() {
        return riders == null ? List.of() : riders.flush(totals, runs());
    }

    /** What to write, given the state after a step. */
    Stage afterStep() {
        return afterStep;
    }

    /** What to write, given the last state and the totals. */
    Stage atEnd() {
        return atEnd;
    }

    /** The largest parts of a step that no step changes. */
    List<Expr> invariants() {
        return Invariants.of(next, variables(Stream.concat(state.stream(), Stream.of(index))));
    }

    /** The largest parts of a step that owe nothing to earlier ones. */
    List<Expr> independentParts() {
        List<Expr> ringReads = Walk.loads(next).stream()
                .filter(load -> afterStep.writes().stream()
                        .anyMatch(write -> write.buffer() == LoadNode.of(load).buffer()))
                .toList();
        List<Expr> hidden = ringReads.stream()
                .map(load -> graph.variable("earlier", load.type(), load.range()))
                .toList();
        return Invariants.of(
                        Walk.replace(next, Walk.zip(ringReads, hidden)),
                        variables(Stream.concat(state.stream(), hidden.stream())))
                .stream()
                .filter(part -> part.uses(index.asVariable()))
                .toList();
    }

    private static Variable[] variables(Stream<Expr> nodes) {
        return nodes.map(Expr::asVariable).toArray(Variable[]::new);
    }
}
