package org.tailfold.compiler.planner;

import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Searcher;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.plan.AsRecorded;
import org.tailfold.compiler.plan.Guarded;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.Plan;
import org.tailfold.compiler.search.JoinedCounts;
import org.tailfold.compiler.search.SearchPlan;

/** The plans that every compiled back end makes. */
public final class Planner {
    /** A tile in f64 takes two thirds of the operations of a flat sum of three f32 factors, and far less of its time. */
    private static final double LEAST_GAIN = 1.4;

    private static final String PARTIAL_SUMS = "bytes of a partial sum";

    private Planner() {}

    public static Executable plan(Machine machine, Formula formula, Settings settings) {
        if (!settings.math().isExact()) {
            return inBestOrder(machine, formula, settings);
        }
        Executable fast = JoinedCounts.orPlain(machine, formula, settings);
        return settings.math() == MathMode.EXACT
                ? new Guarded(
                        fast,
                        Guard.SUMS_ARE_CERTAIN,
                        () -> JoinedCounts.orPlain(machine, formula, settings.withoutDoubt()))
                : fast;
    }

    /** Reordered sums are in f64, which is slow on most cards, so the device decides whether they pay. */
    private static Executable inBestOrder(Machine machine, Formula formula, Settings settings) {
        long bytes = Math.min(settings.memoryBytes() / 4, machine.largestWindow());
        Settings reordering = settings.withPartialSums(bytes);
        Plan plan = Plan.of(machine, formula, reordering);
        Executable fast = JoinedCounts.orPlain(machine, formula, reordering, plan);
        Executable written = plan.isReordered() ? JoinedCounts.orPlain(machine, formula, settings) : fast;
        boolean pays = plan.isReordered()
                && LEAST_GAIN * fast.work().seconds(machine.facts())
                        < written.work().seconds(machine.facts());
        Executable usual = pays ? new Guarded(fast, Guard.ORDER_IS_HARMLESS, () -> written) : written;
        return new AsRecorded(usual, journal -> {
            if (JoinedCounts.hasBegun(journal)
                    || (!pays && journal.recall(PARTIAL_SUMS).isEmpty())) {
                return written;
            }
            // The outputs of one order are right only if that order passes its guard.
            long recorded = journal.settle(PARTIAL_SUMS, bytes);
            return pays && recorded == bytes
                    ? usual
                    : new Guarded(
                            JoinedCounts.orPlain(machine, formula, settings.withPartialSums(recorded)),
                            Guard.ORDER_IS_HARMLESS,
                            () -> JoinedCounts.orPlain(machine, formula, settings));
        });
    }

    /** A search cannot take back the hits that it has passed on. */
    public static Searcher plan(Machine machine, Search search, Settings settings) {
        return SearchPlan.of(machine, search, settings.withoutDoubt());
    }
}
