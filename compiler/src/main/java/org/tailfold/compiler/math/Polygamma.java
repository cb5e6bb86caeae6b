package org.tailfold.compiler.math;

/**
 * The derivatives of lgamma, with SciPy's special values. Each is a sum of {@code n! / (x + k)^(n + 1)} over k, whose
 * terms cancel at negative x. So each term, and the sum, carries what its roundings lose.
 */
public final class Polygamma {
    public static final int HIGHEST_ORDER = 8;

    /** B(2k) / (2k)!. */
    private static final double[] BERNOULLI = {
        1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600, 1.0 / 47900160, -691.0 / 1307674368000L, 1.0 / 74724249600L
    };
    // The first has so few bits that its product with an exponent is exact.
    private static final double SHORT_LN2 = 0.6931471803691238;
    private static final double LN2_LESS_SHORT = 1.9082149292705877e-10;

    private final int order;
    private double sum;
    private double lost;

    private Polygamma(int order) {
        this.order = order;
    }

    /** For a whole order from 0 to the highest. */
    public static double of(double order, double x) {
        int n = (int) order;
        double sign = n % 2 == 0 ? -1 : 1;
        double whole = Math.rint(x);
        if (x <= 0 && x == whole) {
            return n > 0 ? sign * Double.POSITIVE_INFINITY : x == 0 ? -1 / x : Double.NaN;
        }
        if (!Double.isFinite(x)) {
            return n == 0 ? x : sign / x;
        }
        Polygamma series = new Polygamma(n);
        series.addFrom(x > 0 ? x : x - whole, 0, 1);
        if (x < 0) {
            // The terms left of the pole at hand: all of them, less those that lie left of x.
            series.addFrom(whole - x, 1, sign);
            series.addFrom(-x, 1, -sign);
        }
        return sign * (Double.isFinite(series.sum) ? series.sum + series.lost : series.sum);
    }

    /** The first terms one by one, and the rest by Euler and Maclaurin. */
    private void addFrom(double x, int first, double sign) {
        int k = first;
        for (; x + k < 12 + 2 * order; k++) {
            addPower(x, k, order + 1, sign);
        }
        double z = x + k;
        double tail = 0;
        for (int j = BERNOULLI.length; j > 0; j--) {
            tail = tail * (order + 2 * j) * (order + 2 * j + 1) / z / z + BERNOULLI[j - 1];
        }
        tail = (0.5 + tail * (order + 1) / z) / z;
        if (order > 0) {
            addPower(x, k, order, sign * (1 + order * tail));
        } else {
            int exponent = Math.getExponent(z);
            add(-sign * exponent * SHORT_LN2, -sign * exponent * LN2_LESS_SHORT);
            add(sign * (tail - StrictMath.log(Math.scalb(z, -exponent))), -sign * lostIn(x, k) / z);
        }
    }

    /** {@code factor * (exponent - 1)! / (x + k)^exponent}. The factorial comes first, so that nothing underflows early. */
    private void addPower(double x, int k, int exponent, double factor) {
        double z = x + k;
        double inverse = 1 / z;
        double power = factor;
        for (int j = 2; j < exponent; j++) {
            power *= j;
        }
        double low = 0;
        for (int j = 0; j < exponent; j++) {
            low = low * inverse + Math.fma(power, inverse, -power * inverse);
            power *= inverse;
        }
        add(power, low + power * (exponent * (Math.fma(-inverse, z, 1) - inverse * lostIn(x, k))));
    }

    private void add(double high, double low) {
        lost += lostIn(sum, high) + low;
        sum += high;
    }

    private static double lostIn(double a, double b) {
        double part = a + b - a;
        return a - (a + b - part) + (b - part);
    }
}
