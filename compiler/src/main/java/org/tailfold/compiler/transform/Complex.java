package org.tailfold.compiler.transform;

import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.stage.Axis;

/** A complex value in f64. */
public record Complex(Expr re, Expr im) {
    static Complex of(Expr real) {
        return new Complex(real, real.constant(0));
    }

    public static Complex of(List<Expr> parts) {
        return new Complex(parts.getFirst(), parts.getLast());
    }

    /** Two new variables. */
    static Complex fresh(Graph graph) {
        return new Complex(graph.variable("re", Type.F64, Interval.ANY), graph.variable("im", Type.F64, Interval.ANY));
    }

    public List<Expr> parts() {
        return List.of(re, im);
    }

    public boolean uses(Axis axis) {
        return re.uses(axis.variable()) || im.uses(axis.variable());
    }

    Complex map(UnaryOperator<Expr> change) {
        return new Complex(change.apply(re), change.apply(im));
    }

    public Complex replacing(Map<Expr, Expr> replacements) {
        return of(Walk.replace(parts(), replacements));
    }

    /** With a position in place of an axis's index. */
    public Complex at(Axis axis, Expr position) {
        return replacing(Map.of(axis.index(), position));
    }

    Complex plus(Complex other) {
        return new Complex(re.plus(other.re), im.plus(other.im));
    }

    Complex minus(Complex other) {
        return new Complex(re.minus(other.re), im.minus(other.im));
    }

    /** It errs by at most two roundings of the product's magnitude. */
    public Complex times(Complex other) {
        return new Complex(re.fma(other.re, im.times(other.im).negate()), re.fma(other.im, im.times(other.re)));
    }

    Complex conjugate() {
        return new Complex(re, im.negate());
    }

    /** With its parts exchanged, which turns a transform into its inverse. */
    Complex swapped() {
        return new Complex(im, re);
    }

    Complex timesMinusI() {
        return new Complex(im, re.negate());
    }

    Expr squared() {
        return re.fma(re, im.times(im));
    }
}
