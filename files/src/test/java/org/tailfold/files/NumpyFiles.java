package org.tailfold.files;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The bytes of NumPy's files, made without the code under test. */
final class NumpyFiles {
    private NumpyFiles() {}

    static byte[] npy(String descr, String shape, byte[] data) {
        return npy(1, "{'descr': " + descr + ", 'fortran_order': False, 'shape': " + shape + ", }", data);
    }

    static byte[] npy(int version, String dictionary, byte[] data) {
        byte[] text = (dictionary + "\n").getBytes(UTF_8);
        ByteBuffer bytes = ByteBuffer.allocate(12 + text.length + data.length).order(LITTLE_ENDIAN);
        bytes.put("\u0093NUMPY".getBytes(ISO_8859_1)).put((byte) version).put((byte) 0);
        if (version == 1) {
            bytes.putShort((short) text.length);
        } else {
            bytes.putInt(text.length);
        }
        return written(bytes.put(text).put(data));
    }

    /** The bytes 0, 1, 2 and so on, as an array of i8. */
    static byte[] counting(String shape, int count) {
        byte[] data = new byte[count];
        for (int i = 0; i < count; i++) {
            data[i] = (byte) i;
        }
        return npy("'|i1'", shape, data);
    }

    static byte[] npz(int method, Map<String, byte[]> members) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
            for (Map.Entry<String, byte[]> member : new TreeMap<>(members).entrySet()) {
                CRC32 crc = new CRC32();
                crc.update(member.getValue());
                ZipEntry entry = new ZipEntry(member.getKey() + ".npy");
                entry.setMethod(method);
                entry.setSize(member.getValue().length);
                entry.setCrc(crc.getValue());
                zip.putNextEntry(entry);
                zip.write(member.getValue());
            }
        }
        return bytes.toByteArray();
    }

    /** An archive of one stored member, x, with every size and offset in its zip64 form. */
    static byte[] zip64(byte[] member) {
        byte[] name = "x.npy".getBytes(UTF_8);
        ByteBuffer zip = ByteBuffer.allocate(member.length + 300).order(LITTLE_ENDIAN);
        zip.putInt(0x04034b50)
                .put(new byte[14])
                .putLong(-1)
                .putInt(name.length)
                .put(name)
                .put(member);
        int directory = zip.position();
        zip.putInt(0x02014b50)
                .put(new byte[16])
                .putLong(-1)
                .putShort((short) name.length)
                .putShort((short) 28);
        zip.put(new byte[10]).putInt(-1).put(name);
        zip.putShort((short) 1)
                .putShort((short) 24)
                .putLong(member.length)
                .putLong(member.length)
                .putLong(0);
        int end = zip.position();
        zip.putInt(0x06064b50)
                .putLong(44)
                .put(new byte[12])
                .putLong(1)
                .putLong(1)
                .putLong(end - directory);
        zip.putLong(directory);
        zip.putInt(0x07064b50).putInt(0).putLong(end).putInt(1);
        return written(zip.putInt(0x06054b50).putInt(0).putInt(-1).putLong(-1).putShort((short) 0));
    }

    private static byte[] written(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.position()];
        buffer.get(0, bytes);
        return bytes;
    }
}
