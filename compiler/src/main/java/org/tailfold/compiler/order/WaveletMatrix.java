package org.tailfold.compiler.order;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * For each row, a permutation in a form that gives any rank of any range in a step for each bit. A level holds one
 * bit of every element, the highest first. The next level has the elements with a 0 there, in order, and then the rest.
 * A range is followed down the levels by counting the ones before each of its ends.
 *
 * @param index whose length is a multiple of {@link #WORD}
 * @param words for each row and level, the bits; a word's first element is its highest bit
 * @param ones the ones up to the end of each word. Both arrays end with a spare word, for a range that ends with the row
 */
public record WaveletMatrix(
        String name, List<Axis> rows, Axis index, Axis level, Axis word, Buffer words, Buffer ones) {
    public static final int WORD = Integer.SIZE;
    private static final int WORD_BITS = Integer.numberOfTrailingZeros(WORD);

    static WaveletMatrix of(String name, List<Axis> rows, Axis index) {
        Graph graph = index.index().graph();
        Axis level = Axis.of(graph, "level", Long.SIZE - Long.numberOfLeadingZeros(index.length() - 1));
        Axis word = Axis.of(graph, "word", index.length() / WORD + 1);
        List<Long> shape =
                Axis.shape(Stream.concat(rows.stream(), Stream.of(level, word)).toList());
        return new WaveletMatrix(
                name,
                rows,
                index,
                level,
                word,
                Buffer.holding("words", Buffer.Role.TEMPORARY, Type.INT, Interval.INT32, shape),
                Buffer.holding("ones", Buffer.Role.TEMPORARY, Type.INT, new Interval(0, index.length() + WORD), shape));
    }

    public Graph graph() {
        return index.index().graph();
    }

    /** The rows' indices, and then these. */
    public List<Expr> subscripts(Expr... last) {
        return Stream.concat(Axis.indices(rows).stream(), Stream.of(last)).toList();
    }

    private List<Axis> rowsAnd(Axis last) {
        return StrideAnalysis.withLast(rows, last);
    }

    /** An array for each row's elements, in so many orders. */
    public Buffer elements(long... orders) {
        Interval range = index.index().range();
        Element element = range.isWithin(Interval.of(Element.U16))
                ? Element.U16
                : index.index().isNarrow() ? Element.I32 : Element.I64;
        List<Long> shape = new ArrayList<>(Axis.shape(rows));
        Arrays.stream(orders).forEach(shape::add);
        shape.add(index.length());
        return new Buffer("elements", Buffer.Role.TEMPORARY, Layout.rowMajor(element, shape), range);
    }

    /** How many of a row's elements have a 0 as some bit. */
    public Expr zeros(Expr bit) {
        Expr length = index.count();
        Expr run = bit.constant(1).apply(Op.SHIFT_LEFT, bit);
        Expr inWholePeriods = length.shiftRight(1).and(run.negate());
        return inWholePeriods.plus(length.minus(inWholePeriods.times(2)).min(run));
    }

    public static Expr bitOf(Expr element, Expr bit) {
        return element.apply(Op.SHIFT_RIGHT, bit).and(1);
    }

    /** A word with one more bit. */
    public static Expr extended(Expr word, Expr one) {
        return word.apply(Op.SHIFT_LEFT32, word.constant(1)).or(one);
    }

    /** A descent's state after one more level, given the ones before each end of its range. */
    public List<Expr> step(List<Expr> state, Expr bit, Expr onesBefore, Expr onesThrough) {
        Expr low = state.get(0);
        Expr high = state.get(1);
        Expr rank = state.get(2);
        Expr zerosWithin = high.minus(low).minus(onesThrough).plus(onesBefore);
        // Masks, since no CPU can foresee these choices.
        Expr isOne = zerosWithin.minus(rank).minus(1).shiftRight(Long.SIZE - 1);
        return List.of(
                next(bit, low, onesBefore, isOne),
                next(bit, high, onesThrough, isOne),
                rank.minus(zerosWithin.and(isOne)),
                state.get(3).times(2).minus(isOne));
    }

    /** The stages that fill the matrix, a level at a time, for the permutation whose inverse is given. */
    public List<Stage> stages(Expr inverse) {
        Graph graph = graph();
        Expr position = index.index();
        List<Buffer> orders = List.of(elements(), elements());
        List<Stage> stages = new ArrayList<>(List.of(map(index, orders.getFirst(), subscripts(inverse), position)));
        List<Expr> bits = bits();
        for (int at = 0; at < bits.size(); at++) {
            Expr bit = bits.get(at);
            Buffer order = orders.get(at % 2);
            Expr first = word.index().min(word.count().minus(2)).times(WORD);
            Expr packed = graph.integer(0);
            for (int place = 0; place < WORD; place++) {
                packed = extended(packed, bitOf(graph.load(order, subscripts(first.plus(place))), bit));
            }
            stages.add(map(word, words, subscripts(bit, word.index()), packed));
            stages.add(Totals.into(
                    ones,
                    subscripts(bit, word.index()),
                    rowsAnd(word),
                    word.index().plus(1),
                    earlier -> graph.load(words, subscripts(bit, earlier)).apply(Op.BIT_COUNT)));
            if (at + 1 < bits.size()) {
                Expr element = graph.load(order, subscripts(position));
                Expr to = next(
                        bit,
                        position,
                        onesBefore(bit, position),
                        bitOf(element, bit).negate());
                stages.add(map(index, orders.get(1 - at % 2), subscripts(to), element));
            }
        }
        return stages;
    }

    private Stage map(Axis along, Buffer target, List<Expr> subscripts, Expr value) {
        return new Stage(name, rowsAnd(along), null, List.of(new Write(target, subscripts, value)), graph().integer(0));
    }

    /** The highest first. They number the levels. */
    List<Expr> bits() {
        return LongStream.range(0, level.length())
                .mapToObj(bit -> graph().argument("bit", bit))
                .toList()
                .reversed();
    }

    Expr onesBefore(Expr bit, Expr position) {
        List<Expr> at = subscripts(bit, position.shiftRight(WORD_BITS));
        Expr rest = graph().load(words, at).apply(Op.SHIFT_LEFT32, position.and(WORD - 1));
        return graph().load(ones, at).minus(rest.apply(Op.BIT_COUNT));
    }

    /** Where a position leads in the next level: among the zeros, or if a mask is all ones, among the ones. */
    private Expr next(Expr bit, Expr position, Expr onesBefore, Expr isOne) {
        Expr amongZeros = position.minus(onesBefore);
        // It changes nothing, but it keeps the ranges from growing with each level.
        return amongZeros
                .xor(amongZeros.xor(zeros(bit).plus(onesBefore)).and(isOne))
                .and((2L << level.length()) - 1);
    }
}
