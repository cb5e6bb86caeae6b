package org.tailfold.compiler.sweep;

import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.reduce.Additions;

/**
 * A real centre, and a radius in the complex plane within which a function stays. A radius that is not finite says
 * that the function may not be analytic there.
 *
 * @param error the most that f64 arithmetic loses in working the function out, in units of 2^-53
 */
record Disc(Expr centre, Expr radius, Expr error) {
    static Disc exactly(Expr value) {
        return new Disc(value, value.constant(0), value.constant(0));
    }

    /** The greatest magnitude in it. */
    Expr reach() {
        return Additions.add(centre.abs(), radius);
    }

    /** The least, or 0. */
    Expr gap() {
        return less(centre.abs());
    }

    /** What is left of a distance from the centre to a singularity, or 0. */
    Expr less(Expr distance) {
        return (radius.isConstant(0) ? distance : distance.minus(radius)).max(0);
    }

    Disc negate() {
        return new Disc(centre.negate(), radius, error);
    }

    Disc plus(Disc other) {
        return new Disc(
                centre.plus(other.centre), Additions.add(radius, other.radius), Additions.add(error, other.error));
    }

    Disc times(Disc other) {
        return new Disc(
                centre.times(other.centre),
                Additions.add(scaled(other.radius, reach()), scaled(radius, other.centre.abs())),
                Additions.add(scaled(other.error, reach()), scaled(error, other.reach())));
    }

    Disc over(Disc other) {
        Expr quotient = centre.over(other.centre);
        Expr inverse = centre.constant(1).over(other.gap());
        Expr spread = scaled(Additions.add(radius, scaled(other.radius, quotient.abs())), inverse);
        Expr reach = Additions.add(quotient.abs(), spread);
        return new Disc(quotient, spread, scaled(Additions.add(error, scaled(other.error, reach)), inverse));
    }

    /** Through a function, given its value at the centre and the most that its derivative's magnitude is in the disc. */
    Disc mapped(Expr value, Expr slope) {
        return new Disc(value, scaled(radius, slope), scaled(error, slope));
    }

    Disc with(Expr otherCentre) {
        return new Disc(otherCentre, radius, error);
    }

    /** With no bound unless a test holds. */
    Disc onlyIf(Expr isAnalytic) {
        return new Disc(centre, isAnalytic.select(radius, radius.constant(Double.POSITIVE_INFINITY)), error);
    }

    static Disc select(Expr test, Disc ifTrue, Disc ifFalse) {
        return new Disc(
                test.select(ifTrue.centre, ifFalse.centre),
                test.select(ifTrue.radius, ifFalse.radius),
                test.select(ifTrue.error, ifFalse.error));
    }

    private static Expr scaled(Expr size, Expr factor) {
        return size.isConstant(0) ? size : size.times(factor);
    }
}
