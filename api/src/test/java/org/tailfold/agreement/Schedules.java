package org.tailfold.agreement;

import java.util.Arrays;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Matches the schedules in a plan's explanation. {@code "i: grid / k: serial, threads 32"} asks for a split of i with a part
 * on the grid, followed by one of k with those parts in that order. Other parts may lie between, and sizes may be left out.
 */
final class Schedules {
    private static final Pattern SPLIT = Pattern.compile("(?m)^ {4}(?:.* )?(\\S+): (.*)$");

    private Schedules() {}

    static boolean isSchedule(String expected) {
        return expected.matches("\\w+: (grid|threads|lanes|registers|serial|staged|unrolled).*");
    }

    static boolean has(String explanation, String expected) {
        List<String> wanted = List.of(expected.split(" / ", -1));
        return Arrays.stream(explanation.split("\nKernel ", -1)).anyMatch(kernel -> {
            List<MatchResult> splits = SPLIT.matcher(kernel).results().toList();
            return IntStream.rangeClosed(0, splits.size() - wanted.size())
                    .anyMatch(first -> IntStream.range(0, wanted.size())
                            .allMatch(at -> matches(splits.get(first + at), wanted.get(at))));
        });
    }

    private static boolean matches(MatchResult split, String wanted) {
        List<String> words = List.of(wanted.split("[:,] ", -1));
        String parts = String.join("\\b.*\\b", words.subList(1, words.size()));
        return split.group(1).equals(words.getFirst()) && split.group(2).matches(".*\\b" + parts + "\\b.*");
    }
}
