package org.tailfold.files.wav;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import org.tailfold.ElementType;
import org.tailfold.files.format.ArrayEncoding;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.StoredArray;

/** A recording as [frames, channels]. The JDK's reader knows neither RF64 nor where the samples lie. */
public final class Wav implements InputFormat {
    private static final int FILE_HEADER = 12;
    private static final int CHUNK_HEADER = 8;
    private static final int SHORTEST_FORMAT = 16;
    private static final int EXTENDED_FORMAT = 40;
    private static final int PCM = 1;
    private static final int FLOAT = 3;
    private static final int EXTENSIBLE = 0xfffe;

    @Override
    public List<String> extensions() {
        return List.of(".wav");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.WAV, Content.UNKNOWN);
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws FormatException {
        if (file.byteSize() >= FILE_HEADER && Content.of(file) != Content.WAV) {
            throw new FormatException("it is not a WAV file: it has no RIFF header");
        }
        ByteOrder order = Content.text(file, 0, 4).equals("RIFX") ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        ByteBuffer format = null;
        long longDataSize = -1;
        for (long at = FILE_HEADER; at + CHUNK_HEADER <= file.byteSize(); ) {
            String id = Content.text(file, at, 4);
            long size = Integer.toUnsignedLong(file.get(ValueLayout.JAVA_INT_UNALIGNED.withOrder(order), at + 4));
            MemorySegment rest = file.asSlice(at + CHUNK_HEADER);
            if (id.equals("data")) {
                if (format == null) {
                    throw new FormatException("it is damaged: no valid fmt chunk comes before the samples");
                }
                int frameBytes = Short.toUnsignedInt(format.getShort(12));
                long bytes = new DataChunk(rest, order, frameBytes).size(size, longDataSize);
                return List.of(samples(format, rest.asSlice(0, bytes), memory));
            }
            if (size > rest.byteSize()) {
                break;
            }
            if (id.equals("fmt ") && size >= SHORTEST_FORMAT) {
                format = rest.asSlice(0, Math.min(size, EXTENDED_FORMAT))
                        .asByteBuffer()
                        .order(order);
            } else if (id.equals("ds64") && size >= 2 * Long.BYTES) {
                longDataSize = rest.get(ValueLayout.JAVA_LONG_UNALIGNED.withOrder(order), Long.BYTES);
            }
            at += CHUNK_HEADER + size + size % 2;
        }
        throw new FormatException("it is truncated: it ends before its samples start");
    }

    private static StoredArray samples(ByteBuffer format, MemorySegment data, FileMemory memory)
            throws FormatException {
        int coding = Short.toUnsignedInt(format.getShort(0));
        int channels = Short.toUnsignedInt(format.getShort(2));
        int frameBytes = Short.toUnsignedInt(format.getShort(12));
        int bits = Short.toUnsignedInt(format.getShort(14));
        boolean isExtensible = coding == EXTENSIBLE && format.limit() == EXTENDED_FORMAT;
        if (isExtensible) {
            coding = format.getInt(24);
        }
        if (coding != PCM && coding != FLOAT) {
            return StoredArray.refused(
                    "",
                    FormatException.notRead(
                            "its samples are compressed (" + codingName(coding) + "); only PCM and float are read"));
        }
        int width = channels == 0 ? 0 : frameBytes / channels;
        if (width == 0 || width * channels != frameBytes || Math.ceilDiv(bits, Byte.SIZE) > width) {
            throw new FormatException("its header is damaged: " + channels + " channels of " + bits
                    + " bits do not make a frame of " + frameBytes + " bytes");
        }
        if (data.byteSize() % frameBytes != 0) {
            throw new FormatException("it is truncated: its last frame is not whole");
        }
        // Only the extensible format says that they lie at the top. ALSA's S24_LE has them at the bottom.
        if (!isExtensible && bits > 0 && Math.ceilDiv(bits, Byte.SIZE) < width) {
            return StoredArray.refused(
                    "",
                    FormatException.notRead("its samples have " + bits + " bits in " + width + " bytes, and programs"
                            + " differ on which bytes hold them; save it with samples that fill their bytes, such as"
                            + " ALSA's S24_3LE or S32_LE"));
        }
        List<Long> shape = List.of(data.byteSize() / frameBytes, (long) channels);
        if (coding == PCM && width <= Long.BYTES) {
            return new PcmSamples(data, width, format.order(), shape, memory);
        }
        if (coding == FLOAT && (width == Float.BYTES || width == Double.BYTES)) {
            ElementType type = width == Float.BYTES ? ElementType.F32 : ElementType.F64;
            return new ArrayEncoding(type, format.order(), shape, false).stored("", data, memory);
        }
        return StoredArray.refused("", FormatException.notRead("samples of " + width + " bytes are not read"));
    }

    private static String codingName(int coding) {
        return switch (coding) {
            case 2, 0x11 -> "ADPCM";
            case 6 -> "A-law";
            case 7 -> "µ-law";
            case 0x50, 0x55 -> "MPEG";
            default -> "format " + coding;
        };
    }
}
