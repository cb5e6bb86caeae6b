package org.tailfold.compiler.lower;

import java.util.Arrays;
import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.math.Philox;

/** {@link Philox} as expressions. Each word is an integer from 0 to 2^32 - 1. */
final class RandomNumbers {
    private static final long WORD = 0xffff_ffffL;

    private RandomNumbers() {}

    /** The operands are the seed, then the counters. */
    static Expr uniform(List<Expr> operands) {
        return unit(block(operands)[0]);
    }

    static Expr normal(List<Expr> operands) {
        Expr[] words = block(operands);
        Expr radius = unit(words[0]).apply(Op.LOG).times(-2).apply(Op.SQRT);
        return radius.times(radius.constant(Philox.TWO_PI).times(unit(words[1])).apply(Op.COS));
    }

    private static Expr unit(Expr word) {
        Expr steps = word.shiftRight(9).to(Type.F32);
        return steps.plus(steps.constant(0.5)).times(steps.constant(0x1p-23));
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

    private static Expr[] enciphered(Expr[] plain, Expr seed) {
        Expr[] words = plain;
        for (long round = 0; round < Philox.ROUNDS; round++) {
            Expr key0 = low(low(seed).plus(round * Philox.KEY_STEP_0));
            Expr key1 = low(high(seed).plus(round * Philox.KEY_STEP_1));
            Expr product0 = words[0].times(Philox.MULTIPLIER_0 & WORD);
            Expr product1 = words[2].times(Philox.MULTIPLIER_1 & WORD);
            words = new Expr[] {
                high(product1).xor(words[1]).xor(key0),
                low(product1),
                high(product0).xor(words[3]).xor(key1),
                low(product0)
            };
        }
        return words;
    }

    private static Expr low(Expr value) {
        return value.and(WORD);
    }

    private static Expr high(Expr value) {
        return value.shiftRight(32).and(WORD);
    }
}
