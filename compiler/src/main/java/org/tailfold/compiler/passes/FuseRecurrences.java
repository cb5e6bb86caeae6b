package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Headroom;
import org.tailfold.compiler.reduce.Stepper;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;

/**
 * Does without the arrays of a recurrence, if each read of them can take the steps itself. A read at one place of each
 * series becomes a fold up to there. A reducer along the series, or another recurrence, joins the steps in one loop.
 */
final class FuseRecurrences {
    private final FoldNode steps;
    private final Stepper stepper;
    private final List<Axis> axes;
    private final int along;
    private final Graph graph;

    /** The component that each array holds. */
    private final Map<Buffer, Integer> arrays = new HashMap<>();

    /** The indices whose counts the data gives. A fold that uses one cannot be stored, and so is repeated at each read. */
    private final Set<Variable> ragged = new HashSet<>();

    /** The furthest step that is read. */
    private final long reach;

    /** One step of all series, for each of which several reads may ask. */
    private final Storing slices;

    private FuseRecurrences(Assignment stored, List<Assignment> all, Passes.Limits limits) {
        this.slices = new Storing(limits);
        slices.nameAfter(stored.name());
        this.steps = FoldNode.of(stored.value());
        this.stepper = (Stepper) steps.reducer();
        this.axes = stored.axes();
        this.graph = stored.value().graph();
        this.along = IntStream.range(0, axes.size())
                .filter(at -> steps.count().uses(axes.get(at).variable()))
                .findFirst()
                .orElseThrow();
        for (Assignment each : all) {
            if (isStoredSteps(each)
                    && each.target() != null
                    && FoldNode.of(each.value()).equals(steps)) {
                arrays.put(each.target(), FoldNode.resultOf(each.value()));
            }
            Stream.concat(
                            each.axes().stream(),
                            Walk.nodes(List.of(each.value())).stream()
                                    .filter(Walk::isFold)
                                    .map(FoldNode::of)
                                    .map(fold -> new Axis(fold.index(), fold.count())))
                    .filter(axis -> !Axis.areBox(List.of(axis)))
                    .forEach(axis -> ragged.add(axis.variable()));
        }
        this.reach = loadsIn(all.stream().map(Assignment::value).toList()).stream()
                .mapToLong(load -> axes.get(along).clamped(stepOf(load)).range().high())
                .reduce(0, Math::max);
    }

    /** The last comes first, so that one which it reads then finds all its readers in their loops. */
    static List<Assignment> in(List<Assignment> assignments, List<Buffer> results, Passes.Limits limits) {
        List<Assignment> all = assignments;
        for (int at = all.size() - 1; at >= 0; at--) {
            if (at < all.size() && isStoredSteps(all.get(at))) {
                FuseRecurrences pass = new FuseRecurrences(all.get(at), all, limits);
                if (Collections.disjoint(pass.arrays.keySet(), results)) {
                    all = pass.without(all).orElse(all);
                }
            }
        }
        return all;
    }

    private static boolean isStoredSteps(Assignment assignment) {
        return assignment.target() != null
                && Walk.isFold(assignment.value())
                && FoldNode.of(assignment.value()).reducer().isRecurrence()
                && !FoldNode.of(assignment.value()).count().isKnown();
    }

    private Optional<List<Assignment>> without(List<Assignment> all) {
        if (stepper.components().stream().anyMatch(Stepper.Component::isInRing)) {
            return Optional.empty();
        }
        List<Assignment> rewritten = new ArrayList<>();
        for (Assignment each : all) {
            if (!arrays.containsKey(each.target())) {
                List<Expr> joined = Walk.rewrite(List.of(each.value()), this::joined);
                Expr value = Walk.rewrite(joined, this::inPlace).getFirst();
                if (!loadsIn(List.of(value)).isEmpty()) {
                    return Optional.empty();
                }
                rewritten.addAll(slices.assignments());
                slices.assignments().clear();
                rewritten.add(each.with(each.axes(), value));
            }
        }
        return Optional.of(rewritten);
    }

    private List<Expr> loadsIn(List<Expr> roots) {
        return Walk.loads(roots).stream()
                .filter(load -> arrays.containsKey(LoadNode.of(load).buffer()))
                .toList();
    }

    /** Whether the series that some indices pick are taken once each, and are no more than the arrays have. */
    private boolean areFew(Stream<Variable> indices) {
        return indices.mapToLong(index -> ragged.contains(index)
                                ? Long.MAX_VALUE
                                : index.range().size())
                        .reduce(1, Layout::saturatedProduct)
                <= Axis.points(across());
    }

    private List<Axis> across() {
        return Axis.without(axes, axes.get(along));
    }

    /** The number of the step that a load reads. */
    private Expr stepOf(Expr load) {
        Expr position = LoadNode.of(load).subscripts().get(along);
        return Walk.replace(steps.count(), Map.of(axes.get(along).index(), position))
                .minus(1);
    }

    /** The other indices of the series that a load reads. A load that misses takes the nearest. */
    private Map<Expr, Expr> seriesOf(Expr load) {
        Map<Expr, Expr> series = new HashMap<>();
        for (int at = 0; at < axes.size(); at++) {
            if (at != along) {
                series.put(
                        axes.get(at).index(),
                        axes.get(at).clamped(LoadNode.of(load).subscripts().get(at)));
            }
        }
        return series;
    }

    private int componentOf(Expr load) {
        return Objects.requireNonNull(arrays.get(LoadNode.of(load).buffer()));
    }

    private static Expr guarded(Expr load, Expr value) {
        return LoadNode.of(load).guard().select(value, value.constant(0));
    }

    private Expr inPlace(Expr node) {
        if (!(node.head() instanceof Head.Load load) || !arrays.containsKey(load.buffer())) {
            return node;
        }
        Map<Expr, Expr> series = seriesOf(node);
        Expr step = axes.get(along).clamped(stepOf(node));
        if (areFew(node.variables().stream())
                && Walk.earlierValues(List.of(node)).isEmpty()
                && step.variables().stream()
                        .allMatch(index -> series.values().stream().anyMatch(each -> each.uses(index)))) {
            return guarded(node, upTo(step, series, node));
        }
        if (!step.isKnown() || !slices.fits((double) Axis.points(across()))) {
            return node;
        }
        return guarded(node, Walk.replace(slices.stored("step", across(), upTo(step, Map.of(), node)), series));
    }

    /** A load's value as a fold. All such folds have the same steps, so that series and reads can take them together. */
    private Expr upTo(Expr step, Map<Expr, Expr> series, Expr load) {
        Expr count =
                reach == axes.get(along).length() - 1 ? axes.get(along).count() : graph.argument("steps", reach + 1);
        Expr index = graph.index(steps.index().asVariable().name(), count);
        List<Expr> terms = new ArrayList<>(termsOf(series, index));
        List<Stepper.Component> components = new ArrayList<>(stepper.components());
        int result = componentOf(load);
        if (!step.isKnown() || step.value().bits() != reach) {
            Expr value = terms.get(result);
            Stepper.Component picked = new Stepper.Component(
                    Stepper.Component.history(
                            "picked", value.type(), LoadNode.of(load).buffer().range()),
                    1,
                    false);
            result = components.size();
            components.add(picked);
            terms.add(index.equalTo(step).select(value, picked.earlier(index, 1)));
        }
        return new FoldNode(new Stepper(components, null), index, count, graph.bool(true), terms)
                .results()
                .get(result);
    }

    private List<Expr> termsOf(Map<Expr, Expr> series, Expr index) {
        Map<Expr, Expr> values = new HashMap<>(series);
        values.put(steps.index(), index);
        return Walk.replace(steps.terms(), values);
    }

    /** A fold along one series, with the steps in its own loop. Any other node is returned as it is. */
    private Expr joined(Expr node) {
        if (!Walk.isFold(node) || readsAlong(FoldNode.of(node)).isEmpty()) {
            return node;
        }
        FoldNode fold = FoldNode.of(node);
        if (!areFew(node.variables().stream().filter(index -> !fold.count().uses(index)))
                || !Walk.earlierValues(List.of(node)).isEmpty()) {
            return node;
        }
        if (fold.reducer() instanceof Stepper reader) {
            int result = FoldNode.resultOf(node);
            int own = reader.components().size();
            return withSteps(fold, reader, 0)
                    .map(FoldNode::results)
                    .map(all -> all.get(
                            result < own
                                    ? result
                                    : result + all.size() - fold.results().size()))
                    .orElse(node);
        }
        if (fold.staysLoop() || !fold.count().isKnown()) {
            return node;
        }
        Expr roomy = Headroom.spared(fold).get(FoldNode.resultOf(node));
        return roomy == node
                ? ridden(node)
                : Walk.replace(
                        roomy,
                        Walk.outermostFolds(List.of(roomy)).stream()
                                .collect(Collectors.toMap(each -> each, this::ridden)));
    }

    private Expr ridden(Expr node) {
        FoldNode written = FoldNode.of(node);
        FoldNode fold = inOrderOfSteps(written);
        Expr index = fold.index();
        long lead = readsAlong(fold).stream()
                .map(load -> stepOf(load).minus(index))
                .filter(Expr::isKnown)
                .mapToLong(ahead -> ahead.value().bits())
                .reduce(0, Math::max);
        Stepper reader = new Stepper(List.of(), fold.reducer());
        return withSteps(new FoldNode(reader, index, fold.count(), graph.bool(true), fold.inputs()), reader, lead)
                .map(all -> all.results().get(stepper.components().size() + FoldNode.resultOf(node)))
                .orElse(node);
    }

    /** A fold that reads backwards is turned round, and one that skips steps gets a filter. */
    private FoldNode inOrderOfSteps(FoldNode written) {
        Expr index = written.index();
        List<Long> slopes = readsAlong(written).stream()
                .map(load ->
                        Sliding.knownSlope(stepOf(load), index.asVariable()).orElse(1L))
                .distinct()
                .toList();
        long slope = slopes.size() == 1 ? slopes.getFirst() : 1;
        FoldNode fold = slope < 0
                ? written.over(index, written.count(), written.count().minus(1).minus(index))
                : written;
        long terms = fold.count().value().bits();
        long hop = Math.abs(slope);
        if (hop <= 1 || terms < 2 || hop > axes.get(along).length() / (terms - 1)) {
            return fold;
        }
        Expr count = graph.argument("steps", (terms - 1) * hop + 1);
        Expr step = graph.index(index.asVariable().name(), count);
        Map<Expr, Expr> term = Map.of(index, step.over(hop));
        Map<Expr, Expr> moved = new HashMap<>(term);
        for (Expr load : readsAlong(fold)) {
            LoadNode place = LoadNode.of(load);
            Expr position = place.subscripts().get(along);
            boolean rises = Sliding.knownSlope(position, index.asVariable()).orElse(1L) > 0;
            Expr first = Walk.replace(position, Map.of(index, graph.integer(0)));
            List<Expr> subscripts = new ArrayList<>(Walk.replace(place.subscripts(), term));
            subscripts.set(along, rises ? first.plus(step) : first.minus(step));
            moved.put(load, graph.load(place.buffer(), Walk.replace(place.guard(), term), subscripts));
        }
        List<Expr> inputs = Walk.replace(fold.inputs(), moved);
        return new FoldNode(
                fold.reducer(),
                step,
                count,
                inputs.getFirst().and(step.remainder(hop).equalTo(0)),
                inputs.subList(1, inputs.size()));
    }

    /** The loads that move with a fold's index. */
    private List<Expr> readsAlong(FoldNode fold) {
        return loadsIn(fold.inputs()).stream()
                .filter(load -> stepOf(load).uses(fold.index().asVariable()))
                .toList();
    }

    /** @param lead the steps before the fold's first term, which only a fold with no components can wait for */
    private Optional<FoldNode> withSteps(FoldNode fold, Stepper reader, long lead) {
        List<Expr> loads = readsAlong(fold);
        Map<Expr, Expr> series = seriesOf(loads.getFirst());
        if (lead > axes.get(along).length() - fold.count().range().high()
                || !series.values().stream()
                        .flatMap(each -> each.variables().stream())
                        .allMatch(fold.results().getFirst()::uses)
                || reader.components().stream()
                        .anyMatch(own ->
                                stepper.components().stream().anyMatch(other -> other.history() == own.history()))) {
            return Optional.empty();
        }
        Expr waiting = lead == 0 ? graph.integer(0) : graph.argument("lead", lead);
        Expr count = fold.count().plus(waiting);
        Expr index = graph.index(fold.index().asVariable().name(), count);
        Map<Expr, Expr> moved =
                new HashMap<>(Map.of(fold.index(), index.minus(waiting).max(0)));
        List<Expr> values = termsOf(series, index);
        List<Stepper.Component> components = new ArrayList<>(stepper.components());
        for (Expr load : loads) {
            Expr behind = waiting.plus(fold.index()).minus(stepOf(load));
            long lag = behind.isKnown() ? behind.value().bits() : -1;
            if (lag < 0 || lag > Stepper.DEEPEST || !seriesOf(load).equals(series)) {
                return Optional.empty();
            }
            int at = componentOf(load);
            Stepper.Component component = components.get(at);
            components.set(at, new Stepper.Component(component.history(), Math.max(component.depth(), lag), false));
            Expr value = lag == 0 ? values.get(at) : component.earlier(index, lag);
            moved.put(load, Walk.replace(LoadNode.of(load).guard(), moved).select(value, value.constant(0)));
        }
        int own = reader.components().size();
        List<Expr> terms = new ArrayList<>(Walk.replace(fold.terms(), moved));
        if (lead > 0) {
            terms.set(own, terms.get(own).and(waiting.atMost(index)));
        }
        terms.addAll(own, values);
        components.addAll(0, reader.components());
        return Optional.of(
                new FoldNode(new Stepper(components, reader.rider()), index, count, graph.bool(true), terms));
    }
}
