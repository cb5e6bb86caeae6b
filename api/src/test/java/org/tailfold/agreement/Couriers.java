package org.tailfold.agreement;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Task;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.runtime.Packing;
import org.tailfold.compiler.runtime.RemoteWorker;

/** A pool that shares nothing with its leader but bytes, as a cluster's does. It cuts all work, and takes tasks backwards. */
record Couriers(List<WorkerPool.Member> members, AtomicInteger tasksRun) implements WorkerPool {
    @Override
    public String name() {
        return "couriers";
    }

    @Override
    public Executable.Work taskWork() {
        return members.getFirst().taskWork();
    }

    @Override
    public double tasksFor(Executable.Work work) {
        return 3;
    }

    @Override
    public Session open(Job job, List<Operand> operands) {
        Map<Integer, Storage> read = new HashMap<>();
        for (int number = 0; number < operands.size(); number++) {
            if (operands.get(number).use() == Operand.Use.READ) {
                List<byte[]> chunks = new ArrayList<>();
                Packing.pack(operands.get(number).array(), chunks::add);
                read.put(number, Packing.unpack(operands.get(number).layout(), chunks.iterator(), Arena.ofAuto()));
            }
        }
        List<RemoteWorker> workers = members.stream()
                .map(member -> new RemoteWorker(member, copyOf(job), operands.size(), read))
                .toList();
        return new Session() {
            @Override
            public boolean run(List<Task> tasks, Taker taker, Monitor monitor) {
                return tasks.reversed().stream().allMatch(task -> {
                    RemoteWorker worker = workers.get(tasksRun.getAndIncrement() % workers.size());
                    return taker.take(task, copyOf(worker.run(task, monitor)).deliver(operands));
                });
            }

            @Override
            public void close() {
                workers.forEach(RemoteWorker::close);
            }
        };
    }

    @SuppressWarnings("unchecked")
    private static <T extends Serializable> T copyOf(T value) {
        try {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
                out.writeObject(value);
            }
            return (T) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
        } catch (IOException | ClassNotFoundException failure) {
            throw new AssertionError(failure);
        }
    }
}
