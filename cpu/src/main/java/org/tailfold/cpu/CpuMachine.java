package org.tailfold.cpu;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.DoubleAdder;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Stopwatch;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.CodegenContext;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.LruCache;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.stage.Chain;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.text.KernelText;
import org.tailfold.cpu.bytecode.KernelClass;
import org.tailfold.cpu.schedule.CpuCompiler;

/** The CPU: kernels are classes, and any host memory is used where it lies. */
final class CpuMachine implements Machine {
    private static final int MOST_CLASSES = 512;

    /** The same code is loaded again for other classes of segment, so that each has a clean profile. */
    private record ClassKey(ByteBuffer bytes, List<Integer> segmentKinds) {}

    private final DeviceFacts facts;
    private final Workers workers;
    private final Blocks blocks;
    private final LruCache<ClassKey, CpuLaunch.Loaded> classes = new LruCache<>(MOST_CLASSES);

    CpuMachine(DeviceFacts facts, Workers workers, Blocks blocks) {
        this.blocks = blocks;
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
    public List<Launch> launches(Stage stage, CodegenContext context) {
        return new CpuCompiler(context).balanced(stage);
    }

    @Override
    public List<Launch> launches(Chain chain, CodegenContext context) {
        return new CpuCompiler(context).together(chain.stages());
    }

    @Override
    public Kernel kernel(Tasks tasks, CodegenContext context) {
        return new CpuCompiler(context).kernel(tasks);
    }

    @Override
    public int lanes() {
        return 1;
    }

    @Override
    public long enoughTasks() {
        return 256;
    }

    /** Between a tenth of a second and a few seconds on two cores. */
    @Override
    public Executable.Work taskWork() {
        return new Executable.Work(4e9, 0x1p33);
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
        Set<Buffer> offHeap = new HashSet<>();
        for (int at = 0; at < samples.size(); at++) {
            Storage sample = samples.get(at);
            if (sample == null || memory(sample).isNative()) {
                offHeap.add(launch.buffers().get(at));
            }
        }
        return new CpuLaunch(
                launch,
                launch.seconds(facts),
                offHeap,
                workers,
                bytes -> classes.get(
                        new ClassKey(ByteBuffer.wrap(bytes), kinds),
                        () -> new CpuLaunch.Loaded(KernelClass.load(bytes, CpuLaunch.isForced()), new DoubleAdder())));
    }

    @Override
    public Workspace openWorkspace() {
        return new HostWorkspace(blocks);
    }

    @Override
    public double time(Runnable work, double expectedSeconds) {
        return Stopwatch.medianSeconds(_ -> work.run());
    }
}
