package org.tailfold.compiler.plan;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.passes.Printer;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * Names a stage by a digest of its printed text, of its reducers' arithmetic, and so of all the stages that it reads. A
 * plan that has changed then finds no record of an earlier one. The graph must be held.
 */
final class StageDigests {
    private static final int BYTES = 16;

    private final List<Buffer> given;
    private final Map<Buffer, Stage> producers = new HashMap<>();
    private final IdentityHashMap<Stage, String> digests = new IdentityHashMap<>();

    /** @param given the inputs and outputs, which mean the same in any plan */
    StageDigests(List<Buffer> given) {
        this.given = given;
    }

    /** An array keeps its first producer: a stage defines it, however the stage is split later. */
    void add(Stage stage) {
        stage.writes().forEach(write -> producers.putIfAbsent(write.buffer(), stage));
    }

    String of(Stage stage) {
        String digest = digests.get(stage);
        if (digest == null) {
            Set<Buffer> reads = stage.reads();
            StringBuilder text =
                    new StringBuilder(Printer.of(stage, array -> reads.contains(array) ? label(array) : array.name()));
            Walk.nodes(stage.roots()).stream()
                    .filter(Walk::isFold)
                    .forEach(fold -> text.append(arithmetic(FoldNode.of(fold))));
            digest = sha256(text.toString());
            digests.put(stage, digest);
        }
        return digest;
    }

    /** What an array's boxes are recorded under. */
    String label(Buffer array) {
        if (given.contains(array)) {
            return label(given.indexOf(array), array);
        }
        Stage producer = Objects.requireNonNull(producers.get(array));
        int position = producer.writes().stream().map(Write::buffer).toList().indexOf(array);
        return label("stored " + of(producer) + " " + position, array);
    }

    static String label(Object identity, Buffer array) {
        return identity + " " + array.name() + " " + array.element()
                + array.layout().shape();
    }

    /** What the reducer makes of one more term, in a graph of its own. */
    private static String arithmetic(FoldNode fold) {
        Graph graph = new Graph();
        Reducer reducer = fold.reducer();
        if (reducer instanceof Rank) {
            return "";
        }
        List<Expr> terms = fold.terms().stream()
                .map(term -> graph.variable("term", term.type(), term.range()))
                .toList();
        List<Expr> state = reducer.widen(reducer.step(graph.fresh(reducer.run()), terms));
        List<Expr> merged = reducer.isSerial() ? state : reducer.merge(graph.fresh(reducer.state()), state);
        return Printer.of(Stream.of(graph.initial(reducer.state()), merged, reducer.finish(merged))
                .flatMap(List::stream)
                .toList());
    }

    private static String sha256(String text) {
        try {
            byte[] digest = MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(digest, 0, BYTES);
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
