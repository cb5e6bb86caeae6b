package org.tailfold.compiler.lower;

import java.util.Set;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.expr.Graph;

/**
 * What all parts of one lowering share.
 *
 * @param storageBytes the largest array that may be stored to save work
 * @param notes what was rewritten, for people
 */
record Context(Graph graph, FaultSites sites, MathMode math, long storageBytes, Set<String> notes) {}
