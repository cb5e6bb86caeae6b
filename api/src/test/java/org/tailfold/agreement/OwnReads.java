package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Makes a statement a recurrence, whose steps forget their errors and whose values stay bounded. */
final class OwnReads {
    private final Draft draft;
    private final String name;
    private final List<Index> indices;
    private final Index along;
    private final String sign;

    OwnReads(Draft draft, String name, List<Index> indices) {
        this.draft = draft;
        this.name = name;
        this.indices = indices;
        this.along = draft.pick(indices);
        this.sign = draft.pick(" - ", " - ", " + ");
    }

    /** A body that adds earlier values to this one. */
    Piece around(Piece input) {
        return switch (input.kind()) {
            case BOOL -> Piece.test("(" + earlier(lag(), "true") + " != " + input + ")");
            case INTEGER ->
                Piece.integer(
                        "((3 * " + earlier(lag(), "1") + " + " + earlier(lag(), "0") + " + " + input + ") % 97)",
                        0,
                        96);
            case REAL -> real(input);
        };
    }

    /** Earlier values have weights of 3/4 in all, so a value and its error are 4 times a step's at most. */
    private Piece real(Piece input) {
        String feedback = switch (draft.between(0, 3)) {
            case 0 -> "0.75 * " + earlier(lag(), "0");
            case 1 -> "0.5 * abs" + earlier(lag(), "1") + " - 0.25 * " + earlier(lag(), "0");
            case 2 -> "0.25 * sum(back in 1..3: " + earlier(draft.pick("back", "20 * back"), "0") + ")";
            default -> "-0.75 * min(" + earlier(lag(), "-1") + ", 1)";
        };
        double size = 4 * (input.size() + 1);
        double error = 4 * (input.error() + 16 * draft.precision.rounding * size);
        return new Piece("(" + feedback + " + " + input + ")", Piece.Kind.REAL, -size, size, size, error);
    }

    private String lag() {
        long step = Objects.requireNonNull(along.range).step();
        long lag = draft.oneIn(8) ? 1 : step * draft.pick(1, 1, 1, 2, 3, 8, 40);
        return draft.oneIn(4) ? draft.scalar("lag", lag) : Long.toString(lag);
    }

    private String earlier(String lag, String start) {
        List<String> subscripts = new ArrayList<>();
        indices.forEach(index -> subscripts.add(index.value + (index.equals(along) ? sign + lag : "")));
        String read = name + subscripts;
        return draft.oneIn(3)
                ? "(where(has(" + read + "), " + read + ", " + start + "))"
                : "(" + read + " ?? " + start + ")";
    }
}
