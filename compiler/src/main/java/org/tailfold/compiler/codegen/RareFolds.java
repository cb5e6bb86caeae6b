package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;

/** Writes a tile's rare folds once, in a loop over its points. A copy for each point would take long to compile. */
final class RareFolds {
    private RareFolds() {}

    /**
     * Returns what to replace in the roots for each point: its folds' results, and each choice of a rare fold.
     *
     * @param points each one's indices; at most 64
     */
    static List<Map<Expr, Expr>> settled(
            Code code, List<Expr> roots, List<Map<Expr, Expr>> results, List<Map<Expr, Expr>> points) {
        List<Map<Expr, Expr>> settled = new ArrayList<>();
        results.forEach(own -> settled.add(new HashMap<>(own)));
        for (Expr node : Walk.nodes(roots, part -> part.hasFold() && !Walk.isFold(part))) {
            if (node.is(Op.SPECULATE)
                    && node.type().isReal()
                    && isRare(unconverted(node.operand(2)), node.operand(0))) {
                List<Expr> values = settle(code, node, results, points);
                IntStream.range(0, values.size()).forEach(at -> settled.get(at).put(node, values.get(at)));
            }
        }
        return settled;
    }

    private static Expr unconverted(Expr value) {
        return value.is(Op.CONVERT) ? value.operand(0) : value;
    }

    private static boolean isRare(Expr arm, Expr test) {
        return Walk.isFold(arm)
                && FoldNode.of(arm).count().is(Op.SPECULATE)
                && FoldNode.of(arm).count().operand(0) == test
                && FoldNode.of(arm).inputs().stream().noneMatch(Expr::hasFold);
    }

    private static List<Expr> settle(
            Code code, Expr choice, List<Map<Expr, Expr>> results, List<Map<Expr, Expr>> points) {
        Graph graph = code.graph();
        List<Expr> tests = new ArrayList<>();
        List<Expr> usual = new ArrayList<>();
        for (int at = 0; at < points.size(); at++) {
            List<Expr> own =
                    Walk.replace(Walk.replace(choice.operands().subList(0, 2), results.get(at)), points.get(at));
            usual.add(code.declare("value", choice.range(), own.getLast()));
            tests.add(Walk.replace(own.getFirst(), Map.of(own.getLast(), usual.getLast())));
        }
        Expr arm = unconverted(choice.operand(2));
        FoldNode rare = FoldNode.of(arm);
        Expr fold = rare.over(rare.index(), rare.count().operand(2), rare.index())
                .results()
                .get(FoldNode.resultOf(arm))
                .to(choice.type());
        code.rarely(
                Conditions.all(
                                graph,
                                tests.stream()
                                        .flatMap(test -> Conditions.conjuncts(test).stream())
                                        .distinct()
                                        .toList())
                        .not(),
                () -> {
                    // Tested afresh, or a card's compiler would keep every test's result for this branch.
                    Expr one = graph.argument("one", Value.real(choice.type(), 1));
                    List<Expr> again = Walk.replace(
                            tests,
                            Walk.zip(usual, usual.stream().map(one::times).toList()));
                    Expr failed = code.let(
                            "failed",
                            IntStream.range(0, tests.size())
                                    .mapToObj(at -> again.get(at).select(graph.integer(0), graph.integer(1L << at)))
                                    .reduce(Expr::or)
                                    .orElseThrow());
                    code.loop("point", graph.integer(0), graph.integer(points.size()), graph.integer(1), 1, point -> {
                        code.when(failed.apply(Op.SHIFT_RIGHT, point).and(1).to(Type.BOOL), () -> {
                            Expr value = code.let("value", Walk.replace(fold, indicesOf(code, points, point)));
                            code.assign(
                                    usual,
                                    IntStream.range(0, usual.size())
                                            .mapToObj(at -> point.equalTo(at).select(value, usual.get(at)))
                                            .toList());
                        });
                    });
                });
        return usual;
    }

    private static Map<Expr, Expr> indicesOf(Code code, List<Map<Expr, Expr>> points, Expr point) {
        Map<Expr, Expr> indices = new HashMap<>();
        List<Expr> names = points.getFirst().keySet().stream()
                .sorted(Comparator.comparingInt(Expr::number))
                .toList();
        for (Expr index : names) {
            Expr value = Objects.requireNonNull(points.getFirst().get(index));
            for (int at = 1; at < points.size(); at++) {
                value = point.equalTo(at)
                        .select(Objects.requireNonNull(points.get(at).get(index)), value);
            }
            indices.put(index, code.let(index.asVariable().name(), value));
        }
        return indices;
    }
}
