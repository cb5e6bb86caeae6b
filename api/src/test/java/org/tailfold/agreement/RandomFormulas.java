package org.tailfold.agreement;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.tailfold.DataException;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Compares a device with the reference interpreter on random formulas. It needs no test library, so it runs on any host. */
public final class RandomFormulas {
    private final Engine tested;
    private final Engine reference;

    private RandomFormulas(Engine tested, Engine reference) {
        this.tested = tested;
        this.reference = reference;
    }

    /** Takes a device, the first seed and a count. Exits with 1 if a formula fails. */
    public static void main(String[] arguments) {
        SeededComparison.runAndExit("RandomFormulas", RandomFormulas::compare, arguments);
    }

    /** Reports each failure with its seed, formula and shapes, and returns their number. */
    static int compare(Engine tested, long firstSeed, int count, Consumer<String> report) {
        return compare(tested, Example::of, firstSeed, count, report);
    }

    static int compare(
            Engine tested, LongFunction<Example> examples, long firstSeed, int count, Consumer<String> report) {
        int failed = 0;
        try (Engine reference = Engine.open(Device.reference())) {
            RandomFormulas judge = new RandomFormulas(tested, reference);
            for (long seed = firstSeed; seed < firstSeed + count; seed++) {
                Example example = examples.apply(seed);
                Optional<String> fault = judge.fault(example);
                if (fault.isPresent()) {
                    failed++;
                    report.accept("FAIL seed " + seed + ": " + fault.get() + "\n" + example);
                }
            }
        }
        return failed;
    }

    private Optional<String> fault(Example example) {
        Program program = Program.compile(example.text());
        Engine current = reference;
        try {
            if (example.mustFail()) {
                Optional<DataException> expected = Failures.of(reference, program, example.bindings());
                current = tested;
                return Failures.difference(expected, Failures.of(tested, program, example.bindings()));
            }
            try (Results expected = reference.run(program, example.bindings())) {
                current = tested;
                try (Results actual = tested.run(program, example.bindings())) {
                    return difference(example, expected, actual);
                }
            }
        } catch (RuntimeException | LinkageError | AssertionError thrown) {
            String frames = Arrays.stream(thrown.getStackTrace())
                    .limit(4)
                    .map(frame -> "\n      at " + frame)
                    .collect(Collectors.joining());
            return Optional.of(current.device() + " throws " + thrown + frames);
        }
    }

    private static Optional<String> difference(Example example, Results expected, Results actual) {
        return example.tolerances().entrySet().stream()
                .flatMap(output ->
                        difference(expected.get(output.getKey()), actual.get(output.getKey()), output.getValue())
                                .map(difference -> output.getKey() + " " + difference)
                                .stream())
                .findFirst();
    }

    static Optional<String> difference(Tensor expected, Tensor actual, Example.Tolerance tolerance) {
        if (expected.type() != actual.type() || !Arrays.equals(expected.shape(), actual.shape())) {
            return Optional.of("is " + actual + ", not " + expected);
        }
        if (expected.type().isComplex()) {
            return difference(expected.parts(), actual.parts(), tolerance);
        }
        if (!expected.type().isReal()) {
            long[] want = expected.toLongArray();
            long[] got = actual.toLongArray();
            int at = Arrays.mismatch(want, got);
            return at < 0
                    ? Optional.empty()
                    : Optional.of("(" + actual + ") has " + got[at] + " at " + at + ", not " + want[at]);
        }
        double[] want = expected.toDoubleArray();
        double[] got = actual.toDoubleArray();
        return IntStream.range(0, want.length)
                .filter(at -> !tolerance.accepts(want[at], got[at], expected.type()))
                .mapToObj(
                        at -> "(" + actual + ") has " + got[at] + " at " + at + ", not " + want[at] + "; " + tolerance)
                .findFirst();
    }
}
