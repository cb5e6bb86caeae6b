package org.tailfold.compiler.runtime;

import java.util.List;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Worker;
import org.tailfold.compiler.backend.WorkerPool;

/** Where a set's tasks run. */
public sealed interface Placement {
    /** On the calling thread, one after another. */
    record Here(Worker worker) implements Placement {}

    record Pool(WorkerPool pool, Job job, List<Operand> operands) implements Placement {}
}
