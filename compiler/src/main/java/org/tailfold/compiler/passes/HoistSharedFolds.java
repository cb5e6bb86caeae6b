package org.tailfold.compiler.passes;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;

/** Has assignments work out the folds that a search's points share, in its test and in its ranges. */
final class HoistSharedFolds {
    private HoistSharedFolds() {}

    static Program in(Program program, Passes.Limits limits) {
        LoweredSearch search = Objects.requireNonNull(program.search());
        List<Assignment> assignments = new ArrayList<>(program.assignments());
        List<Expr> roots = new ArrayList<>(List.of(search.test(), search.fault()));
        search.axes().forEach(axis -> roots.add(axis.count()));
        roots.replaceAll(UnrollShortFolds::in);
        Iterator<Expr> next = SeparateFolds.from(roots, search.axes(), limits.storageBytes(), assignments)
                .iterator();
        Expr test = next.next();
        Expr fault = next.next();
        List<Axis> axes = search.axes().stream()
                .map(axis -> new Axis(axis.index(), next.next()))
                .toList();
        return Program.of(
                assignments,
                new LoweredSearch(
                        search.around(),
                        axes,
                        search.row(),
                        test,
                        fault,
                        search.rangeFaults(),
                        search.equations(),
                        search.starts()));
    }
}
