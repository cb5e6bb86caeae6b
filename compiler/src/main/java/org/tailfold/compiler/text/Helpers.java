package org.tailfold.compiler.text;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.tailfold.compiler.expr.Op;

/** The operations that C lacks, as functions. {@code Bessel}, {@code Congruences}, {@code Primes} and {@code Totient} explain theirs. */
final class Helpers {
    private static final Map<Op, String> TEXTS = Map.ofEntries(
            Map.entry(Op.ABS, """
            i64 integer_abs(i64 a) {
              return a < 0 ? (i64) (0 - (u64) a) : a;
            }
            """),
            Map.entry(Op.POWER, """
            i64 integer_power(i64 base, i64 exponent) {
              u64 result = 1;
              for (u64 square = base; exponent > 0; exponent >>= 1, square *= square) {
                result *= exponent & 1 ? square : 1;
              }
              return (i64) result;
            }
            """),
            Map.entry(Op.POWER_MODULO, """
            i64 integer_power_modulo(i64 base, i64 exponent, i64 modulus) {
              i64 result = 1;
              for (; exponent > 0; exponent >>= 1, base = base * base % modulus) {
                result = exponent & 1 ? result * base % modulus : result;
              }
              return result;
            }
            """),
            Map.entry(Op.BESSEL_J, """
            double lost_in(double a, double b) {
              const double part = a + b - a;
              return a - (a + b - part) + (b - part);
            }

            double bessel_downwards(int n, double x) {
              const double slope = 2 / x;
              const double slope_lost = fma(-slope, x, 2.0) / x;
              const double top = fmax((double) n, x);
              const double tiny = ldexp(1.0, -300);
              double above = 0, above_lost = 0, here = tiny, here_lost = 0, sum = 0, sum_lost = 0, wanted = 0;
              int shift = 0;
              for (int k = (int) (top + 20 + 12 * cbrt(top)); k > 0; k--) {
                const double factor = k * slope;
                const double product = factor * here;
                const double below = product - above;
                const double lost = lost_in(product, -above) + fma(factor, here, -product) - above_lost
                    + factor * here_lost + (fma((double) k, slope, -factor) + k * slope_lost) * here;
                above = here;
                above_lost = here_lost;
                here = below + lost;
                here_lost = lost_in(below, lost);
                const double weight = k == 1 ? 1 : k % 2 * 2;
                sum_lost += lost_in(sum, weight * here) + weight * here_lost;
                sum += weight * here;
                wanted = k == n + 1 ? here : wanted;
                while (fabs(here) > 1) {
                  above *= tiny, above_lost *= tiny, here *= tiny, here_lost *= tiny, sum *= tiny, sum_lost *= tiny;
                  shift -= k <= n + 1 ? 300 : 0;
                }
              }
              return ldexp(wanted / (sum + sum_lost), shift);
            }

            double bessel_hankel(double mu, double x, double cosine, double sine) {
              double p = 1, q = 0;
              for (int k = 20; k > 0; k--) {
                const double ratio = (mu - (2 * k - 1) * (2 * k - 1)) / (8 * k) / x;
                const double next = 1 - ratio * q;
                q = ratio * p;
                p = next;
              }
              return (p * cosine - q * sine) * 0.5641895835477563 / sqrt(x);
            }

            double bessel_j(double order, double x) {
              const int n = (int) fabs(order);
              const double size = fabs(x);
              double here = 0;
              if (size < 1e-150) {
                here = n == 0 ? 1 : n == 1 ? size / 2 : n == 2 ? size * size / 8 : 0;
              } else if (size < 25 || size < n) {
                here = bessel_downwards(n, size);
              } else if (!isinf(size)) {
                const double sine = sin(size), cosine = cos(size);
                double above = bessel_hankel(4, size, sine - cosine, -sine - cosine);
                here = bessel_hankel(0, size, cosine + sine, sine - cosine);
                for (int k = 1; k <= n; k++) {
                  const double next = 2 * k / size * above - here;
                  here = above;
                  above = next;
                }
              }
              return n % 2 == 1 && (order < 0) != (x < 0) ? -here : here;
            }
            """),
            Map.entry(Op.POLYGAMMA, """
            void polygamma_add(double *sum, double high, double low) {
              const double total = sum[0] + high, part = total - sum[0];
              sum[1] += sum[0] - (total - part) + (high - part) + low;
              sum[0] = total;
            }

            void polygamma_add_power(double *sum, const double *z, int exponent, double power) {
              const double inverse = 1 / z[0];
              for (int j = 2; j < exponent; j++) {
                power *= j;
              }
              double low = 0;
              for (int j = 0; j < exponent; j++) {
                low = low * inverse + fma(power, inverse, -power * inverse);
                power *= inverse;
              }
              polygamma_add(sum, power, low + power * (exponent * (fma(-inverse, z[0], 1.0) - inverse * z[1])));
            }

            void polygamma_add_from(double *sum, int n, double x, int first, double sign) {
              double z[2] = {x, 0};
              for (polygamma_add(z, first, 0); z[0] < 12 + 2 * n; z[0] = x, z[1] = 0, polygamma_add(z, ++first, 0)) {
                polygamma_add_power(sum, z, n + 1, sign);
              }
              const double bernoulli[7] = {1.0 / 12, -1.0 / 720, 1.0 / 30240, -1.0 / 1209600, 1.0 / 47900160,
                  -691 / 1307674368000.0, 1 / 74724249600.0};
              const double inverse = 1 / z[0];
              double tail = 0;
              for (int j = 7; j > 0; j--) {
                tail = tail * ((n + 2 * j) * (n + 2 * j + 1)) * inverse * inverse + bernoulli[j - 1];
              }
              tail = (0.5 + tail * (n + 1) * inverse) * inverse;
              if (n > 0) {
                polygamma_add_power(sum, z, n, sign * (1 + n * tail));
              } else {
                const int exponent = ilogb(z[0]);
                polygamma_add(sum, -sign * exponent * 0.6931471803691238, -sign * exponent * 1.9082149292705877e-10);
                polygamma_add(sum, sign * (tail - log(ldexp(z[0], -exponent))), -sign * z[1] * inverse);
              }
            }

            double polygamma(double order, double x) {
              const int n = (int) order;
              const double sign = n % 2 == 0 ? -1 : 1, whole = rint(x);
              if (x <= 0 && x == whole) {
                return n > 0 ? sign / fabs(fmax(x, 0.0)) : x == 0 ? -1 / x : sqrt(x);
              }
              if (!isfinite(x)) {
                return n == 0 ? x : sign / x;
              }
              double sum[2] = {0, 0};
              for (int side = 0; side < (x < 0 ? 3 : 1); side++) {
                const double from = side == 0 ? (x < 0 ? x - whole : x) : side == 1 ? whole - x : -x;
                polygamma_add_from(sum, n, from, side > 0, side == 0 ? 1 : side == 1 ? sign : -sign);
              }
              return sign * (isfinite(sum[0]) ? sum[0] + sum[1] : sum[0]);
            }
            """),
            Map.entry(Op.GCD, """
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
            """),
            Map.entry(Op.CONGRUENT_SUM, """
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
            """),
            Map.entry(Op.CONGRUENT_PRODUCT, """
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
            """),
            Map.entry(Op.CONGRUENT_POWER, """
            i64 integer_congruent_power(i64 base, i64 exponent, i64 modulus) {
              i64 result = 1;
              for (; exponent > 0; exponent >>= 1) {
                result = exponent & 1 ? integer_congruent_product(result, base, modulus) : result;
                base = exponent > 1 ? integer_congruent_product(base, base, modulus) : base;
              }
              return result;
            }
            """),
            Map.entry(Op.IS_PRIME, """
            i64 integer_square(i64 value, i64 modulus) {
              const i64 square = integer_congruent_product(value, value, modulus) % modulus;
              return square < 0 ? square + modulus : square;
            }

            i64 integer_is_prime(i64 number) {
              const i64 small = 0x20A08A28AC;
              if (number <= 37) {
                return number > 0 ? (small >> number) & 1 : 0;
              }
              bool passes = number % 2 != 0 && number % 3 != 0 && number % 5 != 0 && number % 7 != 0;
              const i64 twos = (number - 1) & (1 - number);
              for (i64 base = 2; base <= (number < 3215031751 ? 7 : 37) && passes; base++) {
                if ((small >> base) & 1) {
                  i64 power = integer_congruent_power(base, (number - 1) / twos, number) % number;
                  power += power < 0 ? number : 0;
                  passes = power == 1;
                  for (i64 left = twos; left > 1 && !passes; left >>= 1) {
                    passes = power == number - 1;
                    power = integer_square(power, number);
                  }
                }
              }
              return passes;
            }
            """),
            Map.entry(Op.TOTIENT, """
            i64 integer_factor(i64 composite) {
              i64 divisor = composite;
              for (i64 shift = 1; divisor == composite; shift++) {
                i64 slow = 2;
                i64 fast = 2;
                divisor = 1;
                for (i64 lap = 0; divisor == 1; lap++) {
                  i64 gaps = 1;
                  for (i64 at = 0; at <= lap / 16; at++) {
                    slow = integer_square(slow, composite) - shift;
                    fast = integer_square(integer_square(fast, composite) - shift, composite) - shift;
                    gaps = integer_congruent_product(gaps, slow - fast, composite);
                  }
                  divisor = integer_gcd(gaps, composite);
                }
              }
              return divisor;
            }

            i64 integer_totient(i64 number) {
              u64 rest = number < 0 ? 0 - (u64) number : (u64) (number + (number == 0));
              u64 totient = rest;
              for (i64 trial = 2; rest > 1; trial++) {
                i64 prime = trial <= 37 ? trial : (i64) rest;
                while (prime > 37 && !integer_is_prime(prime)) {
                  prime = integer_factor(prime);
                }
                totient -= rest % (u64) prime == 0 ? totient / (u64) prime : 0;
                while (rest % (u64) prime == 0) {
                  rest /= (u64) prime;
                }
              }
              return (i64) totient;
            }
            """));

    /** What each one calls, directly or not. */
    private static final Map<Op, List<Op>> CALLED = Map.of(
            Op.CONGRUENT_POWER, List.of(Op.CONGRUENT_PRODUCT),
            Op.IS_PRIME, List.of(Op.CONGRUENT_PRODUCT, Op.CONGRUENT_POWER),
            Op.TOTIENT, List.of(Op.GCD, Op.CONGRUENT_PRODUCT, Op.CONGRUENT_POWER, Op.IS_PRIME));

    private Helpers() {}

    /** The functions for these operations, after those that they call. */
    static String text(Set<Op> used, Dialect dialect) {
        Set<Op> needed = new LinkedHashSet<>();
        for (Op op : used) {
            needed.addAll(CALLED.getOrDefault(op, List.of()));
            needed.add(op);
        }
        return needed.stream()
                .map(op -> ("\n" + TEXTS.get(op)).replaceAll("(?m)^(?=\\w)", dialect.helperPrefix()))
                .collect(Collectors.joining());
    }
}
