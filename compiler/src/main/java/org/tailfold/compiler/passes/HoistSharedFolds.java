package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Population;

/** Has assignments work out the folds that a search's points share, in its test and in its ranges. */
final class HoistSharedFolds {
    private HoistSharedFolds() {}

    static Program in(Program program, Passes.Limits limits) {
        LoweredSearch search = Objects.requireNonNull(program.search());
        List<Assignment> assignments = new ArrayList<>(program.assignments());
        List<Expr> roots = new ArrayList<>(List.of(search.test(), search.fault()));
        search.axes().forEach(axis -> roots.add(axis.count()));
        roots.addAll(search.row());
        roots.addAll(search.rangeFaults());
        roots.replaceAll(UnrollShortFolds::in);
        Storing ranks = new Storing(limits);
        ranks.nameAfter("test");
        Collections.copy(roots, Walk.rewrite(roots, node -> storedIfRank(node, search.axes(), ranks)));
        assignments.addAll(ranks.assignments());
        if (search.equations().isEmpty()) {
            fuseRecurrences(assignments, roots, search.axes(), limits);
        }
        Iterator<Expr> next = SeparateFolds.from(roots, search.axes(), limits.storageBytes(), assignments)
                .iterator();
        Expr test = next.next();
        Expr fault = next.next();
        List<Axis> axes = search.axes().stream()
                .map(axis -> new Axis(axis.index(), next.next()))
                .toList();
        List<Expr> row = search.row().stream().map(_ -> next.next()).toList();
        List<Expr> rangeFaults =
                search.rangeFaults().stream().map(_ -> next.next()).toList();
        return Program.of(
                assignments,
                new LoweredSearch(
                        search.around(), axes, row, test, fault, rangeFaults, search.equations(), search.starts()));
    }

    /** Only an assignment's ranks can share their work. */
    private static Expr storedIfRank(Expr node, List<Axis> axes, Storing storing) {
        if (!Population.isRank(node)) {
            return node;
        }
        List<Axis> used = Storing.usedBy(node, axes);
        boolean mayStore =
                used.size() == node.variables().size() && Axis.areBox(used) && storing.fits((double) Axis.points(used));
        return mayStore ? storing.stored("rank", used, node) : node;
    }

    /** The roots pass for assignments meanwhile. */
    private static void fuseRecurrences(
            List<Assignment> assignments, List<Expr> roots, List<Axis> axes, Passes.Limits limits) {
        List<Assignment> all = new ArrayList<>(assignments);
        roots.forEach(root -> all.add(Assignment.raising("test", axes, root)));
        List<Assignment> fused = FuseRecurrences.in(all, List.of(), limits);
        int first = fused.size() - roots.size();
        assignments.clear();
        assignments.addAll(fused.subList(0, first));
        Collections.copy(
                roots,
                fused.subList(first, fused.size()).stream()
                        .map(Assignment::value)
                        .toList());
    }
}
