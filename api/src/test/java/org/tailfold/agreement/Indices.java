package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tailfold.ElementType;

/** Makes up indices and their ranges. A formula returns to a few ranges, so that its statements fit each other. */
final class Indices {
    private static final int LONGEST_SEGMENT = 5;

    private final Draft draft;
    private final List<Range> used = new ArrayList<>();
    private final Map<Long, String> numbers = new HashMap<>();

    Indices(Draft draft) {
        this.draft = draft;
    }

    /** For a definition's axis. */
    Index fixed(Scope scope) {
        List<Range> affordable =
                used.stream().filter(range -> range.count() <= scope.budget()).toList();
        Range range = affordable.isEmpty() || draft.oneIn(3) ? newRange(scope.budget()) : draft.pick(affordable);
        used.add(range);
        String bound = draft.oneIn(3) ? ".." + number(range.last()) : "..<" + number(range.last() + 1);
        String text = range.start() + bound + (range.step() == 1 ? "" : " by " + number(range.step()));
        return index(range.start(), range.last(), range.count(), range, text);
    }

    /** For a reducer: also triangles, windows and ragged segments. */
    Index any(Scope scope) {
        if (scope.indices().isEmpty() || !draft.oneIn(3)) {
            return fixed(scope);
        }
        Index outer = draft.pick(scope.indices());
        long low = (long) outer.value.low();
        long high = (long) outer.value.high();
        long span = high - low + 1;
        if (span <= scope.budget() && draft.oneIn(2)) {
            String text = draft.pick(low + ".." + outer.value, low + "..<" + outer.value, outer.value + ".." + high);
            return index(low, high, span, null, text + (draft.oneIn(5) ? " by 2" : ""));
        }
        if (low == 0 && scope.budget() >= LONGEST_SEGMENT && draft.oneIn(3)) {
            return segment(outer, high + 2);
        }
        int width = draft.length(1, Math.min(scope.budget(), 257));
        int back = draft.pick(0, width / 2, width - 1);
        String first = outer.value + (back == 0 ? "" : " - " + number(back));
        return index(low - back, high - back + width - 1, width, null, first + "..<" + first + " + " + number(width));
    }

    private Index segment(Index outer, long length) {
        long[] offsets = new long[(int) length];
        for (int at = 1; at < length; at++) {
            offsets[at] = offsets[at - 1] + draft.between(0, LONGEST_SEGMENT);
        }
        String name = draft.array("off", draft.pick(ElementType.I32, ElementType.I64), at -> offsets[(int) at], length);
        outer.noteLoneSubscript(Range.ofLength(length));
        String text = name + "[" + outer.value + "]..<" + name + "[" + outer.value + " + 1]";
        return index(0, offsets[offsets.length - 1] - 1, LONGEST_SEGMENT, null, text);
    }

    private Range newRange(long budget) {
        // The greater of two draws, since short ranges would otherwise crowd out the rest.
        int count = Math.max(draft.length(0, budget), draft.oneIn(4) ? 0 : draft.length(0, budget));
        return draft.oneIn(5) ? new Range(draft.between(-4, 4), draft.between(1, 3), count) : Range.ofLength(count);
    }

    /** A literal, an integer binding or a whole real binding. */
    private String number(long value) {
        return numbers.computeIfAbsent(value, _ -> switch (draft.between(0, 3)) {
            case 0 -> draft.scalar("n", value);
            case 1 -> draft.scalar("n", (double) value);
            default -> Long.toString(value);
        });
    }

    private Index index(long low, long high, long count, @Nullable Range range, String text) {
        return new Index(
                Piece.integer(draft.name("i"), (double) low, (double) Math.max(low, high)), count, range, text);
    }
}
