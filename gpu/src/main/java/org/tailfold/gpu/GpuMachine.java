package org.tailfold.gpu;

import java.lang.ref.Cleaner;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.DeviceMemory;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.CodegenContext;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.LruCache;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.stage.Chain;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.text.KernelText;
import org.tailfold.gpu.dialect.CudaDialect;
import org.tailfold.gpu.dialect.OpenClDialect;
import org.tailfold.gpu.driver.Gpu;
import org.tailfold.gpu.driver.GpuKernel;
import org.tailfold.gpu.schedule.GpuCompiler;
import org.tailfold.gpu.schedule.GpuTuning;
import org.tailfold.gpu.schedule.RowTeams;

/** A GPU: kernels are C, and only its own memory is used where it lies. */
final class GpuMachine implements Machine {
    private static final int MOST_KERNELS = 512;
    private static final int WIDEST_LOAD = 16;
    private static final double TASK_SECONDS = 0.2;
    private static final Cleaner UNLOADER = Cleaner.create();

    /** A kernel that is unloaded once neither the cache nor a plan holds this. */
    record Loaded(GpuKernel kernel) {}

    private final Gpu gpu;
    private final DeviceMemory counter;
    private final LruCache<String, Compilation> kernels = new LruCache<>(MOST_KERNELS);
    private final ExecutorService compilers = Executors.newFixedThreadPool(
            Math.min(8, Runtime.getRuntime().availableProcessors()),
            Thread.ofPlatform().daemon().name("tailfold-compiler-", 1).factory());

    GpuMachine(Gpu gpu) {
        this.gpu = gpu;
        this.counter = gpu.allocate(Integer.BYTES);
        gpu.clear(counter);
    }

    static DeviceMemory memory(Storage storage) {
        return ((Storage.Resident) storage).memory();
    }

    @Override
    public DeviceFacts facts() {
        return gpu.facts();
    }

    @Override
    public List<Launch> launches(Stage stage, CodegenContext context) {
        return new GpuCompiler(gpu.limits(), context).balanced(stage);
    }

    @Override
    public List<Launch> launches(Chain chain, CodegenContext context) {
        return RowTeams.launch(chain, gpu.limits(), context)
                .map(List::of)
                .orElseGet(() -> new GpuCompiler(gpu.limits(), context).together(chain.stages()));
    }

    @Override
    public Kernel kernel(Tasks tasks, CodegenContext context) {
        return new GpuCompiler(gpu.limits(), context).kernel(tasks);
    }

    @Override
    public long bandBytes() {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean storesWindowsAcross() {
        return true;
    }

    @Override
    public int lanes() {
        return GpuTuning.GROUP_SIZE;
    }

    @Override
    public long enoughTasks() {
        return 8192L * gpu.limits().units();
    }

    @Override
    public Executable.Work taskWork() {
        return new Executable.Work(
                TASK_SECONDS * facts().bytesPerSecond(), TASK_SECONDS * facts().operationsPerSecond());
    }

    @Override
    public String source(Kernel kernel, MathMode math) {
        return KernelText.of(
                kernel,
                switch (gpu.limits().language()) {
                    case CUDA -> new CudaDialect(math);
                    case OPENCL -> new OpenClDialect(math);
                });
    }

    @Override
    public boolean canAddress(Storage storage) {
        return storage instanceof Storage.Resident;
    }

    @Override
    public int kindOf(Storage storage) {
        return isAligned(storage) ? 1 : 0;
    }

    @Override
    public boolean isAligned(Storage storage) {
        return memory(storage).address() % WIDEST_LOAD == 0;
    }

    @Override
    public long largestWindow() {
        return gpu.limits().largestAllocation();
    }

    /** A plan's kernels compile side by side, and beside its first copies. */
    @Override
    public Compiled compile(Launch launch, List<@Nullable Storage> samples, MathMode math) {
        Kernel kernel = launch.kernel();
        String source = source(kernel, math);
        List<Integer> scalarBytes = Stream.concat(kernel.arguments().stream(), Stream.of(kernel.group()))
                .map(scalar -> scalar.isNarrow() || scalar.type() == Type.F32 ? Integer.BYTES : Long.BYTES)
                .toList();
        Supplier<Loaded> load = () -> {
            GpuKernel compiled = gpu.compile(
                    source, KernelText.entry(kernel), kernel.buffers().size(), scalarBytes);
            Loaded loaded = new Loaded(compiled);
            UNLOADER.register(loaded, compiled::close);
            return loaded;
        };
        return new GpuLaunch(
                gpu,
                counter,
                launch,
                kernels.get(source, () -> new Compilation(() -> CompletableFuture.supplyAsync(load, compilers))));
    }

    @Override
    public Workspace openWorkspace() {
        return new GpuWorkspace(gpu);
    }

    @Override
    public double time(Runnable work, double expectedSeconds) {
        work.run();
        return gpu.time(work, Math.clamp((long) (0.05 / expectedSeconds), 3, 15));
    }

    /** Waits for the compilers, which use the card. */
    void close() {
        compilers.close();
        counter.close();
        gpu.close();
    }
}
