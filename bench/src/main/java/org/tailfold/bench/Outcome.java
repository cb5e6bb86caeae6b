package org.tailfold.bench;

/** What came of one case. */
sealed interface Outcome {
    Case of();

    /** {@code pass}, {@code fail} or {@code skipped}. */
    String status();

    default boolean isFailure() {
        return status().equals("fail");
    }

    /**
     * The case ran.
     *
     * @param bytes the size of its inputs and outputs
     * @param outputs how many values its results hold
     * @param error the worst sampled error, as a share of its bound
     */
    record Measured(Case of, double seconds, long bytes, long outputs, double terms, double error) implements Outcome {
        @Override
        public String status() {
            return error <= 1 ? "pass" : "fail";
        }
    }

    /** The case gave no result: it was skipped if it did not fit in memory, and otherwise it failed. */
    record Unmeasured(Case of, String status, String reason) implements Outcome {}
}
