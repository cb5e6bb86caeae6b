package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.plan.Guarded;
import org.tailfold.compiler.plan.Plan;

/**
 * A {@code count} or an {@code any} as a join: each hit adds 1 to the result that its output indices name.
 * Its one output is the counts, which start at 0 in the host's memory.
 */
record Tally(List<Definition.Axis> axes, boolean needsOneHit, SearchPlan join, double mostHits) implements Executable {
    /** A hit's way through an atomic counter to the host, on either kind of device. */
    private static final double SECONDS_PER_HIT = 50e-9;

    private static final double FEWEST_HITS_TO_GIVE_UP = 1 << 20;

    /** Where hits turn out so common that testing every point is quicker, it does that. The counts are the same. */
    static Executable orPlain(Count count, SearchPlan join, Plan plain, DeviceFacts facts) {
        double mostHits = Math.max(FEWEST_HITS_TO_GIVE_UP, plain.work().seconds(facts) / SECONDS_PER_HIT);
        return new Guarded(
                new Tally(count.axes(), count.needsOneHit(), join, mostHits), Guard.HITS_ARE_FEW, () -> plain);
    }

    @Override
    public void run(Arguments arguments, Journal journal, Monitor monitor) {
        MemorySegment counts = ((Storage.Host) arguments.outputs().getFirst()).memory();
        long[] total = {0};
        join.run(
                arguments.inputs(),
                (rows, count) -> {
                    add(rows, count, counts);
                    total[0] += count;
                    return needsOneHit ? total[0] == 0 : (double) total[0] <= mostHits;
                },
                journal,
                monitor);
        if (!needsOneHit && (double) total[0] > mostHits) {
            throw Guard.HITS_ARE_FEW.failure();
        }
    }

    @Override
    public String explain() {
        return join.explain();
    }

    @Override
    public String passes() {
        return join.passes();
    }

    @Override
    public String source() {
        return join.source();
    }

    @Override
    public Work work() {
        return join.work();
    }

    private void add(long[] rows, long count, MemorySegment counts) {
        if (axes.isEmpty()) {
            counts.set(ValueLayout.JAVA_LONG, 0, counts.get(ValueLayout.JAVA_LONG, 0) + count);
        }
        for (int value = 0; value < rows.length; ) {
            long at = 0;
            for (Definition.Axis axis : axes) {
                at = at * axis.count() + (rows[value++] - axis.start()) / axis.step();
            }
            counts.setAtIndex(ValueLayout.JAVA_LONG, at, counts.getAtIndex(ValueLayout.JAVA_LONG, at) + 1);
        }
    }
}
