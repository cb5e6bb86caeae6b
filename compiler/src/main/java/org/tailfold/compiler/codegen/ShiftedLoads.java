package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;

/**
 * Reads 8 neighbouring f32s that start anywhere as three aligned loads, and picks them out. That pays where each thread
 * reads a cache line of its own, since such a load takes as long whatever its width.
 */
public final class ShiftedLoads {
    private static final int WIDTH = WideLoads.BYTES / Float.BYTES;
    private static final int RUN = 2 * WIDTH;

    private ShiftedLoads() {}

    /** Neighbouring threads differ in the index {@code across}. */
    public static List<Expr> gather(Code code, List<Expr> roots, Variable across, Target target) {
        List<Expr> loads = new ArrayList<>();
        List<Expr> picked = new ArrayList<>();
        Expr fits = code.graph().bool(true);
        for (NavigableMap<Long, Expr> row : WideLoads.rows(roots, target).values()) {
            LoadNode first = LoadNode.of(row.firstEntry().getValue());
            if (first.buffer().element() == Element.F32
                    && row.size() == RUN
                    && row.lastKey() - row.firstKey() == RUN - 1
                    && Math.abs(first.stride(across).orElse(0)) >= RUN
                    && !first.offset().hasFold()) {
                Expr offset = code.let("offset", first.offset());
                Expr last =
                        code.graph().argument("last_pack", (end(first.buffer().layout()) - WIDTH) / WIDTH * WIDTH);
                loads.addAll(row.values());
                picked.addAll(picked(code, first.buffer(), offset, last));
                fits = fits.and(offset.plus(WIDTH).less(last));
            }
        }
        if (loads.isEmpty()) {
            return roots;
        }
        List<Expr> values = picked.stream()
                .map(value -> code.declare("term", value.range(), value))
                .toList();
        // The array may end within the last pack.
        code.rarely(fits.not(), () -> code.assign(values, loads));
        return Walk.replace(roots, Walk.zip(loads, values));
    }

    /** One past the highest element. */
    private static long end(Layout layout) {
        return layout.offset()
                + 1
                + IntStream.range(0, layout.rank())
                        .mapToLong(axis -> Math.max(
                                0,
                                (layout.shape().get(axis) - 1)
                                        * layout.strides().get(axis)))
                        .sum();
    }

    private static List<Expr> picked(Code code, Buffer buffer, Expr offset, Expr last) {
        List<Expr> values = new ArrayList<>();
        for (int at = 0; at <= RUN; at += WIDTH) {
            List<Expr> pack = Stream.generate(() -> code.graph().variable(buffer.name(), Type.F32, Interval.ANY))
                    .limit(WIDTH)
                    .toList();
            code.add(new Statement.WideLoad(
                    pack,
                    buffer,
                    offset.max(0).over(WIDTH).times(WIDTH).plus(at).min(last)));
            values.addAll(pack);
        }
        for (int shift = WIDTH / 2; shift > 0; shift /= 2) {
            Expr stays = offset.and(shift).equalTo(0);
            for (int at = 0; at < RUN + shift - 1; at++) {
                values.set(at, stays.select(values.get(at), values.get(at + shift)));
            }
        }
        return values.subList(0, RUN);
    }
}
