package org.tailfold.compiler.runtime;

import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.Worker;
import org.tailfold.compiler.backend.WorkerPool;

/** A worker in another process than the leader's, which keeps what a task writes for its result. */
public final class RemoteWorker implements AutoCloseable {
    private final List<TaskResult.Piece> pieces = new ArrayList<>();
    private final Worker worker;

    /** @param read by their numbers, those of the job's operands that are read */
    public RemoteWorker(WorkerPool.Member member, Job job, int operands, Map<Integer, Storage> read) {
        this.worker = member.join(
                job,
                IntStream.range(0, operands)
                        .mapToObj(operand -> read.getOrDefault(operand, collector(operand)))
                        .toList());
    }

    private Storage collector(int operand) {
        return new Storage.To((box, values) -> pieces.add(new TaskResult.Piece(
                operand, box, values.layout(), values.memory().toArray(ValueLayout.JAVA_BYTE))));
    }

    public TaskResult run(Task task, Monitor monitor) {
        TaskResult result = new TaskResult(worker.run(task, monitor), List.copyOf(pieces));
        pieces.clear();
        return result;
    }

    @Override
    public void close() {
        worker.close();
    }
}
