package org.tailfold.files.numpy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;

/**
 * What precedes an array's data: a magic string, a version, a length, and a Python dictionary of that length.
 *
 * @param encoding for records, that of their bytes
 */
record NpyHeader(NpyType type, ArrayEncoding encoding, long bytes) {
    private static final byte[] MAGIC = "\u0093NUMPY".getBytes(ISO_8859_1);
    private static final int VERSION_BYTES = 2;
    private static final int DATA_ALIGNMENT = 64;
    private static final int LONGEST_DICTIONARY = 1 << 24;

    private static final Pattern DESCR = entry("descr", "");
    private static final Pattern FORTRAN_ORDER = entry("fortran_order", "(True|False)");
    private static final Pattern SHAPE = entry("shape", "\\(([^)]*)\\)");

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
        String dictionary = new String(readFully(in, length), version == 3 ? UTF_8 : ISO_8859_1);
        NpyType type =
                new DescrParser(dictionary, find(DESCR, dictionary, "descr").end()).type(0);
        List<Long> shape = shape(find(SHAPE, dictionary, "shape").group(1));
        boolean columnMajor =
                find(FORTRAN_ORDER, dictionary, "fortran_order").group(1).equals("True");
        ArrayEncoding encoding = type instanceof NpyType.Code code
                ? code.encoding(shape, columnMajor)
                : ArrayEncoding.ofRecords(shape, type.bytes(), columnMajor);
        return new NpyHeader(type, encoding, MAGIC.length + VERSION_BYTES + lengthBytes + length);
    }

    /** The array as it is stored, or if that is the bytes of records, their fields. */
    List<StoredArray> arrays(StoredArray stored, FileMemory memory) throws IOException {
        if (!(type instanceof NpyType.Fields fields)) {
            return List.of(stored);
        }
        String name = stored.name();
        List<StoredArray> arrays = fields.in(
                name.isEmpty() ? "" : name + ".", encoding.columnMajor() ? withBytesLast(stored) : stored, 0, memory);
        if (!name.isEmpty() && !arrays.isEmpty()) {
            return arrays;
        }
        String example = arrays.isEmpty() ? "" : ", as in :" + arrays.getFirst().name();
        StoredArray whole = StoredArray.refused(
                name, FormatException.notRead("the array holds record data; name a field" + example));
        return Stream.concat(Stream.of(whole), arrays.stream()).toList();
    }

    private StoredArray withBytesLast(StoredArray stored) {
        List<Long> shape = encoding.shape();
        List<Long> turned = ArrayEncoding.ofRecords(shape.subList(1, shape.size()), shape.getFirst(), false)
                .shape();
        return StoredArray.of(stored.name(), ElementType.U8, turned, () -> {
            Tensor bytes = stored.read(Span.whole(shape));
            long[] strides = Arrays.copyOfRange(bytes.strides(), 1, shape.size() + 1);
            strides[shape.size() - 1] = 1;
            return Tensor.strided(
                    bytes.segment(),
                    ElementType.U8,
                    turned.stream().mapToLong(Long::longValue).toArray(),
                    strides,
                    bytes.offset());
        });
    }

    /** The header of a row-major array in the machine's byte order. */
    static byte[] encode(ElementType type, List<Long> shape) {
        String order = type.bytes() == 1 ? "|" : ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN) ? ">" : "<";
        String lengths = shape.stream().map(String::valueOf).collect(Collectors.joining(", "));
        String dictionary = "{'descr': '" + order + NpyType.CODES.get(type) + "', 'fortran_order': False, 'shape': ("
                + lengths + (shape.size() == 1 ? "," : "") + "), }";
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

    /** Python 2 wrote an L after each length. */
    static List<Long> shape(String tuple) throws FormatException {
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

    static FormatException damaged(String part) {
        return new FormatException("its header is damaged: it has no valid " + part);
    }
}
