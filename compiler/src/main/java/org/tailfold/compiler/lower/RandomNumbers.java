package org.tailfold.compiler.lower;

import java.util.Arrays;
import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.math.Philox;

/** {@link Philox} as expressions. Each word is an integer from 0 to 2^32 - 1. */
public final class RandomNumbers {
    private static final long WORD = 0xffff_ffffL;

    private RandomNumbers() {}

    /** The operands are the seed, then the counters. */
    public static Expr uniform(List<Expr> operands) {
        Expr[] words = block(operands);
        return fraction(words[0].shiftRight(8), 24, words[1].shiftRight(9), 23);
    }

    public static Expr normal(List<Expr> operands) {
        Expr[] words = block(operands);
        Expr radius = fraction(words[2].shiftRight(1), 31, words[3].and(511), 9)
                .apply(Op.LOG)
                .times(-2)
                .apply(Op.SQRT);
        Expr turns = middle(words[3].shiftRight(9), 23);
        return radius.times(radius.constant(Philox.TWO_PI).times(turns).apply(Op.COS));
    }

    /** Each product here is exact, so an FMA rounds as an addition does. */
    private static Expr fraction(Expr first, int firstBits, Expr second, int secondBits) {
        Expr rest = middle(second, firstBits + secondBits);
        Expr held = first.min(Philox.greatestDigits(firstBits)).to(Type.F32);
        return held.fma(held.constant(Math.scalb(1.0, -firstBits)), rest);
    }

    /** {@code (steps + 0.5) / 2^bits}. */
    private static Expr middle(Expr steps, int bits) {
        Expr real = steps.to(Type.F32);
        return real.fma(real.constant(Math.scalb(1.0, -bits)), real.constant(Math.scalb(0.5, -bits)));
    }

    private static Expr[] block(List<Expr> operands) {
        Expr seed = operands.getFirst();
        Expr[] words = new Expr[4];
        Arrays.fill(words, seed.constant(0));
        for (int at = 0; at < operands.size() - 1; at++) {
            if (at > 0 && at % 2 == 0) {
                words = enciphered(words, seed);
            }
            Expr counter = operands.get(at + 1);
            words[2 * (at % 2)] = words[2 * (at % 2)].xor(low(counter));
            words[2 * (at % 2) + 1] = words[2 * (at % 2) + 1].xor(high(counter));
        }
        return enciphered(words, seed);
    }

    /** Between rounds the odd words are only XORed, so the mask of the result serves for them too. */
    private static Expr[] enciphered(Expr[] plain, Expr seed) {
        Expr[] words = plain;
        for (long round = 0; round < Philox.ROUNDS; round++) {
            Expr key0 = low(low(seed).plus(round * Philox.KEY_STEP_0));
            Expr key1 = low(high(seed).plus(round * Philox.KEY_STEP_1));
            Expr product0 = words[0].times(Philox.MULTIPLIER_0 & WORD);
            Expr product1 = words[2].times(Philox.MULTIPLIER_1 & WORD);
            words = new Expr[] {
                low(product1.shiftRight(32).xor(words[1]).xor(key0)),
                product1,
                low(product0.shiftRight(32).xor(words[3]).xor(key1)),
                product0
            };
        }
        return new Expr[] {words[0], low(words[1]), words[2], low(words[3])};
    }

    private static Expr low(Expr value) {
        return value.and(WORD);
    }

    private static Expr high(Expr value) {
        return value.range().isWithin(new Interval(0, WORD))
                ? value.constant(0)
                : value.shiftRight(32).and(WORD);
    }
}
