package org.tailfold.compiler.polynomial;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;

/** Coefficients for each real type, from the constant term up. */
record Polynomial(List<Double> f32, List<Double> f64) {
    Expr at(Expr x) {
        List<Double> coefficients = x.type() == Type.F32 ? f32 : f64;
        Expr sum = x.constant(coefficients.getLast());
        for (double coefficient : coefficients.reversed().subList(1, coefficients.size())) {
            sum = sum.fma(x, x.constant(coefficient));
        }
        return sum;
    }
}
