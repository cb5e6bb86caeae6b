package org.tailfold.spark;

import java.util.Map;
import java.util.UUID;
import org.apache.spark.TaskContext;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Round;
import org.tailfold.compiler.backend.Tile;
import org.tailfold.compiler.crew.Receipt;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.DeepStack;
import org.tailfold.files.FileException;

/**
 * What every task of a round carries.
 *
 * @param round serialised, since only an executor's first task needs it
 * @param read by their numbers, the operands that tiles read
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record TileWork(UUID id, EngineRecipe recipe, byte[] round, int operands, Map<Integer, Delivery> read)
        implements Jobs.Work<Tile, Reply<Receipt>> {
    /** Serialising recurses through the formula, several frames a level. */
    private static final int DEEPEST = 1 << 15;

    static byte[] pack(Round round) {
        return DeepStack.call(DEEPEST, () -> Jobs.toBytes(round));
    }

    Round unpack() {
        return DeepStack.call(DEEPEST, () -> Jobs.fromBytes(round));
    }

    @Override
    public Reply<Receipt> run(Tile tile) {
        return Reply.of(() -> {
            try {
                return OpenRound.run(
                        this, recipe.engine(), tile, Monitor.cancelledIf(TaskContext.get()::isInterrupted));
            } catch (FileException unread) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        unread.getMessage() + "; executors read a large input from the same path as the driver");
            }
        });
    }
}
