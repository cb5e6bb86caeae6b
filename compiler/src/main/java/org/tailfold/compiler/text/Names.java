package org.tailfold.compiler.text;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Turns the user's names into identifiers. Each ends in an underscore and a number or nothing, as no word of C does. */
final class Names {
    private static final int LONGEST = 24;

    private final Map<Object, String> given = new HashMap<>();
    private final Map<String, String> stems = new HashMap<>();
    private final Map<String, Integer> counts = new HashMap<>();

    String of(Object thing, String wish) {
        return given.computeIfAbsent(thing, _ -> fresh(wish));
    }

    String fresh(String wish) {
        String stem = stems.computeIfAbsent(wish, Names::stem);
        int earlier = counts.merge(stem, 1, Integer::sum) - 1;
        return stem + "_" + (earlier == 0 ? "" : earlier);
    }

    static String stem(String wish) {
        String plain = wish.replaceAll("[^A-Za-z0-9]+", "_").replaceAll("^[_0-9]+", "");
        // In capitals, a name could be one of the compiler's macros, such as M_PI_2.
        String safe = plain.matches("[A-Z]+_.*") ? plain.toLowerCase(Locale.ROOT) : plain;
        return safe.isEmpty()
                ? "v"
                : safe.substring(0, Math.min(safe.length(), LONGEST)).replaceAll("_$", "");
    }
}
