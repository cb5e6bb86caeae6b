package org.tailfold.spark;

import java.io.Serializable;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;
import org.tailfold.NoDeviceException;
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
        implements Jobs.Work<Tile, TileWork.Reply> {
    /** Serialising recurses through the formula, several frames a level. */
    private static final int DEEPEST = 1 << 15;

    /** A fault that would only happen again comes back as a result, so that Spark does not retry it. */
    record Reply(@Nullable Receipt made, @Nullable Problem fault) implements Serializable {
        Receipt receipt() {
            if (fault != null) {
                throw fault;
            }
            return Objects.requireNonNull(made);
        }
    }

    static byte[] pack(Round round) {
        return DeepStack.call(DEEPEST, () -> Jobs.toBytes(round));
    }

    Round unpack() {
        return DeepStack.call(DEEPEST, () -> Jobs.fromBytes(round));
    }

    @Override
    public Reply run(Tile tile) {
        try {
            return new Reply(
                    OpenRound.run(this, recipe.engine(), tile, Monitor.cancelledIf(TaskContext.get()::isInterrupted)),
                    null);
        } catch (NoDeviceException missing) {
            return new Reply(null, here(Problem.Kind.NO_DEVICE, missing.getMessage()));
        } catch (FileException unread) {
            return new Reply(
                    null,
                    here(
                            Problem.Kind.INPUT,
                            unread.getMessage() + "; executors read a large input from the same path as the driver"));
        } catch (Problem problem) {
            return switch (problem.kind()) {
                case DEVICE_FAILURE -> throw problem;
                case FORMULA, DATA -> new Reply(null, problem);
                case INPUT, NO_DEVICE, MEMORY -> new Reply(null, here(problem.kind(), problem.getMessage()));
            };
        }
    }

    private static Problem here(Problem.Kind kind, @Nullable String message) {
        return new Problem(
                kind,
                "on the executor at "
                        + SparkEnv.get().blockManager().blockManagerId().host() + ": " + message);
    }
}
