package org.tailfold.files.edf;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.tailfold.files.edf.EdfHeader.Signal;
import org.tailfold.files.format.Content;
import org.tailfold.files.format.FileMemory;
import org.tailfold.files.format.FormatException;
import org.tailfold.files.format.InputFormat;
import org.tailfold.files.format.StoredArray;

/** A signal by its label, in physical units; or all of them as [samples, signals], if they have one rate. */
public final class Edf implements InputFormat {
    @Override
    public List<String> extensions() {
        return List.of(".edf", ".bdf");
    }

    @Override
    public Set<Content> contents() {
        return Set.of(Content.EDF, Content.TEXT, Content.UNKNOWN);
    }

    @Override
    public List<StoredArray> arrays(MemorySegment file, FileMemory memory) throws FormatException {
        EdfHeader header = EdfHeader.of(file);
        List<Signal> signals = header.signals().stream()
                .filter(signal -> !signal.isAnnotations())
                .toList();
        if (signals.isEmpty()) {
            return List.of(StoredArray.refused("", FormatException.unsupported("text (annotation)")));
        }
        List<StoredArray> arrays = new ArrayList<>();
        arrays.add(
                signals.stream().map(Signal::samples).distinct().count() == 1
                        ? new EdfSignals("", signals, header, file, memory)
                        : StoredArray.refused(
                                "",
                                FormatException.notRead("its signals have different rates; name one, as in :"
                                        + signals.getFirst().label())));
        Map<String, Long> uses = signals.stream().collect(Collectors.groupingBy(Signal::label, Collectors.counting()));
        for (Signal signal : signals) {
            if (!signal.label().isEmpty()) {
                arrays.add(
                        uses.getOrDefault(signal.label(), 0L) == 1
                                ? new EdfSignals(signal.label(), List.of(signal), header, file, memory)
                                : StoredArray.refused(
                                        signal.label(),
                                        FormatException.notRead("several signals are called '" + signal.label()
                                                + "'; take one by its position, as in [:," + (arrays.size() - 1)
                                                + "]")));
            }
        }
        return arrays;
    }
}
