package org.tailfold.agreement;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.tailfold.DataException;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** Compares a device with the interpreter on random windows and running totals. It needs no test library. */
public final class RandomWindows {
    /** Less than the larger windowed definitions would take if they were stored. */
    static final Options TINY_MEMORY = Options.defaults().withMemoryLimit(256 << 10);

    /** The interpreter pays for every term, so it works out only as many times as this allows. */
    private static final long INTERPRETED_TERMS = 60_000;

    private static final int FEWEST_TIMES = 5;

    private RandomWindows() {}

    /** Takes a device, the first seed and a count. Exits with 1 if a formula fails. */
    public static void main(String[] arguments) {
        SeededComparison.runAndExit("RandomWindows", RandomWindows::compare, arguments);
    }

    /** Reports each failure with its seed, formula and shapes, and returns their number. */
    static int compare(Engine tested, long firstSeed, int count, Consumer<String> report) {
        int failed = 0;
        try (Engine reference = Engine.open(Device.reference());
                Engine cramped = Engine.open(tested.device().isGpu() ? Device.cpu() : tested.device(), TINY_MEMORY)) {
            for (long seed = firstSeed; seed < firstSeed + count; seed++) {
                WindowExample example = new WindowExample(seed);
                Optional<String> fault = fault(tested, reference, example, seed);
                if (fault.isEmpty() && example.readsLet() && !tested.device().isGpu()) {
                    fault = fault(cramped, reference, example, seed + 1).map(text -> "in little memory, " + text);
                }
                if (fault.isPresent()) {
                    failed++;
                    report.accept("FAIL seed " + seed + ": " + fault.get() + "\n" + example);
                }
            }
        }
        return failed;
    }

    private static Optional<String> fault(Engine tested, Engine reference, WindowExample example, long seed) {
        Program whole = Program.compile(example.text(0, 1));
        // An odd stride meets every place in a block. The sample holds the first time or the last.
        long affordable = Math.max(FEWEST_TIMES, INTERPRETED_TERMS / example.termsPerTime());
        int stride = (int) Math.ceilDiv(example.times(), affordable) | 1;
        int start = seed % 2 == 0 ? 0 : (example.times() - 1) % stride;
        try (Results actual = tested.run(whole, example.bindings())) {
            Tensor sample = actual.get("m").slice(example.timeAxis(), start, example.times(), stride);
            try (Results expected =
                    reference.run(Program.compile(example.textWithBound(start, stride)), example.bindings())) {
                return difference(expected.get("m"), sample, expected.get("bound"))
                        .map(text -> text + ", among the times from position " + start + " by " + stride);
            } catch (DataException missed) {
                return Optional.of("only the reference raises: " + missed.reason());
            }
        } catch (DataException raised) {
            return Failures.difference(Failures.of(reference, whole, example.bindings()), Optional.of(raised))
                    .map(difference -> difference + "; the device's error is: " + raised.reason());
        } catch (RuntimeException | LinkageError | AssertionError thrown) {
            return Optional.of(thrown + " at "
                    + Arrays.stream(thrown.getStackTrace()).limit(4).toList());
        }
    }

    static Optional<String> difference(Tensor expected, Tensor actual, Tensor bounds) {
        if (!expected.type().isReal() || expected.type() != actual.type() || expected.size() != actual.size()) {
            return RandomFormulas.difference(expected, actual, Example.Tolerance.NONE);
        }
        double[] want = expected.toDoubleArray();
        double[] got = actual.toDoubleArray();
        double[] allowed = bounds.toDoubleArray();
        return IntStream.range(0, want.length)
                .filter(at -> !Example.Tolerance.absolute(allowed[at]).accepts(want[at], got[at], expected.type()))
                .mapToObj(
                        at -> actual + " has " + got[at] + " at " + at + ", not " + want[at] + " within " + allowed[at])
                .findFirst();
    }
}
