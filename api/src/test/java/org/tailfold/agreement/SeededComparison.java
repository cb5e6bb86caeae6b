package org.tailfold.agreement;

import java.util.Arrays;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.tailfold.Engine;

/** Compares a device with the reference on the examples of some seeds. */
interface SeededComparison {
    /** Reports each failure, and returns their number. */
    int compare(Engine tested, long firstSeed, int count, Consumer<String> report);

    /** Looks for a fault in each seed's example. Throwing is one too. */
    static <T> int failures(
            long firstSeed,
            int count,
            LongFunction<T> examples,
            Function<T, Optional<String>> faults,
            Consumer<String> report) {
        int failed = 0;
        for (long seed = firstSeed; seed < firstSeed + count; seed++) {
            T example = examples.apply(seed);
            Optional<String> fault;
            try {
                fault = faults.apply(example);
            } catch (RuntimeException | AssertionError | LinkageError thrown) {
                fault = Optional.of(thrown + " at "
                        + Arrays.stream(thrown.getStackTrace()).limit(6).toList());
            }
            if (fault.isPresent()) {
                failed++;
                report.accept("FAIL seed " + seed + ": " + fault.get() + "\n" + example);
            }
        }
        return failed;
    }

    static void runAndExit(String command, SeededComparison comparison, String[] arguments) {
        if (arguments.length != 3) {
            System.err.println("usage: " + command + " DEVICE FIRST_SEED COUNT");
            System.exit(2);
        }
        int count = Integer.parseInt(arguments[2]);
        int failed;
        try (Engine engine = Setup.parse(arguments[0]).openForGood()) {
            failed = comparison.compare(engine, Long.parseLong(arguments[1]), count, System.out::println);
        }
        System.out.println((count - failed) + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }
}
