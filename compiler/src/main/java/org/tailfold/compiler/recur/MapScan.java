package org.tailfold.compiler.recur;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.recur.Precision.Wide;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Write;

/**
 * From the affine maps of spans of steps to the state before each span. Composing maps is not commutative, so each
 * thread takes neighbouring ones in order. Their compositions are a shorter problem of the same kind.
 */
final class MapScan {
    private static final int FAN_IN = 32;

    /** Multiplications in a loop's body. */
    private static final int LONGEST_UNROLLED = 32;

    /**
     * The maps s to A s + b of so many spans.
     *
     * @param columns for a span, those of A and then b
     */
    record Maps(long count, Function<Expr, List<List<Wide>>> columns) {
        static Maps in(StateTable table, long count, int order) {
            return new Maps(
                    count,
                    span -> IntStream.rangeClosed(0, order)
                            .mapToObj(column -> table.at(span.times(order + 1L).plus(column)))
                            .toList());
        }
    }

    private final Graph graph;
    private final Launches launches;
    private final AffineStep step;
    private final Precision precision;
    private final int order;
    private final List<Wide> first;
    private final double tolerance;
    private final List<Write> onInstability;

    /**
     * @param first the state before the first span
     * @param onInstability for where the maps amplify the scan's rounding past the tolerance, as a share of the state
     */
    MapScan(Launches launches, AffineStep step, List<Wide> first, double tolerance, List<Write> onInstability) {
        this.graph = step.next().getFirst().graph();
        this.launches = launches;
        this.step = step;
        this.precision = step.precision();
        this.order = step.state().size();
        this.first = first;
        this.tolerance = tolerance;
        this.onInstability = onInstability;
    }

    /** Has the states before the spans stored, and the one after them all. */
    StateTable starts(Maps maps) {
        Axis group = Axis.of(graph, "group", maps.count / FAN_IN + 1);
        List<Wide> before = group.length() == 1 ? first : starts(composed(maps)).at(group.index());
        StateTable starts = launches.table("start", maps.count + 1, step);
        launches.add(
                "starts of spans", List.of(group), FAN_IN * cost(), code -> descend(code, maps, group, before, starts));
        return starts;
    }

    /** Only whole groups have a map. A thread takes one of its columns. */
    private Maps composed(Maps maps) {
        Axis group = Axis.of(graph, "group", maps.count / FAN_IN);
        Axis column = new Axis(graph.index("column", graph.integer(order + 1L)), graph.integer(order + 1L));
        StateTable table = launches.table("map", group.length() * column.length(), step);
        launches.add("maps of spans", List.of(group, column), FAN_IN * cost(), code -> {
            List<Expr> state = Launches.declare(code, precision.packed(step.unit(column.index())));
            loop(code, graph.integer(FAN_IN), at -> {
                List<List<Wide>> map =
                        maps.columns.apply(group.index().times(FAN_IN).plus(at));
                List<Wide> offset = precision.unpacked(precision.packed(map.getLast()).stream()
                        .map(part -> column.index().equalTo(order).select(part, part.constant(0)))
                        .toList());
                code.assign(state, precision.packed(applied(map, precision.unpacked(state), offset)));
            });
            code.store(table.set(group.index().times(order + 1L).plus(column.index()), precision.unpacked(state)));
        });
        return Maps.in(table, group.length(), order);
    }

    /**
     * An unstable recurrence can stay put in order, as y = 2 y - 1 does at 1, where any rounding would grow without
     * end. So the size of each span's rounding goes through the later maps too.
     */
    private void descend(Code code, Maps maps, Axis group, List<Wide> before, StateTable starts) {
        Expr last = graph.argument("last_span", maps.count - 1);
        Expr firstSpan = code.let("first", group.index().times(FAN_IN));
        Expr zero = graph.integer(0).to(Type.F64);
        List<Expr> state = Launches.declare(code, precision.packed(before));
        List<Expr> drift = Launches.declare(code, Collections.nCopies(order, zero));
        Expr peak = code.declare("peak", Interval.ANY, zero);
        Expr excess = code.declare("excess", Interval.ANY, zero);
        loop(code, last.plus(2).minus(firstSpan).min(FAN_IN), at -> {
            List<Wide> now = precision.unpacked(state);
            code.store(starts.set(firstSpan.plus(at), now));
            List<List<Wide>> map = maps.columns.apply(firstSpan.plus(at).min(last));
            code.assign(drift, drifted(map, now, drift));
            code.assign(state, precision.packed(applied(map, now, map.getLast())));
            code.assign(peak, greatest(peak, now.stream().map(Wide::high).toList()));
            Expr allowed = peak.times(peak.constant(tolerance / precision.roundoff()));
            code.assign(excess, allowed.less(greatest(zero, drift)).select(zero.constant(1), excess));
        });
        code.when(zero.less(excess), () -> code.store(onInstability));
    }

    /** The magnitudes of the terms of a map's sums, added to what it makes of earlier ones. */
    private List<Expr> drifted(List<List<Wide>> map, List<Wide> state, List<Expr> drift) {
        List<Expr> rows = new ArrayList<>();
        for (int row = 0; row < order; row++) {
            Expr sum = map.getLast().get(row).high().abs();
            for (int column = 0; column < order; column++) {
                Expr entry = map.get(column).get(row).high();
                sum = entry.fma(
                        drift.get(column),
                        entry.abs().fma(state.get(column).high().abs(), sum));
            }
            rows.add(sum);
        }
        return rows;
    }

    /** It passes over NaNs. */
    private static Expr greatest(Expr least, List<Expr> values) {
        return values.stream().map(Expr::abs).reduce(least, (a, b) -> a.less(b).select(b, a));
    }

    /** Where a step may drop its state, as at a reset, an entry of 0 drops a NaN too. */
    private List<Wide> applied(List<List<Wide>> map, List<Wide> state, List<Wide> offset) {
        boolean keepsNans = step.keepsNans();
        List<Wide> rows = new ArrayList<>();
        for (int row = 0; row < order; row++) {
            Wide sum = offset.get(row);
            for (int column = 0; column < order; column++) {
                Wide entry = map.get(column).get(row);
                sum = precision.fma(
                        entry,
                        keepsNans
                                ? state.get(column)
                                : state.get(column).unless(entry.high().equalTo(0)),
                        sum);
            }
            rows.add(precision.normal(sum));
        }
        return rows;
    }

    /** Unrolled, several maps' loads are in flight at once. */
    private void loop(Code code, Expr count, Consumer<Expr> body) {
        int unroll = Integer.highestOneBit(Math.clamp(LONGEST_UNROLLED / (order * order * precision.parts()), 1, 8));
        code.loop("span", graph.integer(0), count, graph.integer(1), unroll, body);
    }

    private double cost() {
        return 4.0 * order * (order + 1) * precision.parts() * precision.parts();
    }
}
