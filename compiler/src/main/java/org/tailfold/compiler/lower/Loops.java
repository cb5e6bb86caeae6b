package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Any;
import org.tailfold.compiler.reduce.Extreme;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.reduce.Partial;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Bounds;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Sliding;

/** A reducer's indices, outermost first, each counting from 0. A count may use the indices before it. */
record Loops(Graph graph, List<Axis> axes) {
    private static final Extreme GREATEST_CODE = new Extreme(true, Type.INT, new Interval(0, Long.MAX_VALUE));

    Loops first(int count) {
        return new Loops(graph, axes.subList(0, count));
    }

    boolean areUsedBy(Expr expr) {
        return axes.stream().anyMatch(axis -> expr.uses(axis.variable()));
    }

    long mostPoints() {
        return axes.stream().mapToLong(Axis::length).reduce(1, Layout::saturatedProduct);
    }

    /** The reducer's results. */
    List<Expr> fold(Reducer reducer, Expr filter, List<Expr> terms) {
        Narrowing narrow = narrowed(filter, terms);
        return narrow.loops().nested(reducer, narrow.filter(), narrow.terms());
    }

    private Narrowing narrowed(Expr filter, List<Expr> terms) {
        Narrowing narrow = new Narrowing(this, filter, terms).narrowed();
        if (!narrow.loops().equals(this)) {
            graph.departFromVersion1();
        }
        return narrow;
    }

    /** Whether a test can spare terms, as a filter that is a range or a group does. */
    boolean mayPrune(Expr test) {
        return isGrouped(test)
                || axes.stream()
                        .anyMatch(axis ->
                                !Bounds.of(test, axis.index(), _ -> true).isEmpty());
    }

    /** Whether this filter does. */
    boolean prunes(Expr filter, Expr term) {
        return isGrouped(filter)
                || !new Narrowing(this, filter, List.of(term))
                        .narrowed()
                        .loops()
                        .equals(this);
    }

    /** A fold of folds. The longest index goes inside, so that few states are merged; or one that can join a recurrence's steps. */
    private List<Expr> nested(Reducer reducer, Expr filter, List<Expr> terms) {
        if (axes.size() > 1 && isGrouped(filter)) {
            return flatFold(reducer, filter, terms);
        }
        if (axes.size() > 1
                && axes.stream().allMatch(axis -> axis.count().isKnown())
                && mostPoints() < 1L << 62
                && around(terms).size() > 1) {
            List<Expr> flat = flatFold(reducer, filter, terms);
            if (Walk.isFold(flat.getFirst()) && Contraction.spansTwoOf(flat.getFirst(), around(terms))) {
                return flat;
            }
        }
        List<Axis> order = new ArrayList<>(axes);
        if (isBox()) {
            List<Expr> steps = stepsRead(filter, terms);
            order.sort(Comparator.comparing((Axis axis) -> steps.stream().anyMatch(step -> step.uses(axis.variable())))
                    .thenComparingLong(Axis::length));
        }
        List<Expr> values = terms;
        for (int level = order.size() - 1; level >= 0; level--) {
            boolean isInnermost = level == order.size() - 1;
            Reducer taking = isInnermost ? reducer : Merging.of(reducer);
            Axis axis = order.get(level);
            values = graph.fold(
                    level == 0 ? taking : Partial.of(taking),
                    axis.variable(),
                    axis.count(),
                    isInnermost ? filter : graph.bool(true),
                    values);
        }
        return values;
    }

    /** The subscripts along the recurrences that are read. */
    private static List<Expr> stepsRead(Expr filter, List<Expr> terms) {
        return Walk.loads(Stream.concat(Stream.of(filter), terms.stream()).toList()).stream()
                .map(LoadNode::of)
                .flatMap(load -> load.buffer().stepAxis().stream().mapToObj(load.subscripts()::get))
                .toList();
    }

    /** Whether the filter sorts the points of a bounded box into the groups that an outer index names. */
    boolean isGrouped(Expr filter) {
        if (mostPoints() > 1L << 62 || !Axis.areBox(axes)) {
            return false;
        }
        List<Axis> around = around(List.of(filter));
        return axes.stream()
                .anyMatch(axis -> Grouping.of(filter, axis.variable(), around).isPresent());
    }

    /** The outer indices that some values use, and these ranges do not. */
    private List<Axis> around(List<Expr> values) {
        List<Variable> own = axes.stream().map(Axis::variable).toList();
        return box(
                graph,
                values.stream()
                        .flatMap(value -> value.variables().stream())
                        .distinct()
                        .filter(variable -> !own.contains(variable)
                                && axes.stream().noneMatch(axis -> axis.count().uses(variable)))
                        .toList());
    }

    /** Each index over its whole range. */
    static List<Axis> box(Graph graph, List<Variable> indices) {
        return indices.stream()
                .filter(variable -> variable.range().low() == 0)
                .map(variable -> new Axis(
                        graph.of(variable), graph.integer(variable.range().size())))
                .toList();
    }

    /** One fold over the box around the points, so that one set of tables, or one tile, serves all of them. */
    private List<Expr> flatFold(Reducer reducer, Expr filter, List<Expr> terms) {
        return flat(reducer, filter, terms).results();
    }

    private FoldNode flat(Reducer reducer, Expr filter, List<Expr> terms) {
        List<Axis> box = IntStream.range(0, axes.size())
                .mapToObj(level -> new Axis(axes.get(level).index(), extent(level)))
                .toList();
        Expr points = Axis.areBox(axes)
                ? graph.argument("point_count", mostPoints())
                : box.stream().map(Axis::count).reduce(Loops::saturatedProduct).orElseThrow();
        Axis point = new Axis(graph.index("point", points), points);
        Map<Expr, Expr> positions = new HashMap<>(Axis.indicesOf(box, point.index()));
        if (!Axis.areBox(axes)) {
            positions.replaceAll((index, position) -> Rank.within(position, index.range()));
        }
        Expr isInside = axes.stream()
                .map(axis ->
                        axis.count().isKnown() ? graph.bool(true) : axis.index().less(axis.count()))
                .reduce(filter, Expr::and);
        return new FoldNode(
                reducer,
                point.index(),
                point.count(),
                Walk.replace(isInside, positions),
                Walk.replace(terms, positions));
    }

    /** The greatest count that an index has. Where the data gives that, it is at least 1. */
    private Expr extent(int level) {
        Axis axis = axes.get(level);
        if (Axis.areBox(axes)) {
            return graph.argument(axis.name() + "_count", axis.length());
        }
        Expr count = axis.count();
        Expr most = first(level).areUsedBy(count)
                ? first(level)
                        .fold(Extreme.of(true, count), graph.bool(true), List.of(count))
                        .getFirst()
                : count;
        return most.max(1);
    }

    private static Expr saturatedProduct(Expr a, Expr b) {
        return a.min(a.constant(1L << 62).over(b)).times(b).max(1).min(1L << 62);
    }

    /** The terms under one index, as a rank needs them. Its reducer does not matter. */
    FoldNode flattened(Expr filter, List<Expr> terms) {
        Narrowing narrow = narrowed(filter, terms);
        Axis axis = narrow.loops().axes.getFirst();
        return axes.size() > 1
                ? narrow.loops().flat(GREATEST_CODE, narrow.filter(), narrow.terms())
                : new FoldNode(GREATEST_CODE, axis.index(), axis.count(), narrow.filter(), narrow.terms());
    }

    Expr any(Expr test) {
        if (isBox() && !areUsedBy(test)) {
            return axes.stream().map(axis -> axis.count().less(1).not()).reduce(test, Expr::and);
        }
        Narrowing narrow = narrowed(test, List.of(graph.integer(1)));
        return narrow.loops().anyInRange(narrow.filter());
    }

    private Expr anyInRange(Expr test) {
        // An inner fold is stored over the box around a varying range, and points outside the range must decide
        // nothing.
        boolean isScalar = axes.stream().map(Axis::variable).toList().containsAll(test.variables())
                && axes.stream()
                        .allMatch(axis -> axes.size() == 1
                                ? axis.count().variables().isEmpty()
                                : axis.count().isKnown());
        return nested(new Any(isScalar), test, List.of(graph.integer(1)))
                .getFirst()
                .to(Type.BOOL);
    }

    /** No run lives to count past 2^62. */
    Expr count(Expr test) {
        if (isBox() && !areUsedBy(test) && mostPoints() < Long.MAX_VALUE) {
            return axes.stream().map(Axis::count).reduce(test.to(Type.INT), Expr::times);
        }
        Expr inRange =
                axes.size() == 1 ? new Narrowing(this, test, List.of()).count().orElse(null) : null;
        if (inRange != null) {
            graph.departFromVersion1();
            return inRange;
        }
        Interval total = new Interval(0, Math.min(mostPoints(), 1L << 62));
        return fold(new IntegerSum(new Interval(0, 1), total), test, List.of(graph.integer(1)))
                .getFirst();
    }

    /** The faults of any point. */
    FaultTests faults(FaultTests ofPoint) {
        if (axes.isEmpty() || ofPoint.isNone()) {
            return ofPoint;
        }
        Map<Expr, Expr> inLoops = new LinkedHashMap<>();
        FaultTests atEnds = FaultTests.NONE;
        for (Map.Entry<Expr, Expr> fault : ofPoint.testByCode().entrySet()) {
            if (showsAtAnEnd(fault.getValue())) {
                atEnds = atEnds.and(atEnds(fault.getKey(), fault.getValue()));
            } else if (!new Narrowing(this, fault.getValue(), List.of()).isEmpty()) {
                inLoops.put(fault.getKey(), fault.getValue());
            }
        }
        Map<List<Expr>, Map<Expr, Expr>> byGuards = new LinkedHashMap<>();
        inLoops.forEach((code, test) -> byGuards.computeIfAbsent(
                        guards(code, test, inLoops.values()), _ -> new LinkedHashMap<>())
                .put(code, test));
        if (inLoops.size() < ofPoint.testByCode().size()
                || byGuards.keySet().stream().anyMatch(guards -> !guards.isEmpty())) {
            graph.departFromVersion1();
        }
        return byGuards.entrySet().stream()
                .map(entry -> faults(entry.getKey(), new FaultTests(entry.getValue())))
                .reduce(first(axes.size() - 1).faults(atEnds), FaultTests::and);
    }

    /** Whether it tests that a ragged range leaves an interval, as the check of {@code v[p]} for a segment does. */
    private boolean showsAtAnEnd(Expr test) {
        Axis axis = axes.getLast();
        List<Expr> varying = Conditions.conjuncts(test).stream()
                .filter(part -> part.uses(axis.variable()))
                .toList();
        return !Walk.loads(List.of(axis.count())).isEmpty()
                && !test.hasFold()
                && varying.size() == 1
                && Conditions.conjuncts(varying.getFirst().not()).stream()
                        .allMatch(bound -> isLinearBound(bound, axis));
    }

    private static boolean isLinearBound(Expr test, Axis axis) {
        Expr comparison = test.is(Op.NOT) ? test.operand(0) : test;
        return comparison.is(Op.LESS)
                && comparison.operand(1).isKnown()
                && comparison.operand(0).type() == Type.INT
                && Sliding.knownSlope(comparison.operand(0), axis.variable()).isPresent();
    }

    private FaultTests atEnds(Expr code, Expr test) {
        Axis axis = axes.getLast();
        Expr last = axis.count()
                .minus(1)
                .max(0)
                .min(graph.argument("last", axis.index().range().high()));
        return Stream.of(graph.integer(0), last)
                .map(end -> Walk.replace(List.of(test, code), Map.of(axis.index(), end)))
                .map(fault -> FaultTests.of(fault.getFirst(), fault.getLast()))
                .reduce(FaultTests.NONE, FaultTests::and)
                .onlyIf(axis.count().less(1).not());
    }

    /** The range or the group to which a fault is confined, so that it costs no more to seek than the terms do. */
    private List<Expr> guards(Expr code, Expr test, Collection<Expr> allTests) {
        List<Expr> guards = Masks.impliedBy(test).stream()
                .filter(part -> part != test && mayPrune(part))
                .toList();
        Expr guarded = Masks.given(guards, test).select(code, code.constant(0));
        return !guards.isEmpty() && prunes(Conditions.all(graph, guards), guarded)
                ? guards
                : guards.stream()
                        .filter(guard -> allTests.stream()
                                .allMatch(other ->
                                        other != guard && Masks.impliedBy(other).contains(guard)))
                        .toList();
    }

    private FaultTests faults(List<Expr> guards, FaultTests ofPoint) {
        Map<Expr, Expr> within = new LinkedHashMap<>(ofPoint.testByCode());
        within.replaceAll((_, test) -> Masks.given(guards, test));
        Expr code = new FaultTests(within).code(graph);
        // Not just the code: there, a fault that is certain hides the tests of later ones.
        boolean varies = ofPoint.testByCode().entrySet().stream()
                .anyMatch(entry -> areUsedBy(entry.getKey()) || areUsedBy(entry.getValue()));
        return varies
                ? FaultTests.ofCode(fold(GREATEST_CODE, Conditions.all(graph, guards), List.of(code))
                        .getFirst())
                : ofPoint.onlyIf(any(graph.bool(true)));
    }

    private boolean isBox() {
        return axes.stream().noneMatch(axis -> areUsedBy(axis.count()));
    }
}
