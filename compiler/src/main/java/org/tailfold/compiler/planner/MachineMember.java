package org.tailfold.compiler.planner;

import java.util.List;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Worker;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.PhaseWorker;
import org.tailfold.compiler.search.SearchPlan;

/** A compiled back end's part in a pool. */
public record MachineMember(Machine machine) implements WorkerPool.Member {
    @Override
    public DeviceFacts facts() {
        return machine.facts();
    }

    @Override
    public Executable.Work taskWork() {
        return machine.taskWork();
    }

    @Override
    public Worker join(Job job, List<Storage> storages) {
        Settings settings = job.settings().within(facts());
        return switch (job) {
            case Job.OfPhase phase -> new PhaseWorker(machine, phase, settings, storages);
            case Job.OfSearch search -> SearchPlan.join(machine, search, settings, storages);
        };
    }
}
