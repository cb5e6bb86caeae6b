package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.STAGED;
import static org.tailfold.compiler.schedule.Level.TENSOR_CORES;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.CentredProducts;
import org.tailfold.compiler.codegen.TensorProducts;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.schedule.Choice;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Chooses a tile for f64 tensor cores. Its warps lie one below another.
 *
 * @param height a thread's rows
 * @param width a thread's columns
 * @param depth the terms in a slab
 */
record TensorTiles(int warps, int height, int width, int depth) implements TileShape {
    /** Of one instruction. */
    private static final int TERMS = 8;

    /** The stages that put a contraction's sums in the form that tensor cores take. */
    static Optional<List<Stage>> prepare(Contraction contraction, GpuTarget target) {
        long storage = target.context().storageBytes();
        return CentredProducts.of(contraction, storage, true)
                .or(() -> TensorProducts.of(contraction, storage, isLarge(contraction, target)));
    }

    /** Whether it repays the stages that guard an expansion. */
    static boolean isLarge(Contraction contraction, GpuTarget target) {
        return contraction.terms()
                >= (double) GpuTuning.FEWEST_EXPANDED_TERMS * target.limits().units();
    }

    static boolean suits(Contraction contraction, GpuTarget target) {
        return target.limits().hasTensorCores()
                && !target.context().math().isExact()
                && target.limits().largestGroup() >= GpuTuning.TILE_GROUP_SIZE
                && contraction.folds().foldings().size() <= GpuTuning.MOST_TENSOR_FOLDS
                && FoldNode.expected(contraction.folds().count()) >= GpuTuning.SHORTEST_TENSOR_SIDE
                && Math.min(contraction.rows().length(), contraction.columns().length())
                        >= GpuTuning.SHORTEST_TENSOR_SIDE
                && secondStates(contraction) <= GpuTuning.MOST_TENSOR_STATES;
    }

    /** The slots that each row holds for a second reduction. */
    private static int secondStates(Contraction contraction) {
        return contraction.isReducedAgain()
                ? contraction.stage().accumulation().orElseThrow().stateSlots().size()
                : 0;
    }

    static Optional<Choice> choose(Contraction contraction, GpuTarget target) {
        if (!suits(contraction, target) || !TensorProducts.areReady(contraction)) {
            return Optional.empty();
        }
        // Totals are not counted: they are seldom used, so the card's compiler keeps them in memory.
        int most = hasWideOperands(contraction) ? 2 * GpuTuning.TENSOR_POINTS : GpuTuning.TENSOR_POINTS;
        int points = Integer.highestOneBit(Math.clamp(
                (long) Math.min(
                        (double) most / contraction.folds().foldings().size(),
                        GpuTuning.LONGEST_TILE_EPILOGUE / contraction.epilogueCost()),
                4,
                most));
        TileShape tile = TileShape.largest(contraction, target, 4, points, each -> of(contraction, each, target));
        return tile.depth() == 0 ? Optional.empty() : Optional.of(tile.choice(contraction, target));
    }

    /** These take twice the bytes, which only a larger tile repays. */
    private static boolean hasWideOperands(Contraction contraction) {
        return !contraction.isReducedAgain()
                && shared(contraction).stream().anyMatch(operand -> operand.type() == Type.F64);
    }

    private static TensorTiles of(Contraction contraction, int points, GpuTarget target) {
        int mostRows = Teams.powerOfTwoFrom((double) contraction.rows().length());
        int mostColumns = Teams.powerOfTwoFrom((double) contraction.columns().length());
        int width = Math.min(Math.min(points / 2, GpuTuning.TENSOR_WIDTH), mostColumns / 4);
        int height = Math.min(Math.min(points / width, 8), mostRows / 8);
        int warps = Math.min(GpuTuning.TENSOR_WARPS, mostRows / (8 * height));
        long bytesPerTerm = 0;
        long widest = 0;
        for (Expr operand : shared(contraction)) {
            long places = operand.uses(contraction.rows().variable()) ? 8L * warps * height : 4L * width;
            widest = Math.max(widest, operand.type().element().bytes());
            bytesPerTerm += 2 * (places + 8) * operand.type().element().bytes();
        }
        long depth =
                Math.min(GpuTuning.TENSOR_SLAB_BYTES / widest, target.limits().localBytes() / bytesPerTerm);
        return new TensorTiles(warps, height, width, depth < TERMS ? 0 : Integer.highestOneBit((int) depth));
    }

    private static List<Expr> shared(Contraction contraction) {
        return contraction.folds().foldings().stream()
                .flatMap(fold -> Stream.of(contraction.rows(), contraction.columns())
                        .map(side -> TensorProducts.operandOf(fold, side)))
                .distinct()
                .toList();
    }

    /** A unit's registers hold 8 warps of the largest tile, and 12 of the others. */
    @Override
    public int groupsPerUnit() {
        return (height * width > 32 ? 8 : 12) / warps;
    }

    @Override
    public int rows() {
        return 8 * warps * height;
    }

    @Override
    public int columns() {
        return 4 * width;
    }

    @Override
    public Schedule schedule(Contraction part) {
        // Neighbouring rows are fetched together if they lie together. Otherwise they would meet in a bank.
        int pack =
                StrideAnalysis.isContiguous(shared(part).getFirst(), part.rows().variable()) ? 2 : 1;
        return Schedule.of(
                        "register tile of " + part.rows().name() + " by "
                                + part.columns().name() + ", on tensor cores",
                        "They multiply and add in f64. Each operand that a block loads serves "
                                + Math.min(rows(), columns()) + " or more pairs.")
                .onGrid(part.batch())
                .split(
                        part.rows(),
                        GRID.rest(),
                        REGISTERS.of(height / pack),
                        THREADS.of(8L * warps),
                        REGISTERS.of(pack))
                .split(
                        part.columns(),
                        part.isReducedAgain() ? SERIAL.rest() : GRID.rest(),
                        REGISTERS.of(width / 2),
                        THREADS.of(4),
                        REGISTERS.of(2))
                .split(part.folds().axis(), SERIAL.rest(), STAGED.of(depth / TERMS), TENSOR_CORES.of(TERMS))
                .share(shared(part))
                .withNarrowTotals(true)
                .withGroupsPerUnit(part.isReducedAgain() ? groupsPerUnit() : 0);
    }
}
