package org.tailfold.compiler.crew;

import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.tailfold.compiler.backend.Crew;
import org.tailfold.compiler.backend.Hand;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Round;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Tile;

/** A hand in another process than the leader's, which keeps what a tile writes for its receipt. */
public final class RemoteHand implements AutoCloseable {
    private final List<Receipt.Piece> pieces = new ArrayList<>();
    private final Hand hand;

    /** @param read by their numbers, those of the round's operands that are read */
    public RemoteHand(Crew.Member member, Round round, int operands, Map<Integer, Storage> read) {
        this.hand = member.join(
                round,
                IntStream.range(0, operands)
                        .mapToObj(operand -> read.getOrDefault(operand, collector(operand)))
                        .toList());
    }

    private Storage collector(int operand) {
        return new Storage.To((box, values) -> pieces.add(
                new Receipt.Piece(operand, box, values.layout(), values.memory().toArray(ValueLayout.JAVA_BYTE))));
    }

    public Receipt run(Tile tile, Monitor monitor) {
        Receipt receipt = new Receipt(hand.run(tile, monitor), List.copyOf(pieces));
        pieces.clear();
        return receipt;
    }

    @Override
    public void close() {
        hand.close();
    }
}
