package org.tailfold.compiler.search;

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
 * The buffers through which a search kernel learns its tile and reports its hits.
 *
 * @param control the tile's first point, its end, and the rows that there is room for
 * @param found counts the hits, also those that there was no room for
 */
record Hits(Buffer control, Buffer found, Buffer rows, int columns) {
    /** The count stops here, well short of wrapping. */
    static final int MOST_COUNTED = 1 << 30;

    static Hits of(int columns) {
        return new Hits(
                new Buffer(
                        "tile",
                        Buffer.Role.TEMPORARY,
                        Layout.rowMajor(Element.I64, List.of(3L)),
                        new Interval(0, 1L << 62)),
                new Buffer("found", Buffer.Role.TEMPORARY, Layout.rowMajor(Element.I32, List.of(1L))),
                new Buffer(
                        "hits", Buffer.Role.TEMPORARY, Layout.rowMajor(Element.I64, List.of((long) MOST_COUNTED, (long)
                                columns))),
                columns);
    }

    Expr first(Graph graph) {
        return graph.load(control, List.of(graph.integer(0)));
    }

    Expr end(Graph graph) {
        return graph.load(control, List.of(graph.integer(1)));
    }

    /** Tests one point, whose indices are defined. */
    void test(Code code, LoweredSearch search) {
        Graph graph = code.graph();
        Expr zero = graph.integer(0);
        code.raise(search.fault());
        code.when(
                search.test(),
                () -> code.when(graph.load(found, List.of(zero)).less(MOST_COUNTED), () -> {
                    Expr row = graph.variable("row", Type.INT, new Interval(0, Integer.MAX_VALUE));
                    code.add(new Statement.FetchAdd(row, new Write(found, List.of(zero), graph.integer(1)), false));
                    code.when(
                            row.less(graph.load(control, List.of(graph.integer(2)))),
                            () -> code.store(IntStream.range(0, columns)
                                    .mapToObj(column -> new Write(
                                            rows,
                                            List.of(row, graph.integer(column)),
                                            search.row().get(column)))
                                    .toList()));
                }));
    }
}
