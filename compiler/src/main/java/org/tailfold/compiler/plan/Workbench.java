package org.tailfold.compiler.plan;

import java.util.Set;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.expr.Buffer;

/**
 * What a strategy needs to know beside its stage.
 *
 * @param faults the one element that a failing run sets
 * @param unaligned the buffers whose first element lies off the widest load's alignment
 * @param storageBytes the most that a strategy may take for arrays of its own
 */
public record Workbench(MathMode math, Buffer faults, Set<Buffer> unaligned, long storageBytes) {}
