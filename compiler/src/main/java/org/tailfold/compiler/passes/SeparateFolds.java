package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.SharedFactor;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.transform.Candidates;

/**
 * Gives folds assignments of their own, until each assignment's outer folds can share one pass. A fold that does not
 * use every index around it is then worked out once, and a long inner one is spread over the device. Whatever would
 * take too much memory stays where it is, as a loop, unless it slides or is a recurrence: then it is worked out in bands.
 */
final class SeparateFolds {
    /** Below this many points, the indices around a fold cannot keep a device busy by themselves. */
    private static final long FEW_POINTS = 1 << 18;

    /** A shorter inner fold costs less than storing and loading its result. */
    private static final int LONG_FOLD = 32;

    private static final int LONGEST_EPILOGUE = 80;
    private static final int MOST_SHARED = 8;

    private final Passes.Limits limits;
    private final List<Assignment> separated = new ArrayList<>();
    private final Map<Expr, Expr> loads = new HashMap<>();
    private final Map<Expr, Buffer> buffers = new HashMap<>();
    private final Map<List<Object>, Expr> standIns = new HashMap<>();

    private SeparateFolds(Passes.Limits limits) {
        this.limits = limits;
    }

    static Program in(Program program, Passes.Limits limits) {
        SeparateFolds pass = new SeparateFolds(limits);
        for (Assignment assignment : program.assignments()) {
            if (Axis.points(assignment.axes()) > 0) {
                pass.add(assignment);
            }
        }
        return program.withAssignments(pass.separated);
    }

    /** For values at every point of some axes that no stage computes. The folds' assignments are added to the list. */
    static List<Expr> from(List<Expr> roots, List<Axis> around, long storageBytes, List<Assignment> assignments) {
        SeparateFolds pass = new SeparateFolds(new Passes.Limits(storageBytes, false, ""));
        List<Expr> rest = pass.allSeparated(roots, "test", around);
        assignments.addAll(pass.separated);
        return rest;
    }

    private void add(Assignment assignment) {
        List<Axis> axes = assignment.axes();
        List<Expr> value = List.of(assignment.value());
        boolean mayKeep = Walk.nodes(value, node -> !Walk.isFold(node)).size() <= LONGEST_EPILOGUE;
        List<FoldNode> kept = new ArrayList<>();
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Expr fold : Walk.outermostFolds(value)) {
            FoldNode folding = FoldNode.of(fold);
            boolean shares = kept.isEmpty()
                    || (kept.size() < MOST_SHARED && FuseIntoStages.share(kept.getFirst(), folding, axes));
            boolean storesSteps =
                    folding.reducer().isRecurrence() && !folding.count().isKnown();
            if (storesSteps
                    || (mayKeep && folding.mayLead() && shares && usesAll(fold, axes) && !loads.containsKey(fold))) {
                kept.add(folding);
                replacements.put(fold, asOuterFold(fold, assignment.name(), axes));
            } else {
                replacements.put(fold, separated(fold, assignment.name(), axes, true));
            }
        }
        separated.add(assignment.with(axes, Walk.replace(assignment.value(), replacements)));
    }

    /** A contraction in its terms stays there, since a tile needs no array of pairs. */
    private Expr asOuterFold(Expr fold, String name, List<Axis> axes) {
        FoldNode folding = FoldNode.of(fold);
        boolean isInOrder = folding.reducer().isRecurrence()
                || Sliding.of(folding, fold.variables()).isPresent();
        List<Expr> fused = new ArrayList<>(isInOrder ? List.of() : Contraction.fusedInto(fold, axes));
        if (!isInOrder && fused.addAll(SharedFactor.within(fold, axes))) {
            fold.graph().departFromVersion1();
        }
        if (fused.removeIf(inner -> Candidates.includes(FoldNode.of(inner)))) {
            fold.graph().departFromVersion1();
        }
        if (fused.isEmpty()) {
            return withInnerFoldsSeparated(fold, name, axes);
        }
        List<Axis> inside = StrideAnalysis.withLast(axes, new Axis(folding.index(), folding.count()));
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Expr inner : Walk.outermostFolds(fold.operands())) {
            replacements.put(
                    inner,
                    fused.contains(inner)
                            ? withInnerFoldsSeparated(inner, name, inside)
                            : separated(inner, name, inside, false));
        }
        return fold.graph().rebuild(fold, Walk.replace(fold.operands(), replacements));
    }

    private Expr withInnerFoldsSeparated(Expr fold, String name, List<Axis> around) {
        FoldNode folding = FoldNode.of(fold);
        if (Population.isRank(fold)) {
            // The rank is no term, and does not slide with them.
            Expr least = Population.of(fold).asFold().results().getFirst();
            List<Expr> operands =
                    new ArrayList<>(withInnerFoldsSeparated(least, name, around).operands());
            operands.addAll(allSeparated(List.of(Population.rankIn(fold)), name, around));
            return fold.graph().rebuild(fold, operands);
        }
        Sliding sliding = folding.inputs().stream().anyMatch(Expr::hasFold)
                ? Sliding.of(folding, fold.variables()).orElse(null)
                : null;
        if (sliding == null || sliding.dilation() > 1) {
            List<Axis> inside = StrideAnalysis.withLast(around, new Axis(folding.index(), folding.count()));
            return fold.graph().rebuild(fold, allSeparated(fold.operands(), name, inside));
        }
        // The inner folds are needed once for each term of the sequence, not for each term of each window.
        Axis position = Axis.of(fold.graph(), sliding.index().name(), sliding.span(folding));
        List<Axis> inside = around.stream()
                .map(axis -> axis.variable() == sliding.index() ? position : axis)
                .toList();
        List<Expr> inputs = allSeparated(sliding.inputsAt(folding, position.index()), name, inside);
        return folding.withInputs(Walk.replace(inputs, Map.of(position.index(), sliding.position(folding))))
                .results()
                .get(FoldNode.resultOf(fold));
    }

    private List<Expr> allSeparated(List<Expr> given, String name, List<Axis> around) {
        Map<Expr, Expr> combined = new HashMap<>();
        for (Expr value : InnerWindows.combinations(given, around)) {
            List<Axis> used = Storing.usedBy(value, around);
            if (limits.mayBand() || fits(value, used)) {
                combined.put(value, storedWindows(value, name + "_term", used));
            }
        }
        List<Expr> roots = Walk.replace(given, combined);
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Expr inner : Walk.outermostFolds(roots)) {
            replacements.put(inner, separated(inner, name, around, false));
        }
        return Walk.replace(roots, replacements);
    }

    private Expr separated(Expr fold, String name, List<Axis> around, boolean isOuter) {
        Expr load = loads.get(fold);
        if (load != null) {
            return load;
        }
        List<Axis> used =
                around.stream().filter(axis -> fold.uses(axis.variable())).toList();
        if ((limits.mayBand() || fits(fold, used))
                && FoldNode.of(fold).mayLead()
                && InnerWindows.diagonal(fold, used).isPresent()) {
            return storedWindows(fold, name + "_" + FoldNode.of(fold).reducer().name(), used);
        }
        long points = Axis.points(used);
        Optional<Variable> sliding =
                Sliding.of(FoldNode.of(fold), fold.variables()).map(Sliding::index);
        boolean needsStage = sliding.isPresent() || FoldNode.of(fold).reducer().isRecurrence();

        if (!needsStage && Candidates.includes(FoldNode.of(fold))) {
            fold.graph().departFromVersion1();
            needsStage = true;
        }
        boolean pays = isOuter
                || needsStage
                || !usesAll(fold, around)
                || points < FEW_POINTS
                || FoldNode.of(fold).expectedCount() >= LONG_FOLD;
        if (!Axis.areBox(used)
                || !FoldNode.of(fold).mayLead()
                || !pays
                || !(fits(fold, used) || (needsStage && limits.mayBand()))) {
            return withInnerFoldsSeparated(fold, name, around);
        }
        Graph graph = fold.graph();
        List<Axis> axes = inStorageOrder(fold, used);
        String ownName = name + "_" + FoldNode.of(fold).reducer().name();
        Expr pattern = pattern(fold, axes);
        Buffer buffer = buffers.get(pattern);
        if (buffer == null) {
            buffer = stored(fold, ownName, axes, fits(fold, used));
            buffers.put(pattern, buffer);
        }
        load = graph.load(buffer, Axis.indices(axes)).to(fold.type());
        loads.put(fold, load);
        return load;
    }

    /** A load of a value whose windows share a pass. */
    private Expr storedWindows(Expr value, String name, List<Axis> used) {
        value.graph().departFromVersion1();
        Expr load = loads.get(value);
        if (load == null) {
            InnerWindows.Diagonal diagonal = InnerWindows.diagonal(value, used).orElse(null);
            if (diagonal == null) {
                List<Axis> axes =
                        inStorageOrder(Walk.outermostFolds(List.of(value)).getFirst(), used);
                if (limits.storesAcross()) {
                    axes = InnerWindows.across(value, axes);
                }
                // Bands use the same memory again, where a whole array would need fresh pages.
                boolean isWhole = !limits.mayBand()
                        || bytes(value, axes) <= (axes.size() > 1 ? limits.bandBytes() : limits.storageBytes());
                load = value.graph()
                        .load(stored(value, name, axes, isWhole), Axis.indices(axes))
                        .to(value.type());
            } else {
                load = Walk.replace(
                        storedWindows(diagonal.value(), name, diagonal.axes()),
                        Map.of(diagonal.axes().getLast().index(), diagonal.position()));
            }
            loads.put(value, load);
        }
        return load;
    }

    private boolean fits(Expr value, List<Axis> axes) {
        return bytes(value, axes) <= limits.storageBytes();
    }

    private static long bytes(Expr value, List<Axis> axes) {
        return Layout.saturatedProduct(Axis.points(axes), value.type().element().bytes());
    }

    /** Neighbouring windows or frequencies are worked out together, so they are stored together. */
    private static List<Axis> inStorageOrder(Expr fold, List<Axis> axes) {
        Optional<Variable> sliding = Sliding.of(FoldNode.of(fold), fold.variables())
                .map(Sliding::index)
                .or(() -> Candidates.along(FoldNode.of(fold)));
        return axes.stream()
                .sorted(Comparator.comparing(axis -> sliding.equals(Optional.of(axis.variable()))))
                .map(axis -> new Axis(axis.index(), fold.graph().argument(axis.name() + "_count", axis.length())))
                .toList();
    }

    private Buffer stored(Expr value, String name, List<Axis> axes, boolean isWhole) {
        Buffer.Role role = isWhole ? Buffer.Role.TEMPORARY : Buffer.Role.BANDED;
        Buffer buffer = Buffer.holding(name, role, value.type(), value.range(), Axis.shape(axes));
        add(Assignment.to(buffer, axes, value));
        return buffer;
    }

    /** The same node for folds that differ only in which variables stand for their indices. */
    private Expr pattern(Expr fold, List<Axis> axes) {
        FoldNode folding = FoldNode.of(fold);
        Map<Expr, Expr> renamed = new HashMap<>();
        axes.forEach(axis -> renamed.put(axis.index(), standIn(renamed.size(), axis.index())));
        Expr index = standIn(axes.size(), folding.index());
        return Walk.replace(
                folding.over(index, folding.count(), index).results().get(FoldNode.resultOf(fold)), renamed);
    }

    private Expr standIn(int position, Expr index) {
        return standIns.computeIfAbsent(
                List.of(position, index.range()), _ -> index.graph().variable("index", Type.INT, index.range()));
    }

    private static boolean usesAll(Expr fold, List<Axis> axes) {
        return axes.stream().allMatch(axis -> axis.length() == 1 || fold.uses(axis.variable()));
    }
}
