package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Where a random reducer's window lies, for the times {@code t} from {@code first} to {@code last}.
 *
 * @param indices the reducer's index list
 * @param position the subscript of the signals' long axis
 * @param column the subscript of their second axis; empty for vectors
 * @param otherIndex the output's index beside {@code t}, with its range; may be empty
 * @param isInside whether the position stays within the signals
 * @param termsPerTime at most, over all of the other index
 */
record WindowShape(
        String indices,
        String position,
        String column,
        String otherIndex,
        boolean isInside,
        int first,
        int last,
        int window,
        List<Integer> signalShape,
        long termsPerTime) {

    static WindowShape box(Random random) {
        int height = 1 + random.nextInt(40);
        int width = 1 + random.nextInt(40);
        int rows = height + random.nextInt(80);
        int columns = width + random.nextInt(30);
        boolean isInside = random.nextBoolean();
        int overhang = isInside ? 0 : height / 2;
        String across = "u in 0.." + (columns - width);
        boolean slidesRanges = random.nextBoolean();
        return new WindowShape(
                slidesRanges
                        ? "k in t..<t + " + height + ", j in u..<u + " + width
                        : "k in 0..<" + height + ", j in 0..<" + width,
                slidesRanges ? "k" : "t + k",
                slidesRanges ? "j" : "u + j",
                across,
                isInside,
                -overhang,
                rows - height + overhang,
                height * width,
                List.of(rows, columns),
                (long) height * width * (columns - width + 1));
    }

    /** @param needsOtherIndex whether there must be lags or channels */
    static WindowShape line(Random random, boolean needsOtherIndex) {
        int w = windowLength(random);
        int n = w + random.nextInt(w > 1000 ? 400 : random.nextBoolean() ? 200 : 3000);
        String centred = "t - " + w / 2;
        List<WindowShape> shapes = new ArrayList<>();
        shapes.add(plain("k in t..<t + " + w, "k", true, 0, n - w, w, n));
        shapes.add(plain("k in 0..<" + w, "t + k", true, 0, n - w, w, n));
        shapes.add(plain("k in 0..<" + w, "t - k", true, w - 1, n - 1, w, n));
        shapes.add(plain("k in 0..<" + w, "t - k", false, 0, n - 1, w, n));
        shapes.add(plain("k in 0..<" + w, "t + 2*k", true, 0, n - w + 1, w, n + w));
        shapes.add(plain("k in t..<t + " + 3 * w + " by 3", "k", false, -w, n, w, n + w));
        shapes.add(plain("k in 0..<" + w, "2*t + k", true, 0, (n - w) / 2, w, n));
        shapes.add(plain("k in " + centred + " ..< " + centred + " + " + w, "k", false, 0, n - 1, w, n));
        shapes.add(plain("k in " + -w / 2 + ".." + w / 2, "t + k", false, 0, n / 3, w, n / 3 + 1));
        shapes.add(plain("k in max(0, t - " + w + ")..t", "k", true, 0, n - 1, w, n));
        shapes.add(plain("k in max(0, " + centred + ")..<min(len(x), t + " + w + ")", "k", true, 0, n - 1, w, n));
        shapes.add(plain("k in 0..t", "k", true, 0, n - 1, n, n));
        shapes.add(plain("k in 0..<t", "k", false, -2, n + 2, n, n));
        shapes.add(plain("k in t..<len(x)", "k", true, 0, n - 1, n, n));
        WindowShape shape = shapes.get(random.nextInt(shapes.size()));
        int count = 1 + random.nextInt(random.nextBoolean() ? 4 : 20);
        return switch (random.nextInt(needsOtherIndex ? 2 : 4)) {
            case 0 -> shape.withLags(count);
            case 1 -> shape.withChannels(count);
            default -> shape;
        };
    }

    /** The rewrite starts above 16, and gains levels above about 300 and 5000. */
    private static int windowLength(Random random) {
        return switch (random.nextInt(16)) {
            case 0, 1 -> random.nextInt(1, 17);
            case 2 -> (16 << random.nextInt(6)) + random.nextInt(-1, 2);
            case 3 -> random.nextInt(4000, 7000);
            case 4, 5, 6, 7, 8 -> random.nextInt(250, 700);
            default -> random.nextInt(17, 250);
        };
    }

    private static WindowShape plain(
            String indices, String position, boolean isInside, int first, int last, int window, int length) {
        return new WindowShape(indices, position, "", "", isInside, first, last, window, List.of(length), 2L * window);
    }

    private WindowShape withLags(int count) {
        String lags = "u in " + -count / 2 + "..<" + (count - count / 2);
        return new WindowShape(
                indices, position, "", lags, isInside, first, last, window, signalShape, termsPerTime * count);
    }

    private WindowShape withChannels(int count) {
        List<Integer> shape = List.of(signalShape.getFirst(), count);
        return new WindowShape(
                indices,
                position,
                "u",
                "u in 0..<" + count,
                isInside,
                first,
                last,
                window,
                shape,
                termsPerTime * count);
    }

    boolean hasLags() {
        return column.isEmpty() && !otherIndex.isEmpty();
    }

    /** Only {@code x} lags. */
    String read(String signal) {
        return signal + "[" + position + (signal.equals("x") && hasLags() ? " + u" : "")
                + (column.isEmpty() ? "" : ", " + column) + "]";
    }

    boolean mayLeave(String signal) {
        return !isInside || (signal.equals("x") && hasLags());
    }
}
