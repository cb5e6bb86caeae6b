package org.tailfold.compiler.text;

import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.tailfold.compiler.expr.Op;

/** The operations on integers that C lacks, as functions. The congruent ones follow {@code Congruences}. */
final class Helpers {
    private static final Map<Op, String> TEXTS = Map.of(
            Op.ABS, """
            i64 integer_abs(i64 a) {
              return a < 0 ? (i64) (0 - (u64) a) : a;
            }
            """,
            Op.POWER, """
            i64 integer_power(i64 base, i64 exponent) {
              u64 result = 1;
              for (u64 square = base; exponent > 0; exponent >>= 1, square *= square) {
                result *= exponent & 1 ? square : 1;
              }
              return (i64) result;
            }
            """,
            Op.POWER_MODULO, """
            i64 integer_power_modulo(i64 base, i64 exponent, i64 modulus) {
              i64 result = 1;
              for (; exponent > 0; exponent >>= 1, base = base * base % modulus) {
                result = exponent & 1 ? result * base % modulus : result;
              }
              return result;
            }
            """,
            Op.GCD, """
            i64 integer_gcd(i64 a, i64 b) {
              u64 larger = a < 0 ? 0 - (u64) a : (u64) a;
              u64 smaller = b < 0 ? 0 - (u64) b : (u64) b;
              while (smaller != 0) {
                const u64 rest = larger % smaller;
                larger = smaller;
                smaller = rest;
              }
              return (i64) larger;
            }
            """,
            Op.CONGRUENT_SUM, """
            i64 integer_congruent_sum(i64 a, i64 b, i64 modulus) {
              const i64 sum = (i64) ((u64) a + (u64) b);
              if (((a ^ sum) & (b ^ sum)) >= 0) {
                return sum;
              }
              a %= modulus;
              b %= modulus;
              const i64 quotient = (i64) rint(((double) a + (double) b) / (double) modulus);
              return (i64) ((u64) a + (u64) b - (u64) quotient * (u64) modulus);
            }
            """,
            Op.CONGRUENT_PRODUCT, """
            i64 integer_congruent_product(i64 a, i64 b, i64 modulus) {
              const float estimate = (float) a * (float) b;
              if (-9e18f < estimate && estimate < 9e18f) {
                return a * b;
              }
              a %= modulus;
              const i64 high = b >> 32;
              const i64 low = b & 0xffffffff;
              const i64 first = (i64) rint((double) a * (double) high / (double) modulus);
              const i64 upper = (i64) ((u64) a * (u64) high - (u64) first * (u64) modulus);
              const i64 second = (i64) rint(((double) upper * 4294967296.0 + (double) a * (double) low) / (double) modulus);
              return (i64) (((u64) upper << 32) + (u64) a * (u64) low - (u64) second * (u64) modulus);
            }
            """,
            Op.CONGRUENT_POWER, """
            i64 integer_congruent_power(i64 base, i64 exponent, i64 modulus) {
              i64 result = 1;
              for (; exponent > 0; exponent >>= 1) {
                result = exponent & 1 ? integer_congruent_product(result, base, modulus) : result;
                base = exponent > 1 ? integer_congruent_product(base, base, modulus) : base;
              }
              return result;
            }
            """);

    private Helpers() {}

    /** The functions for these operations, after those that they call. */
    static String text(Set<Op> used, Dialect dialect) {
        Set<Op> needed = EnumSet.noneOf(Op.class);
        needed.addAll(used);
        if (used.contains(Op.CONGRUENT_POWER)) {
            needed.add(Op.CONGRUENT_PRODUCT);
        }
        return needed.stream()
                .map(op -> "\n" + dialect.helperPrefix() + TEXTS.get(op))
                .collect(Collectors.joining());
    }
}
