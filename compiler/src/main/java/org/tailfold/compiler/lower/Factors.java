package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.reduce.Scaled;

/**
 * A term as the product of some factors, over the product of others.
 *
 * @param one the empty product
 */
record Factors(List<Expr> above, List<Expr> below, Expr one) {
    /** Shared products, such as a chain of squares, would take exponential time to open fully. */
    private static final int DEEPEST = 8;

    static Factors of(Expr term) {
        return of(term, _ -> true);
    }

    /** Opens only the products and quotients that pass a test. */
    static Factors of(Expr term, Predicate<Expr> opens) {
        Factors factors = new Factors(new ArrayList<>(), new ArrayList<>(), term.constant(1));
        add(term, factors.above, factors.below, opens, DEEPEST);
        return factors;
    }

    private static void add(Expr term, List<Expr> above, List<Expr> below, Predicate<Expr> opens, int depth) {
        if (depth == 0 || term.isKnown() || !(term.is(Op.MULTIPLY) || term.is(Op.DIVIDE)) || !opens.test(term)) {
            above.add(term);
            return;
        }
        boolean divides = term.is(Op.DIVIDE);
        add(term.operand(0), above, below, opens, depth - 1);
        add(term.operand(1), divides ? below : above, divides ? above : below, opens, depth - 1);
    }

    Factors those(Predicate<Expr> test) {
        return new Factors(
                above.stream().filter(test).toList(),
                below.stream().filter(test).toList(),
                one);
    }

    List<Expr> all() {
        return Stream.concat(above.stream(), below.stream()).toList();
    }

    int count() {
        return above.size() + below.size();
    }

    Expr value() {
        return valueIn(one.type());
    }

    Expr valueIn(Type type) {
        Expr top = above.stream().map(factor -> factor.to(type)).reduce(one.to(type), Expr::times);
        return top.over(below.stream().map(factor -> factor.to(type)).reduce(one.to(type), Expr::times));
    }

    /** The value, with an exponent that cannot overflow. */
    Scaled scaled() {
        Scaled top = above.stream().map(Scaled::of).reduce(Scaled.of(one), Scaled::times);
        return below.stream().map(Scaled::of).reduce(top, Scaled::over);
    }
}
