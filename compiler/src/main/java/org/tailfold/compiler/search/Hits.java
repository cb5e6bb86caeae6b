package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.stage.Write;

/**
 * The buffers through which a search kernel learns its task and reports its hits.
 *
 * @param control see {@link #controlValues}
 * @param found counts the hits, also those that there was no room for
 * @param columns the leading indices, which are all that a hit reports
 */
record Hits(Buffer control, Buffer found, Buffer rows, int columns) {
    /** The count stops here at the latest, well short of wrapping. */
    static final int MOST_COUNTED = 1 << 30;

    static final long MOST_PASSES = 1L << 40;

    static Hits of(int columns) {
        return new Hits(
                new Buffer(
                        "tile",
                        Buffer.Role.TEMPORARY,
                        Layout.rowMajor(Element.I64, List.of(5L)),
                        new Interval(0, 1L << 62)),
                new Buffer("found", Buffer.Role.TEMPORARY, Layout.rowMajor(Element.I32, List.of(1L))),
                new Buffer(
                        "hits", Buffer.Role.TEMPORARY, Layout.rowMajor(Element.I64, List.of((long) MOST_COUNTED, (long)
                                columns))),
                columns);
    }

    /** The task's rows, the hits that there is room for, and those at which the kernel gives up. */
    static MemorySegment controlValues(long pass, long first, long end, long capacity, long limit) {
        return MemorySegment.ofArray(new long[] {pass, first, end, capacity, limit});
    }

    Expr pass(Graph graph) {
        return field(graph, 0).min(MOST_PASSES);
    }

    Expr first(Graph graph) {
        return field(graph, 1);
    }

    Expr end(Graph graph) {
        return field(graph, 2);
    }

    Expr isBelowLimit(Graph graph) {
        return graph.load(found, List.of(graph.integer(0))).less(field(graph, 4));
    }

    private Expr field(Graph graph, int number) {
        return graph.load(control, List.of(graph.integer(number)));
    }

    /** Tests one point, whose indices are defined. */
    void test(Code code, LoweredSearch search) {
        Graph graph = code.graph();
        code.raise(search.fault());
        code.when(
                search.test(),
                () -> code.when(isBelowLimit(graph), () -> {
                    Expr row = graph.variable("row", Type.INT, new Interval(0, Integer.MAX_VALUE));
                    code.add(new Statement.FetchAdd(
                            row, new Write(found, List.of(graph.integer(0)), graph.integer(1)), false));
                    code.when(
                            row.less(field(graph, 3)),
                            () -> code.store(IntStream.range(0, columns)
                                    .mapToObj(column -> new Write(
                                            rows,
                                            List.of(row, graph.integer(column)),
                                            search.row().get(column)))
                                    .toList()));
                }));
    }
}
