package org.tailfold.files.parquet;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Parquet has no type for a duration. pandas, polars and R store it as bare integers, and its unit in the footer's
 * ARROW:schema: a FlatBuffer of Arrow's Message.fbs and Schema.fbs, whose slots these constants are.
 */
final class ArrowSchema {
    private static final int MESSAGE_HEADER = 2;
    private static final int SCHEMA_FIELDS = 1;
    private static final int FIELD_NAME = 0;
    private static final int FIELD_KIND = 2;
    private static final int FIELD_TYPE = 3;
    private static final int FIELD_CHILDREN = 5;
    private static final int DURATION_UNIT = 0;

    private static final byte DURATION = 18;
    private static final int DEFAULT_UNIT = 1;
    private static final List<Long> TICKS = List.of(1L, 1000L, 1_000_000L, 1_000_000_000L);

    private final ByteBuffer bytes;
    private final Set<Integer> seen = new HashSet<>();
    private final Map<List<String>, Long> durations = new HashMap<>();

    private ArrowSchema(byte[] message) {
        this.bytes = ByteBuffer.wrap(message).order(LITTLE_ENDIAN);
    }

    /** The ticks in a second, by the column's path. */
    static Map<List<String>, Long> durations(Map<String, String> metadata) throws IOException {
        String text = metadata.get("ARROW:schema");
        if (text == null) {
            return Map.of();
        }
        ArrowSchema arrow = new ArrowSchema(Base64.getMimeDecoder().decode(text));
        // The length comes first, and since Arrow 0.15 a marker before it.
        int message = arrow.follow(arrow.bytes.getInt(0) == -1 ? 2 * Integer.BYTES : Integer.BYTES);
        int schema = arrow.follow(arrow.slot(message, MESSAGE_HEADER));
        arrow.fields(arrow.slot(schema, SCHEMA_FIELDS), List.of());
        return arrow.durations;
    }

    private void fields(int slot, List<String> parent) throws IOException {
        if (slot < 0) {
            return;
        }
        int vector = follow(slot);
        for (int i = 1; i <= bytes.getInt(vector); i++) {
            int field = follow(vector + i * Integer.BYTES);
            Parsing.require(seen.add(field));
            List<String> path = new ArrayList<>(parent);
            path.add(text(slot(field, FIELD_NAME)));
            if (bytes.get(slot(field, FIELD_KIND)) == DURATION) {
                int unit = slot(follow(slot(field, FIELD_TYPE)), DURATION_UNIT);
                durations.put(path, TICKS.get(unit < 0 ? DEFAULT_UNIT : bytes.getShort(unit)));
            }
            fields(slot(field, FIELD_CHILDREN), path);
        }
    }

    private String text(int slot) {
        return slot < 0
                ? ""
                : new String(bytes.array(), follow(slot) + Integer.BYTES, bytes.getInt(follow(slot)), UTF_8);
    }

    /** Where a table's member lies, or -1 if it is left out. */
    private int slot(int table, int number) {
        int vtable = table - bytes.getInt(table);
        int entry = (2 + number) * Short.BYTES;
        int offset = entry < bytes.getChar(vtable) ? bytes.getChar(vtable + entry) : 0;
        return offset == 0 ? -1 : table + offset;
    }

    private int follow(int slot) {
        return slot + bytes.getInt(slot);
    }
}
