package org.tailfold.spark;

import java.util.Map;
import java.util.UUID;
import org.apache.spark.TaskContext;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.DeepStack;
import org.tailfold.compiler.runtime.TaskResult;
import org.tailfold.files.FileException;

/**
 * What every task of a job carries.
 *
 * @param job serialised, since only an executor's first task needs it
 * @param read by their numbers, the operands that tasks read
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record TaskWork(UUID id, EngineRecipe recipe, byte[] job, int operands, Map<Integer, Delivery> read)
        implements Jobs.Work<Task, Reply<TaskResult>> {
    /** Serialising recurses through the formula, several frames a level. */
    private static final int DEEPEST = 1 << 15;

    static byte[] pack(Job job) {
        return DeepStack.call(DEEPEST, () -> Jobs.toBytes(job));
    }

    Job unpack() {
        return DeepStack.call(DEEPEST, () -> Jobs.fromBytes(job));
    }

    @Override
    public Reply<TaskResult> run(Task task) {
        return Reply.of(() -> {
            try {
                return OpenJob.run(this, recipe.engine(), task, Monitor.cancelledIf(TaskContext.get()::isInterrupted));
            } catch (FileException unread) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        unread.getMessage() + "; executors read a large input from the same path as the driver");
            }
        });
    }
}
