package org.tailfold.compiler.order;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * One pass of a radix sort of long rows, which orders the items by one digit. A kernel counts each tile's digits,
 * running totals of the counts say where each tile's items of each digit go, and a second kernel moves them there.
 *
 * @param sorting with the key that the last pass left, and the buffers that this one fills
 * @param place where the item at the sorting's index was at first
 * @param value the digit's values
 * @param counts for each row, tile and value
 */
public record RadixPass(
        Sorting sorting, Expr place, Digit digit, Axis tile, long tileLength, Axis value, Buffer counts) {
    /** What a back end adds. */
    public interface Kernels {
        Launch count(RadixPass pass);

        /** The function gives the position of a tile's first item with a value of the digit. */
        Launch scatter(RadixPass pass, UnaryOperator<Expr> starts);
    }

    /** All passes of a sort. */
    public static List<Launch> launches(
            Sorting whole, long tileLength, Kernels kernels, Function<Stage, List<Launch>> compiler) {
        Graph graph = whole.graph();
        Axis tile = Axis.of(graph, "tile", Math.ceilDiv(whole.length(), tileLength));
        Axis value = Axis.of(graph, "digit", Digit.VALUES);
        List<Digit> digits = Digit.of(whole.key());
        List<Expr> here = whole.subscripts(whole.index().index());
        Expr key = whole.key();
        Expr place = whole.index().index();
        List<Buffer> keys = between(whole, "keys", key, whole.keys());
        List<Buffer> places = between(whole, "places", place, whole.places());
        Buffer counts = temporary("counts", new Interval(0, tileLength), whole.rowsAnd(tile, value));
        List<Launch> launches = new ArrayList<>();
        for (int at = 0; at < digits.size(); at++) {
            int later = digits.size() - 1 - at;
            Sorting step = new Sorting(
                    whole.name(),
                    whole.rows(),
                    whole.index(),
                    key,
                    later == 0 ? whole.keys() : keys.get(later % 2),
                    later == 0 || whole.places() == null ? whole.places() : places.get(later % 2));
            launches.addAll(new RadixPass(step, place, digits.get(at), tile, tileLength, value, counts)
                    .launches(kernels, compiler));
            key = graph.load(keys.get(later % 2), here);
            place = graph.load(places.get(later % 2), here);
        }
        return launches;
    }

    /** The two arrays that the passes fill in turn. The result serves as one where it can, since fresh pages are slow. */
    private static List<Buffer> between(Sorting whole, String name, Expr sample, @Nullable Buffer result) {
        List<Axis> axes = whole.rowsAnd(whole.index());
        Buffer other = temporary(name, sample.range(), axes);
        return List.of(
                result != null && result.layout().equals(other.layout())
                        ? result
                        : temporary(name, sample.range(), axes),
                other);
    }

    private List<Launch> launches(Kernels kernels, Function<Stage, List<Launch>> compiler) {
        Graph graph = sorting.graph();
        Axis edge = Axis.of(graph, "tile", tile.length() + 1);
        Interval totals = new Interval(0, sorting.length());
        Buffer inEarlierTiles = temporary("in_earlier_tiles", totals, sorting.rowsAnd(edge, value));
        Buffer ofLesserDigits = temporary("of_lesser_digits", totals, sorting.rowsAnd(value));
        List<Launch> launches = new ArrayList<>(List.of(kernels.count(this)));
        launches.addAll(compiler.apply(Totals.into(
                inEarlierTiles,
                sorting.subscripts(edge.index(), value.index()),
                sorting.rowsAnd(edge, value),
                edge.index(),
                earlier -> graph.load(counts, sorting.subscripts(earlier, value.index())))));
        launches.addAll(compiler.apply(Totals.into(
                ofLesserDigits,
                sorting.subscripts(value.index()),
                sorting.rowsAnd(value),
                value.index(),
                lesser -> graph.load(inEarlierTiles, sorting.subscripts(tile.count(), lesser)))));
        launches.add(kernels.scatter(
                this,
                own -> graph.load(inEarlierTiles, sorting.subscripts(tile.index(), own))
                        .plus(graph.load(ofLesserDigits, sorting.subscripts(own)))));
        return launches;
    }

    private static Buffer temporary(String name, Interval range, List<Axis> axes) {
        return Buffer.holding(name, Buffer.Role.TEMPORARY, Type.INT, range, Axis.shape(axes));
    }

    /** The axes with a point for each tile. */
    public List<Axis> tiles() {
        return sorting.rowsAnd(tile);
    }

    public List<Expr> itemAt(Expr position) {
        return Walk.replace(
                sorting.item(sorting.key(), place), Map.of(sorting.index().index(), position));
    }

    /** How many of the tile's items have a value of the digit. */
    public Expr count(Expr ofValue) {
        return sorting.graph().load(counts, sorting.subscripts(tile.index(), ofValue));
    }

    public List<Write> setCount(Expr ofValue, Expr count) {
        return List.of(new Write(counts, sorting.subscripts(tile.index(), ofValue), count));
    }
}
