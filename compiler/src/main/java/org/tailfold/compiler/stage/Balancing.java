package org.tailfold.compiler.stage;

import java.util.List;

/**
 * Turns a stage whose outputs have different numbers of terms into stages that a schedule can spread evenly. Its figures
 * are a device's, and powers of two.
 *
 * @param shortestPiece of a {@link Ragged} row
 * @param fewestSlots for pieces, to keep the device busy if the rows are longer than they seem
 * @param fanIn the most pieces' states that one thread should merge
 * @param shortestStep the rows that a step of a {@link Triangle} should have
 */
public record Balancing(int shortestPiece, int fewestSlots, int mostSlots, int fanIn, int shortestStep) {
    /** Their own arrays take at most so many bytes. */
    public List<Stage> stages(Stage stage, long bytes) {
        Node node = Node.of(stage);
        if (stage.accumulation().isEmpty()
                || node instanceof Node.Moving
                || node instanceof Node.Group
                || node instanceof Stepping) {
            return List.of(stage);
        }
        return Ragged.stages(stage, this, bytes)
                .or(() -> Triangle.steps(stage, shortestStep))
                .orElse(List.of(stage));
    }
}
