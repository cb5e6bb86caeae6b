package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.expr.Buffer;

/**
 * Consecutive stages that a device may do together, as {@link RowStages} or {@link SharedPairs}; or one stage.
 *
 * @param internal the arrays that they write and that nothing else reads
 */
public record Chain(List<Stage> stages, Set<Buffer> internal) {
    /** More would not fit a kernel's registers or its parameters. */
    private static final int LONGEST = 6;

    /** All the stages, in order. The arrays are those that outlive them. */
    public static List<Chain> all(List<Stage> stages, List<Buffer> arrays) {
        List<Chain> chains = new ArrayList<>();
        int first = 0;
        while (first < stages.size()) {
            int end = first + longest(stages.subList(first, Math.min(first + LONGEST, stages.size())));
            List<Stage> own = stages.subList(first, end);
            Set<Buffer> internal = new HashSet<>();
            if (own.size() > 1) {
                own.forEach(stage -> stage.writes().forEach(write -> internal.add(write.buffer())));
                internal.removeIf(buffer -> buffer.role() != Buffer.Role.TEMPORARY || arrays.contains(buffer));
                stages.subList(end, stages.size()).forEach(later -> internal.removeAll(later.reads()));
            }
            chains.add(new Chain(own, internal));
            first = end;
        }
        return chains;
    }

    private static int longest(List<Stage> stages) {
        for (int count = stages.size(); count > 1; count--) {
            if (SharedPairs.of(stages.subList(0, count)).isPresent()) {
                return count;
            }
        }
        return RowStages.longest(stages);
    }

    public Chain map(UnaryOperator<Stage> change) {
        return new Chain(stages.stream().map(change).toList(), internal);
    }
}
