package org.tailfold;

import org.tailfold.compiler.backend.Monitor;

/** Divides a run's progress among its parts, which run one after another. */
final class Shares {
    private final Monitor run;
    private double given;

    Shares(Monitor run) {
        this.run = run;
    }

    /** For the next part, which takes this fraction of what is left. */
    Monitor next(double fraction) {
        Share share = new Share(run, given, (1 - given) * fraction);
        given += share.size();
        return share;
    }

    private record Share(Monitor run, double start, double size) implements Monitor {
        @Override
        public boolean isCancelled() {
            return run.isCancelled();
        }

        @Override
        public void report(double fractionDone) {
            run.report(start + size * fractionDone);
        }
    }
}
