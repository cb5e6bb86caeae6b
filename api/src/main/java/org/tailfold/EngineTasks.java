package org.tailfold;

import java.util.List;
import org.tailfold.compiler.backend.Backend;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.runtime.Leader;
import org.tailfold.tasks.TaskInterface;

/** Found by its name in {@link TaskInterface#get}. */
final class EngineTasks implements TaskInterface {
    @Override
    public Engine leading(WorkerPool pool, Options options) {
        return Engine.open(Device.cpu(), options, new InstalledBackends() {
            @Override
            public Backend open(Device device, Options same) {
                return new Leader(List.of(super.open(device, same)), pool);
            }
        });
    }

    @Override
    public WorkerPool.Member memberOf(Engine engine) {
        return engine.home().backend().asMember().orElseThrow();
    }

    @Override
    public Device alongBus(Device gpu) {
        return new Device(gpu.kind(), new InstalledBackends().list(gpu.kind()).numberAlongBus(gpu.number()));
    }

    @Override
    public TailfoldException exceptionFor(Problem problem) {
        return Diagnosis.exceptionFor(problem);
    }
}
