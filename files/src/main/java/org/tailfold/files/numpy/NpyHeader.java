package org.tailfold.files.numpy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.tailfold.ElementType;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FormatException;

/** What precedes an array's data: a magic string, a version, a length, and a Python dictionary of that length. */
record NpyHeader(ArrayEncoding encoding, long bytes) {
    private static final byte[] MAGIC = "\u0093NUMPY".getBytes(ISO_8859_1);
    private static final int VERSION_BYTES = 2;
    private static final int DATA_ALIGNMENT = 64;
    private static final int LONGEST_DICTIONARY = 1 << 24;

    private static final Pattern DESCR = entry("descr", "(?:[\\[(]|['\"]([<>|=]?)([^'\"]+)['\"])");
    private static final Pattern FORTRAN_ORDER = entry("fortran_order", "(True|False)");
    private static final Pattern SHAPE = entry("shape", "\\(([^)]*)\\)");

    private static final Map<ElementType, String> CODES = Map.ofEntries(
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

    /** Leaves the stream at the data. */
    static NpyHeader read(InputStream in) throws IOException {
        byte[] magic = in.readNBytes(MAGIC.length);
        if (!Arrays.equals(magic, 0, magic.length, MAGIC, 0, magic.length)) {
            throw new FormatException("it is not in NumPy's .npy format");
        }
        int version = readFully(in, VERSION_BYTES)[0];
        if (version < 1 || version > 3) {
            throw new FormatException("it is in version " + version + " of the .npy format; 1 to 3 are read");
        }
        int lengthBytes = version == 1 ? Short.BYTES : Integer.BYTES;
        int length = ByteBuffer.wrap(Arrays.copyOf(readFully(in, lengthBytes), Integer.BYTES))
                .order(ByteOrder.LITTLE_ENDIAN)
                .getInt();
        if (length < 0 || length > LONGEST_DICTIONARY) {
            throw damaged("length");
        }
        // Version 3 is UTF-8, but only in the names of records' fields, which are refused.
        String dictionary = new String(readFully(in, length), ISO_8859_1);
        return new NpyHeader(parse(dictionary), MAGIC.length + VERSION_BYTES + lengthBytes + length);
    }

    /** The header of a row-major array in the machine's byte order. */
    static byte[] encode(ElementType type, List<Long> shape) {
        String order = type.bytes() == 1 ? "|" : ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? ">" : "<";
        String lengths = shape.stream().map(String::valueOf).collect(Collectors.joining(", "));
        String dictionary = "{'descr': '" + order + CODES.get(type) + "', 'fortran_order': False, 'shape': (" + lengths
                + (shape.size() == 1 ? "," : "") + "), }";
        int preamble = MAGIC.length + VERSION_BYTES + Short.BYTES;
        String padded =
                dictionary + " ".repeat(Math.floorMod(-(preamble + dictionary.length() + 1), DATA_ALIGNMENT)) + "\n";
        return ByteBuffer.allocate(preamble + padded.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .put(MAGIC)
                .put(new byte[] {1, 0})
                .putShort((short) padded.length())
                .put(padded.getBytes(ISO_8859_1))
                .array();
    }

    private static ArrayEncoding parse(String dictionary) throws FormatException {
        Matcher descr = find(DESCR, dictionary, "descr");
        if (descr.group(2) == null) {
            throw FormatException.unsupported("record (structured)");
        }
        ByteOrder order = switch (descr.group(1)) {
            case "<" -> ByteOrder.LITTLE_ENDIAN;
            case ">" -> ByteOrder.BIG_ENDIAN;
            default -> ByteOrder.nativeOrder();
        };
        return new ArrayEncoding(
                type(descr.group(2)),
                order,
                shape(find(SHAPE, dictionary, "shape").group(1)),
                find(FORTRAN_ORDER, dictionary, "fortran_order").group(1).equals("True"));
    }

    private static ElementType type(String code) throws FormatException {
        for (Map.Entry<ElementType, String> known : CODES.entrySet()) {
            if (known.getValue().equals(code)) {
                return known.getKey();
            }
        }
        throw FormatException.unsupported(
                switch (code.charAt(0)) {
                    case 'S', 'U', 'a' -> "text (string)";
                    case 'O' -> "pickled Python object";
                    case 'V' -> "record (void)";
                    case 'M' -> "datetime";
                    case 'm' -> "timedelta";
                    case 'f', 'c' -> "extended-precision (long double)";
                    default -> "'" + code + "'";
                });
    }

    /** Python 2 wrote an L after each length. */
    private static List<Long> shape(String tuple) throws FormatException {
        try {
            List<Long> shape = tuple.isBlank()
                    ? List.of()
                    : Arrays.stream(tuple.strip().split(","))
                            .map(length -> Long.valueOf(length.replace("L", "").strip()))
                            .toList();
            if (shape.stream().anyMatch(length -> length < 0)) {
                throw damaged("shape");
            }
            return shape;
        } catch (NumberFormatException notALength) {
            throw damaged("shape");
        }
    }

    private static Pattern entry(String key, String value) {
        return Pattern.compile("['\"]" + key + "['\"]\\s*:\\s*" + value);
    }

    private static Matcher find(Pattern entry, String dictionary, String key) throws FormatException {
        Matcher matcher = entry.matcher(dictionary);
        if (!matcher.find()) {
            throw damaged(key);
        }
        return matcher;
    }

    private static byte[] readFully(InputStream in, int count) throws IOException {
        byte[] bytes = in.readNBytes(count);
        if (bytes.length < count) {
            throw new FormatException("it is truncated: it ends before its header does");
        }
        return bytes;
    }

    private static FormatException damaged(String part) {
        return new FormatException("its header is damaged: it has no valid " + part);
    }
}
