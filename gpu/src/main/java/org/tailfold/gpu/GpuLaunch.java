package org.tailfold.gpu;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceMemory;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.gpu.driver.Gpu;
import org.tailfold.gpu.driver.GpuKernel;

/** A launch on a GPU. A long one goes in slices, so that it can be cancelled and no display driver ends it. */
final class GpuLaunch implements Machine.Compiled {
    /** At the card's peak; real slices take a few times as long. */
    private static final double SLICE_SECONDS = 0.04;

    private static final int FEWEST_GROUPS_PER_UNIT = 16;

    /** Where only the data tells the work, each slice may be so many times the last. */
    private static final int MOST_GROWTH = 32;

    private final Gpu gpu;
    private final DeviceMemory sharedCounter;
    private final Compilation loaded;

    private final Kernel code;
    private final long slice;
    private final long shortestSlice;
    private final long longestSlice;
    private final boolean isWorkAGuess;

    /** Rounds that were queued ahead could not be cancelled. */
    private final boolean awaitsLastRound;

    GpuLaunch(Gpu gpu, DeviceMemory sharedCounter, Launch launch, Compilation loaded) {
        this.gpu = gpu;
        this.sharedCounter = sharedCounter;
        this.loaded = loaded;

        this.code = launch.kernel();
        int groupSize = code.groupSize();
        double inTime = (double) launch.kernel().groups() * SLICE_SECONDS / launch.seconds(gpu.facts());
        // Where f64 units are scarce, fewer groups keep them busy.
        long groupsPerUnit =
                Math.max(1, Math.round(FEWEST_GROUPS_PER_UNIT / launch.work().f64Slowdown(gpu.facts())));
        this.shortestSlice = groupsPerUnit * gpu.limits().units();
        this.longestSlice = Integer.MAX_VALUE / groupSize;
        this.slice = Math.clamp((long) inTime, shortestSlice, longestSlice);
        this.awaitsLastRound =
                !launch.loops().isEmpty() && launch.work().serialSeconds(gpu.facts()) > SLICE_SECONDS / 2;
        this.isWorkAGuess = launch.schedule().splits().stream()
                .anyMatch(split -> !Walk.loads(List.of(split.axis().count())).isEmpty());
    }

    /** Between slices a counter is not 0, and the run may be cancelled or another may launch. So it has its own. */
    @Override
    public void launch(@Nullable Storage[] buffers, long[] arguments, long groups, Monitor monitor) {
        if (groups <= firstSlice(monitor) || !Arrays.asList(buffers).contains(null) || gpu.isTiming()) {
            launch(buffers, arguments, sharedCounter, groups, monitor);
            return;
        }
        try (DeviceMemory counter = gpu.allocate(Integer.BYTES)) {
            gpu.clear(counter);
            launch(buffers, arguments, counter, groups, monitor);
        }
    }

    private void launch(
            @Nullable Storage[] buffers, long[] arguments, DeviceMemory counter, long groups, Monitor monitor) {
        DeviceMemory[] memories = new DeviceMemory[buffers.length];
        for (int at = 0; at < buffers.length; at++) {
            Storage storage = buffers[at];
            memories[at] = storage == null ? counter : GpuMachine.memory(storage);
        }
        GpuMachine.Loaded kernel = loaded.await();
        try {
            launchSlices(kernel.kernel(), memories, arguments, groups, monitor);
        } finally {
            Reference.reachabilityFence(kernel);
        }
    }

    private long firstSlice(Monitor monitor) {
        return isWorkAGuess && !monitor.equals(Monitor.NONE) ? shortestSlice : slice;
    }

    private void launchSlices(
            GpuKernel kernel, DeviceMemory[] memories, long[] arguments, long groups, Monitor monitor) {
        long size = firstSlice(monitor);
        long start = System.nanoTime();
        for (long first = 0; first < groups; first += size) {
            // Timing has no monitor, and may not wait.
            if ((first > 0 || awaitsLastRound) && !monitor.equals(Monitor.NONE)) {
                gpu.finish();
                if (isWorkAGuess) {
                    long now = System.nanoTime();
                    double growth = Math.min(MOST_GROWTH, SLICE_SECONDS * 1e9 / (double) (now - start));
                    size = Math.clamp((long) (growth * (double) size), shortestSlice, longestSlice);
                    start = now;
                }
                monitor.report((double) first / (double) groups);
                monitor.stopIfCancelled();
            }
            long[] own = Arrays.copyOf(arguments, arguments.length + 1);
            own[own.length - 1] = first;
            gpu.launch(code, kernel, Math.min(size, groups - first), memories, own);
        }
    }
}
