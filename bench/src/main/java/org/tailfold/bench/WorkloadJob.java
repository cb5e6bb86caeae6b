package org.tailfold.bench;

import java.util.List;
import org.tailfold.Device;

/** A job that is a table of formulas, and runs only if it is named. */
abstract class WorkloadJob implements Job {
    private final String name;
    private final List<Workload> workloads;

    WorkloadJob(String name, List<Workload> workloads) {
        this.name = name;
        this.workloads = workloads;
    }

    @Override
    public final String name() {
        return name;
    }

    @Override
    public final boolean isDefault() {
        return false;
    }

    @Override
    public final List<Case> cases(Device device) {
        return workloads.stream().map(each -> each.asCase(this, device)).toList();
    }
}
