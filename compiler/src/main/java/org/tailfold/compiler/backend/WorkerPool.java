package org.tailfold.compiler.backend;

import java.util.List;

/** Devices that run the tasks of one that leads: those of one machine, or a cluster's. Safe for several threads. */
public interface WorkerPool {
    /** A modest job is cut this finely too, so that it reaches every device. */
    int ENOUGH_TASKS = 64;

    /** Such tasks are at most this many times smaller than usual. */
    int FINEST_CUT = 32;

    /** For people. */
    String name();

    /** What a task should hold. Not by the number of devices, so that the bits are not. */
    Executable.Work taskWork();

    /** The largest heap of a process that runs tasks. */
    default long heapBytes() {
        return Runtime.getRuntime().maxMemory();
    }

    /** The operands are in the order in which the job numbers its arrays. */
    Session open(Job job, List<Operand> operands);

    /** One device, in the process that it belongs to. */
    interface Member {
        DeviceFacts facts();

        Executable.Work taskWork();

        /** Readies it for a job's tasks. The storages are in the order of the operands. */
        Worker join(Job job, List<Storage> storages);
    }

    /** The pool at work on one job. One thread uses it. */
    interface Session extends AutoCloseable {
        /**
         * Returns when the taker has had every task, in any order, or has had enough. A task's results are in the
         * written operands before it is taken. After a return or an exception, nothing writes to them any more.
         *
         * @return whether the taker had every task and still wanted more
         */
        boolean run(List<Task> tasks, Taker taker, Monitor monitor);

        @Override
        void close();
    }

    /** One thread at a time calls it. */
    interface Taker {
        /** Says whether to go on. */
        boolean take(Task task, Found found);
    }

    default double tasksFor(Executable.Work work) {
        double usual = work.inUnitsOf(taskWork());
        return Math.ceil(Math.max(usual, Math.min(ENOUGH_TASKS, usual * FINEST_CUT)));
    }

    /** What the leader can do in a moment, it does itself. */
    default boolean isWorthAsking(Executable.Work work, Executable.Work leadersTask) {
        return tasksFor(work) > 1 || work.inUnitsOf(leadersTask) > 1;
    }
}
