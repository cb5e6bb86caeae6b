package org.tailfold.bench;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.tailfold.Tensor;

/**
 * What a result of rank 1 to 3 should hold, and at how many positions to look.
 *
 * @param terms as in {@link Trial}
 */
record Expected(double terms, int samples, Judge judge) {
    private static final int SAMPLES = 64;

    /** Judges one element. */
    interface Judge {
        void check(Check check, int[] at, double actual);
    }

    /** The element of a vector. */
    interface Element {
        Bounded at(int i);
    }

    /** The element of a stack of matrices. */
    interface StackElement {
        Bounded at(int b, int i, int j);
    }

    static Expected judged(double terms, Judge judge) {
        return new Expected(terms, SAMPLES, judge);
    }

    static Expected vector(double terms, Element element) {
        return judged(terms, (check, at, actual) -> check.expect(actual, element.at(at[0])));
    }

    static Expected matrix(double terms, Bounded.Term element) {
        return judged(terms, (check, at, actual) -> check.expect(actual, element.at(at[0], at[1])));
    }

    static Expected stack(double terms, StackElement element) {
        return judged(terms, (check, at, actual) -> check.expect(actual, element.at(at[0], at[1], at[2])));
    }

    /** For elements that are costly on the host. */
    Expected sampling(int fewer) {
        return new Expected(terms, fewer, judge);
    }

    /** Both ends, where tails go wrong, and then scattered positions, since even steps would keep to a tile's corner. */
    void check(Tensor result, Check check) {
        SplittableRandom random = new SplittableRandom(1);
        long[] shape = result.shape();
        checkAt(result, new long[shape.length], check);
        checkAt(result, Arrays.stream(shape).map(length -> length - 1).toArray(), check);
        for (int sample = 2; sample < samples; sample++) {
            checkAt(result, Arrays.stream(shape).map(random::nextLong).toArray(), check);
        }
    }

    private void checkAt(Tensor result, long[] position, Check check) {
        judge.check(check, Arrays.stream(position).mapToInt(Math::toIntExact).toArray(), result.getDouble(position));
    }
}
