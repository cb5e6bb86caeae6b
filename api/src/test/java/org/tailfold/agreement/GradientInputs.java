package org.tailfold.agreement;

import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import org.tailfold.ElementType;
import org.tailfold.Tensor;

/** The inputs of a {@link GradientExample}. Its formula picks those that it uses. */
final class GradientInputs {
    static final int GROUPS = 5;
    static final int TAPS = 5;
    static final int SEGMENTS = 6;

    /** Of all the long vectors. */
    final int length;

    final Data data;
    /** Two vectors, and a matrix, of the kind that {@link #data} names. */
    final Table x;

    final Table u;
    final Table matrix;
    final Table complex;
    /** Not negative. */
    final Table weights;
    /** Some are NaN or infinite. */
    final Table holes;

    final Table taps;
    final Table pair;
    /** Integers from 1 to 4, by which a term may be differentiated. */
    final Table counts;
    /** Keys from 0 to below {@link #GROUPS}, as integers and as reals. */
    final String keys;

    final String realKeys;
    /** Places in a long vector. */
    final String places;
    /** Rising places, one more than there are {@link #SEGMENTS}. */
    final String offsets;

    final String real;
    final String whole;

    private final Draft draft;

    enum Data {
        PLAIN,
        /** Few values, and many zeros. */
        TIED,
        TINY,
        OFFSET
    }

    /** The values of an index, or of a subscript along an axis. */
    record Axis(int start, int step, int count) {
        int last() {
            return start + step * (count - 1);
        }

        String range() {
            return start + ".." + last() + (step == 1 ? "" : " by " + step);
        }
    }

    record Table(String name, List<Axis> axes) {}

    GradientInputs(Draft draft, int length) {
        this.draft = draft;
        this.length = length;
        data = draft.pick(Data.PLAIN, Data.PLAIN, Data.PLAIN, Data.PLAIN, Data.TIED, Data.TIED, Data.TINY, Data.OFFSET);
        ElementType type = draft.precision.type;
        // With an f32, narrow integers stay f32.
        ElementType integers = draft.precision == Precision.F32 ? ElementType.I16 : ElementType.I64;
        x = table("x", type, this::datum, length);
        u = table("u", type, this::datum, length);
        matrix = table("M", type, this::datum, draft.pick(3, 7, length), draft.pick(2, 3, 9));
        weights = table(
                "w",
                type,
                () -> data == Data.TIED ? draft.between(0, 4) / 2.0 : draft.random.nextDouble(0.1, 2),
                length);
        holes = table(
                "o", type, () -> draft.oneIn(5) ? draft.pick(Double.NaN, Double.POSITIVE_INFINITY) : datum(), length);
        taps = table("h", type, this::ordinary, TAPS);
        pair = table("p", type, this::ordinary, 2);
        counts = table("c", integers, () -> draft.between(1, 4), length);
        keys = table("g", integers, () -> draft.between(0, GROUPS - 1), length).name();
        realKeys = table("key", type, () -> draft.between(0, 2 * GROUPS - 2) / 2.0, length)
                .name();
        places = table("at", ElementType.I32, () -> draft.between(0, length - 1), length)
                .name();
        offsets = draft.scalar(
                "off",
                Tensor.of(
                        draft.random.ints(SEGMENTS + 1, 0, length + 1).sorted().toArray()));
        real = draft.scalar("s", draft.between(9, 55) / 64.0);
        whole = draft.scalar("n", (long) draft.between(2, 3));

        double[] parts = DoubleStream.generate(this::datum).limit(2L * length).toArray();
        Tensor both = Tensor.of(parts, length, 2);
        complex = new Table(
                draft.scalar("z", (type == ElementType.F32 ? Tensor.of(narrowed(parts), length, 2) : both).asComplex()),
                x.axes());
    }

    List<Table> tables() {
        return List.of(x, u, matrix, complex, weights, holes, taps, pair, counts);
    }

    private Table table(String stem, ElementType type, Supplier<Number> values, int... shape) {
        return new Table(
                draft.array(
                        stem,
                        type,
                        _ -> values.get(),
                        Arrays.stream(shape).asLongStream().toArray()),
                Arrays.stream(shape).mapToObj(count -> new Axis(0, 1, count)).toList());
    }

    private double ordinary() {
        return data == Data.TIED ? draft.between(-3, 3) / 2.0 : draft.random.nextDouble(-1.5, 1.5);
    }

    private double datum() {
        return switch (data) {
            case PLAIN, TIED -> ordinary();
            case TINY -> 1e-20 * ordinary();
            case OFFSET -> ordinary() + (draft.precision == Precision.F32 ? 1e4 : 1e8);
        };
    }

    private static float[] narrowed(double[] values) {
        float[] narrow = new float[values.length];
        for (int at = 0; at < values.length; at++) {
            narrow[at] = (float) values[at];
        }
        return narrow;
    }
}
