package org.tailfold.files.matlab;

import org.jspecify.annotations.Nullable;
import org.tailfold.files.format.FormatException;

/**
 * What a walk through structs and cells looks for.
 *
 * @param wanted a path such as {@code trials.3.x}, or null for every one
 */
record Search(@Nullable String wanted) {
    static final Search ALL = new Search(null);

    private static final int DEEPEST = 100;

    boolean enters(String path) {
        return wanted == null || (wanted + ".").startsWith(path + ".");
    }

    /** What precedes the fields' names in one of so many structs. A lone one needs no number, but may have it. */
    String prefix(String path, long element, long count) {
        String numbered = path + "." + element + ".";
        return count > 1 || (wanted != null && wanted.startsWith(numbered)) ? numbered : path + ".";
    }

    static void checkDepth(int depth) throws FormatException {
        if (depth > DEEPEST) {
            throw FormatException.notRead("its structs and cells are nested more than " + DEEPEST + " deep");
        }
    }
}
