package org.tailfold.compiler.codegen;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;

/** Replaces loads of neighbouring elements by one load of up to 16 bytes, where their alignment is certain. */
public final class WideLoads {
    static final int BYTES = 16;

    record Row(Buffer buffer, Expr start) {}

    private WideLoads() {}

    /** How many neighbouring values of a variable a thread should take. By strides alone: addresses change no bits. */
    public static int width(List<Expr> roots, Expr index) {
        Graph graph = index.graph();
        List<LoadNode> streams = Walk.loads(roots).stream()
                .map(LoadNode::of)
                .filter(load -> load.stride(index.asVariable()).orElse(0) == 1
                        && load.guard().isTrue())
                .toList();
        int width = BYTES
                / streams.stream()
                        .mapToInt(load -> load.buffer().element().bytes())
                        .max()
                        .orElse(BYTES);
        while (width > 1 && !areAligned(streams, index, width, graph)) {
            width /= 2;
        }
        return width;
    }

    private static boolean areAligned(List<LoadNode> streams, Expr index, int width, Graph graph) {
        return streams.stream().allMatch(load -> {
            Expr start = Walk.replace(load.offset(), Map.of(index, graph.integer(0)));
            return Linear.isMultiple(
                    Linear.of(start).part(node -> !node.isKnown()).toExpr(), width);
        });
    }

    /** The loads that may be wide, by the constant in their offsets. */
    static Map<Row, NavigableMap<Long, Expr>> rows(List<Expr> roots, Target target) {
        Map<Row, NavigableMap<Long, Expr>> rows = new LinkedHashMap<>();
        for (Expr node : Walk.nodes(roots, node -> !node.isKnown() && !Walk.isFold(node))) {
            if (node.head() instanceof Head.Load load
                    && node.operand(0).isTrue()
                    && !target.context().unaligned().contains(load.buffer())) {
                Linear offset = Linear.of(LoadNode.of(node).offset());
                rows.computeIfAbsent(
                                new Row(load.buffer(), offset.part(_ -> true).toExpr()), _ -> new TreeMap<>())
                        .put(offset.constant(), node);
            }
        }
        return rows;
    }

    public static List<Expr> gather(Code code, List<Expr> roots, Target target) {
        Map<Expr, Expr> loaded = new HashMap<>();
        rows(roots, target)
                .forEach((row, loads) -> loads.forEach((first, node) -> {
                    for (int width = BYTES / row.buffer.element().bytes();
                            width > 1 && !loaded.containsKey(node);
                            width /= 2) {
                        Expr offset = row.start.plus(first);
                        List<Expr> parts =
                                List.copyOf(loads.subMap(first, first + width).values());
                        if (parts.size() == width && Linear.isMultiple(offset, width) && !offset.hasFold()) {
                            List<Expr> variables = parts.stream()
                                    .map(part -> code.graph().variable(row.buffer.name(), part.type(), part.range()))
                                    .toList();
                            code.add(new Statement.WideLoad(variables, row.buffer, offset));
                            loaded.putAll(Walk.zip(parts, variables));
                        }
                    }
                }));
        return Walk.replace(roots, loaded);
    }
}
