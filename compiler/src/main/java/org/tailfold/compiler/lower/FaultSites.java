package org.tailfold.compiler.lower;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;

/**
 * The places where a run can fail. A kernel reports a failure as one positive integer that packs the site and the
 * offending value. Earlier sites get greater codes, so that the greatest code is a cause rather than its consequence.
 * A failed guard has the greatest of all, since any other fault may follow from the values that it rejects.
 */
public final class FaultSites {
    private static final int VALUE_BITS = 44;
    private static final long LARGEST_VALUE = (1L << (VALUE_BITS - 1)) - 1;
    private static final int LAST_SITE = (1 << (63 - VALUE_BITS)) - 2;

    private static final long FAILED_GUARD = Long.MAX_VALUE;

    private record Site(Span span, String cause) {}

    private final Graph graph;
    private final List<LongFunction<Problem>> problems = new ArrayList<>();
    private final Map<Site, Integer> numbers = new HashMap<>();

    private @Nullable Guard guard;

    FaultSites(Graph graph) {
        this.graph = graph;
    }

    FaultTests when(Expr fails, Supplier<Problem> problem) {
        return when(fails, graph.integer(0), _ -> problem.get());
    }

    /** A value of more than 43 bits is reported as the nearest that has no more. */
    FaultTests when(Expr fails, Expr value, LongFunction<Problem> problem) {
        if (fails.isFalse()) {
            return FaultTests.NONE;
        }
        Problem sample = problem.apply(0);
        int number = number(new Site(sample.span().orElseThrow(), String.valueOf(sample.getMessage())), problem);
        long middle = ((long) (LAST_SITE - number) << VALUE_BITS) + LARGEST_VALUE;
        return FaultTests.of(
                fails, graph.integer(middle).minus(value.max(-LARGEST_VALUE).min(LARGEST_VALUE)));
    }

    /** A plan has one guard at most. It takes a site's number too, since checkpoints of version 1 hold such codes. */
    FaultTests unless(Guard test, Expr fails, Span span) {
        if (fails.isFalse()) {
            return FaultTests.NONE;
        }
        guard = test;
        number(new Site(span, test.name()), _ -> test.failure());
        return FaultTests.of(fails, graph.integer(FAILED_GUARD));
    }

    private int number(Site site, LongFunction<Problem> problem) {
        return numbers.computeIfAbsent(site, _ -> {
            problems.add(problem);
            return problems.size() - 1;
        });
    }

    /** What to throw for a run that stopped at its first fault, which a guard's later test might have explained. */
    public Problem ofStoppedRun(Problem problem) {
        return guard != null && problem.kind() == Problem.Kind.DATA ? guard.failure() : problem;
    }

    /** Has a run's code copied into a segment, and throws its problem unless it is 0. */
    public void throwIfSet(Consumer<MemorySegment> download) {
        long[] code = new long[1];
        download.accept(MemorySegment.ofArray(code));
        if (code[0] != 0) {
            throw code[0] == FAILED_GUARD ? Objects.requireNonNull(guard).failure() : problem(code[0]);
        }
    }

    private Problem problem(long code) {
        return problems.get(LAST_SITE - (int) (code >>> VALUE_BITS))
                .apply(LARGEST_VALUE - (code & ((1L << VALUE_BITS) - 1)));
    }
}
