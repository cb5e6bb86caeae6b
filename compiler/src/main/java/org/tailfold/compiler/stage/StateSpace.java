package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Headroom;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.Stepper;

/**
 * A stage of recurrences, as variables that are 0 at first and their values after each step. Folds with the same steps
 * share their variables.
 *
 * @param each what is written at each step, given the state after it
 * @param end what is written given the last state. Its folds are the riders, which use the state before each step.
 */
public record StateSpace(
        Axis steps, List<Reducer.Slot> slots, List<Expr> state, List<Expr> next, Stage each, Stage end) {
    private static final int HIGHEST_LINEAR_ORDER = 16;

    /** Where the earlier values lie that no variable holds. */
    public interface Rings {
        /** Given a recurrence's newest values, what puts reads of its rings into its terms. */
        UnaryOperator<List<Expr>> of(Stepper stepper, List<Expr> newest);
    }

    private record Steps(Stepper stepper, List<Expr> terms) {}

    private record Held(List<Expr> state, UnaryOperator<List<Expr>> inRings) {}

    public static StateSpace of(Stepping node, Rings rings) {
        Stage stage = node.stage();
        Graph graph = stage.graph();
        List<Reducer.Slot> slots = new ArrayList<>();
        List<Expr> state = new ArrayList<>();
        List<Expr> next = new ArrayList<>();
        Map<Steps, Held> shared = new HashMap<>();
        Stage ending = stage.withFolds(fold -> {
            Stepper whole = Stepper.of(fold);
            Stepper stepper = whole.withoutRider();
            Steps steps = new Steps(
                    stepper, fold.terms().subList(0, stepper.components().size()));
            Held held = shared.computeIfAbsent(steps, _ -> {
                List<Expr> own = graph.fresh(stepper.state());
                UnaryOperator<List<Expr>> inRings = rings.of(stepper, stepper.finish(own));
                slots.addAll(stepper.state());
                state.addAll(own);
                next.addAll(stepper.step(own, inRings.apply(steps.terms)));
                return new Held(own, inRings);
            });
            boolean isPartial = fold.reducer() instanceof Partial;
            List<Expr> ofRider = whole.riderOf(fold)
                    .map(rider -> rider.withInputs(stepper.withEarlier(held.state, held.inRings.apply(rider.inputs()))))
                    .map(rider -> (isPartial ? rider.with(Partial.of(rider.reducer())) : rider).results())
                    .orElse(List.of());
            return Stream.concat((isPartial ? held.state : stepper.finish(held.state)).stream(), ofRider.stream())
                    .toList();
        });

        Axis along = node.along();
        Expr noFault = graph.integer(0);
        Map<Boolean, List<Write>> byEachStep = ending.writes().stream()
                .collect(Collectors.partitioningBy(write ->
                        along != null && write.parts().stream().anyMatch(part -> part.uses(along.variable()))));
        Stage each = new Stage(
                stage.name(),
                List.of(),
                null,
                Objects.requireNonNull(byEachStep.get(true)),
                along == null ? noFault : ending.fault());
        Stage end = new Stage(
                stage.name(),
                node.across(),
                stage.reduced(),
                Objects.requireNonNull(byEachStep.get(false)),
                along == null ? ending.fault() : noFault);
        Axis steps = node.steps();
        return new StateSpace(
                steps,
                slots,
                state,
                next,
                along == null ? each : each.replacing(Map.of(along.index(), node.position(steps.index()))),
                end);
    }

    /** Empty unless each step takes a short state s to A s + b, as long as no step fails. */
    public static Optional<StateSpace> ofLinear(Stepping node) {
        return node.hasRings()
                ? Optional.empty()
                : Optional.of(of(node, (_, _) -> UnaryOperator.identity())).filter(StateSpace::isLinear);
    }

    /** The axes of independent series. */
    public List<Axis> across() {
        return end.axes();
    }

    /** The next state where no step has failed, and without the second try that a short sum has after an overflow. */
    public List<Expr> usualNext() {
        List<Expr> usual = IntStream.range(0, state.size())
                .mapToObj(at -> keepsFault(at) ? state.get(at).constant(0) : next.get(at))
                .toList();
        return Walk.rewrite(usual, node -> Headroom.isChoice(node) && node.usesAny(state) ? node.operand(1) : node);
    }

    /** Whether a variable holds the first fault code that is not 0. */
    private boolean keepsFault(int at) {
        Expr code = state.get(at);
        Expr after = next.get(at);
        return code.type() == Type.INT
                && after.is(Op.SELECT)
                && after.operand(0) == code.equalTo(0)
                && after.operand(2) == code;
    }

    private boolean isLinear() {
        Type type = state.getFirst().type();
        return state.size() <= HIGHEST_LINEAR_ORDER
                && type != Type.BOOL
                && state.stream().allMatch(variable -> variable.type() == type)
                && Walk.nodes(usualNext(), node -> node.usesAny(state)).stream()
                        .allMatch(node -> !node.usesAny(state) || state.contains(node) || isAffine(node));
    }

    private boolean isAffine(Expr node) {
        return node.head() instanceof Op op
                && switch (op) {
                    case ADD, SUBTRACT, NEGATE -> true;
                    case MULTIPLY, FMA ->
                        !node.operand(0).usesAny(state) || !node.operand(1).usesAny(state);
                    case DIVIDE -> node.type().isReal() && !node.operand(1).usesAny(state);
                    case SELECT -> !node.operand(0).usesAny(state);
                    // A sum of f32s passes through f64.
                    case CONVERT -> node.type().isReal() && state.getFirst().type() == Type.F32;
                    default -> false;
                };
    }
}
