package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.function.LongFunction;
import org.tailfold.ElementType;
import org.tailfold.Program;

/** An example while it is written, and the source of all its random choices. */
final class Draft {
    /** Around the widths of vectors, warps and blocks. */
    private static final List<Integer> LENGTHS =
            List.of(0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 65, 127, 129, 256, 257, 1031, 4099);

    final Random random;
    final Precision precision;

    private final List<String> statements = new ArrayList<>();
    private final Map<String, Object> bindings = new LinkedHashMap<>();
    private final Map<String, Example.Tolerance> tolerances = new LinkedHashMap<>();
    private final Map<String, Integer> namesTaken = new HashMap<>();

    Draft(long seed) {
        // Random's first values are alike for neighbouring seeds.
        random = new Random(new SplittableRandom(seed).nextLong());
        precision = pick(Precision.F32, Precision.F64);
    }

    boolean oneIn(int times) {
        return random.nextInt(times) == 0;
    }

    /** Both ends are included. */
    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SafeVarargs
    final <T> T pick(T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    int length(long least, long most) {
        return pick(LENGTHS.stream()
                .filter(length -> length >= least && length <= most)
                .toList());
    }

    String name(String stem) {
        return stem + namesTaken.merge(stem, 1, Integer::sum);
    }

    String scalar(String stem, Object value) {
        String name = name(stem);
        bindings.put(name, value);
        return name;
    }

    /** The values are asked for in row-major order. */
    String array(String stem, ElementType type, LongFunction<Number> values, long... shape) {
        return scalar(stem, Views.scattered(this, type, shape, values));
    }

    Map<String, Object> bindings() {
        return bindings;
    }

    void statement(String text) {
        statements.add(text);
    }

    void output(String name, String rest, Example.Tolerance tolerance) {
        statement(name + rest);
        tolerances.put(name, tolerance);
    }

    /** Leaves out the bindings that the formula came not to use. */
    Example example() {
        String text = String.join("\n", statements);
        bindings.keySet().retainAll(Program.compile(text).inputs());
        return new Example(text, bindings, tolerances);
    }
}
