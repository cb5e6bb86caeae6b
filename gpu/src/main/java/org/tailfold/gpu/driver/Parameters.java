package org.tailfold.gpu.driver;

import java.util.List;
import org.tailfold.compiler.error.Problem;

/** What a kernel takes: buffers, and then scalars of some sizes in bytes. */
record Parameters(int buffers, List<Integer> scalarBytes) {
    void check(int givenBuffers, int givenScalars) {
        if (givenBuffers != buffers || givenScalars != scalarBytes.size()) {
            throw new IllegalArgumentException("the kernel takes " + buffers + " buffers and " + scalarBytes.size()
                    + " scalars, not " + givenBuffers + " and " + givenScalars);
        }
    }

    /** A driver's own error for too many parameters says only that it is out of resources. */
    Problem blamed(Problem problem, Card card, String cardName) {
        if (problem.kind() != Problem.Kind.DEVICE_FAILURE || bytes() <= card.mostParameterBytes()) {
            return problem;
        }
        return new Problem(
                Problem.Kind.FORMULA,
                "the formula is too large for " + cardName + ": a kernel's arrays and scalars take " + bytes()
                        + " bytes of parameters, and the device allows " + card.mostParameterBytes() + " ("
                        + problem.getMessage() + ")");
    }

    /** Each parameter is aligned to its size. */
    private long bytes() {
        long total = (long) buffers * Long.BYTES;
        for (int bytes : scalarBytes) {
            total = Math.ceilDiv(total, bytes) * bytes + bytes;
        }
        return total;
    }
}
