package org.tailfold.files.edf;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FormatException;

/**
 * Text in fields of fixed width: 256 bytes for the file, and as many for each signal. Records follow it, each with a stretch of
 * every signal in turn.
 *
 * @param sampleBytes 2 in EDF, and 3 in BDF
 * @param mayHaveGaps whether a record may start later than the one before it ends
 */
record EdfHeader(
        List<Signal> signals,
        int sampleBytes,
        long records,
        long recordBytes,
        double recordSeconds,
        boolean mayHaveGaps) {
    private static final int PART = 256;
    private static final int NUMBER = 8;

    /** A physical value is {@code gain * stored + zero}. The offset and the samples are those in a record. */
    record Signal(String label, long offset, long samples, double gain, double zero) {
        boolean isAnnotations() {
            return label.matches("[EB]DF Annotations");
        }
    }

    static EdfHeader of(MemorySegment file) throws FormatException {
        require(file, PART);
        String version = Content.text(file, 0, NUMBER);
        if (!version.strip().equals("0") && !version.equals("\u00ffBIOSEMI")) {
            throw new FormatException("it is not an EDF or BDF file: it does not start as they do");
        }
        int sampleBytes = version.startsWith("\u00ff") ? 3 : 2;
        long count = whole(file, 252, 4, "the number of signals");
        long bytes = PART * (count + 1);
        if (count < 1 || whole(file, 184, NUMBER, "its own size") != bytes) {
            throw new FormatException("its header is damaged: its size does not suit " + count + " signals");
        }
        require(file, bytes);
        List<Signal> signals = new ArrayList<>();
        long recordBytes = 0;
        while (signals.size() < count) {
            signals.add(signal(file, count, signals.size(), recordBytes));
            recordBytes += signals.getLast().samples * sampleBytes;
        }
        long records = whole(file, 236, NUMBER, "the number of records");
        long data = file.byteSize() - bytes;
        // A recorder that was not stopped leaves -1.
        records = records == -1 ? data / recordBytes : records;
        if (records < 0 || records != data / recordBytes) {
            throw new FormatException("it is " + (records > data / recordBytes ? "truncated" : "damaged")
                    + ": its header describes " + records + " records, but it has " + data / recordBytes);
        }
        return new EdfHeader(
                signals,
                sampleBytes,
                records,
                recordBytes,
                number(file, 244, NUMBER, "a record's duration"),
                Content.text(file, 192, 5).matches("[EB]DF\\+D"));
    }

    /** Where a signal's part of a record starts in the file. */
    long start(Signal signal, long record) {
        return PART * (signals.size() + 1L) + record * recordBytes + signal.offset;
    }

    /** Each field is there for all signals, before the next. */
    private static Signal signal(MemorySegment file, long count, int number, long offset) throws FormatException {
        String label = Content.text(file, PART + 16L * number, 16).trim();
        double[] limits = new double[4];
        for (int at = 0; at < limits.length; at++) {
            limits[at] = number(
                    file, PART + (104 + NUMBER * at) * count + NUMBER * (long) number, NUMBER, "a limit of " + label);
        }
        long samples = whole(file, PART + 216 * count + NUMBER * (long) number, NUMBER, "the samples of " + label);
        if (samples < 1) {
            throw new FormatException("its header is damaged: " + label + " has no samples");
        }
        double gain = (limits[1] - limits[0]) / (limits[3] - limits[2]);
        return new Signal(label, offset, samples, gain, limits[0] - gain * limits[2]);
    }

    private static long whole(MemorySegment file, long at, int width, String what) throws FormatException {
        return Long.parseLong(field(file, at, width, "[-+]?\\d+", what));
    }

    private static double number(MemorySegment file, long at, int width, String what) throws FormatException {
        return Double.parseDouble(field(file, at, width, "[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?", what));
    }

    private static String field(MemorySegment file, long at, int width, String form, String what)
            throws FormatException {
        String text = Content.text(file, at, width).trim();
        if (!text.matches(form)) {
            throw new FormatException("its header is damaged: it has no number for " + what);
        }
        return text;
    }

    private static void require(MemorySegment file, long bytes) throws FormatException {
        if (file.byteSize() < bytes) {
            throw new FormatException("it is truncated: it ends inside its header");
        }
    }
}
