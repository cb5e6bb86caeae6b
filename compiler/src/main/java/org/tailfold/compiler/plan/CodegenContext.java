package org.tailfold.compiler.plan;

import java.util.List;
import java.util.Set;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;

/**
 * What a strategy needs to know beside its stage.
 *
 * @param faults the one element that a failing run sets
 * @param unaligned the buffers whose first element lies off the widest load's alignment
 * @param storageBytes the most that a strategy may take for arrays of its own
 * @param scratchBytes the most, where a card would stand idle with less
 * @param memoryBytes the most, where there is no other way
 * @param bandBytes the size of a band of pairs that suits the device
 * @param f64Slowdown how many times as long the device takes over f64 as over f32
 */
public record CodegenContext(
        MathMode math,
        Buffer faults,
        Set<Buffer> unaligned,
        long storageBytes,
        long scratchBytes,
        long memoryBytes,
        long bandBytes,
        double f64Slowdown) {
    private static final long MOST_SCRATCH_BYTES = 2L << 30;

    public static CodegenContext of(Machine machine, Settings settings, Set<Buffer> unaligned, long storageBytes) {
        return new CodegenContext(
                settings.math(),
                new Buffer("first_fault", Buffer.Role.TEMPORARY, Layout.rowMajor(Element.I64, List.of(1L))),
                unaligned,
                storageBytes,
                Math.min(settings.memoryBytes() / 4, Math.min(machine.largestWindow(), MOST_SCRATCH_BYTES)),
                settings.memoryBytes(),
                machine.bandBytes(),
                machine.facts().operationsPerSecond() / machine.facts().f64OperationsPerSecond());
    }
}
