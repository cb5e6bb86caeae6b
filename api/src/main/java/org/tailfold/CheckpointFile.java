package org.tailfold;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.OverlappingFileLockException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.zip.CRC32C;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.error.Problem;

/**
 * A journal on disk: a header, and then records that are only ever appended. Each has a checksum, and the first that
 * fails ends the file. The format is in docs/checkpoints.md.
 */
final class CheckpointFile implements Journal, AutoCloseable {
    private static final byte[] MAGIC = "Tailfold checkpoint\n".getBytes(StandardCharsets.US_ASCII);
    private static final int VERSION = 2;

    /** The same format, from releases whose {@code rand} and {@code randn} gave other values. */
    private static final int VERSION_OF_OTHER_RANDOM_NUMBERS = 1;

    private static final int LENGTHS_BYTES = 2 * Integer.BYTES;
    private static final int LARGEST_RECORD = 1 << 28;

    /** A kill loses nothing that was written; this bounds what a power cut loses. */
    private static final long NANOS_BETWEEN_SYNCS = 2_000_000_000;

    private record Place(long position, int length) {}

    private final Path path;

    /** Not a channel, which an interrupt would close. */
    private final RandomAccessFile file;

    private final Map<String, Place> places = new HashMap<>();
    private long end;
    private long lastSync = System.nanoTime();

    private CheckpointFile(Path path, RandomAccessFile file) {
        this.path = path;
        this.file = file;
    }

    static CheckpointFile open(Path path, Fingerprint run) {
        CheckpointFile checkpoint;
        try {
            checkpoint = new CheckpointFile(path, new RandomAccessFile(path.toFile(), "rw"));
        } catch (IOException failure) {
            throw refusal(path, failure);
        }
        try {
            checkpoint.lock();
            checkpoint.readHeader(run);
            checkpoint.readRecords();
            return checkpoint;
        } catch (IOException failure) {
            checkpoint.close();
            throw refusal(path, failure);
        }
    }

    private void lock() throws IOException {
        try {
            if (file.getChannel().tryLock() == null) {
                throw new IOException("another process is using it");
            }
        } catch (OverlappingFileLockException own) {
            throw new IOException("another run is using it", own);
        }
    }

    private void readHeader(Fingerprint run) throws IOException {
        String remedy = "; delete it or name another";
        expect(MAGIC, "it is not a Tailfold checkpoint");
        boolean hasOtherRandomNumbers = file.length() > end && read(end, 1)[0] == VERSION_OF_OTHER_RANDOM_NUMBERS;
        byte[] version = new byte[Integer.BYTES];
        littleEndian(version).putInt(hasOtherRandomNumbers ? VERSION_OF_OTHER_RANDOM_NUMBERS : VERSION);
        expect(version, "another release of Tailfold made it, in a format that this one does not know");
        expect(run.formula(), "it was made for another formula or math mode" + remedy);
        expect(run.inputs(), "it was made for other inputs" + remedy);
        if (hasOtherRandomNumbers && run.isRandom()) {
            throw new IOException("an earlier release of Tailfold made it, whose rand and randn gave other numbers;"
                    + " finish the run with that release, or delete the file to start again");
        }
    }

    /** Completes a header that is missing or torn. */
    private void expect(byte[] field, String otherwise) throws IOException {
        byte[] found = read(end, (int) Math.min(field.length, file.length() - end));
        if (!Arrays.equals(found, 0, found.length, field, 0, found.length)) {
            throw new IOException(otherwise);
        }
        file.write(field, found.length, field.length - found.length);
        end += field.length;
    }

    private void readRecords() throws IOException {
        long length = file.length();
        while (length - end >= LENGTHS_BYTES) {
            ByteBuffer lengths = littleEndian(read(end, LENGTHS_BYTES));
            int keyBytes = lengths.getInt();
            int payloadBytes = lengths.getInt();
            long checked = (long) LENGTHS_BYTES + keyBytes + payloadBytes;
            if (keyBytes < 1 || payloadBytes < 0 || checked > Math.min(LARGEST_RECORD, length - end - Integer.BYTES)) {
                break;
            }
            byte[] record = read(end, (int) checked + Integer.BYTES);
            if (littleEndian(record).getInt((int) checked) != checksum(record)) {
                break;
            }
            index(new String(record, LENGTHS_BYTES, keyBytes, StandardCharsets.UTF_8), keyBytes, payloadBytes);
        }
        file.setLength(end);
    }

    private void index(String key, int keyBytes, int payloadBytes) {
        long payload = end + LENGTHS_BYTES + keyBytes;
        places.put(key, new Place(payload, payloadBytes));
        end = payload + payloadBytes + Integer.BYTES;
    }

    @Override
    public Optional<MemorySegment> recall(String key) {
        Place place = places.get(key);
        try {
            return place == null
                    ? Optional.empty()
                    : Optional.of(MemorySegment.ofArray(read(place.position, place.length)));
        } catch (IOException failure) {
            throw refusal(path, failure);
        }
    }

    @Override
    public List<String> keysAfter(String prefix) {
        return places.keySet().stream()
                .filter(key -> key.startsWith(prefix))
                .map(key -> key.substring(prefix.length()))
                .toList();
    }

    @Override
    public void record(String key, MemorySegment payload) {
        byte[] name = key.getBytes(StandardCharsets.UTF_8);
        if (payload.byteSize() > LARGEST_RECORD - LENGTHS_BYTES - name.length) {
            return;
        }
        byte[] values = payload.toArray(ValueLayout.JAVA_BYTE);
        byte[] record = new byte[LENGTHS_BYTES + name.length + values.length + Integer.BYTES];
        littleEndian(record)
                .putInt(name.length)
                .putInt(values.length)
                .put(name)
                .put(values)
                .putInt(checksum(record));
        try {
            file.seek(end);
            file.write(record);
            if (System.nanoTime() - lastSync > NANOS_BETWEEN_SYNCS) {
                file.getFD().sync();
                lastSync = System.nanoTime();
            }
        } catch (IOException failure) {
            throw refusal(path, failure);
        }
        index(key, name.length, values.length);
    }

    /** Of all but the record's last four bytes, which hold it. */
    private static int checksum(byte[] record) {
        CRC32C checksum = new CRC32C();
        checksum.update(record, 0, record.length - Integer.BYTES);
        return (int) checksum.getValue();
    }

    private byte[] read(long position, int length) throws IOException {
        byte[] bytes = new byte[length];
        file.seek(position);
        file.readFully(bytes);
        return bytes;
    }

    private static ByteBuffer littleEndian(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static Problem refusal(Path path, IOException failure) {
        return new Problem(Problem.Kind.INPUT, "cannot use the checkpoint " + path + ": " + failure.getMessage());
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException failure) {
            throw refusal(path, failure);
        }
    }
}
