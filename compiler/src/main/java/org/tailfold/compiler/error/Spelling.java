package org.tailfold.compiler.error;

import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Finds the name that a user probably meant. */
public final class Spelling {
    /** Longer names are compared by their start, which bounds the work. */
    private static final int LONGEST = 64;

    private Spelling() {}

    /** The candidate that the fewest edits reach, however many they are. Of ties, the one that starts most alike. */
    public static Optional<String> nearest(String name, Collection<String> candidates) {
        return candidates.stream()
                .min(Comparator.<String>comparingInt(candidate -> distance(name, candidate))
                        .thenComparingInt(candidate -> -Arrays.mismatch(letters(name), letters(candidate))));
    }

    /** The nearest candidate, if a slip of the hand explains the difference. */
    public static Optional<String> similar(String name, Collection<String> candidates) {
        return nearest(name, candidates).filter(candidate -> distance(name, candidate) <= (name.length() + 1) / 3);
    }

    /**
     * The one candidate that differs only in case, or by swapped neighbours, a doubled letter or a dropped one. Another
     * or a further letter often names something else: {@code median} is no {@code mean}, nor {@code cot} a {@code cos}.
     */
    public static Optional<String> mistyped(String name, Collection<String> candidates) {
        String typed = name.toLowerCase(Locale.ROOT);
        if (candidates.contains(typed)) {
            return Optional.of(typed);
        }
        List<String> meant = candidates.stream()
                .filter(candidate -> isSlip(typed, candidate))
                .toList();
        return meant.size() == 1 ? Optional.of(meant.getFirst()) : Optional.empty();
    }

    /** Digits count as meaning ({@code expm}, {@code log01}), and so does any change to a word of two letters. */
    private static boolean isSlip(String typed, String word) {
        for (int at = 0; at < word.length() && Character.isLetter(word.charAt(at)); at++) {
            String before = word.substring(0, at);
            String after = word.substring(at + 1);
            char letter = word.charAt(at);
            if (typed.equals(before + after)
                    || (at > 0 && typed.equals(before + letter + letter + after))
                    || (!after.isEmpty() && typed.equals(before + after.charAt(0) + letter + after.substring(1)))) {
                return typed.length() > 2 && word.length() > 2;
            }
        }
        return false;
    }

    /** Counts insertions, deletions, replacements and swaps of neighbours, ignoring case. */
    private static int distance(String first, String second) {
        char[] a = letters(first);
        char[] b = letters(second);
        int[][] edits = new int[a.length + 1][b.length + 1];
        for (int i = 0; i <= a.length; i++) {
            for (int j = 0; j <= b.length; j++) {
                if (i == 0 || j == 0) {
                    edits[i][j] = i + j;
                    continue;
                }
                int replaced = edits[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
                edits[i][j] = Math.min(replaced, Math.min(edits[i - 1][j], edits[i][j - 1]) + 1);
                if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                    edits[i][j] = Math.min(edits[i][j], edits[i - 2][j - 2] + 1);
                }
            }
        }
        return edits[a.length][b.length];
    }

    private static char[] letters(String name) {
        return name.substring(0, Math.min(name.length(), LONGEST))
                .toLowerCase(Locale.ROOT)
                .toCharArray();
    }
}
