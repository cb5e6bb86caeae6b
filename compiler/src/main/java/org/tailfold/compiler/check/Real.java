package org.tailfold.compiler.check;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;

/** Arithmetic on terms of one real type, in which complex operations are written out. */
record Real(Term term) {
    Real constant(double value) {
        return new Real(new Term.Literal(Value.real(term.type(), value), term.span()));
    }

    Real constant(double ifF32, double ifF64) {
        return constant(term.type() == Type.F32 ? ifF32 : ifF64);
    }

    /** For a value that is used again. A sign stays outside, where sums and products see it. */
    Real shared() {
        return isNegated() ? negate().shared().negate() : new Real(Term.Shared.of(term));
    }

    Real to(Type type) {
        return isNegated()
                ? negate().to(type).negate()
                : new Real(Typed.weak(term).as(type));
    }

    Real negate() {
        return isNegated() ? new Real(Terms.parts(term).getFirst()) : apply(Builtin.NEGATE);
    }

    /** A negated term makes a difference, which is never contracted. So {@code z * conj(z)} has no imaginary part. */
    Real plus(Real other) {
        if (other.isNegated()) {
            return minus(other.negate());
        }
        return isNegated() ? other.minus(negate()) : apply(Builtin.ADD, other);
    }

    Real minus(Real other) {
        return other.isNegated() ? plus(other.negate()) : apply(Builtin.SUBTRACT, other);
    }

    Real times(Real other) {
        if (isNegated() || other.isNegated()) {
            return (isNegated() ? negate().times(other) : times(other.negate())).negate();
        }
        return isOne() ? other : other.isOne() ? this : apply(Builtin.MULTIPLY, other);
    }

    Real times(double factor) {
        return times(constant(factor));
    }

    Real over(Real other) {
        return apply(Builtin.DIVIDE, other);
    }

    Real abs() {
        return apply(Builtin.ABS);
    }

    /** With the sign of another value, even of a zero. */
    Real signedAs(Real other) {
        Real size = shared();
        Test isNegative = other.less(constant(0)).or(constant(1).over(other).less(constant(0)));
        return isNegative.select(size.negate(), size);
    }

    Real apply(Builtin builtin) {
        return new Real(new Term.Apply(builtin, List.of(term), term.type(), term.span()));
    }

    Real apply(Builtin builtin, Real other) {
        return new Real(new Term.Apply(builtin, List.of(term, other.term), term.type(), term.span()));
    }

    Test less(Real other) {
        return test(Builtin.LESS, List.of(term, other.term));
    }

    Test equalTo(Real other) {
        return test(Builtin.EQUAL, List.of(term, other.term));
    }

    Test is(double value) {
        return equalTo(constant(value));
    }

    Test isInfinite() {
        return abs().is(Double.POSITIVE_INFINITY);
    }

    Test isFinite() {
        return test(Builtin.ISFINITE, List.of(term));
    }

    Test isNan() {
        return test(Builtin.ISNAN, List.of(term));
    }

    private Test test(Builtin builtin, List<Term> operands) {
        return new Test(new Term.Apply(builtin, operands, Type.BOOL, term.span()));
    }

    private boolean isNegated() {
        return term instanceof Term.Apply apply && apply.builtin() == Builtin.NEGATE;
    }

    private boolean isOne() {
        return term instanceof Term.Literal literal && literal.value().asDouble() == 1;
    }

    /** A bool term. */
    record Test(Term term) {
        Test shared() {
            return new Test(Term.Shared.of(term));
        }

        Test and(Test other) {
            return new Test(new Term.Where(term, other.term, literal(false), term.span()));
        }

        Test or(Test other) {
            return new Test(new Term.Where(term, literal(true), other.term, term.span()));
        }

        Test not() {
            return new Test(new Term.Apply(Builtin.NOT, List.of(term), Type.BOOL, term.span()));
        }

        Real select(Real ifTrue, Real ifFalse) {
            return new Real(new Term.Where(term, ifTrue.term(), ifFalse.term(), term.span()));
        }

        private Term literal(boolean value) {
            return new Term.Literal(Value.of(value), term.span());
        }
    }
}
