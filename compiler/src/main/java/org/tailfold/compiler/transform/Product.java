package org.tailfold.compiler.transform;

import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.guarded.Sums;

/**
 * A product in a term. It is 0 unless all of its tests hold.
 *
 * @param below the divisors
 */
record Product(boolean isNegated, List<Expr> above, List<Expr> below, List<Expr> tests) {
    private static final int MOST_PRODUCTS = 4;
    private static final int MOST_FACTORS = 12;

    /** Of so many f32s, a product and its square stay within the range of f64. */
    private static final int MOST_NARROW_FACTORS = 3;

    /** A fold's term as a sum of products, opened down to the nodes that are whole. Empty if it is no short such sum. */
    static List<Product> in(FoldNode fold, Predicate<Expr> isWhole) {
        List<Product> all =
                times(List.of(where(fold.filter())), opened(fold.terms().getFirst(), isWhole, MOST_FACTORS));
        return all.stream().allMatch(product -> product.parts().allMatch(isWhole)) ? all : List.of();
    }

    private static Product where(Expr test) {
        return new Product(false, List.of(), List.of(), List.copyOf(Conditions.conjuncts(test)));
    }

    private static List<Product> opened(Expr term, Predicate<Expr> isWhole, int depth) {
        if (isWhole.test(term)) {
            return List.of(new Product(false, List.of(term), List.of(), List.of()));
        }
        if (depth == 0 || !(term.head() instanceof Op op) || !term.type().isReal()) {
            return List.of();
        }
        IntFunction<List<Product>> operand = at -> opened(term.operand(at), isWhole, depth - 1);
        return switch (op) {
            case CONVERT -> operand.apply(0);
            case NEGATE -> negated(operand.apply(0));
            case ADD -> plus(operand.apply(0), operand.apply(1));
            case SUBTRACT -> plus(operand.apply(0), negated(operand.apply(1)));
            case MULTIPLY -> times(operand.apply(0), operand.apply(1));
            case FMA -> plus(times(operand.apply(0), operand.apply(1)), operand.apply(2));
            case DIVIDE ->
                times(operand.apply(0), List.of(new Product(false, List.of(), List.of(term.operand(1)), List.of())));
            case SELECT -> {
                int kept = term.operand(2).isConstant(0) ? 1 : 2;
                Expr test = kept == 1 ? term.operand(0) : term.operand(0).not();
                yield term.operand(3 - kept).isConstant(0)
                        ? times(operand.apply(kept), List.of(where(test)))
                        : List.of();
            }
            default -> List.of();
        };
    }

    private static List<Product> negated(List<Product> sum) {
        return times(sum, List.of(new Product(true, List.of(), List.of(), List.of())));
    }

    private static List<Product> plus(List<Product> a, List<Product> b) {
        return a.isEmpty() || b.isEmpty() || a.size() + b.size() > MOST_PRODUCTS ? List.of() : joined(a, b);
    }

    private static List<Product> times(List<Product> a, List<Product> b) {
        List<Product> all = a.stream()
                .flatMap(first -> b.stream()
                        .map(second -> new Product(
                                first.isNegated != second.isNegated,
                                joined(first.above, second.above),
                                joined(first.below, second.below),
                                joined(first.tests, second.tests))))
                .toList();
        return all.size() > MOST_PRODUCTS || all.stream().anyMatch(each -> each.factors() > MOST_FACTORS)
                ? List.of()
                : all;
    }

    private static <T> List<T> joined(List<T> first, List<T> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    Stream<Expr> parts() {
        return Stream.of(above, below, tests).flatMap(List::stream);
    }

    int factors() {
        return above.size() + below.size();
    }

    /** Its parts that pass a test, without the sign. */
    Product those(Predicate<Expr> test) {
        return new Product(
                false,
                above.stream().filter(test).toList(),
                below.stream().filter(test).toList(),
                tests.stream().filter(test).toList());
    }

    /** Whether it is so few f32s that nothing which is made of it can leave the range of f64. */
    boolean isNarrow() {
        return factors() <= MOST_NARROW_FACTORS
                && Stream.concat(above.stream(), below.stream())
                        .allMatch(factor -> factor.type() == Type.F32 || factor.isWidened());
    }

    /** In f64. It is NaN if a step underflows, since the factors in their own order might not have. */
    Expr value(Graph graph) {
        Expr value = Sums.real(graph, 1);
        Expr isLost = graph.bool(false);
        for (int at = 0; at < factors(); at++) {
            Expr factor = (at < above.size() ? above.get(at) : below.get(at - above.size())).to(Type.F64);
            Expr next = at < above.size() ? value.times(factor) : value.over(factor);
            if (next != factor && !isNarrow()) {
                isLost = isLost.or(next.abs()
                        .less(next.constant(Double.MIN_NORMAL))
                        .and(value.to(Type.BOOL))
                        .and(factor.to(Type.BOOL)));
            }
            value = next;
        }
        value = isLost.select(value.constant(Double.NaN), isNegated ? value.negate() : value);
        return Conditions.all(graph, tests).select(value, value.constant(0));
    }

    Product signedAs(Product other) {
        return new Product(other.isNegated, above, below, tests);
    }
}
