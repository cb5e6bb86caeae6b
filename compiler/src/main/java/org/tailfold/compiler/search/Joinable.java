package org.tailfold.compiler.search;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.plan.Plan;

/**
 * A count that a join can do.
 *
 * @param place its number among all the formula's counts
 * @param layout of its results
 */
record Joinable(Count count, int place, Layout layout, SearchPlan join, Plan plain) {
    static final String PART = "count ";

    static boolean saves(Executable.Work joined, Plan plain) {
        return 2 * joined.operations() < plain.work().operations();
    }

    String name() {
        return count.name() + "_count";
    }

    /** Where a new run keeps its records. */
    String part() {
        return PART + "of " + name() + " " + place;
    }

    /**
     * Where an earlier run kept its records. Some releases numbered only the counts that they joined, so there a count is
     * known by its name and its join's order, and among such twins by its rank, if that is certain.
     */
    Optional<String> recordedPart(Journal journal, List<Joinable> all) {
        if (journal.holds(part())) {
            return Optional.of(part());
        }
        List<String> parts = journal.keysAfter(PART).stream()
                .filter(key -> Character.isDigit(key.charAt(0)))
                .map(key -> PART + key.substring(0, key.indexOf('/')))
                .distinct()
                .filter(part -> workIn(journal, part).isPresent())
                .sorted(Comparator.comparingInt(String::length).thenComparing(Comparator.naturalOrder()))
                .toList();
        if (parts.isEmpty()) {
            return Optional.empty();
        }
        List<Joinable> twins = all.stream()
                .filter(other -> other.workIn(journal, parts.getFirst()).isPresent())
                .toList();
        int rank = (int) twins.stream().filter(twin -> twin.place < place).count();
        boolean isCertain = parts.size() == twins.size()
                || twins.stream()
                        .limit(rank + 1L)
                        .allMatch(twin ->
                                saves(twin.workIn(journal, parts.getFirst()).orElseThrow(), twin.plain));
        return isCertain ? parts.stream().skip(rank).findFirst() : Optional.empty();
    }

    private Optional<Executable.Work> workIn(Journal journal, String part) {
        return part.endsWith(" " + name())
                ? join.recordedWork(Guard.HITS_ARE_FEW.ofFast(journal.within(part)))
                : Optional.empty();
    }
}
