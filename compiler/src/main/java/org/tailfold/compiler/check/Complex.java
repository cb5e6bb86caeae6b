package org.tailfold.compiler.check;

import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Term;

/**
 * A complex number as two real terms, and its arithmetic. Both operands of an operation have the same sort.
 *
 * @param sort that of each part, a real one
 */
record Complex(Real re, Real im, Parts parts, Sort sort, Span span) implements Operand {
    /** The parts that a number has. One that it lacks is a literal 0, which costs no arithmetic and makes no NaN. */
    enum Parts {
        REAL,
        IMAGINARY,
        BOTH;

        Parts or(Parts other) {
            return this == other ? this : BOTH;
        }
    }

    Complex {
        re = parts == Parts.IMAGINARY ? re.constant(0) : re.shared();
        im = parts == Parts.REAL ? im.constant(0) : im.shared();
    }

    static Complex unit(Span span) {
        Real one = new Real(new Term.Literal(Value.real(Type.F64, 1), span));
        return new Complex(one, one, Parts.IMAGINARY, Sort.WEAK_REAL, span);
    }

    /** Any operand in a real sort, as part of the operation that has this span. */
    static Complex of(Operand operand, Sort sort, Span span) {
        Type type = sort.type();
        return switch (operand) {
            case Complex z -> new Complex(z.re.to(type), z.im.to(type), z.parts, sort, span);
            case Typed x -> new Complex(new Real(x.as(type)), new Real(x.as(type)), Parts.REAL, sort, span);
        };
    }

    /** Another number of this sort. */
    Complex with(Real real, Real imaginary) {
        return with(real, imaginary, Parts.BOTH);
    }

    Complex with(Real real, Real imaginary, Parts present) {
        return new Complex(real, imaginary, present, sort, span);
    }

    Complex constant(double real) {
        return with(re.constant(real), im, Parts.REAL);
    }

    Complex negate() {
        return with(re.negate(), im.negate(), parts);
    }

    Complex conjugate() {
        return with(re, im.negate(), parts);
    }

    /** A lone imaginary part is still added to 0, since the sign of a zero picks the side of a branch cut. */
    Complex plus(Complex other) {
        Real real = parts == Parts.IMAGINARY ? other.re : other.parts == Parts.IMAGINARY ? re : re.plus(other.re);
        return with(real, im.plus(other.im), parts.or(other.parts));
    }

    Complex minus(Complex other) {
        return plus(other.negate());
    }

    Complex times(Complex other) {
        if (parts == Parts.BOTH && other.parts != Parts.BOTH) {
            return other.times(this);
        }
        return switch (parts) {
            case REAL -> with(re.times(other.re), re.times(other.im), other.parts);
            case IMAGINARY ->
                with(im.times(other.re), im.times(other.im), other.parts).timesUnit();
            case BOTH ->
                with(
                        re.times(other.re).minus(im.times(other.im)),
                        re.times(other.im).plus(im.times(other.re)));
        };
    }

    Complex over(Complex other) {
        return switch (other.parts) {
            case REAL -> with(re.over(other.re), im.over(other.re), parts);
            case IMAGINARY ->
                with(re.over(other.im), im.over(other.im), parts).timesUnit().negate();
            case BOTH -> quotient(other);
        };
    }

    private Complex timesUnit() {
        Parts turned = switch (parts) {
            case REAL -> Parts.IMAGINARY;
            case IMAGINARY -> Parts.REAL;
            case BOTH -> Parts.BOTH;
        };
        return with(im.negate(), re, turned);
    }

    private Complex quotient(Complex divisor) {
        Real own = headroom(1);
        Real other = divisor.headroom(1);
        Complex scaled = times(with(own, own, Parts.REAL))
                .smithQuotient(
                        divisor.re.times(other).shared(),
                        divisor.im.times(other).shared());
        Real back = headroom(-1).times(other);
        return scaled.times(with(back, back, Parts.REAL));
    }

    /** A power of a factor, after which sums of the parts neither overflow nor are subnormal. */
    private Real headroom(int power) {
        Real size = re.abs().plus(im.abs()).shared();
        Real ifSmall = size.less(re.constant(0x1p-100, 0x1p-960))
                .select(re.constant(Math.scalb(1.0, 60 * power)), re.constant(1));
        return re.constant(0x1p126, 0x1p1022)
                .less(size)
                .select(re.constant(Math.scalb(1.0, -2 * power)), ifSmall)
                .shared();
    }

    /** Smith's method, which squares nothing: both numbers are divided by the divisor's larger part. */
    private Complex smithQuotient(Real c, Real d) {
        Real.Test isSteep = c.abs().less(d.abs()).shared();
        Real large = isSteep.select(d, c).shared();
        Real small = isSteep.select(c, d).shared();
        Real.Test isZero = large.is(0).and(small.is(0)).shared();
        Real ratio = isZero.select(c.constant(0), small.over(large)).shared();
        Real divisor =
                isZero.select(c.constant(0), large.plus(small.times(ratio))).shared();
        Real first = isSteep.select(im, re).shared();
        Real second = isSteep.select(re, im).shared();
        Real imaginary = isSteep.select(first.times(ratio).minus(second), second.minus(first.times(ratio)));
        return with(
                isZero.select(re, first.plus(second.times(ratio))).over(divisor),
                isZero.select(im, imaginary).over(divisor));
    }

    /** This number, with the derivatives of another that equals it but for special values. */
    Complex smoothAs(Complex plain) {
        return with(
                new Real(Term.Shared.of(re.term(), plain.re.term(), null)),
                new Real(Term.Shared.of(im.term(), plain.im.term(), null)),
                parts);
    }

    Real.Test equalTo(Complex other) {
        return re.equalTo(other.re).and(im.equalTo(other.im));
    }

    /** This number where a test holds, and otherwise the other. */
    Complex where(Real.Test test, Complex otherwise) {
        Real.Test shared = test.shared();
        return with(shared.select(re, otherwise.re), shared.select(im, otherwise.im), parts.or(otherwise.parts));
    }

    /** A real result. It takes this span, since a fixed value is known by its text. */
    Typed giving(Real result) {
        return new Typed(new Term.Convert(result.term(), sort.type(), span), sort);
    }

    Typed giving(Real.Test result) {
        return new Typed(new Term.Convert(result.term(), Type.BOOL, span), sort.giving(Type.BOOL));
    }

    /** @param taker what was given this number, such as "floor" or "a subscript" */
    Problem refusedBy(String taker) {
        return new Problem(
                Problem.Kind.INPUT,
                taker + " needs a real number, and this is complex",
                span,
                "real(z), imag(z), abs(z) and angle(z) are real");
    }
}
