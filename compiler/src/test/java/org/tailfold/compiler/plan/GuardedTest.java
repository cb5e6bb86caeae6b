package org.tailfold.compiler.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.error.Problem;

class GuardedTest {
    private static final Executable.Arguments NO_ARRAYS = new Executable.Arguments(List.of(), List.of());

    private final List<String> events = new ArrayList<>();

    @Test
    void thePlainPlanIsNotMadeWhileTheGuardHolds() {
        guarded(null).run(NO_ARRAYS, Monitor.NONE);
        assertThat(events).containsExactly("fast");
    }

    @Test
    void thePlainPlanIsMadeOnceAndRunsAtEachFailure() {
        Guarded guarded = guarded(Guard.SUMS_ARE_CERTAIN.failure());
        guarded.run(NO_ARRAYS, Monitor.NONE);
        guarded.run(NO_ARRAYS, Monitor.NONE);
        assertThat(events).containsExactly("fast", "planning", "plain", "fast", "plain");
    }

    @Test
    void aFaultOrAnotherGuardsFailurePassesThrough() {
        for (Problem other : List.of(new Problem(Problem.Kind.DATA, "overflow"), Guard.HITS_ARE_FEW.failure())) {
            assertThatThrownBy(() -> guarded(other).run(NO_ARRAYS, Monitor.NONE))
                    .isSameAs(other);
        }
        assertThat(events).containsExactly("fast", "fast");
    }

    private Guarded guarded(@Nullable Problem failure) {
        return new Guarded(new Logging("fast", failure, events), Guard.SUMS_ARE_CERTAIN, () -> {
            events.add("planning");
            return new Logging("plain", null, events);
        });
    }

    /** Its name is all that it can tell of itself. */
    private record Logging(String explain, @Nullable Problem failure, List<String> events) implements Executable {
        @Override
        public void run(Arguments arguments, Journal journal, Monitor monitor) {
            events.add(explain);
            if (failure != null) {
                throw failure;
            }
        }

        @Override
        public String source() {
            return explain;
        }

        @Override
        public Work work() {
            return new Work(0, 0);
        }
    }
}
