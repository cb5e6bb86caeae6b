package org.tailfold.spark;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.spark.SparkContext;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.data.HostArray;

/** A cluster's executors as a pool. */
record SparkPool(SparkContext context, EngineRecipe recipe, SharedFiles files) implements WorkerPool {
    /** Some tenths of a second on one core, and on an H100. */
    private static final Executable.Work CORE_TASK = new Executable.Work(4e9, 0x1p33);

    private static final Executable.Work GPU_TASK = new Executable.Work(4e9, 0x1p43);
    private static final long LARGEST_BROADCAST_FILE = 16 << 20;

    @Override
    public String name() {
        return "Spark's executors";
    }

    @Override
    public Executable.Work taskWork() {
        return recipe.usesGpus(context.getConf()) ? GPU_TASK : CORE_TASK;
    }

    @Override
    public long heapBytes() {
        return context.isLocal() ? Runtime.getRuntime().maxMemory() : (long) context.executorMemory() << 20;
    }

    @Override
    public Session open(Job job, List<Operand> operands) {
        if (context.isStopped()) {
            throw Jobs.stopped();
        }
        Map<Integer, Delivery> read = new HashMap<>();
        for (int number = 0; number < operands.size(); number++) {
            if (operands.get(number).use() == Operand.Use.READ) {
                read.put(number, deliveryOf(operands.get(number).array()));
            }
        }
        return new ClusterSession(
                new TaskWork(UUID.randomUUID(), recipe, TaskWork.pack(job), operands.size(), read), operands);
    }

    private Delivery deliveryOf(HostArray array) {
        return files.deliveryOf(array.memory())
                .filter(_ -> array.layout().denseBytes() > LARGEST_BROADCAST_FILE)
                .orElseGet(() -> BroadcastArray.of(context, array));
    }

    private final class ClusterSession implements Session {
        private final TaskWork work;
        private final List<Operand> operands;

        ClusterSession(TaskWork work, List<Operand> operands) {
            this.work = work;
            this.operands = operands;
        }

        @Override
        public boolean run(List<Task> tasks, Taker taker, Monitor monitor) {
            int perJob = tasksPerJob(tasks.size());
            for (int first = 0; first < tasks.size(); first += perJob) {
                List<Task> some = tasks.subList(first, Math.min(tasks.size(), first + perJob));
                if (!new Jobs(context)
                        .run(
                                some,
                                work,
                                (task, reply) -> taker.take(task, reply.get().deliver(operands)),
                                monitor)) {
                    return false;
                }
            }
            return true;
        }

        /** Spark aborts a job whose results pass a limit, and they may all wait in the driver's heap. */
        private int tasksPerJob(int tasks) {
            long limit = context.getConf().getSizeAsBytes("spark.driver.maxResultSize", "1g");
            double room = Math.min(
                            limit == 0 ? Long.MAX_VALUE : limit,
                            Runtime.getRuntime().maxMemory())
                    / 4.0;
            double written = operands.stream()
                    .filter(operand -> operand.use() == Operand.Use.WRITTEN)
                    .mapToDouble(operand -> (double) operand.layout().denseBytes())
                    .sum();
            return Math.clamp((long) (tasks * room / Math.max(1, written)), 1, tasks);
        }

        @Override
        public void close() {
            if (!context.isStopped()) {
                work.read().values().forEach(Delivery::withdraw);
            }
        }
    }
}
