package org.tailfold.agreement;

import java.util.function.Consumer;
import org.tailfold.Engine;

/** Compares a device with the reference on the examples of some seeds. */
interface SeededComparison {
    /** Reports each failure, and returns their number. */
    int compare(Engine tested, long firstSeed, int count, Consumer<String> report);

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
