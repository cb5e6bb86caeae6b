package org.tailfold.cpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.LANES;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.STAGED;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.tailfold.compiler.codegen.LoopFission;
import org.tailfold.compiler.codegen.VectorWidth;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.schedule.Choice;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Chooses a contraction's tile: one side in vectors, and a few places of the other broadcast against them. Under a
 * second reduction the lanes are its outputs, and otherwise the side along which the result is contiguous.
 *
 * @param height the places that are broadcast
 * @param vectors in the tile's width
 */
record RegisterTiles(boolean rowsAreLanes, int height, int vectors, int blockHeight, int blockWidth) {
    /** Empty if a step is too long for one vector loop, or has no vector form. */
    static Optional<Choice> choose(Contraction contraction) {
        boolean isInside = contraction.isReducedAgain();
        List<Axis> order = StrideAnalysis.inMemoryOrder(contraction.stage());
        boolean rowsAreLanes = isInside
                || (Math.min(contraction.rows().length(), contraction.columns().length()) < CpuTuning.LANES
                        ? contraction.rows().length() > contraction.columns().length()
                        : order.indexOf(contraction.rows()) > order.indexOf(contraction.columns()));
        Axis lanes = rowsAreLanes ? contraction.rows() : contraction.columns();
        Axis other = rowsAreLanes ? contraction.columns() : contraction.rows();
        int points = Math.min(
                mostVectors(contraction) / contraction.folds().runSlots().size(),
                CpuTuning.LONGEST_TILE_STEP / Math.max(1, LoopFission.size(contraction.step())));
        if (points < 1 || LoopFission.isLong(contraction.operands())) {
            return Optional.empty();
        }
        int vectors = points >= 4 && lanes.length() > CpuTuning.LANES ? 2 : 1;
        // It divides a block of whole runs.
        int height = IntStream.of(8, 6, 4, 3, 2, 1)
                .filter(rows -> rows * vectors <= points)
                .findFirst()
                .orElseThrow();
        // A second, thin block would pack the other side again.
        int blockHeight = fitted(
                other.length() <= 2 * CpuTuning.BLOCK_ROWS ? 2 * CpuTuning.BLOCK_ROWS : CpuTuning.BLOCK_ROWS,
                other,
                3 * CpuTuning.RUN);
        int blockWidth = fitted(CpuTuning.BLOCK_LANES, lanes, vectors * CpuTuning.LANES);
        boolean mayBeCut =
                isInside || FoldNode.expected(contraction.folds().count()) >= 4 * CpuTuning.FEWEST_TILE_TERMS;
        while (!mayBeCut
                && blockWidth > 64
                && (double) contraction.stage().points() / blockHeight / blockWidth < CpuTuning.ENOUGH_BLOCKS) {
            blockHeight = Math.max(blockHeight / 2, 3 * CpuTuning.RUN);
            blockWidth /= 2;
        }
        RegisterTiles tile = new RegisterTiles(rowsAreLanes, height, vectors, blockHeight, blockWidth);
        return Optional.of(new Choice(
                part -> tile.schedule(contraction.in(part)),
                isInside ? CpuTuning.ENOUGH_GROUPS : CpuTuning.ENOUGH_BLOCKS,
                CpuTuning.FEWEST_TILE_TERMS,
                isInside ? blockHeight : CpuTuning.TILE_DEPTH,
                8 * CpuTuning.LONGEST_GROUP));
    }

    /** The tile's shape changes no bits. A small job is done before the Vector API could be asked for its width. */
    private static int mostVectors(Contraction contraction) {
        return contraction.terms() >= CpuTuning.LONGEST_GROUP && VectorWidth.bits() == 512
                ? CpuTuning.WIDE_TILE_VECTORS
                : CpuTuning.TILE_VECTORS;
    }

    /** Halves a block while half would still hold the axis. */
    private static int fitted(int most, Axis axis, int least) {
        int size = most;
        while (size / 2 >= Math.max(least, axis.length())) {
            size /= 2;
        }
        return size;
    }

    private Schedule schedule(Contraction part) {
        Axis lanes = rowsAreLanes ? part.rows() : part.columns();
        Axis other = rowsAreLanes ? part.columns() : part.rows();
        Accumulation folds = part.folds();
        int depth = CpuTuning.TILE_DEPTH;
        while (depth / 2 >= Math.max(CpuTuning.RUN, folds.count().range().high())) {
            depth /= 2;
        }
        List<Expr> operands = part.operands();
        // Vectors cannot read at the lanes' index, which is clamped, so what follows that alone is packed too.
        List<Expr> ofLanes = Invariants.of(part.step(), other.variable(), folds.variable()).stream()
                .filter(value -> value.uses(lanes.variable())
                        && value.variables().stream()
                                .allMatch(index ->
                                        part.stage().axes().stream().anyMatch(axis -> axis.variable() == index)))
                .toList();
        return Schedule.of(
                        "register tile of " + other.name() + " by " + lanes.name(),
                        "Operands are packed into scratch arrays, where each serves "
                                + Math.min(blockHeight, blockWidth) + " or more pairs.")
                .onGrid(part.batch())
                .split(
                        other,
                        part.isReducedAgain() ? SERIAL.rest() : GRID.rest(),
                        SERIAL.of(blockHeight / height),
                        REGISTERS.of(height))
                .split(
                        lanes,
                        GRID.rest(),
                        SERIAL.of(blockWidth / vectors / CpuTuning.LANES),
                        REGISTERS.of(vectors),
                        LANES.of(CpuTuning.LANES))
                .split(folds.axis(), SERIAL.rest(), STAGED.of(depth))
                .share(operands)
                .share(ofLanes)
                .withNarrowTotals(true);
    }
}
