package org.tailfold.cli;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Sizes such as {@code 512M} and {@code 1.5G}, in powers of 1024. */
final class ByteSize {
    private static final String PREFIXES = "KMGT";
    private static final Pattern SIZE = Pattern.compile("(\\d+(?:\\.\\d+)?)(?:([" + PREFIXES + "])I?)?B?");

    private ByteSize() {}

    static long parse(String text) {
        Matcher size = SIZE.matcher(text.toUpperCase(Locale.ROOT));
        if (size.matches()) {
            int power = size.group(2) == null ? 0 : PREFIXES.indexOf(size.group(2)) + 1;
            long bytes = (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * power);
            if (bytes > 0) {
                return bytes;
            }
        }
        throw new BadArgument("'" + text + "' is not a size of memory above 0, such as 512M or 8G");
    }
}
