package org.tailfold.compiler.stage;

import java.util.List;

/** The passes from assignments to stages. */
public final class Staging {
    private Staging() {}

    /** Each stage reads only inputs and what earlier ones wrote. */
    public static List<Stage> of(List<Assignment> assignments, long storageBytes) {
        return FuseAssignments.in(SeparateFolds.in(assignments, storageBytes));
    }
}
