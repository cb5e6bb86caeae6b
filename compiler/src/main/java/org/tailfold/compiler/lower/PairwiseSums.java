package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.reduce.Additions;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Merging;
import org.tailfold.compiler.reduce.RealSum;
import org.tailfold.compiler.reduce.WideSum;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;

/**
 * A sum of products as a series of smaller sums. Those of reals are in f64, so that f32 factors keep their range and
 * their bound.
 *
 * @param stored the partial sums that the value reads
 * @param isInDoubt whether an infinity, or a partial product outside the range of f64, may have made the value differ
 *     from the sum as written
 */
record PairwiseSums(List<Assignment> stored, Expr value, Expr isInDoubt) {
    /** The errors of so many f64 sums add up to less than f64's bound. Any others compensate each term. */
    private static final int MOST_STEPS_IN_RUNS = 3;

    /** The roundings of so many f64 additions come to a 32nd of one of an f32. */
    private static final long MOST_PLAIN_TERMS = 1 << 24;

    /** While no partial sum can pass this power of two, all that underflow takes is far below the next. */
    private static final int LARGEST_SUM = 600;

    private static final double CLEAR_OF_UNDERFLOW = 0x1p-400;

    /** With fewer powers of two to each side of 1 for each factor, ordinary data would be in doubt. */
    private static final int LEAST_ROOM = 10;

    /** A sum of up to two to this many products of a few f32s is a normal f64. */
    private static final int MOST_TERM_BITS = 128;

    /**
     * @param extremes the total size of those of its factors that are huge or tiny: 0 if there is none, and past the
     *     largest ordinary size if one is huge
     */
    private record Part(Expr value, Expr extremes) {}

    /** Empty if a partial sum of integers may overflow, or the factors are too many to bound. */
    static Optional<PairwiseSums> of(String name, SumOfProducts sum, EliminationOrder order) {
        Graph graph = sum.factors().one().graph();
        Type type = sum.factors().one().type().isReal() ? Type.F64 : Type.INT;
        int termBits = sum.axes().stream()
                .mapToInt(axis -> Long.SIZE - Long.numberOfLeadingZeros(axis.length()))
                .sum();
        int room = (LARGEST_SUM - termBits) / sum.factors().count();
        if (room < LEAST_ROOM) {
            return Optional.empty();
        }
        Expr largest = graph.argument("largest_factor", Value.real(Type.F64, Math.scalb(1.0, room)));
        List<Part> parts = parts(sum.factors(), type, termBits, largest);
        List<Expr> tests = new ArrayList<>(sum.tests());
        List<Assignment> stored = new ArrayList<>();
        for (EliminationOrder.Step step : order.steps()) {
            Loops loops = new Loops(graph, step.axes());
            List<Part> taken =
                    parts.stream().filter(part -> loops.areUsedBy(part.value)).toList();
            Expr filter = Conditions.all(
                    graph, tests.stream().filter(loops::areUsedBy).toList());
            parts.removeAll(taken);
            tests.removeIf(loops::areUsedBy);
            boolean isCostly = order.costliest(MOST_STEPS_IN_RUNS).contains(step);
            Optional<Part> total = total(sum, loops, filter, product(taken, type, graph), isCostly)
                    .map(value -> new Part(value, extremes(taken, loops)))
                    .flatMap(part -> step.isStored() ? store(name, part, step.result(), stored) : Optional.of(part));
            if (total.isEmpty()) {
                return Optional.empty();
            }
            parts.add(total.get());
        }
        Expr product = product(parts, type, graph);
        Expr value = Conditions.all(graph, tests).select(product, product.constant(0));
        Expr isInDoubt = type == Type.INT
                ? graph.bool(false)
                : isInDoubt(value, extremes(parts, new Loops(graph, List.of())), largest, sum);
        return Optional.of(new PairwiseSums(stored, value, isInDoubt));
    }

    private static Expr isInDoubt(Expr value, Expr extremes, Expr largest, SumOfProducts sum) {
        // As written, infinite terms may cancel. A NaN is certain only in a flat sum with no filter: a filter may leave
        // out
        // every term that has one, and an infinity times an inner sum is not the sum of its products.
        Expr isSpecial = sum.isFlat() && sum.tests().isEmpty()
                ? value.abs().equalTo(value.constant(Double.POSITIVE_INFINITY))
                : value.isFinite().not();
        Expr mayUnderflow = extremes.to(Type.BOOL).and(value.abs().less(value.constant(CLEAR_OF_UNDERFLOW)));
        return isSpecial.or(largest.less(extremes)).or(mayUnderflow);
    }

    private static Optional<Expr> total(SumOfProducts whole, Loops loops, Expr filter, Expr term, boolean isCostly) {
        if (term.type() == Type.INT) {
            return IntegerSum.of(term.range(), loops.mostPoints())
                    .map(sum -> loops.fold(sum, filter, List.of(term)).getFirst());
        }
        boolean isForF32 = whole.factors().one().type() == Type.F32;
        List<Expr> results = isForF32 && whole.innermost() <= 1 && loops.mostPoints() <= MOST_PLAIN_TERMS
                ? loops.fold(new WideSum(), filter, List.of(term))
                : isForF32 || isCostly
                        ? loops.fold(new RealSum(Type.F64), filter, List.of(term))
                        : loops.fold(new Merging(new RealSum(Type.F64)), filter, List.of(term, term.constant(0)));
        return Optional.of(results.getFirst());
    }

    private static Optional<Part> store(String name, Part part, Coordinates coordinates, List<Assignment> stored) {
        return coordinates
                .tabulate(List.of(part.value, part.extremes))
                .map(array -> new Part(
                        store(name + "_part", array, array.values().getFirst(), stored),
                        part.extremes.isKnown()
                                ? part.extremes
                                : store(
                                        name + "_extremes",
                                        array,
                                        array.values().getLast(),
                                        stored)));
    }

    private static Expr store(String name, Coordinates.Tabulated array, Expr value, List<Assignment> stored) {
        Buffer buffer = Buffer.holding(
                name + stored.size(), Buffer.Role.TEMPORARY, value.type(), value.range(), Axis.shape(array.axes()));
        stored.add(Assignment.to(buffer, array.axes(), value));
        return value.graph().load(buffer, array.subscripts());
    }

    private static List<Part> parts(Factors factors, Type type, int termBits, Expr largest) {
        Expr one = factors.one().to(type);
        boolean hasRoom = type == Type.INT
                || (termBits <= MOST_TERM_BITS
                        && factors.count() <= Factoring.MOST_F32S_IN_F64
                        && factors.all().stream().allMatch(PairwiseSums::isInRangeOfF32));
        boolean holdsF32s = largest.value().asDouble() >= 1 / (double) Float.MIN_VALUE;
        List<Part> parts = new ArrayList<>();
        for (Expr factor : factors.all()) {
            Expr value = parts.size() < factors.above().size() ? factor.to(type) : one.over(factor.to(type));
            boolean isOrdinary = hasRoom || (holdsF32s && isInRangeOfF32(factor));
            parts.add(new Part(value, isOrdinary ? largest.constant(0) : sizeIfExtreme(value, largest)));
        }
        return parts;
    }

    /** Only an f32 or an integer is converted to f64. */
    private static boolean isInRangeOfF32(Expr factor) {
        return factor.type() == Type.F32 || factor.is(Op.CONVERT);
    }

    private static Expr sizeIfExtreme(Expr factor, Expr largest) {
        Expr size = factor.abs();
        Expr isExtreme = largest.less(size).or(size.less(size.constant(1).over(largest)));
        return isExtreme.select(size, size.constant(0));
    }

    /** The largest comes last, so that the others make one operand. */
    private static Expr product(List<Part> parts, Type type, Graph graph) {
        return parts.stream()
                .map(Part::value)
                .sorted(Comparator.comparingDouble(factor -> factor.variables().stream()
                        .mapToDouble(index -> (double) index.range().size())
                        .reduce(1, (a, b) -> a * b)))
                .reduce(graph.integer(1).to(type), Expr::times);
    }

    /** Each part is tested over its own indices alone, unless one has them all: then the test shares the sum's pass. */
    private static Expr extremes(List<Part> parts, Loops loops) {
        Graph graph = loops.graph();
        Expr total = graph.integer(0).to(Type.F64);
        List<Expr> each = parts.stream().map(Part::extremes).toList();
        Expr all = each.stream().reduce(total, Additions::add);
        boolean isShared = each.stream().anyMatch(part -> part.variables().equals(all.variables()));
        for (Expr extremes : isShared ? List.of(all) : each) {
            Loops own = new Loops(
                    graph,
                    loops.axes().stream()
                            .filter(axis -> extremes.uses(axis.variable()))
                            .toList());
            total = Additions.add(
                    total,
                    own.fold(new WideSum(), graph.bool(true), List.of(extremes)).getFirst());
        }
        return total;
    }
}
