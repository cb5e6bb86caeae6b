package org.tailfold.compiler.runtime;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;

/** The boxes of one array in a journal. They serve a task whatever cut they were made by. */
public final class StoredBoxes {
    private static final int LARGEST_PIECE = 1 << 21;

    private final Journal journal;
    private final Layout layout;
    private final Supplier<MemorySegment> memory;
    private final Set<Box> restored = new LinkedHashSet<>();

    /** The memory is asked for only when there are values to move. */
    public StoredBoxes(Journal journal, Layout layout, Supplier<MemorySegment> memory) {
        this.journal = journal;
        this.layout = layout;
        this.memory = memory;
    }

    /** Copies into the array every box that was recorded under a label. */
    public void restore(String label, Monitor monitor) {
        for (Box box : in(journal, label, layout)) {
            monitor.stopIfCancelled();
            journal.recall(key(label, box))
                    .filter(values -> values.byteSize() == layout.slice(box).denseBytes())
                    .ifPresent(values -> {
                        HostCopies.copy(packed(box, values), inPlace(box));
                        restored.add(box);
                    });
        }
    }

    public static Set<Box> in(Journal journal, String label, Layout layout) {
        Set<Box> boxes = new LinkedHashSet<>();
        journal.keysAfter(label + " at ").forEach(place -> parse(place, layout).ifPresent(boxes::add));
        return boxes;
    }

    public static String key(String label, Box box) {
        return label + " at " + box.origin() + box.shape();
    }

    public boolean covers(Box box) {
        return box.isCoveredBy(restored);
    }

    /** In pieces of a few megabytes. */
    public void record(String label, Box whole) {
        for (Box box : whole.pieces(LARGEST_PIECE)) {
            MemorySegment values =
                    MemorySegment.ofArray(new byte[(int) layout.slice(box).denseBytes()]);
            HostCopies.copy(inPlace(box), packed(box, values));
            journal.record(key(label, box), values);
        }
    }

    /** From {@code [origin][shape]}. Empty unless it lies within the array. */
    private static Optional<Box> parse(String place, Layout layout) {
        List<Long> numbers = Arrays.stream(place.split("\\D+", -1))
                .filter(digits -> !digits.isEmpty() && digits.length() < 19)
                .map(Long::valueOf)
                .toList();
        int rank = layout.rank();
        boolean isWithin = numbers.size() == 2 * rank
                && IntStream.range(0, rank)
                        .allMatch(axis -> numbers.get(rank + axis) > 0
                                && numbers.get(axis) + numbers.get(rank + axis)
                                        <= layout.shape().get(axis));
        return isWithin
                ? Optional.of(new Box(numbers.subList(0, rank), numbers.subList(rank, 2 * rank)))
                : Optional.empty();
    }

    private HostArray packed(Box box, MemorySegment values) {
        return new HostArray(values, Layout.rowMajor(layout.element(), box.shape()));
    }

    private HostArray inPlace(Box box) {
        return new HostArray(memory.get(), layout.slice(box));
    }
}
