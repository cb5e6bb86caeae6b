package org.tailfold.compiler.plan;

import java.util.List;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.Worker;

/** Runs tasks of one phase for another device. */
public final class PhaseWorker implements Worker {
    private final Machine machine;
    private final int phase;
    private final Settings settings;
    private final List<Storage> storages;
    private Phases phases;

    public PhaseWorker(Machine machine, Job.OfPhase job, Settings settings, List<Storage> storages) {
        this.machine = machine;
        this.phase = job.phase();
        this.settings = settings;
        this.storages = storages;
        this.phases = Phases.of(job);
    }

    @Override
    public Found run(Task task, Monitor monitor) {
        phases = phases.renewed();
        phases.commands(machine, settings, phase, task.number(), storages).run(storages, monitor);
        return Found.NOTHING;
    }
}
