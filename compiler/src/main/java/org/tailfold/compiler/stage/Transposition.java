package org.tailfold.compiler.stage;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Walk;

/**
 * The two axes of a map whose reads and writes are contiguous along different ones.
 *
 * @param loads those that are contiguous along {@code read}, and leap along {@code written}
 */
public record Transposition(Axis read, Axis written, List<Expr> loads) {
    /** Of several axes that are read along, the one with the most bytes. */
    public static Optional<Transposition> of(Stage stage) {
        List<Axis> axes =
                stage.axes().stream().filter(axis -> axis.length() > 1).toList();
        if (stage.writes().isEmpty() || stage.roots().stream().anyMatch(Expr::hasFold)) {
            return Optional.empty();
        }
        return axes.stream()
                .filter(axis -> stage.writes().stream().allMatch(write -> follows(write.place(), axis)))
                .findFirst()
                .flatMap(written -> axes.stream()
                        .map(read -> new Transposition(read, written, loads(stage, read, written)))
                        .filter(found -> !found.loads.isEmpty())
                        .max(Comparator.comparingDouble(Transposition::bytes)));
    }

    private static List<Expr> loads(Stage stage, Axis read, Axis written) {
        return Walk.loads(stage.roots()).stream()
                .filter(node -> {
                    LoadNode load = LoadNode.of(node);
                    return follows(load, read) && load.offset().uses(written.variable()) && !follows(load, written);
                })
                .toList();
    }

    private static boolean follows(LoadNode place, Axis axis) {
        return Math.abs(place.step(axis.variable())) == 1;
    }

    private double bytes() {
        return Walk.buffers(loads).stream()
                .mapToDouble(buffer -> (double) buffer.layout().denseBytes())
                .sum();
    }
}
