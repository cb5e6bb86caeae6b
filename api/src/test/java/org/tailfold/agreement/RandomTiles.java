package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.tailfold.ElementType;
import org.tailfold.Engine;

/**
 * Compares a device with the reference on random contractions: of any term, type, layout and size, with batch axes and
 * what follows them. Values are small whole numbers, so every order of adding them gives the same result.
 */
public final class RandomTiles {
    /** On and off the edges of packs, register tiles, blocks and slabs. */
    private static final List<Integer> SIDES = List.of(8, 9, 12, 16, 17, 31, 36, 64, 65, 97, 128, 132, 193, 260);

    private static final List<Integer> DEPTHS = List.of(9, 12, 16, 17, 32, 33, 48, 100, 256, 257, 300, 1028, 2051);
    private static final long MOST_TERMS = 300_000;

    /** P follows the rows, and Q the columns; W follows the contracted index alone, and M the pair. */
    private static final List<String> TERMS = List.of(
            "P * Q",
            "P * Q",
            "(P - Q)^2",
            "abs(P - Q)",
            "P + Q",
            "W * P * Q",
            "P * Q * W",
            "min(P, Q) * M",
            "where(P < Q, P, W)",
            "(P + 1) * (Q - W) + i - j",
            "P * Q * (k % 3)");

    private final Draft draft;
    private final List<String> batch;
    private final Map<String, Integer> lengths = new HashMap<>();

    private RandomTiles(long seed) {
        draft = new Draft(seed);
        batch = draft.oneIn(3) ? List.of("b") : List.of();
        do {
            lengths.putAll(Map.of(
                    "b",
                    draft.between(1, 3),
                    "i",
                    draft.pick(SIDES),
                    "j",
                    draft.pick(SIDES),
                    "k",
                    draft.pick(DEPTHS),
                    "l",
                    draft.pick(2, 3, 12)));
        } while (length("i") * length("j") * length("k") * (batch.isEmpty() ? 1 : length("b")) > MOST_TERMS);
    }

    /** Takes a device, the first seed and a count. Exits with 1 if a formula fails. */
    public static void main(String[] arguments) {
        SeededComparison.runAndExit("RandomTiles", RandomTiles::compare, arguments);
    }

    static int compare(Engine tested, long firstSeed, int count, Consumer<String> report) {
        return RandomFormulas.compare(tested, RandomTiles::example, firstSeed, count, report);
    }

    static Example example(long seed) {
        return new RandomTiles(seed).example();
    }

    private Example example() {
        boolean hasTwoIndices = length("k") < 40 && length("i") * length("j") < 2000 && draft.oneIn(3);
        List<String> contracted = hasTwoIndices ? List.of("k", "l") : List.of("k");
        String term = draft.pick(TERMS)
                .replace("W", read(List.of("k")))
                .replace("M", read(List.of("i", "j")))
                .replace("P", operand("i", contracted))
                .replace("Q", operand("j", contracted));
        String head = String.join(", ", contracted) + draft.pick("", "", "", " if k % 5 != 2", " if k < i + j + 1");
        String inner =
                hasTwoIndices ? draft.pick("sum", "max") : draft.pick("sum", "sum", "sum", "min", "argmax", "count");
        String pair = inner + "(" + head + ": " + term + (inner.equals("count") ? " > 1)" : ")");
        if (draft.oneIn(2)) {
            draft.output(
                    "r",
                    shuffled(with(batch, "i", "j")) + " = " + pair + draft.pick("", " + " + read(List.of("j")), " > 0"),
                    Example.Tolerance.NONE);
        } else {
            String outer = draft.pick(
                    "min(j: X)",
                    "argmin(j if j != i: X)",
                    "count(j: X > Y)",
                    "sum(j: f64(X) * Y)",
                    "max(j: X - Y) + 1");
            draft.output(
                    "r",
                    shuffled(with(batch, "i")) + " = "
                            + outer.replace("Y", read(List.of("j"))).replace("X", pair),
                    Example.Tolerance.NONE);
        }
        return draft.example();
    }

    /** The rows' operand has the batch axis, and the columns' may. */
    private String operand(String side, List<String> contracted) {
        return read(with(
                with(side.equals("i") || draft.oneIn(2) ? batch : List.of(), side), contracted.toArray(String[]::new)));
    }

    private String read(List<String> indices) {
        List<String> order = shuffled(indices);
        ElementType type =
                draft.oneIn(5) ? draft.pick(ElementType.I8, ElementType.I32, ElementType.F16) : draft.precision.type;
        return draft.array(
                        "x",
                        type,
                        _ -> draft.between(-4, 4),
                        order.stream().mapToLong(this::length).toArray())
                + order;
    }

    private long length(String index) {
        return Objects.requireNonNull(lengths.get(index));
    }

    private List<String> shuffled(List<String> indices) {
        List<String> order = new ArrayList<>(indices);
        Collections.shuffle(order, draft.random);
        return order;
    }

    private static List<String> with(List<String> first, String... more) {
        return Stream.concat(first.stream(), Stream.of(more)).toList();
    }
}
