package org.tailfold.agreement;

/**
 * An expression, with what is known of its values. Its text needs no further brackets.
 *
 * @param size bounds its magnitude even with its sums multiplied out and reordered, as a device may do
 * @param error bounds the difference between a device and the reference; only a piece with none may feed a test or a
 *     step function
 */
record Piece(String text, Kind kind, double low, double high, double size, double error) {
    enum Kind {
        BOOL,
        INTEGER,
        REAL
    }

    static Piece test(String text) {
        return exact(text, Kind.BOOL, 0, 1);
    }

    static Piece integer(String text, double low, double high) {
        return exact(text, Kind.INTEGER, low, high);
    }

    static Piece integer(long value) {
        return integer(value < 0 ? "(" + value + ")" : "" + value, (double) value, (double) value);
    }

    static Piece real(double value) {
        return exact(value < 0 ? "(" + value + ")" : "" + value, Kind.REAL, value, value);
    }

    static Piece exact(String text, Kind kind, double low, double high) {
        return new Piece(text, kind, low, high, Math.max(Math.abs(low), Math.abs(high)), 0);
    }

    /** An expression whose value is always that of one of two others. */
    static Piece either(String text, Piece a, Piece b) {
        return new Piece(
                text,
                a.kind,
                Math.min(a.low, b.low),
                Math.max(a.high, b.high),
                Math.max(a.size, b.size),
                Math.max(a.error, b.error));
    }

    Piece named(String newText) {
        return new Piece(newText, kind, low, high, size, error);
    }

    Piece withError(double newError) {
        return new Piece(text, kind, low, high, size, newError);
    }

    Piece negated() {
        return new Piece("(-" + text + ")", kind, -high, -low, size, error);
    }

    Piece abs() {
        return new Piece("abs(" + text + ")", kind, 0, size, size, error);
    }

    /** The rounding is 0 for integers. For reals it is charged four times: on each side, and again for reordering. */
    Piece plus(Piece other, double rounding) {
        double total = size + other.size;
        return new Piece(
                infix("+", other),
                kind,
                low + other.low,
                high + other.high,
                total,
                error + other.error + 4 * rounding * total);
    }

    Piece minus(Piece other, double rounding) {
        return plus(other.negated(), rounding).named(infix("-", other));
    }

    Piece times(Piece other, double rounding) {
        double least =
                Math.min(Math.min(low * other.low, low * other.high), Math.min(high * other.low, high * other.high));
        double most =
                Math.max(Math.max(low * other.low, low * other.high), Math.max(high * other.low, high * other.high));
        double product = size * other.size;
        double carried = error * other.size + other.error * size + error * other.error;
        return new Piece(infix("*", other), kind, least, most, product, carried + 2 * rounding * product);
    }

    String infix(String operator, Piece right) {
        return "(" + text + " " + operator + " " + right.text + ")";
    }

    double width() {
        return high - low;
    }

    @Override
    public String toString() {
        return text;
    }
}
