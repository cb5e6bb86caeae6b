package org.tailfold.files.numpy;

import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tailfold.ElementType;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.RecordField;
import org.tailfold.files.format.StoredArray;

/** NumPy's description of an element: a code such as {@code <f4}, or a list of fields. */
sealed interface NpyType {
    Map<ElementType, String> CODES = Map.ofEntries(
            Map.entry(ElementType.BOOL, "b1"),
            Map.entry(ElementType.I8, "i1"),
            Map.entry(ElementType.U8, "u1"),
            Map.entry(ElementType.I16, "i2"),
            Map.entry(ElementType.U16, "u2"),
            Map.entry(ElementType.I32, "i4"),
            Map.entry(ElementType.U32, "u4"),
            Map.entry(ElementType.I64, "i8"),
            Map.entry(ElementType.U64, "u8"),
            Map.entry(ElementType.F16, "f2"),
            Map.entry(ElementType.F32, "f4"),
            Map.entry(ElementType.F64, "f8"),
            Map.entry(ElementType.C64, "c8"),
            Map.entry(ElementType.C128, "c16"));

    long bytes() throws FormatException;

    record Code(String text) implements NpyType {
        private static final Pattern SIZE = Pattern.compile("[<>|=]?([^O])(\\d{1,9})(\\[.*])?");

        @Override
        public long bytes() throws FormatException {
            Matcher size = SIZE.matcher(text);
            if (!size.matches()) {
                throw refusal();
            }
            return Long.parseLong(size.group(2)) * (size.group(1).equals("U") ? Integer.BYTES : 1);
        }

        ArrayEncoding encoding(List<Long> shape, boolean columnMajor) throws FormatException {
            ByteOrder order = text.startsWith("<")
                    ? ByteOrder.LITTLE_ENDIAN
                    : text.startsWith(">") ? ByteOrder.BIG_ENDIAN : ByteOrder.nativeOrder();
            for (Map.Entry<ElementType, String> known : CODES.entrySet()) {
                if (known.getValue().equals(kind())) {
                    return new ArrayEncoding(known.getKey(), order, shape, columnMajor);
                }
            }
            throw refusal();
        }

        private String kind() {
            return text.replaceFirst("^[<>|=]", "");
        }

        private FormatException refusal() {
            return FormatException.unsupported(
                    switch ((kind() + " ").charAt(0)) {
                        case 'S', 'U', 'a' -> "text (string)";
                        case 'O' -> "pickled Python object";
                        case 'V' -> "record (void)";
                        case 'M' -> "datetime";
                        case 'm' -> "timedelta";
                        case 'f', 'c' -> "extended-precision (long double)";
                        default -> "'" + kind() + "'";
                    });
        }
    }

    /** One with no name is padding. */
    record Field(String name, NpyType type, List<Long> shape) {
        long bytes() throws FormatException {
            return ArrayEncoding.ofRecords(shape, type.bytes(), false).bytes();
        }
    }

    record Fields(List<Field> fields, long bytes) implements NpyType {
        static Fields of(List<Field> fields) throws FormatException {
            long bytes = 0;
            for (Field field : fields) {
                if (field.bytes() > Integer.MAX_VALUE - bytes) {
                    throw NpyHeader.damaged("size of a record");
                }
                bytes += field.bytes();
            }
            return new Fields(fields, bytes);
        }

        /** Each field, and each of a field's own, as a part of these records that starts at an offset. */
        List<StoredArray> in(String prefix, StoredArray records, long start, FileMemory memory) throws FormatException {
            List<StoredArray> arrays = new ArrayList<>();
            long offset = start;
            for (Field field : fields) {
                String name = prefix + field.name;
                try {
                    switch (field.type) {
                        case Code _ when field.name.isEmpty() -> {}
                        case Code code ->
                            arrays.add(
                                    new RecordField(name, records, offset, code.encoding(field.shape, false), memory));
                        case Fields inner
                        when field.shape.isEmpty() -> arrays.addAll(inner.in(name + ".", records, offset, memory));
                        case Fields _ -> throw FormatException.unsupported("record (an array of them in each record)");
                    }
                } catch (FormatException refusal) {
                    arrays.add(StoredArray.refused(name, refusal));
                }
                offset += field.bytes();
            }
            return arrays;
        }
    }
}
