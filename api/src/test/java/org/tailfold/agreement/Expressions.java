package org.tailfold.agreement;

/** Makes up expressions that raise no error, and whose values are finite. */
final class Expressions {
    /** Leaves room to sum many such integers, and to hold their bounds exactly in a double. */
    private static final double LARGEST_INTEGER = 2e12;

    private static final double LARGEST_REAL = 1e4;

    private final Draft draft;
    private final Reads reads;
    private final Smooth smooth;
    private final Reducers reducers;
    private final UserFunctions functions;
    private final double rounding;

    Expressions(Draft draft, Reads reads, Indices indices) {
        this.draft = draft;
        this.reads = reads;
        this.smooth = new Smooth(draft);
        this.reducers = new Reducers(draft, this, reads, indices);
        this.functions = new UserFunctions(draft);
        this.rounding = draft.precision.rounding;
    }

    /** A statement's body. An output's may be NaN or infinite, where a reducer has no terms. */
    Piece body(Scope scope, boolean mustBeFinite) {
        boolean isReducer = scope.indices().isEmpty() || draft.oneIn(2);
        return switch (draft.between(0, 9)) {
            case 0 -> isReducer ? reducers.test(scope) : test(scope);
            case 1, 2, 3 -> isReducer ? reducers.integer(scope) : integer(scope);
            default -> isReducer ? reducers.real(scope, mustBeFinite) : real(scope);
        };
    }

    Piece test(Scope scope) {
        Scope inner = scope.deeper();
        String comparison = draft.pick("<", "<=", ">", ">=", "==", "!=");
        return switch (draft.between(0, scope.depth() <= 0 ? 4 : 9)) {
            case 0 -> reads.read(Piece.Kind.BOOL, scope, true);
            case 1, 2 -> Piece.test(exactReal(inner).infix(comparison, exactReal(inner)));
            case 3, 4 -> Piece.test(integer(inner).infix(comparison, integer(inner)));
            case 5, 6 -> Piece.test(test(inner).infix(draft.pick("and", "or", "==", "!="), test(inner)));
            case 7 -> Piece.test("(not " + test(inner) + ")");
            case 8 -> Piece.test(draft.pick("isnan(", "isfinite(") + real(inner) + ")");
            default -> reducers.test(inner);
        };
    }

    Piece integer(Scope scope) {
        if (scope.depth() <= 0 || draft.oneIn(4)) {
            return integerLeaf(scope);
        }
        Scope inner = scope.deeper();
        Piece result = switch (draft.between(0, 12)) {
            case 0 -> integer(inner).plus(integer(inner), 0);
            case 1 -> integer(inner).minus(integer(inner), 0);
            case 2, 3 -> atMost(integer(inner), 1e10).times(atMost(integer(inner), 1e5), 0);
            case 4, 5 -> division(integer(inner), inner);
            case 6 -> integerPower(inner);
            case 7 -> choice(integer(inner), integer(inner), inner);
            case 8 -> signed(integer(inner));
            case 9 -> integerTool(integer(inner), inner);
            case 10 -> {
                Piece x = exactReal(inner);
                yield Piece.integer("int(" + x + " * 8)", -Math.ceil(8 * x.size()), Math.ceil(8 * x.size()));
            }
            case 11 -> Piece.integer("(" + test(inner) + " + " + test(inner) + ")", 0, 2);
            default -> reducers.integer(inner);
        };
        return functions.perhapsCalled(atMost(result, LARGEST_INTEGER), scope);
    }

    private Piece integerTool(Piece a, Scope scope) {
        return switch (draft.between(0, 6)) {
            case 0 -> Piece.integer("isqrt(abs(" + a + "))", 0, Math.ceil(Math.sqrt(a.size())));
            case 1 -> Piece.integer("popcount(" + a + ")", 0, 64);
            case 2 -> Piece.integer("int(isprime(" + a + "))", 0, 1);
            case 3 -> Piece.integer("lcm(" + atMost(a, 1e5) + ", " + atMost(integer(scope), 1e5) + ")", 0, 1e10);
            case 4 -> {
                Piece b = integer(scope);
                yield Piece.integer("gcd(" + a + ", " + b + ")", 0, Math.max(a.size(), b.size()));
            }
            default -> {
                Piece b = integer(scope);
                double most = 2 * Math.max(a.size(), b.size()) + 2;
                yield Piece.integer(draft.pick("bitand(", "bitor(", "bitxor(") + a + ", " + b + ")", -most, most);
            }
        };
    }

    Piece real(Scope scope) {
        if (scope.depth() <= 0 || draft.oneIn(6)) {
            return draft.oneIn(3) ? exactReal(scope) : reads.read(Piece.Kind.REAL, scope, false);
        }
        Scope inner = scope.deeper();
        Piece result = switch (draft.between(0, 22)) {
            case 0, 1 -> real(inner).plus(real(inner), rounding);
            case 2, 3 -> real(inner).minus(real(inner), rounding);
            case 4, 5, 6, 7 -> real(inner).times(real(inner), rounding);
            case 8 -> real(inner).times(atMost(integer(inner), 5000), rounding);
            case 9 -> smooth.quotient(real(inner), real(inner));
            case 10, 11, 12, 13 -> draft.oneIn(24) ? smooth.bessel(real(inner)) : smooth.anyFunction(real(inner));
            case 14 -> draft.oneIn(2) ? smooth.wholePower(real(inner)) : smooth.power(real(inner), real(inner));
            case 15 -> draft.oneIn(2) ? smooth.angle(real(inner), real(inner)) : smooth.hypot(real(inner), real(inner));
            case 16, 17 -> choice(real(inner), real(inner), inner);
            case 18 -> draft.oneIn(3) ? smooth.normal(counters(inner)) : signed(real(inner));
            case 19 -> functions.applied(x -> x.times(real(inner), rounding).minus(x, rounding), real(inner), scope);
            default -> reducers.real(inner, true);
        };
        return functions.perhapsCalled(result.size() > LARGEST_REAL ? smooth.fit(result, -100, 100) : result, scope);
    }

    /** A real that has the same bits on every device. */
    Piece exactReal(Scope scope) {
        if (scope.depth() <= 0 || draft.oneIn(2)) {
            return realLeaf(scope);
        }
        Scope inner = scope.deeper();
        return switch (draft.between(0, 5)) {
            case 0 -> choice(exactReal(inner), exactReal(inner), inner);
            case 1 -> signed(exactReal(inner));
            case 2 -> {
                Piece x = exactReal(inner);
                String text = draft.pick("floor(", "ceil(", "round(") + x + ")";
                yield Piece.exact(text, Piece.Kind.REAL, x.low() - 1, x.high() + 1);
            }
            case 3 -> {
                Piece x = exactReal(inner);
                String text = x.infix(draft.pick("//", "%"), Piece.real(draft.pick(0.75, -1.5, 2.0)));
                yield Piece.exact(text, Piece.Kind.REAL, -2 * x.size() - 2, 2 * x.size() + 2);
            }
            case 4 -> Piece.exact(converted("rand" + counters(inner)), Piece.Kind.REAL, 0, 1);
            default -> {
                Piece n = atMost(integer(inner), 300);
                yield Piece.exact(converted(n.text()), Piece.Kind.REAL, n.low(), n.high());
            }
        };
    }

    /** Takes a remainder if the integer may be larger than the limit, which is at least 100. */
    Piece atMost(Piece integer, double limit) {
        int modulus = draft.pick(7, 64, 97);
        return integer.size() <= limit ? integer : Piece.integer("(" + integer + " % " + modulus + ")", 0, modulus - 1);
    }

    private Piece integerLeaf(Scope scope) {
        int value = draft.between(-5, 9);
        return switch (draft.between(0, 7)) {
            case 0 -> Piece.integer(value);
            case 1 -> Piece.integer(value).named(draft.scalar("m", (long) value));
            case 2, 3 -> scope.indices().isEmpty() ? Piece.integer(value) : draft.pick(scope.indices()).value;
            default -> atMost(reads.read(Piece.Kind.INTEGER, scope, true), LARGEST_INTEGER);
        };
    }

    private Piece realLeaf(Scope scope) {
        Piece number = Piece.real(draft.between(-20, 20) / 10.0);
        return switch (draft.between(0, 9)) {
            case 0, 1 -> number;
            case 2 -> number.named(draft.scalar("c", number.low()));
            case 3 -> {
                String name = draft.name("p");
                draft.statement("param " + name + " = " + number.low());
                yield number.named(name);
            }
            default -> reads.read(Piece.Kind.REAL, scope, true);
        };
    }

    private Piece division(Piece dividend, Scope scope) {
        Piece divisor = draft.oneIn(2) ? Piece.integer(draft.pick(1, 2, 3, 8, 10, -1, -3)) : integer(scope);
        String text = dividend.infix(draft.pick("//", "%"), divisor);
        if (divisor.low() <= 0 && divisor.high() >= 0) {
            text = "where(" + divisor + " != 0, " + text + ", 0)";
        }
        double size = Math.max(dividend.size(), divisor.size());
        return Piece.integer(text, -size, size);
    }

    private Piece integerPower(Scope scope) {
        Piece base = atMost(integer(scope), 5000);
        String exponent = draft.oneIn(2) ? "" + draft.between(0, 3) : "(" + integer(scope) + " % 4)";
        double size = Math.max(1, base.size() * base.size() * base.size());
        return Piece.integer("(" + base + "^" + exponent + ")", -size, size);
    }

    private Piece choice(Piece a, Piece b, Scope scope) {
        String start = draft.oneIn(2) ? "where(" + test(scope) + ", " : draft.pick("min(", "max(");
        return Piece.either(start + a + ", " + b + ")", a, b);
    }

    private Piece signed(Piece x) {
        if (x.error() == 0 && draft.oneIn(3)) {
            return Piece.exact("sign(" + x + ")", x.kind(), -1, 1);
        }
        return draft.oneIn(2) ? x.negated() : x.abs();
    }

    private String counters(Scope scope) {
        StringBuilder arguments = new StringBuilder("(" + draft.pick(1L, -7L, 1L << 40));
        for (int count = draft.between(1, 3); count > 0; count--) {
            arguments.append(", ").append(integerLeaf(scope));
        }
        return arguments + ")";
    }

    private String converted(String text) {
        return draft.precision.conversion() + "(" + text + ")";
    }
}
