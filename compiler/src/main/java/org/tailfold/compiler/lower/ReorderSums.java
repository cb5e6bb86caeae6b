package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.tailfold.compiler.backend.Guard;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.StrideAnalysis;

/**
 * Takes each sum of a product in the best order of its indices, where that saves much. A factor that is itself a sum,
 * in place or as a stored {@code let}, is opened first.
 */
final class ReorderSums {
    /** A smaller gain would not pay for f64 arithmetic on any device. */
    private static final int LEAST_GAIN = 4;

    /** A smaller sum would not pay for more kernels. */
    private static final int FEWEST_TERMS = 1 << 16;

    /** A sum as the formula has it. */
    record Written(Loops loops, Expr filter, Expr term, Expr divisor, Span span) {
        /** Empty unless the reducer is a sum that cannot overflow, or a mean of a known number of terms. */
        static Optional<Written> of(Term.Reduce reduce, Loops loops, Expr filter, Expr term, Checked result) {
            boolean isMean = reduce.reduction() == Reduction.MEAN && !reduce.isWeighted();
            if ((!isMean && reduce.reduction() != Reduction.SUM)
                    || !result.faults().isNone()
                    || !result.value().hasFold()
                    || !Walk.earlierValues(List.of(term, filter)).isEmpty()
                    // A sum of one term may be that term.
                    || Walk.nodes(List.of(term), Expr::hasFold).contains(result.value())) {
                return Optional.empty();
            }
            Expr divisor = isMean ? loops.count(filter).to(Type.F64) : term.constant(1);
            return Optional.of(new Written(loops, filter, term, divisor, reduce.span()))
                    .filter(_ -> divisor.isKnown());
        }
    }

    private record Opened(Expr factor, SumOfProducts sum) {}

    private final Context context;
    private final long mostStored;
    private final Map<Buffer, Assignment> lets = new HashMap<>();
    private final Map<Buffer, Integer> readers = new HashMap<>();
    private final Map<Expr, Optional<SumOfProducts>> opened = new HashMap<>();
    private final Map<Expr, Expr> rewritten = new HashMap<>();
    private final Map<Buffer, Assignment> partialSums = new HashMap<>();
    private final List<Assignment> guards = new ArrayList<>();
    private final Set<Buffer> needed = new HashSet<>();
    private boolean hasReordered;

    private ReorderSums(Context context, List<Assignment> assignments, long storageBytes) {
        this.context = context;
        this.mostStored = storageBytes / Double.BYTES;
        for (Assignment each : assignments) {
            Walk.loads(List.of(each.value()))
                    .forEach(load -> readers.merge(LoadNode.of(load).buffer(), 1, Integer::sum));
            Buffer target = each.target();
            if (target != null && target.role() == Buffer.Role.TEMPORARY) {
                lets.put(target, each);
            }
        }
    }

    /** Empty if no sum gains. No partial sum takes more than so many bytes. */
    static Optional<List<Assignment>> in(Context context, List<Assignment> assignments, long storageBytes) {
        return storageBytes == 0 || context.sums().isEmpty()
                ? Optional.empty()
                : new ReorderSums(context, assignments, storageBytes).rewrite(assignments);
    }

    /** The last comes first, since it may leave an earlier one unread. */
    private Optional<List<Assignment>> rewrite(List<Assignment> assignments) {
        List<Assignment> backwards = new ArrayList<>();
        List<String> unread = new ArrayList<>();
        for (Assignment each : assignments.reversed()) {
            if (lets.containsKey(each.target()) && !needed.contains(each.target())) {
                unread.add(each.name());
            } else {
                backwards.add(each.with(each.axes(), rewrite(each.value(), each.name(), each.axes())));
                needed.addAll(backwards.getLast().reads());
            }
        }
        if (!hasReordered) {
            return Optional.empty();
        }
        unread.forEach(name -> context.notes().removeIf(note -> note.startsWith(name + " is stored")));
        List<Assignment> ordered = new ArrayList<>();
        backwards.reversed().forEach(each -> addAfterItsPartialSums(each, ordered));
        guards.forEach(each -> addAfterItsPartialSums(each, ordered));
        return Optional.of(ordered);
    }

    private void addAfterItsPartialSums(Assignment assignment, List<Assignment> ordered) {
        for (Buffer read : assignment.reads()) {
            Assignment partial = partialSums.remove(read);
            if (partial != null) {
                addAfterItsPartialSums(partial, ordered);
            }
        }
        ordered.add(assignment);
    }

    private Expr rewrite(Expr node, String name, List<Axis> around) {
        Expr result = node.hasFold() ? rewritten.get(node) : node;
        if (result == null) {
            List<Axis> inside = Walk.isFold(node)
                    ? StrideAnalysis.withLast(
                            around,
                            new Axis(
                                    FoldNode.of(node).index(), FoldNode.of(node).count()))
                    : around;
            result = reordered(node, name, around)
                    .orElseGet(() -> node.graph().rebuild(node, rewrite(node.operands(), name, inside)));
            rewritten.put(node, result);
        }
        return result;
    }

    private List<Expr> rewrite(List<Expr> nodes, String name, List<Axis> around) {
        List<Expr> results = new ArrayList<>();
        for (Expr node : nodes) {
            results.add(rewrite(node, name, around));
        }
        return results;
    }

    private Optional<Expr> reordered(Expr node, String name, List<Axis> around) {
        Written written = context.sums().get(node);
        if (written == null || !around.stream().allMatch(axis -> !node.uses(axis.variable()) || fillsBox(axis))) {
            return Optional.empty();
        }
        SumOfProducts sum = open(node).orElse(null);
        if (sum == null || sum.axes().size() < 2 || sum.writtenTerms() < FEWEST_TERMS) {
            return Optional.empty();
        }
        EliminationOrder order = EliminationOrder.best(sum, mostStored).orElse(null);
        if (order == null || order.steps().size() < 2 || !gains(sum, order)) {
            return Optional.empty();
        }
        List<Axis> inside = new ArrayList<>(around);
        inside.addAll(sum.axes());
        Factors factors = sum.factors();
        factors = new Factors(
                rewrite(factors.above(), name, inside), rewrite(factors.below(), name, inside), factors.one());
        return PairwiseSums.of(name, sum.with(factors), order).map(sums -> {
            hasReordered = true;
            for (Assignment partial : sums.stored()) {
                partialSums.put(partial.target(), partial);
                needed.addAll(partial.reads());
            }
            guard(sums.isInDoubt(), written.span(), name, around);
            context.notes().add(note(order));
            return sums.value().to(node.type());
        });
    }

    /** A flat sum such as a trace or a quadratic form keeps its terms in any order, but one order makes them a tile's. */
    private static boolean gains(SumOfProducts sum, EliminationOrder order) {
        double untiled = order.steps().stream()
                .filter(step -> !(sum.isFlat() && step.isTiled()))
                .mapToDouble(EliminationOrder.Step::terms)
                .sum();
        return LEAST_GAIN * untiled <= sum.writtenTerms();
    }

    private void guard(Expr isInDoubt, Span span, String name, List<Axis> around) {
        FaultTests fails = context.sites().unless(Guard.ORDER_IS_HARMLESS, isInDoubt, span);
        if (!fails.isNone()) {
            List<Axis> axes = around.stream()
                    .filter(axis -> isInDoubt.uses(axis.variable()))
                    .map(SumOfProducts::boxed)
                    .toList();
            guards.add(Assignment.raising(name, axes, fails.code(context.graph())));
            needed.addAll(guards.getLast().reads());
        }
    }

    private static String note(EliminationOrder order) {
        return order.steps().stream()
                .map(step -> step.axes().stream().map(Axis::name).collect(Collectors.joining(" and ")))
                .collect(Collectors.joining(", then over ", "A sum of products is taken over ", "."));
    }

    /** A node as one sum, if it is one. */
    private Optional<SumOfProducts> open(Expr node) {
        Optional<SumOfProducts> sum = opened.get(node);
        if (sum == null) {
            Written written = context.sums().get(node);
            sum = written == null
                    ? openAround(node)
                    : written.loops().axes().stream().allMatch(ReorderSums::fillsBox)
                            ? Optional.of(open(written))
                            : Optional.empty();
            opened.put(node, sum);
        }
        return sum;
    }

    /**
     * As written, a product of two sums may be off by the product of their errors, however they cancel. That covers what
     * f64 loses on two f32 sums that are multiplied out, but not on more, nor on two of f64.
     */
    private SumOfProducts open(Written written) {
        SumOfProducts sum = SumOfProducts.of(written.loops(), written.filter(), written.term())
                .over(written.divisor());
        List<Opened> inner = new ArrayList<>();
        sum.factors().above().forEach(factor -> open(factor).ifPresent(each -> inner.add(new Opened(factor, each))));
        inner.sort(Comparator.comparingDouble(each -> -each.sum.writtenTerms()));
        Type type = written.term().type();
        int most = type == Type.INT ? Integer.MAX_VALUE : type == Type.F32 ? 2 : 1;
        int innermost = 0;
        for (Opened each : inner) {
            int more = Math.max(1, each.sum.innermost());
            if (innermost + more <= most
                    && sum.factors().count() + each.sum.parts().size() <= SumOfProducts.MOST_FACTORS) {
                innermost += more;
                sum = sum.opening(each.factor, each.sum.at(Map.of()), innermost);
            }
        }
        return sum;
    }

    /** What is only a widening, a division or a load away from a sum. */
    private Optional<SumOfProducts> openAround(Expr node) {
        if (node.isWidened()) {
            return open(node.operand(0));
        }
        if (node.is(Op.DIVIDE) && node.operand(1).isKnown()) {
            return open(node.operand(0)).map(sum -> sum.over(node.operand(1)));
        }
        Assignment let = node.head() instanceof Head.Load load ? lets.get(load.buffer()) : null;
        if (let != null && LoadNode.of(node).guard().isTrue()) {
            Map<Expr, Expr> subscripts =
                    Walk.zip(Axis.indices(let.axes()), LoadNode.of(node).subscripts());
            return open(let.value()).map(sum -> sum.at(subscripts).sharedBy(readers.getOrDefault(let.target(), 1)));
        }
        return Optional.empty();
    }

    /** A range that the data decides may fill little of the box around it. */
    private static boolean fillsBox(Axis axis) {
        return axis.length() > 0
                && !axis.count().hasFold()
                && FoldNode.expected(axis.count()) == (double) axis.length();
    }
}
