package org.tailfold.compiler.sweep;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.guarded.Compaction;
import org.tailfold.compiler.guarded.Costs;
import org.tailfold.compiler.guarded.Device;
import org.tailfold.compiler.guarded.Fallback;
import org.tailfold.compiler.guarded.Pipeline;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.RealProduct;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Sums that are smooth along an output axis, from their values at the {@link Nodes} of a few {@link Panels}. The other axes
 * are <em>rows</em>, which share the panels. Each output is held to a bound, and summed as written if it misses that.
 */
public final class Interpolation {
    private static final int FEWEST_PANELS = 2;
    private static final int DEEPEST = 14;

    /** The panels are launched in batches, each this many times as large as those before it. */
    private static final int GROWTH = 4;

    /** Of one sum's interpolation at one node, in f64 operations. Most of it is in gathers. */
    private static final int INTERPOLATION = 200;

    /** It has so many times the launches of a transform, and needs as much more work to repay them. */
    private static final int LAUNCHES = 8;

    private final Stage stage;
    private final Device device;
    private final Graph graph;
    private final Accumulation folds;
    private final Axis along;
    private final List<Axis> rows;
    private final SweptTerms terms;
    private final Type type;
    private final Nodes nodes;

    private Interpolation(Stage stage, Device device, Axis along, SweptTerms terms) {
        this.stage = stage;
        this.device = device;
        this.graph = stage.graph();
        this.folds = stage.accumulation().orElseThrow();
        this.along = along;
        this.rows = Axis.without(stage.axes(), along);
        this.terms = terms;
        this.type = folds.foldings().stream()
                        .allMatch(fold -> fold.terms().getFirst().type() == Type.F32)
                ? Type.F32
                : Type.F64;
        this.nodes = Nodes.of(graph, type);
    }

    /** Empty unless the stage is a sweep that gains. */
    public static Optional<List<Launch>> launches(Stage stage, Device device) {
        Accumulation folds = stage.accumulation().orElseThrow();
        if (!folds.count().isKnown()
                || !folds.foldings().stream().allMatch(Sums::isSum)
                || new Costs(device).budget(plainCost(stage, device) / LAUNCHES) == 0) {
            return Optional.empty();
        }
        return stage.axes().stream()
                .sorted(Comparator.comparingLong(Axis::length).reversed())
                .filter(axis ->
                        axis.length() >= (Costs.areForced() ? 2 : 8L * FEWEST_PANELS * Nodes.countFor(Type.F32)))
                .flatMap(
                        axis -> SweptTerms.of(folds, axis)
                                .flatMap(terms -> new Interpolation(stage, device, axis, terms).ifItPays())
                                .stream())
                .findFirst();
    }

    private static double plainCost(Stage stage, Device device) {
        Accumulation folds = stage.accumulation().orElseThrow();
        return (double) stage.points() * (double) folds.axis().length() * new Costs(device).ofStep(stage);
    }

    /** A third of the budget is for trying panels, and a panel must have more outputs than its nodes cost. */
    private Optional<List<Launch>> ifItPays() {
        Costs costs = new Costs(device);
        Expr point = graph.variable("point", Type.F64, Interval.ANY);
        Predicate<Expr> varies = node -> node.uses(point.asVariable()) && node.uses(folds.variable());
        double allTerms = (double) Axis.points(rows) * (double) folds.axis().length();
        double ofPanel = allTerms
                * (double) nodes.axis().length()
                * costs.of(atNodes(point).step(), varies);
        List<Expr> discs = terms
                .over(new Disc(point.to(type), point.to(type), point.to(type).constant(0)))
                .stream()
                .flatMap(disc -> Stream.of(disc.reach(), disc.error()))
                .toList();
        double ofTrial = allTerms * (costs.of(discs, varies) + 4 * discs.size());
        double plain = plainCost(stage, device);
        double budget = costs.budget(plain)
                - (double) stage.points()
                        * (double) nodes.axis().length()
                        * folds.foldings().size()
                        * INTERPOLATION
                        * costs.wide();
        double cells = Costs.areForced() ? 32 : Math.min(plain / ofPanel, budget / 3 / (2 * ofTrial));
        int depth = Math.min(Math.getExponent(cells), DEEPEST);
        long slots = depth < 0
                ? 0
                : (long) Math.min(Math.scalb(1.0, depth), (budget - Math.scalb(2.0, depth) * ofTrial) / ofPanel);
        if (slots < FEWEST_PANELS) {
            return Optional.empty();
        }
        double each = (double) along.length()
                + 8.0 * (double) slots * (double) nodes.axis().length()
                + (8L << depth);
        return (double) Axis.points(rows) * folds.foldings().size() * each * Double.BYTES > (double) device.arrayBytes()
                ? Pipeline.inHalves(device, stage, axis -> Axis.points(rows) == 1 || !axis.equals(along))
                : Optional.of(launches(depth, Axis.of(graph, "panel", slots)));
    }

    private Accumulation atNodes(Expr point) {
        return new Accumulation(Walk.outermostFolds(terms.at(point).stream()
                .map(term -> NodeSums.of(term, folds.axis(), type))
                .flatMap(sums -> Stream.of(sums.sum(), sums.noise(), sums.squares(), sums.fourths()))
                .toList()));
    }

    /** @param slot numbers the panels that were taken. Any past its end are left to the plain sums */
    private List<Launch> launches(int depth, Axis slot) {
        Pipeline pipeline = new Pipeline(device, stage);
        Expr value = pipeline.stored("swept", List.of(along), terms.swept().to(Type.F64));
        Panels panels = new Panels(pipeline, along, value, depth);
        Expr tolerance =
                folds.foldings().stream().map(Sums::tolerance).reduce(Expr::min).orElseThrow();
        panels.choose(terms, folds.axis(), rows, type, nodes, tolerance);

        Axis cell = Axis.of(graph, "cell", panels.cells());
        Expr around = pipeline.stored("panel", List.of(cell), panels.around(cell.index()));
        Expr before = at(around, cell, cell.index().minus(1).max(0));
        Expr starts = around.to(Type.BOOL)
                .and(cell.index().equalTo(0).or(around.equalTo(before).not()));
        Compaction taken = Compaction.of(pipeline, "panels", List.of(cell), starts);
        Expr number = at(around, cell, taken.pointIn(slot.index())).max(1);
        Panels.Span span = panels.span(number);
        Expr half = pipeline.stored("half", List.of(slot), span.half());
        List<Axis> ofNodes = List.of(slot, nodes.axis());
        Expr point = pipeline.stored("node", ofNodes, nodes.point().fma(span.half(), span.centre()));
        Expr weight = pipeline.stored("weight", List.of(nodes.axis()), nodes.weight());
        List<Panels.Bounds> bounds = IntStream.range(0, folds.foldings().size())
                .mapToObj(sum -> panels.bounds(sum, number)
                        .map(part -> part.isKnown() ? part : pipeline.stored("bound", withRows(slot), part)))
                .toList();

        Expr own = panels.cell();
        Expr ownSlot = taken.upTo(own).minus(1);
        Expr isCovered = at(around, cell, own).to(Type.BOOL).and(ownSlot.less(slot.count()));
        Expr left = pipeline.stored("left", List.of(), Sums.count(along, isCovered.not()));
        // No node is worth its sum if the plain stage will run anyway.
        Expr used = Fallback.listsUpTo(left, along.length()).select(taken.count(), graph.integer(0));
        List<NodeSums> atNodes = summed(pipeline, slot, point, used, bounds);
        Expr hasPanel = isCovered.and(graph.integer(0).less(used));
        Expr place = pipeline.stored("slot", List.of(along), slot.clamped(ownSlot));
        Expr distance = at(value.minus(point).over(half), slot, place);
        Expr product = Sums.fold(new RealProduct(Type.F64), nodes.axis(), distance);
        Expr distances =
                pipeline.stored("distances", List.of(along), hasPanel.select(product, product.constant(Double.NaN)));
        Expr basis = distances.times(weight).over(distance);
        List<Expr> sums = new ArrayList<>();
        for (FoldNode fold : folds.foldings()) {
            Expr sum = atNodes.get(sums.size())
                    .map((_, part) -> at(part, slot, place))
                    .interpolated(nodes.axis(), basis)
                    .ifSure(
                            bounds.get(sums.size()).map(part -> at(part, slot, place)),
                            nodes.truncation(distances),
                            Sums.tolerance(fold));
            sums.add(pipeline.stored("interpolated", stage.axes(), sum));
        }
        Expr isInDoubt = pipeline.stored(
                "doubt",
                List.of(along),
                SweepFolds.any(
                        rows, sums.stream().reduce(Expr::plus).orElseThrow().isNan()));
        pipeline.add(stage.replacing(
                        folds.results(at -> Sums.results(folds.foldings().get(at), sums.get(at))))
                .over(stage.axes(), null));
        new Fallback(stage, along, 1, List.of()).addEach(pipeline, isInDoubt);
        return pipeline.launches(String.format(
                Locale.ROOT,
                "Method: the sums over %s are interpolated along %s, from %d nodes in each of up to %d panels. Bound: %.0e of the"
                        + " terms' size in a disc around the panel, plus rounding. An output for which that exceeds the sum's"
                        + " own bound is summed as written.",
                folds.variable().name(),
                along.name(),
                nodes.axis().length(),
                slot.length(),
                nodes.mostTruncation()));
    }

    /** The sums at the nodes of the slots that hold a panel. Batches of slots keep the device full however few those are. */
    private List<NodeSums> summed(Pipeline pipeline, Axis slot, Expr point, Expr used, List<Panels.Bounds> bounds) {
        pipeline.add(List.of());
        List<Axis> axes = StrideAnalysis.withLast(withRows(slot), nodes.axis());
        Axis own = SweepFolds.onlyIf(slot.index().less(used), folds.axis());
        List<NodeSums> sums = new ArrayList<>();
        for (Disc term : terms.at(point)) {
            Disc inOwn = new Disc(
                    at(term.centre(), folds.axis(), own.index()),
                    term.radius(),
                    at(term.error(), folds.axis(), own.index()));
            sums.add(NodeSums.of(inOwn, own, type)
                    .settled(bounds.get(sums.size()), nodes, type)
                    .map((name, part) -> pipeline.stored(name, axes, part)));
        }
        for (Stage all : pipeline.takeStages()) {
            if (!Axis.shape(all.axes()).equals(Axis.shape(axes))) {
                pipeline.add(all);
                continue;
            }
            pipeline.add(all.restricted(rows.size(), 0, Math.min(GROWTH, slot.length())));
            for (long first = GROWTH; first < slot.length(); first *= GROWTH) {
                Stage batch = all.restricted(rows.size(), first, Math.min(GROWTH * first, slot.length()) - first);
                pipeline.addOnlyIf(graph.argument("first", first).less(used), device.asWritten(batch));
            }
        }
        return sums;
    }

    private List<Axis> withRows(Axis last) {
        return StrideAnalysis.withLast(rows, last);
    }

    private static Expr at(Expr value, Axis axis, Expr position) {
        return Walk.replace(value, Map.of(axis.index(), position));
    }
}
