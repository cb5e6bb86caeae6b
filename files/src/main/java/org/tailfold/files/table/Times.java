package org.tailfold.files.table;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.OptionalDouble;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** ISO 8601 times. They do not count as numbers where a table's form is told, since titles and headers hold dates too. */
final class Times {
    private static final Pattern TIME = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[T ](\\d\\d:\\d\\d(?::\\d\\d(?:[.,]\\d{1,9})?)?) ?(?:Z|UTC|([-+]\\d\\d(?::?\\d\\d)?))?)?");

    private Times() {}

    static boolean isOne(String cell) {
        return seconds(cell).isPresent();
    }

    /** Since 1970, in UTC unless it names a zone. Empty for any other text. */
    static OptionalDouble seconds(String cell) {
        Matcher parts = TIME.matcher(cell);
        if (!parts.matches()) {
            return OptionalDouble.empty();
        }
        try {
            OffsetDateTime time = OffsetDateTime.of(
                    LocalDate.parse(parts.group(1)),
                    parts.group(2) == null
                            ? LocalTime.MIDNIGHT
                            : LocalTime.parse(parts.group(2).replace(',', '.')),
                    parts.group(3) == null ? ZoneOffset.UTC : ZoneOffset.of(parts.group(3)));
            return OptionalDouble.of((double) time.toEpochSecond() + time.getNano() / 1e9);
        } catch (DateTimeException _) {
            return OptionalDouble.empty();
        }
    }
}
