package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Folding;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;

/**
 * Gives folds assignments of their own, until each assignment's outer folds can share one pass. A fold that does not
 * use every index around it is then worked out once, and a long inner one is spread over the device. Whatever would
 * take too much memory stays where it is, as a loop.
 */
final class SeparateFolds {
    /** Below this many points, the indices around a fold cannot keep a device busy by themselves. */
    private static final long FEW_POINTS = 1 << 18;

    /** A shorter inner fold costs less than storing and loading its result. */
    private static final int LONG_FOLD = 32;

    private static final int LONGEST_EPILOGUE = 80;
    private static final int MOST_SHARED = 8;

    private final long storageBytes;
    private final List<Assignment> separated = new ArrayList<>();
    private final Map<Expr, Expr> loads = new HashMap<>();

    private SeparateFolds(long storageBytes) {
        this.storageBytes = storageBytes;
    }

    static List<Assignment> in(List<Assignment> assignments, long storageBytes) {
        SeparateFolds pass = new SeparateFolds(storageBytes);
        for (Assignment assignment : assignments) {
            if (Axis.points(assignment.axes()) > 0) {
                pass.add(assignment.with(assignment.axes(), UnrollShortFolds.in(assignment.value())));
            }
        }
        return pass.separated;
    }

    private void add(Assignment assignment) {
        List<Axis> axes = assignment.axes();
        List<Expr> value = List.of(assignment.value());
        boolean mayKeep = Walk.nodes(value, node -> !Walk.isFold(node)).size() <= LONGEST_EPILOGUE;
        List<Folding> kept = new ArrayList<>();
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Expr fold : Walk.outermostFolds(value)) {
            Folding folding = Folding.of(fold);
            boolean shares = kept.isEmpty()
                    || (kept.size() < MOST_SHARED && FuseAssignments.share(kept.getFirst(), folding, axes));
            if (mayKeep && shares && usesAll(fold, axes) && !loads.containsKey(fold)) {
                kept.add(folding);
                replacements.put(fold, withInnerFoldsSeparated(fold, assignment.name(), axes));
            } else {
                replacements.put(fold, separated(fold, assignment.name(), axes, true));
            }
        }
        separated.add(assignment.with(axes, Walk.replace(assignment.value(), replacements)));
    }

    private Expr withInnerFoldsSeparated(Expr fold, String name, List<Axis> around) {
        Folding folding = Folding.of(fold);
        List<Axis> inside = new ArrayList<>(around);
        inside.add(new Axis(folding.index(), folding.count()));
        Map<Expr, Expr> replacements = new HashMap<>();
        for (Expr inner : Walk.outermostFolds(fold.operands())) {
            replacements.put(inner, separated(inner, name, inside, false));
        }
        return fold.graph().rebuild(fold, Walk.replace(fold.operands(), replacements));
    }

    private Expr separated(Expr fold, String name, List<Axis> around, boolean isOuter) {
        Expr load = loads.get(fold);
        if (load != null) {
            return load;
        }
        List<Axis> used =
                around.stream().filter(axis -> fold.uses(axis.variable())).toList();
        // An index whose count comes from the data may fill little of its range.
        boolean isBox = used.stream()
                .allMatch(axis -> Folding.expected(axis.count()) == (double) axis.length()
                        && !axis.count().hasFold());
        long points = Axis.points(used);
        boolean pays = isOuter
                || !usesAll(fold, around)
                || points < FEW_POINTS
                || Folding.of(fold).expectedCount() >= LONG_FOLD;
        if (!isBox
                || !pays
                || Layout.saturatedProduct(points, fold.type().element().bytes()) > storageBytes) {
            return withInnerFoldsSeparated(fold, name, around);
        }
        Graph graph = fold.graph();
        List<Axis> axes = used.stream()
                .map(axis -> new Axis(axis.index(), graph.argument(axis.name() + "_count", axis.length())))
                .toList();
        String ownName = name + "_" + Folding.of(fold).reducer().name();
        Buffer buffer = Buffer.holding(ownName, Buffer.Role.TEMPORARY, fold.type(), fold.range(), Axis.shape(axes));
        add(Assignment.to(buffer, axes, fold));
        load = graph.load(buffer, Axis.indices(axes)).to(fold.type());
        loads.put(fold, load);
        return load;
    }

    private static boolean usesAll(Expr fold, List<Axis> axes) {
        return axes.stream().allMatch(axis -> axis.length() == 1 || fold.uses(axis.variable()));
    }
}
