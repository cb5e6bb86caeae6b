package org.tailfold.compiler.lower;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Recurrence;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.reduce.Stepper;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.Unrolling;

/**
 * Stores each component of a recurrence, as a fold over the steps up to each element. A later pass does without the
 * arrays that it can.
 */
final class Recurrences {
    /**
     * A step at some point of the other axes.
     *
     * @param index counts the steps
     * @param place the index's value on the recurrence's axis
     */
    private record Step(Recurrence recurrence, Expr index, Expr place, List<Buffer> histories) {}

    /**
     * @param values each component's element; last, if faults depend on earlier values, the first such code
     * @param fault the code of the step's other faults
     */
    private record Folded(List<Axis> axes, Expr index, List<Expr> values, Expr fault) {}

    private final Context context;
    private final Graph graph;
    private final Definitions definitions;
    private final Map<Recurrence, Folded> folded = new HashMap<>();
    private final Map<Expr, Buffer> stored = new HashMap<>();
    private final Map<Definition, Buffer> outputs = new HashMap<>();

    /** Those that are being lowered, the innermost first. */
    private final Deque<Step> open = new ArrayDeque<>();

    Recurrences(Context context, Definitions definitions) {
        this.context = context;
        this.graph = context.graph();
        this.definitions = definitions;
    }

    void assign(Definition output, Term.Recurrent body, Buffer buffer) {
        Recurrence recurrence = body.recurrence();
        Folded all = folded(output, recurrence);
        List<Assignment> assignments = definitions.assignments();
        assignments.add(Assignment.to(buffer, all.axes, all.values.get(body.component())));
        outputs.put(output, buffer);
        Expr step = inOrder(
                recurrence, all.axes, all.axes.get(recurrence.order().axis()).index());
        Stream.concat(Stream.of(Walk.replace(all.fault, Map.of(all.index, step))), laterFault(recurrence, all).stream())
                .filter(code -> !code.isConstant(0))
                .forEach(code -> assignments.add(Assignment.raising(output.name(), all.axes, code)));
    }

    Checked read(Definition definition, Term.Recurrent body, Access access) {
        Buffer output = outputs.get(definition);
        if (output != null) {
            return Checked.safe(load(output, access).to(body.type()));
        }
        Recurrence recurrence = body.recurrence();
        Folded all = folded(definition, recurrence);
        Expr value = load(keep(definition.name(), recurrence, all, all.values.get(body.component())), access);
        FaultTests faults = laterFault(recurrence, all)
                .map(code -> FaultTests.ofCode(load(keep(definition.name() + "_fault", recurrence, all, code), access)))
                .orElse(FaultTests.NONE);
        return new Checked(
                value.to(body.type()), faultsUpTo(recurrence, all, access).and(faults));
    }

    /** A step's read of an earlier one. */
    Checked earlier(Earlier array, Term.Read read, Access access) {
        Step step = open.getFirst();
        Recurrence.Order order = step.recurrence.order();
        Expr subscript = access.subscripts().get(order.axis());
        Expr distance = order.isReversed() ? subscript.minus(step.place) : step.place.minus(subscript);
        // Only a derivative's lag can vary from step to step.
        if (Sliding.knownSlope(distance, step.index.asVariable()).equals(Optional.of(0L))) {
            distance = Walk.replace(distance, Map.of(step.index, graph.integer(0)));
        }
        Expr stride = graph.integer(step.recurrence.along().step());
        Expr lag = distance.over(stride);
        Expr isHeld = Conditions.isBelow(lag.minus(1), graph.integer(order.longestLag()))
                .and(distance.remainder(stride).equalTo(0));
        return Checked.safe(graph.load(step.histories.get(array.component()), isHeld, List.of(step.index, lag))
                .to(read.type()));
    }

    private Expr load(Buffer buffer, Access access) {
        return graph.load(buffer, access.isInside(), access.positions());
    }

    private static Optional<Expr> laterFault(Recurrence recurrence, Folded all) {
        return all.values.stream().skip(recurrence.steps().size()).findFirst();
    }

    /** A position's step, or a step's position. */
    private static Expr inOrder(Recurrence recurrence, List<Axis> axes, Expr number) {
        Recurrence.Order order = recurrence.order();
        return order.isReversed() ? axes.get(order.axis()).count().minus(1).minus(number) : number;
    }

    /** Those that do not depend on earlier values. The first step that has one is found once for all steps. */
    private FaultTests faultsUpTo(Recurrence recurrence, Folded all, Access access) {
        if (all.fault.isConstant(0)) {
            return FaultTests.NONE;
        }
        int along = recurrence.order().axis();
        Map<Expr, Expr> point = new HashMap<>();
        for (int at = 0; at < all.axes.size(); at++) {
            point.put(
                    all.axes.get(at).index(),
                    all.axes.get(at).clamped(access.positions().get(at)));
        }
        Expr count = all.axes.get(along).count();
        Expr code = Walk.replace(all.fault, point);
        Expr failing = code.to(Type.BOOL).select(all.index, count);
        Expr first = graph.fold(
                        Extreme.of(false, failing), all.index.asVariable(), count, graph.bool(true), List.of(failing))
                .getFirst();
        Expr step = inOrder(recurrence, all.axes, access.positions().get(along));
        Expr firstCode =
                Walk.replace(code, Map.of(all.index, all.axes.get(along).clamped(first)));
        return FaultTests.of(first.atMost(step), firstCode);
    }

    /** An array that is too large goes in bands of whole series, if one of those is not. */
    private Buffer keep(String name, Recurrence recurrence, Folded all, Expr value) {
        Buffer buffer = stored.get(value);
        if (buffer == null) {
            Buffer whole =
                    Buffer.holding(name, Buffer.Role.TEMPORARY, value.type(), value.range(), Axis.shape(all.axes));
            long most = context.storageBytes();
            boolean isBanded = context.mayBand()
                    && whole.layout().denseBytes() > most
                    && recurrence.along().count() <= most / 4 / whole.element().bytes();
            buffer = new Buffer(name, isBanded ? Buffer.Role.BANDED : whole.role(), whole.layout(), whole.range())
                    .withStepsAlong(recurrence.order().axis());
            definitions.assignments().add(Assignment.to(buffer, all.axes, value));
            stored.put(value, buffer);
        }
        return buffer;
    }

    private Folded folded(Definition component, Recurrence recurrence) {
        Folded all = folded.get(recurrence);
        if (all == null) {
            graph.departFromVersion1();
            List<Axis> axes = definitions.axes(component);
            Step step = step(component, recurrence, axes, _ -> Interval.ANY);
            List<Checked> values = lower(component, step, axes);
            List<Interval> ranges =
                    values.stream().map(each -> each.value().range()).toList();
            // Integers that are bounded whatever came before, as remainders are, need fewer checks.
            if (values.stream()
                    .anyMatch(each -> each.value().type() == Type.INT
                            && !each.value().range().isAny())) {
                step = step(component, recurrence, axes, ranges::get);
                values = lower(component, step, axes);
            }
            all = fold(component.name(), step, axes, values);
            folded.put(recurrence, all);
        }
        return all;
    }

    private Step step(Definition component, Recurrence recurrence, List<Axis> axes, IntFunction<Interval> ranges) {
        int along = recurrence.order().axis();
        Expr index =
                graph.index(recurrence.along().index().name(), axes.get(along).count());
        List<Buffer> histories = new ArrayList<>();
        for (Term term : recurrence.steps()) {
            String name = component.name() + (histories.isEmpty() ? "" : histories.size());
            histories.add(Stepper.Component.history(name, term.type(), ranges.apply(histories.size())));
        }
        Expr place = Access.Values.of(graph, component, along).at(inOrder(recurrence, axes, index));
        return new Step(recurrence, index, place, histories);
    }

    private List<Checked> lower(Definition component, Step step, List<Axis> axes) {
        List<Expr> subscripts = new ArrayList<>(definitions.values(component, axes));
        subscripts.set(step.recurrence.order().axis(), step.place);
        Map<Index, Expr> scope = Definitions.scopeOf(component, subscripts);
        open.push(step);
        List<Checked> values = new ArrayList<>();
        for (Term term : step.recurrence.steps()) {
            values.add(definitions.lowered(term, scope));
        }
        open.pop();
        return values;
    }

    private Folded fold(String name, Step step, List<Axis> axes, List<Checked> values) {
        Map<Expr, Expr> plain = new LinkedHashMap<>();
        Map<Expr, Expr> later = new LinkedHashMap<>();
        Checked.faults(values)
                .testByCode()
                .forEach((code, test) ->
                        (Walk.earlierValues(List.of(code, test)).isEmpty() ? plain : later).put(code, test));
        List<Buffer> histories = new ArrayList<>(step.histories);
        List<Expr> terms = new ArrayList<>();
        values.forEach(
                each -> terms.add(each.value().to(histories.get(terms.size()).loadedType())));
        if (!later.isEmpty()) {
            histories.add(Stepper.Component.history(name + "_fault", Type.INT, new Interval(0, Long.MAX_VALUE)));
            Expr before = new Stepper.Component(histories.getLast(), 1, false).earlier(step.index, 1);
            terms.add(before.to(Type.BOOL).select(before, new FaultTests(later).code(graph)));
        }
        List<Expr> written = Walk.rewrite(terms, node -> withLagsWrittenOut(node, step));
        List<Expr> ready = Walk.rewrite(written, node -> withoutZeroStart(node, step));
        Stepper stepper = new Stepper(
                histories.stream()
                        .map(history -> component(history, ready, step))
                        .toList(),
                null);
        Expr position = axes.get(step.recurrence.order().axis()).index();
        Expr count = inOrder(step.recurrence, axes, position).plus(1);
        return new Folded(
                axes,
                step.index,
                graph.fold(stepper, step.index.asVariable(), count, graph.bool(true), ready),
                new FaultTests(plain).code(graph));
    }

    /** A reducer over a few lags is written out, so that each is a constant. */
    private static Expr withLagsWrittenOut(Expr node, Step step) {
        if (!Walk.isFold(node)) {
            return node;
        }
        FoldNode fold = FoldNode.of(node);
        boolean isShort = fold.count().isKnown()
                && fold.count().value().bits() <= Stepper.DEEPEST
                && step.recurrence.order().longestLag() <= Stepper.DEEPEST
                && fold.inputs().stream().noneMatch(Expr::hasFold);
        boolean movesLag = Walk.earlierValues(fold.inputs()).stream()
                .anyMatch(load -> Stepper.lagOf(load).uses(fold.index().asVariable()));
        if (!isShort || !movesLag || fold.reducer().isRecurrence()) {
            return node;
        }
        return Population.isRank(node) ? Rank.within(Unrolling.of(node), node.range()) : Unrolling.of(node);
    }

    /** An earlier value is 0 before the first step, so {@code ?? 0} needs no test. */
    private Expr withoutZeroStart(Expr node, Step step) {
        if (!node.is(Op.SELECT)) {
            return node;
        }
        for (int arm = 1; arm <= 2; arm++) {
            Expr load = node.operand(arm);
            Expr other = node.operand(3 - arm);
            if (load.head() instanceof Head.Load head
                    && step.histories.contains(head.buffer())
                    && Stepper.lagOf(load).isKnown()
                    && other.isConstant()
                    && other.value().bits() == 0
                    && isBeforeStart(arm == 1 ? node.operand(0).not() : node.operand(0), Stepper.lagOf(load), step)) {
                return load;
            }
        }
        return node;
    }

    /** Whether a test holds for no step that lies a lag or more from the start. */
    private boolean isBeforeStart(Expr test, Expr lag, Step step) {
        Interval steps = step.index.range();
        Expr later = graph.variable(
                "later", Type.INT, new Interval(Math.min(lag.value().bits(), steps.high()), steps.high()));
        return Walk.replace(test, Map.of(step.index, later)).isFalse();
    }

    private static Stepper.Component component(Buffer history, List<Expr> terms, Step step) {
        List<Expr> lags = Walk.earlierValues(terms).stream()
                .filter(load -> LoadNode.of(load).buffer() == history)
                .map(Stepper::lagOf)
                .toList();
        if (!lags.stream().allMatch(Expr::isKnown)) {
            return new Stepper.Component(
                    history, Math.max(1, step.recurrence.order().longestLag()), true);
        }
        long depth = lags.stream().mapToLong(lag -> lag.value().bits()).reduce(1, Math::max);
        return new Stepper.Component(history, depth, depth > Stepper.DEEPEST);
    }
}
