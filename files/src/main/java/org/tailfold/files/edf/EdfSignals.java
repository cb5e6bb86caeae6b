package org.tailfold.files.edf;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.tailfold.ElementType;
import org.tailfold.Tensor;
import org.tailfold.files.edf.EdfHeader.Signal;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.Interrupts;
import org.tailfold.files.format.Span;
import org.tailfold.files.format.StoredArray;

/** Signals of one rate. With a name it is one of them, as a vector. */
record EdfSignals(String name, List<Signal> signals, EdfHeader header, MemorySegment file, FileMemory memory)
        implements StoredArray {
    private static final int SAMPLES_BETWEEN_CHECKS = 1 << 16;
    private static final int LONGEST_ONSET = 40;
    private static final Pattern ONSET = Pattern.compile("([-+]\\d+(\\.\\d*)?)\u0014");

    @Override
    public Description describe() {
        long length = header.records() * samples();
        return new Description(
                ElementType.F64, name.isEmpty() ? List.of(length, (long) signals.size()) : List.of(length));
    }

    @Override
    public Tensor read(List<Span> part) throws IOException {
        Span times = part.getFirst();
        Span chosen = name.isEmpty() ? part.getLast() : new Span(0, 1, 1);
        if (header.mayHaveGaps()) {
            checkContinuous(times.first() / samples(), (times.end() - 1) / samples());
        }
        MemorySegment values = memory.allocate(times.count() * chosen.count() * Double.BYTES);
        for (long j = 0; j < chosen.count(); j++) {
            decode(
                    signals.get((int) (chosen.first() + j * chosen.step())),
                    times,
                    values.asSlice(j * times.count() * Double.BYTES));
        }
        Tensor rows = Tensor.of(values, ElementType.F64, chosen.count(), times.count());
        return name.isEmpty() ? rows.transpose() : rows.select(0, 0);
    }

    private long samples() {
        return signals.getFirst().samples();
    }

    private void decode(Signal signal, Span times, MemorySegment values) throws IOException {
        if (!Double.isFinite(signal.gain()) || signal.gain() == 0) {
            throw FormatException.notRead("the header gives " + signal.label() + " no range, so its scale is unknown");
        }
        int width = header.sampleBytes();
        for (long i = 0; i < times.count(); i++) {
            if (i % SAMPLES_BETWEEN_CHECKS == 0) {
                Interrupts.check();
            }
            long time = times.first() + i * times.step();
            long at = header.start(signal, time / signal.samples()) + time % signal.samples() * width;
            int stored = file.get(JAVA_BYTE, at + width - 1);
            for (int low = width - 2; low >= 0; low--) {
                stored = (stored << Byte.SIZE) | Byte.toUnsignedInt(file.get(JAVA_BYTE, at + low));
            }
            values.setAtIndex(JAVA_DOUBLE, i, signal.gain() * stored + signal.zero());
        }
    }

    /** Samples on both sides of a pause would pass for neighbours. */
    private void checkContinuous(long first, long last) throws FormatException {
        for (long record = first + 1; record <= last; record++) {
            double pause = onset(record) - onset(record - 1) - header.recordSeconds();
            if (Math.abs(pause) > header.recordSeconds() / (double) samples() / 2) {
                long sample = record * samples();
                throw FormatException.notRead("the recording pauses for " + (float) pause + " s before sample " + sample
                        + "; take a slice on one side, such as [:" + sample + "] or [" + sample + ":]");
            }
        }
    }

    /** A record's first annotation is its time. */
    private double onset(long record) throws FormatException {
        return header.signals().stream()
                .filter(Signal::isAnnotations)
                .limit(1)
                .map(signal -> ONSET.matcher(Content.text(file, header.start(signal, record), LONGEST_ONSET)))
                .filter(Matcher::lookingAt)
                .map(onset -> Double.parseDouble(onset.group(1)))
                .findFirst()
                .orElseThrow(
                        () -> new FormatException("it is damaged: record " + record + " does not say when it starts"));
    }
}
