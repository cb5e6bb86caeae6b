package org.tailfold.compiler.lower;

import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;

/**
 * What all parts of one lowering share.
 *
 * @param storageBytes the largest array that may be stored to save work
 * @param mayBand whether a larger one may be worked out in bands
 * @param notes what was rewritten, for people
 * @param sums the sums that may be taken in another order, by their values
 */
record Context(
        Graph graph,
        FaultSites sites,
        MathMode math,
        long storageBytes,
        boolean mayBand,
        Set<String> notes,
        Map<Expr, ReorderSums.Written> sums) {}
