package org.tailfold.agreement;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.LongStream;

/** A small random equation over four indices, and its solutions by brute force in {@link BigInteger}. */
final class Equation {
    private static final List<String> NAMES = List.of("a", "b", "c", "d");

    private final Random random;
    private final List<Loop> loops = new ArrayList<>();
    private final Test test;

    /** @param outer the index that the range starts from, or -1 */
    private record Loop(int outer, long first, long last, long step) {}

    private record Side(String text, Function<long[], BigInteger> value) {
        Side plus(Side other) {
            return new Side(text + " + " + other.text, at -> value.apply(at).add(other.value.apply(at)));
        }

        Side minus(Side other) {
            return new Side(
                    text + " - (" + other.text + ")", at -> value.apply(at).subtract(other.value.apply(at)));
        }

        Side times(Side other) {
            return new Side(
                    "(" + text + ") * (" + other.text + ")",
                    at -> value.apply(at).multiply(other.value.apply(at)));
        }

        Side to(Side power) {
            return new Side(
                    "(" + text + ")^(" + power.text + ")",
                    at -> value.apply(at).pow(power.value.apply(at).intValueExact()));
        }
    }

    private record Test(String text, Predicate<long[]> holds) {
        Test and(Test other) {
            return new Test(text + " and " + other.text, holds.and(other.holds));
        }
    }

    Equation(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        for (int at = 0; at < NAMES.size(); at++) {
            // b and d may be exponents, and so are never negative.
            int outer = at > 0 && random.nextInt(3) == 0 ? random.nextInt(at) : -1;
            long first = outer >= 0 ? (at % 2 == 1 ? 3 : 0) : random.nextInt(at % 2 == 1 ? 0 : -3, 3);
            loops.add(new Loop(outer, first, random.nextInt(6, 12), random.nextInt(5) == 0 ? 2 : 1));
        }
        int form = random.nextInt(4);
        Side power = number(List.of(1, 2, 3, 25, 70).get(random.nextInt(5)));
        Side left = side(form, 0, power);
        Side right = side(random.nextInt(4) == 0 ? random.nextInt(4) : form, 2, power);
        Test equality = switch (random.nextInt(6)) {
            case 0 -> compare(left.minus(right), "==", number(0));
            case 1 -> compare(left.plus(number(random.nextInt(-2, 3))), "==", right);
            case 2 -> compare(left, "!=", right);
            default -> compare(left, "==", right);
        };
        test = switch (random.nextInt(4)) {
            case 0 -> equality.and(new Test("a <= c", at -> at[0] <= at[2]));
            case 1 -> new Test("(b + d) % 3 != 1", at -> (at[1] + at[3]) % 3 != 1).and(equality);
            default -> equality;
        };
    }

    /** What stands between a reducer's brackets. */
    String text() {
        StringJoiner ranges = new StringJoiner(", ");
        for (int at = 0; at < loops.size(); at++) {
            Loop loop = loops.get(at);
            String first = (loop.outer() < 0 ? "" : NAMES.get(loop.outer()) + " + ") + loop.first();
            ranges.add(NAMES.get(at) + " in " + first + ".." + loop.last()
                    + (loop.step() == 1 ? "" : " by " + loop.step()));
        }
        return ranges + ": " + test.text();
    }

    /** Sorted, one row after another. */
    long[] solutions() {
        LongStream.Builder rows = LongStream.builder();
        visit(new long[loops.size()], 0, rows);
        return rows.build().toArray();
    }

    private void visit(long[] point, int level, LongStream.Builder rows) {
        if (level == point.length) {
            if (test.holds().test(point)) {
                Arrays.stream(point).forEach(rows);
            }
            return;
        }
        Loop loop = loops.get(level);
        long first = loop.first() + (loop.outer() < 0 ? 0 : point[loop.outer()]);
        for (point[level] = first; point[level] <= loop.last(); point[level] += loop.step()) {
            visit(point, level + 1, rows);
        }
    }

    private static Side side(int form, int firstIndex, Side power) {
        Side one = index(firstIndex);
        Side other = index(firstIndex + 1);
        return switch (form) {
            case 0 -> one.to(power).plus(other.to(power));
            case 1 -> one.to(other.times(power));
            case 2 -> one.times(other).to(power);
            default -> one.to(power).minus(other.times(number(2).to(power)));
        };
    }

    private static Test compare(Side left, String operator, Side right) {
        return new Test(
                left.text() + " " + operator + " " + right.text(),
                at -> left.value().apply(at).equals(right.value().apply(at)) == operator.equals("=="));
    }

    private static Side index(int number) {
        return new Side(NAMES.get(number), at -> BigInteger.valueOf(at[number]));
    }

    private static Side number(long value) {
        return new Side(Long.toString(value), _ -> BigInteger.valueOf(value));
    }
}
