package org.tailfold.compiler.planner;

import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Searcher;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.plan.Guarded;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.search.JoinedCounts;
import org.tailfold.compiler.search.SearchPlan;

/** The plans that every compiled back end makes. */
public final class Planner {
    private Planner() {}

    public static Executable plan(Machine machine, Formula formula, Settings settings) {
        Executable fast = JoinedCounts.orPlain(machine, formula, settings);
        return settings.math() == MathMode.EXACT
                ? new Guarded(
                        fast,
                        Guard.SUMS_ARE_CERTAIN,
                        () -> JoinedCounts.orPlain(machine, formula, settings.withoutDoubt()))
                : fast;
    }

    /** A search cannot take back the hits that it has passed on. */
    public static Searcher plan(Machine machine, Search search, Settings settings) {
        return SearchPlan.of(machine, search, settings.withoutDoubt());
    }
}
