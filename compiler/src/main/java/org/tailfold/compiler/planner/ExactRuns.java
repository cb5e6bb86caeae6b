package org.tailfold.compiler.planner;

import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.error.Problem;

/** Runs the quick plan for exact sums, and all again by digits if that fails. */
final class ExactRuns implements Executable {
    private final Executable quick;
    private final Supplier<Executable> planning;
    private volatile @Nullable Executable byDigits;

    ExactRuns(Executable quick, Supplier<Executable> planning) {
        this.quick = quick;
        this.planning = planning;
    }

    @Override
    public void run(Arguments arguments, Monitor monitor) {
        run(arguments, Journal.NONE, monitor);
    }

    @Override
    public void run(Arguments arguments, Journal journal, Monitor monitor) {
        if (!succeeds(arguments, journal, monitor)) {
            byDigits().run(arguments, journal.within("by digits"), monitor);
        }
    }

    /** Any fault of the data may be a consequence of a sum in doubt. A true one happens again. */
    private boolean succeeds(Arguments arguments, Journal journal, Monitor monitor) {
        try {
            quick.run(arguments, journal, monitor);
            return true;
        } catch (Problem problem) {
            if (problem.kind() != Problem.Kind.DATA) {
                throw problem;
            }
            return false;
        }
    }

    private Executable byDigits() {
        Executable known = byDigits;
        if (known == null) {
            known = planning.get();
            byDigits = known;
        }
        return known;
    }

    @Override
    public double time(List<Arguments> rotation) {
        boolean isQuick = succeeds(rotation.getFirst(), Journal.NONE, Monitor.NONE);
        return quick.time(rotation) + (isQuick ? 0 : byDigits().time(rotation));
    }

    @Override
    public String explain() {
        return quick.explain()
                + "\nExact sums carry a bound on their error. If that leaves one in doubt, the run is done again with long integers.\n";
    }

    @Override
    public String passes() {
        return quick.passes();
    }

    @Override
    public String source() {
        return quick.source();
    }

    @Override
    public Work work() {
        return quick.work();
    }
}
