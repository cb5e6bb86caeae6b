package org.tailfold.cli.batch;

import java.io.File;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Text in which {@code {name}} stands for a dataset's name. Nothing else in it is special. */
public record Template(String text) {
    static final String NAME = "{name}";

    private static final Pattern OTHER_WORD = Pattern.compile("\\{(?!name})\\s*(\\p{L}[\\w-]*)?\\s*}");

    public static boolean isIn(String text) {
        return text.contains(NAME);
    }

    /** For a source that cannot be read: a remark on another word in braces, unless a file is really so named. */
    public static String remarkOnBraces(String source) {
        Matcher word = OTHER_WORD.matcher(source);
        boolean isMeantAsName = word.find()
                && IntStream.rangeClosed(word.end(), source.length())
                        .noneMatch(end -> new File(source.substring(0, end)).exists());
        return isMeantAsName ? "; only {name} stands for a dataset's name, and " + word.group() + " is plain text" : "";
    }

    public String fill(String name) {
        return text.replace(NAME, name);
    }

    public Path path(String name) {
        return Path.of(fill(name));
    }
}
