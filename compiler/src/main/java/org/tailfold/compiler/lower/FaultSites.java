package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;

/**
 * The places where a run can fail. A kernel reports a failure as one positive integer that packs the site and the
 * offending value. Earlier sites get greater codes, so that the greatest code is a cause rather than its consequence.
 */
public final class FaultSites {
    private static final int VALUE_BITS = 44;
    private static final long LARGEST_VALUE = (1L << (VALUE_BITS - 1)) - 1;
    private static final int LAST_SITE = (1 << (63 - VALUE_BITS)) - 2;

    private record Site(Span span, String before, @Nullable String after) {}

    private final Graph graph;
    private final List<Site> sites = new ArrayList<>();
    private final Map<Site, Integer> numbers = new HashMap<>();

    FaultSites(Graph graph) {
        this.graph = graph;
    }

    Faults when(Expr fails, Span span, String message) {
        return when(fails, new Site(span, message, null), graph.integer(0));
    }

    /** The message holds the value between its two parts. */
    Faults when(Expr fails, Span span, String before, Expr value, String after) {
        return when(fails, new Site(span, before, after), value);
    }

    private Faults when(Expr fails, Site site, Expr value) {
        if (fails.isFalse()) {
            return Faults.NONE;
        }
        int number = numbers.computeIfAbsent(site, _ -> {
            sites.add(site);
            return sites.size() - 1;
        });
        long middle = ((long) (LAST_SITE - number) << VALUE_BITS) + LARGEST_VALUE;
        return Faults.of(
                fails, graph.integer(middle).minus(value.max(-LARGEST_VALUE).min(LARGEST_VALUE)));
    }

    public Problem problem(long code) {
        Site site = sites.get(LAST_SITE - (int) (code >>> VALUE_BITS));
        long value = LARGEST_VALUE - (code & ((1L << VALUE_BITS) - 1));
        String shown = Math.abs(value) < LARGEST_VALUE ? Long.toString(value) : value + " or beyond";
        return new Problem(
                Problem.Kind.DATA, site.after == null ? site.before : site.before + shown + site.after, site.span);
    }
}
