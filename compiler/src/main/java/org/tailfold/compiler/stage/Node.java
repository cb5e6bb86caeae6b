package org.tailfold.compiler.stage;

import java.util.Optional;
import org.tailfold.compiler.expr.FoldNode;

/** A stage, by the kind of work that it is. Each kind has its own schedules, and its own cost. */
public sealed interface Node
        permits Node.Pointwise, Node.Reduce, Node.Moving, Node.Group, SharedFactor, Contraction, Stepping, Ranked {
    Stage stage();

    /** The first kind that fits, in the order of what they save. */
    static Node of(Stage stage) {
        Accumulation folds = stage.accumulation().orElse(null);
        if (folds == null) {
            return Ranked.of(stage).orElse(new Pointwise(stage));
        }
        if (folds.foldings().getFirst().reducer().isRecurrence()) {
            return Stepping.of(stage, folds);
        }
        FoldNode all = folds.foldings().getFirst().withInputs(folds.inputs());
        return Sliding.of(all, stage.axes().stream().map(Axis::variable).toList())
                .<Node>map(sliding -> sliding.isWindow() ? new Window(stage, sliding) : new Scan(stage, sliding))
                .or(() -> Grouping.of(folds, stage.axes()).map(grouping -> grouping.joined(stage)))
                .orElseGet(() -> {
                    Optional<Contraction> tile = Contraction.of(stage, folds);
                    Node plain = tile.isPresent() ? tile.get() : new Reduce(stage);
                    return SharedFactor.of(plain, folds).map(Node.class::cast).orElse(plain);
                });
    }

    /** Each point by itself. */
    record Pointwise(Stage stage) implements Node {}

    /** Folds whose outputs share no work. */
    record Reduce(Stage stage) implements Node {}

    /** Folds whose range moves with an output index, so that neighbouring outputs share most terms. */
    sealed interface Moving extends Node {
        Sliding sliding();
    }

    /** Folds over a range of fixed length that moves with an output index. */
    record Window(Stage stage, Sliding sliding) implements Moving {}

    /** Running totals: folds over a range that grows or shrinks with an output index. */
    record Scan(Stage stage, Sliding sliding) implements Moving {}

    /** Folds in which a key sends each term to one output. Axes that have a key each are joined in its stage. */
    record Group(Stage stage, Grouping grouping) implements Node {}
}
