package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;

/**
 * Works out the two ends of a long axis apart from its interior, where that spares arrays. No window in the interior meets
 * an edge, so its count is fixed, and the mean of {@code y[k] if has(x[k + lag])} is the same for every lag.
 */
final class PeelEdges {
    /** Of a margin, so that loads stay aligned. */
    private static final long GRAIN = 16;

    /** Each end is at most one part in so many. */
    private static final int PARTS = 8;

    /** The most that the pieces may store, as a share of what the whole would. */
    private static final double MOST_STORED = 0.6;

    private PeelEdges() {}

    static Program in(Program program, Passes.Limits limits) {
        List<Assignment> assignments = new ArrayList<>();
        StoredWindows stored = new StoredWindows();
        for (Assignment assignment : program.assignments()) {
            assignments.addAll(peeled(assignment, stored, program, limits).orElse(List.of(assignment)));
            stored.add(assignment);
        }
        return program.withAssignments(assignments);
    }

    private static Optional<List<Assignment>> peeled(
            Assignment given, StoredWindows stored, Program program, Passes.Limits limits) {
        Axis axis = given.axes().stream()
                .max(Comparator.comparingLong(Axis::length))
                .orElse(null);
        boolean fits = Layout.saturatedProduct(Axis.points(given.axes()), Long.BYTES) <= limits.storageBytes();
        if (axis == null
                || !fits
                || given.isBanded()
                || !limits.mayBand()
                || !given.value().hasFold()) {
            return Optional.empty();
        }
        Assignment whole = given.with(given.axes(), stored.writtenOut(given.value()));
        if (!nestsWindows(whole.value())) {
            return Optional.empty();
        }
        long margin = margin(whole, axis);
        if (margin == 0) {
            return Optional.empty();
        }
        List<Assignment> pieces = pieces(whole, axis, margin, interior(whole, axis, margin));
        Set<Buffer> spared = given.reads();
        spared.removeAll(whole.reads());
        double before = storedBytes(List.of(given), program, limits) + bytes(spared.stream());
        if (before < 8.0 * (double) InnerWindows.manyPoints()
                || storedBytes(pieces, program, limits) > MOST_STORED * before) {
            return Optional.empty();
        }
        axis.index().graph().departFromVersion1();
        return Optional.of(pieces);
    }

    /** Nearly the narrowest that leaves no edge inside, or 0. */
    private static long margin(Assignment whole, Axis axis) {
        long enough = axis.length() / PARTS / GRAIN;
        if (enough == 0 || !meetsNoEdge(whole, axis, enough * GRAIN)) {
            return 0;
        }
        long tooFew = 0;
        while (enough - tooFew > 1 + enough / 16) {
            long between = (long) Math.ceil(Math.sqrt((double) (tooFew + 1) * (double) (enough - 1)));
            if (meetsNoEdge(whole, axis, between * GRAIN)) {
                enough = between;
            } else {
                tooFew = between;
            }
        }
        return enough * GRAIN;
    }

    private static boolean nestsWindows(Expr value) {
        List<Expr> folds = Walk.nodes(List.of(value), Expr::hasFold).stream()
                .filter(Walk::isFold)
                .toList();
        List<Expr> outermost = Walk.outermostFolds(List.of(value));
        return folds.stream().noneMatch(fold -> FoldNode.of(fold).reducer().isRecurrence())
                && folds.stream().anyMatch(fold -> !outermost.contains(fold) && Sliding.isWindowed(fold));
    }

    /** Its ranges decide the tests, as it is written. */
    private static Assignment interior(Assignment whole, Axis axis, long margin) {
        Graph graph = axis.index().graph();
        Axis inner = Axis.of(graph, axis.name(), axis.length() - 2 * margin);
        return whole.with(
                replaced(whole.axes(), axis, inner),
                Walk.replace(
                        whole.value(), Map.of(axis.index(), inner.index().plus(graph.argument("margin", margin)))));
    }

    private static boolean meetsNoEdge(Assignment whole, Axis along, long margin) {
        Assignment interior = interior(whole, along, margin);
        Axis axis = interior.axes().get(whole.axes().indexOf(along));
        return Walk.nodes(List.of(interior.value()), node -> node.uses(axis.variable())).stream()
                .filter(node -> node.uses(axis.variable()) && (node.is(Op.LESS) || node.is(Op.MIN) || node.is(Op.MAX)))
                .noneMatch(node ->
                        node.operands().stream().allMatch(side -> side.type() == Type.INT && Sliding.isLinear(side)));
    }

    private static List<Assignment> pieces(Assignment whole, Axis axis, long margin, Assignment interior) {
        Graph graph = axis.index().graph();
        Axis end = Axis.of(graph, "end", 2);
        Axis near = Axis.of(graph, axis.name(), margin);
        Expr lastStart = graph.argument("last_start", axis.length() - margin);
        List<Axis> axes = new ArrayList<>(replaced(whole.axes(), axis, near));
        axes.addFirst(end);
        Assignment ends = whole.with(
                axes,
                Walk.replace(
                        whole.value(),
                        Map.of(axis.index(), end.index().times(lastStart).plus(near.index()))));
        if (whole.target() == null) {
            return List.of(ends, interior);
        }
        Expr isLast = axis.index().less(lastStart).not();
        Expr isInside = axis.index().less(near.count()).not().and(isLast.not());
        Map<Expr, Expr> places = Map.of(
                end.index(), isLast.select(graph.integer(1), graph.integer(0)),
                near.index(), near.clamped(isLast.select(axis.index().minus(lastStart), axis.index())),
                interior.axes().get(whole.axes().indexOf(axis)).index(),
                        axis.index().minus(near.count()));
        Assignment ofEnds = stored(ends, "_ends");
        Assignment ofInterior = stored(interior, "_interior");
        Expr value = isInside.select(load(ofInterior, isInside, places), load(ofEnds, graph.bool(true), places));
        return List.of(ofEnds, ofInterior, whole.with(whole.axes(), value));
    }

    private static Assignment stored(Assignment piece, String suffix) {
        Buffer whole = Objects.requireNonNull(piece.target());
        Buffer buffer = Buffer.holding(
                piece.name() + suffix,
                Buffer.Role.TEMPORARY,
                whole.loadedType(),
                whole.range(),
                Axis.shape(piece.axes()));
        return Assignment.to(buffer, piece.axes(), piece.value());
    }

    private static Expr load(Assignment piece, Expr guard, Map<Expr, Expr> places) {
        return guard.graph()
                .load(Objects.requireNonNull(piece.target()), guard, Walk.replace(Axis.indices(piece.axes()), places));
    }

    private static List<Axis> replaced(List<Axis> axes, Axis old, Axis other) {
        return axes.stream().map(axis -> axis.equals(old) ? other : axis).toList();
    }

    private static double storedBytes(List<Assignment> assignments, Program program, Passes.Limits limits) {
        return bytes(SeparateFolds.in(program.withAssignments(assignments), limits).assignments().stream()
                .flatMap(assignment -> Stream.ofNullable(assignment.target())));
    }

    private static double bytes(Stream<Buffer> arrays) {
        return arrays.mapToDouble(array -> (double) array.layout().denseBytes()).sum();
    }
}
