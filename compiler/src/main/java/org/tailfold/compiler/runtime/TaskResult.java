package org.tailfold.compiler.runtime;

import java.io.Serializable;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.tailfold.compiler.backend.Found;
import org.tailfold.compiler.backend.Operand;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.data.HostArray;
import org.tailfold.compiler.data.Layout;

/** All that a task which ran in another process has made. */
public record TaskResult(Found found, List<TaskResult.Piece> pieces) implements Serializable {
    /** A box of the operand with this number, as a dense array. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Piece(int operand, Box box, Layout layout, byte[] values) implements Serializable {}

    /** Copies what the task wrote into the leader's arrays. */
    public Found deliver(List<Operand> operands) {
        for (Piece piece : pieces) {
            HostArray whole = operands.get(piece.operand).array();
            HostCopies.copy(
                    new HostArray(MemorySegment.ofArray(piece.values), piece.layout),
                    new HostArray(whole.memory(), whole.layout().slice(piece.box)));
        }
        return found;
    }
}
