package org.tailfold.compiler.plan;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.stage.Chain;
import org.tailfold.compiler.stage.Stage;

/** What the CPU and a GPU each add to the planning and running that they share. Safe for several threads. */
public interface Machine {
    DeviceFacts facts();

    /** Chooses a strategy for a stage, and writes its kernels. */
    List<Launch> launches(Stage stage, CodegenContext context);

    /** Launches for all of a chain's stages together, where that saves work, and otherwise each stage's own. */
    List<Launch> launches(Chain chain, CodegenContext context);

    /** For pairs that are stored a band at a time. Larger ones would leave a CPU's cache, and cost it page faults. */
    default long bandBytes() {
        return 32 << 20;
    }

    /** Whether the windows of neighbouring rows are best stored together, where they read neighbouring elements. */
    default boolean storesWindowsAcross() {
        return false;
    }

    Kernel kernel(Tasks tasks, CodegenContext context);

    /** The tasks that should share a long loop, each taking every so-many-th turn, for their loads to combine. */
    int lanes();

    /** The tasks that keep the device busy. */
    long enoughTasks();

    /** What a task of a checkpointed run should hold. Not by the number of threads, so that the bits are not. */
    Executable.Work taskWork();

    String source(Kernel kernel, MathMode math);

    /** Whether kernels can use this storage where it is. */
    boolean canAddress(Storage storage);

    /** Storages of different kinds need different kernels. */
    int kindOf(Storage storage);

    /** Whether the first element may be read with the widest load. */
    boolean isAligned(Storage storage);

    /** The most bytes in one allocation. */
    long largestWindow();

    /** Whichever holds an array to fewer bytes: its share of the memory limit, or the device itself. For messages. */
    default String tighterLimit(long shareOfMemory) {
        return shareOfMemory <= largestWindow()
                ? "the memory limit on " + facts().name()
                : String.format(
                        Locale.ROOT, "%s, whose largest allocation is %,d bytes", facts().name(), largestWindow());
    }

    /** Compiles a launch for buffers of the kinds of these; null stands for one that the run allocates. */
    Compiled compile(Launch launch, List<@Nullable Storage> samples, MathMode math);

    Workspace openWorkspace();

    /** The median seconds on the device for work that launches, and clears, and nothing else. */
    double time(Runnable work, double expectedSeconds);

    /** A launch that is ready to run. */
    interface Compiled {
        /** Runs so many leading groups. May return before the work is done. Reports the fraction of this launch. */
        void launch(@Nullable Storage[] buffers, long[] arguments, long groups, Monitor monitor);
    }

    /** The memory of one run. Closing it waits for the run's work, unless the caller shares its queue, and frees what is left. */
    interface Workspace extends AutoCloseable {
        /** Memory that the host alone will read may be placed near it. */
        Storage allocate(long bytes, boolean isForHost);

        void free(Storage storage);

        void clear(Storage storage);

        void upload(MemorySegment from, Storage to, long toOffset);

        /** Waits for all earlier launches. */
        void await();

        /** Waits for earlier launches that use the storage, as an upload does. */
        void download(Storage from, long fromOffset, MemorySegment to);

        @Override
        void close();
    }
}
