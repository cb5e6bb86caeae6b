package org.tailfold.compiler.gradient;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/**
 * A real, as the chain rule builds it: a factor at a time, in the order of the chain, so that a scale inside a formula
 * stays where it protects the range. Signs and small constants gather in the coefficient.
 */
record Product(Algebra algebra, double coefficient, Term term) {
    private static final double LARGEST_COEFFICIENT = 256;

    static Product one(Algebra algebra, Type type) {
        return new Product(algebra, 1, algebra.real(type, 1));
    }

    Type type() {
        return term.type();
    }

    /** The same coefficient, with another term. */
    Product with(Term other) {
        return new Product(algebra, coefficient, other);
    }

    Product to(Type type) {
        return with(algebra.convert(term, type));
    }

    Product times(double scale) {
        return new Product(algebra, coefficient * scale, term);
    }

    /** The factor takes this one's type. */
    Product times(Term given) {
        Term factor = algebra.convert(given, type());
        if (factor instanceof Term.Literal literal
                && isSmall(coefficient * literal.value().asDouble())) {
            return times(literal.value().asDouble());
        }
        if (Algebra.is(factor, Builtin.NEGATE)) {
            return times(-1).times(Terms.parts(factor).getFirst());
        }
        if (Algebra.is(term, Builtin.DIVIDE) && Algebra.is(Terms.parts(term).getFirst(), 1)) {
            return with(factor).over(Terms.parts(term).getLast());
        }
        return with(Algebra.is(term, 1) ? factor : algebra.apply(Builtin.MULTIPLY, term, factor));
    }

    /** A reciprocal root is one quick operation, and serves each power of a distance. */
    Product over(Term divisor) {
        if (Algebra.is(divisor, Builtin.SQRT)) {
            return times(
                    algebra.apply(Builtin.POWER, Terms.parts(divisor).getFirst(), algebra.real(divisor.type(), -0.5)));
        }
        return Algebra.is(divisor, 1)
                ? this
                : with(algebra.apply(Builtin.DIVIDE, term, algebra.convert(divisor, type())));
    }

    /** Only those that are exact in f32, and print shortly. */
    private static boolean isSmall(double value) {
        return Math.abs(value) <= LARGEST_COEFFICIENT
                && value != 0
                && value * LARGEST_COEFFICIENT == Math.rint(value * LARGEST_COEFFICIENT);
    }

    /** In the wider of the two types. */
    Product plus(Product other) {
        if (Algebra.same(term, other.term)) {
            return new Product(algebra, coefficient + other.coefficient, term);
        }
        if (hasLastFactorOf(other)) {
            return withoutLastFactor()
                    .plus(other.withoutLastFactor())
                    .times(Terms.parts(term).getLast());
        }
        if (coefficient < 0 && other.coefficient > 0) {
            return other.plus(this);
        }
        Type type = type() == Type.F64 ? type() : other.type();
        double common = Math.abs(coefficient) == Math.abs(other.coefficient) && coefficient != 0 ? coefficient : 1;
        Product second = new Product(algebra, other.coefficient / common, other.term).to(type);
        Term sum = algebra.apply(
                second.coefficient < 0 ? Builtin.SUBTRACT : Builtin.ADD,
                new Product(algebra, coefficient / common, term).to(type).value(),
                second.times(second.coefficient < 0 ? -1 : 1).value());
        return new Product(algebra, common, sum);
    }

    boolean hasLastFactorOf(Product other) {
        return Algebra.is(term, Builtin.MULTIPLY)
                && Algebra.is(other.term, Builtin.MULTIPLY)
                && Algebra.same(
                        Terms.parts(term).getLast(), Terms.parts(other.term).getLast());
    }

    private Product withoutLastFactor() {
        return with(Terms.parts(term).getFirst());
    }

    /** 0 unless the tests hold. */
    Product onlyIf(List<Term> tests) {
        return with(algebra.where(algebra.and(tests), term, algebra.real(type(), 0)));
    }

    Term value() {
        if (Math.abs(coefficient) == 1 || Algebra.is(term, 0)) {
            return coefficient == -1 && !Algebra.is(term, 0) ? algebra.apply(Builtin.NEGATE, term) : term;
        }
        return algebra.apply(Builtin.MULTIPLY, algebra.real(type(), coefficient), term);
    }
}
