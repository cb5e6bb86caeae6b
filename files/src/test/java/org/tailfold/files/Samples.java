package org.tailfold.files;

import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.zip.DeflaterOutputStream;

/** The bytes of MATLAB, EDF and WAV files, made without the code under test. Values are given in hex. */
final class Samples {
    private Samples() {}

    /** One variable, x. */
    static byte[] mat4(ByteOrder order, int code, int rows, int columns, String values) {
        ByteBuffer file = buffer(order).putInt(code).putInt(rows).putInt(columns);
        return written(file.putInt(0).putInt(2).put(ascii("x\0")).put(hex(values)));
    }

    /** One variable, x, of a class whose values are stored as a type, both by their codes. */
    static byte[] mat5(ByteOrder order, boolean deflated, int classCode, int typeCode, int columns, String values)
            throws IOException {
        return mat5(order, deflated, classCode, columns, part(order, typeCode, values));
    }

    /** As {@link #mat5}, with real parts stored as int16 and imaginary parts as uint8. */
    static byte[] complexMat5(ByteOrder order, boolean deflated, int classCode, String real, String imag)
            throws IOException {
        byte[] parts = written(buffer(order).put(part(order, 3, real)).put(part(order, 2, imag)));
        return mat5(order, deflated, 0x800 | classCode, hex(imag).length, parts);
    }

    private static byte[] part(ByteOrder order, int typeCode, String values) {
        byte[] data = hex(values);
        return written(
                buffer(order).putInt(typeCode).putInt(data.length).put(Arrays.copyOf(data, (data.length + 7) / 8 * 8)));
    }

    private static byte[] mat5(ByteOrder order, boolean deflated, int classCode, int columns, byte[] parts)
            throws IOException {
        ByteBuffer matrix = buffer(order).putInt(14).putInt(40 + parts.length);
        matrix.putInt(6).putInt(8).putInt(classCode).putInt(0);
        matrix.putInt(5).putInt(8).putInt(1).putInt(columns);
        matrix.putInt((1 << 16) | 1).put(ascii("x\0\0\0"));
        matrix.put(parts);

        ByteBuffer file = buffer(order).put(ascii("%-124s".formatted("MATLAB 5.0 MAT-file")));
        file.putShort((short) 0x100).putShort((short) (('M' << 8) | 'I'));
        if (!deflated) {
            return written(file.put(written(matrix)));
        }
        ByteArrayOutputStream stream = new ByteArrayOutputStream();
        try (DeflaterOutputStream out = new DeflaterOutputStream(stream)) {
            out.write(written(matrix));
        }
        return written(file.putInt(15).putInt(stream.size()).put(stream.toByteArray()));
    }

    /** The container is RIFF, RIFX or RF64. A chunk of odd size comes before the samples. */
    static byte[] wav(String container, int coding, int channels, int sampleBytes, String samples) {
        byte[] data = hex(samples);
        boolean isLong = container.equals("RF64");
        ByteBuffer file = buffer(container.equals("RIFX") ? BIG_ENDIAN : LITTLE_ENDIAN);
        file.put(ascii(container)).putInt(isLong ? -1 : 46 + data.length).put(ascii("WAVE"));
        if (isLong) {
            file.put(ascii("ds64")).putInt(28).putLong(0).putLong(data.length).put(new byte[12]);
        }
        file.put(ascii("fmt ")).putInt(16).putShort((short) coding).putShort((short) channels);
        file.putInt(8000).putInt(8000 * channels * sampleBytes);
        file.putShort((short) (channels * sampleBytes)).putShort((short) (8 * sampleBytes));
        file.put(ascii("note")).putInt(1).put(new byte[2]);
        return written(file.put(ascii("data")).putInt(isLong ? -1 : data.length).put(data));
    }

    /** A signal is its label, a colon and its samples in a record of one second. A physical value is 10 and half the stored one. */
    static byte[] edf(String version, String kind, int records, List<String> signals, String samples) {
        int count = signals.size();
        StringBuilder header = new StringBuilder("%-8s%160s01.02.2603.04.05%-8d%-44s%-8d%-8d%-4d"
                .formatted(version, "", 256 * (count + 1), kind, records, 1, count));
        signals.forEach(signal -> header.append("%-16s".formatted(signal.split(":", -1)[0])));
        header.repeat(" ", 88 * count);
        List.of("-40", "60.0", "-100", "100").forEach(limit -> header.repeat("%-8s".formatted(limit), count));
        header.repeat(" ", 80 * count);
        signals.forEach(signal -> header.append("%-8s".formatted(signal.split(":", -1)[1])));
        header.repeat(" ", 32 * count);
        return written(buffer(LITTLE_ENDIAN)
                .put(header.toString().getBytes(ISO_8859_1))
                .put(hex(samples)));
    }

    /** Its records start at 0, 1 and 7 seconds. */
    static byte[] pausedEdf() {
        return edf("0", "EDF+D", 3, List.of("a:1", "EDF Annotations:2"), "0200 2b301414 0400 2b311414 0600 2b371414");
    }

    static byte[] hex(String digits) {
        return HexFormat.of().parseHex(digits.replace(" ", ""));
    }

    private static byte[] ascii(String text) {
        return text.getBytes(US_ASCII);
    }

    private static ByteBuffer buffer(ByteOrder order) {
        return ByteBuffer.allocate(1000).order(order);
    }

    private static byte[] written(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.position()];
        buffer.get(0, bytes);
        return bytes;
    }
}
