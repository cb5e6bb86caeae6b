package org.tailfold.gpu;

import java.util.Optional;
import org.tailfold.compiler.backend.Backend;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.DeviceHeap;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Searcher;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.planner.MachineMember;
import org.tailfold.compiler.planner.Planner;
import org.tailfold.gpu.driver.Gpu;

/** Runs formulas on one CUDA or OpenCL device, which it owns. */
public final class GpuBackend implements Backend {
    private final Gpu gpu;
    private final GpuMachine machine;

    public GpuBackend(Gpu gpu) {
        this.gpu = gpu;
        this.machine = new GpuMachine(gpu);
    }

    @Override
    public DeviceFacts facts() {
        return gpu.facts();
    }

    @Override
    public Executable prepare(Formula formula, Settings settings) {
        return Planner.plan(machine, formula, settings);
    }

    @Override
    public Searcher prepare(Search search, Settings settings) {
        return Planner.plan(machine, search, settings);
    }

    @Override
    public Optional<WorkerPool.Member> asMember() {
        return Optional.of(new MachineMember(machine));
    }

    @Override
    public Optional<DeviceHeap> heap() {
        return Optional.of(gpu);
    }

    @Override
    public void close() {
        machine.close();
    }
}
