package org.tailfold.cpu;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.DoubleAdder;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.Recent;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.plan.Workbench;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.text.KernelText;
import org.tailfold.cpu.bytecode.KernelClass;
import org.tailfold.cpu.strategy.CpuStrategies;

/** The CPU: kernels are classes, and any host memory is used where it lies. */
final class CpuMachine implements Machine {
    private static final int MOST_CLASSES = 512;

    /** The same code is loaded again for other classes of segment, so that each has a clean profile. */
    private record ClassKey(ByteBuffer bytes, List<Integer> segmentKinds) {}

    private final DeviceFacts facts;
    private final Workers workers;
    private final Recent<ClassKey, CpuLaunch.Loaded> classes = new Recent<>(MOST_CLASSES);

    CpuMachine(DeviceFacts facts, Workers workers) {
        this.facts = facts;
        this.workers = workers;
    }

    static MemorySegment memory(Storage storage) {
        return ((Storage.Host) storage).memory();
    }

    @Override
    public DeviceFacts facts() {
        return facts;
    }

    @Override
    public List<Launch> launches(Stage stage, Workbench workbench) {
        return new CpuStrategies(workbench).launches(stage);
    }

    @Override
    public Kernel kernel(Tasks tasks, Workbench workbench) {
        return new CpuStrategies(workbench).kernel(tasks);
    }

    @Override
    public int lanes() {
        return 1;
    }

    @Override
    public String source(Kernel kernel, MathMode math) {
        return KernelText.of(kernel, new Listing());
    }

    @Override
    public boolean canAddress(Storage storage) {
        return storage instanceof Storage.Host;
    }

    @Override
    public int kindOf(Storage storage) {
        return memory(storage).getClass().getName().hashCode() >>> 1;
    }

    @Override
    public boolean isAligned(Storage storage) {
        return true;
    }

    @Override
    public long largestWindow() {
        return Long.MAX_VALUE;
    }

    @Override
    public Compiled compile(Launch launch, List<@Nullable Storage> samples, MathMode math) {
        List<Integer> kinds = samples.stream()
                .map(sample -> sample == null ? 0 : kindOf(sample))
                .toList();
        return new CpuLaunch(
                launch,
                workers,
                bytes -> classes.get(
                        new ClassKey(ByteBuffer.wrap(bytes), kinds),
                        () -> new CpuLaunch.Loaded(KernelClass.load(bytes), new DoubleAdder())));
    }

    @Override
    public Workspace openWorkspace() {
        return new HostWorkspace();
    }

    /** The first two seconds go to the JIT compiler. */
    @Override
    public double time(Runnable work, double expectedSeconds) {
        secondsOfRuns(work, 1, 2);
        List<Double> seconds = secondsOfRuns(work, 3, 0.5);
        return seconds.stream().sorted().toList().get(seconds.size() / 2);
    }

    private static List<Double> secondsOfRuns(Runnable work, int fewest, double total) {
        List<Double> seconds = new ArrayList<>();
        long end = System.nanoTime() + (long) (total * 1e9);
        while (seconds.size() < fewest || System.nanoTime() < end) {
            long start = System.nanoTime();
            work.run();
            seconds.add((double) (System.nanoTime() - start) * 1e-9);
        }
        return seconds;
    }
}
