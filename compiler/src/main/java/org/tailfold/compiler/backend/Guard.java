package org.tailfold.compiler.backend;

import org.tailfold.compiler.error.Problem;

/** The test that a fast plan makes as it runs. If it fails, the plain plan runs in its place. */
public enum Guard {
    /** The bounds of each exact sum's error round alike. */
    SUMS_ARE_CERTAIN(
            "",
            "by digits",
            "Exact sums carry a bound on their error. If that leaves one in doubt, the run is done again with long integers."),

    /** No sum that is taken in another order meets an infinity, or leaves the range of f64 on the way. */
    ORDER_IS_HARMLESS(
            "reordered",
            "as written",
            "If a reordered sum meets an infinity, or a factor of extreme size, the run is done again as written."),

    /** A joined count has so few hits that testing every point would be slower. */
    HITS_ARE_FEW("join", "plain", "");

    private final String fastPart;
    private final String plainPart;
    private final String note;

    Guard(String fastPart, String plainPart, String note) {
        this.fastPart = fastPart;
        this.plainPart = plainPart;
        this.note = note;
    }

    /** Where the fast plan keeps its records. */
    public Journal ofFast(Journal journal) {
        return fastPart.isEmpty() ? journal : journal.within(fastPart);
    }

    public Journal ofPlain(Journal journal) {
        return journal.within(plainPart);
    }

    /** For the end of the fast plan's explanation. */
    public String explain() {
        return note.isEmpty() ? "" : "\n" + note + "\n";
    }

    /** What the fast plan throws. It is a problem so that it comes back from any device or process. */
    public Problem failure() {
        return new Problem(Problem.Kind.GUARD, name());
    }

    public boolean hasFailed(Problem problem) {
        return problem.kind() == Problem.Kind.GUARD && name().equals(problem.getMessage());
    }
}
