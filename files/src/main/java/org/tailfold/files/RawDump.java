package org.tailfold.files;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tailfold.ElementType;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.StoredArray;

/** Bare elements in the machine's byte order, whose type and shape the user gives: {@code f32(5000,160000,F)}. */
final class RawDump {
    private static final Pattern DESCRIPTION = Pattern.compile("(bool|[iu]8|[iuf](?:16|32|64)|c64|c128)\\((.*)\\)");
    private static final Pattern LENGTH = Pattern.compile("\\d{1,18}");
    /** A Fortran program's sequential write puts the record's size before it and after it. */
    private static final int RECORD_MARKER = Integer.BYTES;

    private RawDump() {}

    static boolean isDescribedBy(String name) {
        return DESCRIPTION.matcher(name).matches();
    }

    static StoredArray array(String description, MemorySegment file, FileMemory memory) throws FormatException {
        ArrayEncoding encoding = encoding(description);
        long bytes = encoding.bytes();
        if (file.byteSize() == bytes) {
            return encoding.stored("", file, memory);
        }
        if (file.byteSize() - 2 * RECORD_MARKER == bytes
                && file.get(ValueLayout.JAVA_INT_UNALIGNED, 0) == bytes
                && file.get(ValueLayout.JAVA_INT_UNALIGNED, RECORD_MARKER + bytes) == bytes) {
            return encoding.stored("", file.asSlice(RECORD_MARKER), memory);
        }
        throw new FormatException(description + " takes " + (bytes == Long.MAX_VALUE ? "over " : "") + bytes
                + " bytes, but the file has " + file.byteSize() + ": "
                + (file.byteSize() < bytes ? "it is truncated, or " : "") + "the type or the shape is wrong");
    }

    private static ArrayEncoding encoding(String description) throws FormatException {
        Matcher parts = DESCRIPTION.matcher(description);
        if (!parts.matches()) {
            throw new IllegalArgumentException(description);
        }
        List<String> items = new ArrayList<>(
                Arrays.stream(parts.group(2).split(",", -1)).map(String::strip).toList());
        String last = items.getLast();
        if (List.of("F", "C", "").contains(last)) {
            items.removeLast();
        }
        if (!items.stream().allMatch(item -> LENGTH.matcher(item).matches())) {
            throw new FormatException(
                    description + " is not a type and a shape, such as f32(5000,160000) or f32(5000,160000,F)");
        }
        ElementType type = ElementType.valueOf(parts.group(1).toUpperCase(Locale.ROOT));
        return new ArrayEncoding(
                type, ByteOrder.nativeOrder(), items.stream().map(Long::valueOf).toList(), last.equals("F"));
    }
}
