package org.tailfold.tasks;

import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.TailfoldException;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.error.Problem;

/** The two ends of a pool that lives in other processes. */
public interface TaskInterface {
    /** The class is not public, so that the exported package names no type of the compiler's. */
    static TaskInterface get() {
        try {
            var constructor = Class.forName("org.tailfold.EngineTasks").getDeclaredConstructor();
            constructor.setAccessible(true);
            return (TaskInterface) constructor.newInstance();
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(impossible.getMessage(), impossible);
        }
    }

    /** An engine that plans on this machine's CPU, and gives its tasks to the pool. */
    Engine leading(WorkerPool pool, Options options);

    /** Of an engine on the CPU or on one GPU. It is valid until the engine is closed. */
    WorkerPool.Member memberOf(Engine engine);

    /** The card whose index in nvidia-smi is this GPU's number, on the same back end. */
    Device alongBus(Device gpu);

    TailfoldException exceptionFor(Problem problem);
}
