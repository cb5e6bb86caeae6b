package org.tailfold.compiler.order;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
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
        List<Launch> launches = new ArrayList<>();
        Expr key = whole.key();
        Expr place = whole.index().index();
        for (Digit digit : digits) {
            boolean isLast = digit.equals(digits.getLast());
            Buffer keys = isLast ? whole.keys() : temporary("keys", key.range(), whole.rowsAnd(whole.index()));
            Buffer places = isLast || whole.places() == null
                    ? whole.places()
                    : temporary("places", place.range(), whole.rowsAnd(whole.index()));
            RadixPass pass = new RadixPass(
                    new Sorting(whole.name(), whole.rows(), whole.index(), key, keys, places),
                    place,
                    digit,
                    tile,
                    tileLength,
                    value,
                    temporary("counts", new Interval(0, tileLength), whole.rowsAnd(tile, value)));
            launches.addAll(pass.launches(kernels, compiler));
            key = keys == null ? key : graph.load(keys, here);
            place = places == null ? place : graph.load(places, here);
        }
        return launches;
    }

    private List<Launch> launches(Kernels kernels, Function<Stage, List<Launch>> compiler) {
        Graph graph = sorting.graph();
        Axis edge = Axis.of(graph, "tile", tile.length() + 1);
        Total inEarlierTiles = Total.before(
                "in_earlier_tiles",
                sorting.rowsAnd(edge, value),
                edge,
                earlier -> graph.load(counts, sorting.subscripts(earlier, value.index())),
                sorting.length());
        Total ofLesserDigits = Total.before(
                "of_lesser_digits",
                sorting.rowsAnd(value),
                value,
                lesser -> graph.load(inEarlierTiles.buffer(), sorting.subscripts(tile.count(), lesser)),
                sorting.length());
        List<Launch> launches = new ArrayList<>(List.of(kernels.count(this)));
        launches.addAll(Launch.ofAll(List.of(inEarlierTiles.stage(), ofLesserDigits.stage()), compiler));
        launches.add(kernels.scatter(
                this,
                own -> graph.load(inEarlierTiles.buffer(), sorting.subscripts(tile.index(), own))
                        .plus(graph.load(ofLesserDigits.buffer(), sorting.subscripts(own)))));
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
