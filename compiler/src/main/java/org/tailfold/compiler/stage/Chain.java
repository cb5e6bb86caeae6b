package org.tailfold.compiler.stage;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Buffer;

/**
 * Stages that a device may do together, as {@link RowStages}, {@link SharedPairs} or {@link SharedTerms}; or one stage.
 *
 * @param internal the arrays that they write and that nothing else reads
 */
public record Chain(List<Stage> stages, Set<Buffer> internal) {
    /** More would not fit a kernel's registers or its parameters. */
    private static final int LONGEST = 6;

    /** The stages that are searched for more to share a stage's work. */
    private static final int REACH = 12;

    /** All the stages, with those that share work brought together. The arrays are those that outlive them. */
    public static List<Chain> all(List<Stage> stages, List<Buffer> arrays) {
        List<List<Stage>> groups = grouped(stages, true);
        List<Stage> ordered = groups.stream().flatMap(List::stream).toList();
        List<Chain> chains = new ArrayList<>();
        int end = 0;
        for (List<Stage> own : groups) {
            end += own.size();
            Set<Buffer> internal = new HashSet<>();
            if (own.size() > 1) {
                own.forEach(stage -> stage.writes().forEach(write -> internal.add(write.buffer())));
                internal.removeIf(buffer -> buffer.role() != Buffer.Role.TEMPORARY || arrays.contains(buffer));
                ordered.subList(end, ordered.size()).forEach(later -> internal.removeAll(later.reads()));
            }
            chains.add(new Chain(own, internal));
        }
        return chains;
    }

    /** The stages, with those that have {@link SharedTerms} brought together. */
    public static List<List<Stage>> sharingTerms(List<Stage> stages) {
        return grouped(stages, false);
    }

    private static List<List<Stage>> grouped(List<Stage> stages, boolean takesAllKinds) {
        List<Stage> rest = new ArrayList<>(stages);
        List<List<Stage>> groups = new ArrayList<>();
        while (!rest.isEmpty()) {
            List<Stage> ahead = rest.subList(0, Math.min(REACH, rest.size()));
            Gathering found = null;
            int inRows = 1;
            if (takesAllKinds) {
                found = Gathering.of(
                                ahead,
                                own -> SharedPairs.aligned(own).isPresent(),
                                own -> SharedPairs.of(own).isPresent())
                        .orElse(null);
                inRows = found == null ? RowStages.longest(ahead.subList(0, Math.min(LONGEST, ahead.size()))) : 0;
            }
            if (inRows == 1) {
                found = Gathering.of(ahead, SharedTerms::suit, _ -> true).orElse(null);
            }
            if (found == null) {
                groups.add(List.copyOf(ahead.subList(0, inRows)));
                ahead.subList(0, inRows).clear();
            } else {
                groups.addAll(grouped(found.before(), takesAllKinds));
                groups.add(found.members());
                ahead.subList(0, found.size()).clear();
                rest.addAll(0, found.after());
            }
        }
        return groups;
    }

    /** Some leading stages in a new order, in which the first and those that share its work are neighbours. */
    private record Gathering(List<Stage> before, List<Stage> members, List<Stage> after) {
        /** With the most members that are complete, if there are several. Any beginning of them must share. */
        static Optional<Gathering> of(
                List<Stage> stages, Predicate<List<Stage>> share, Predicate<List<Stage>> areComplete) {
            List<Stage> before = new ArrayList<>();
            List<Stage> members = new ArrayList<>(stages.subList(0, 1));
            List<Stage> after = new ArrayList<>();
            Optional<Gathering> best = Optional.empty();
            if (stages.size() == 1 || !share.test(members)) {
                return best;
            }
            for (Stage stage : stages.subList(1, stages.size())) {
                List<Stage> more =
                        Stream.concat(members.stream(), Stream.of(stage)).toList();
                List<Stage> needed = more.size() <= LONGEST && share.test(more) ? neededBy(stage, after) : null;
                if (needed != null
                        && needed.stream().noneMatch(earlier -> members.stream().anyMatch(earlier::conflictsWith))) {
                    before.addAll(needed);
                    after.removeAll(needed);
                    members.add(stage);
                    if (areComplete.test(more)) {
                        best = Optional.of(new Gathering(List.copyOf(before), more, List.copyOf(after)));
                    }
                } else {
                    after.add(stage);
                }
            }
            return best;
        }

        /** Those of the earlier stages that must stay before it, directly or not, in their order. */
        private static List<Stage> neededBy(Stage stage, List<Stage> earlier) {
            List<Stage> needed = new ArrayList<>();
            for (Stage each : earlier.reversed()) {
                if (each.conflictsWith(stage) || needed.stream().anyMatch(each::conflictsWith)) {
                    needed.addFirst(each);
                }
            }
            return needed;
        }

        int size() {
            return before.size() + members.size() + after.size();
        }
    }

    public Chain map(UnaryOperator<Stage> change) {
        return new Chain(stages.stream().map(change).toList(), internal);
    }
}
