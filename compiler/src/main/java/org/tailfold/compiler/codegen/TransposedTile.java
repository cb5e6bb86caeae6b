package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * A map that reads along one axis and writes along another. A group loads a tile of its shared operands with its threads
 * along the first, and then does its points with them along the second, so that both loads and stores combine.
 *
 * @param read the split of the axis that the shared operands are contiguous along; its block is a power of two
 * @param written the same for the writes
 */
record TransposedTile(Code code, ThreadBinding binding, List<Expr> shared, AxisSplit read, AxisSplit written) {
    /** The points are the thread's own, with the written axis's registers fastest. */
    void write(Stage stage, List<Map<Expr, Expr>> points) {
        // An odd row length keeps the threads on different banks.
        StructOfArrays tile = StructOfArrays.of(
                "tile", Buffer.Role.LOCAL, shared, List.of(written.blockSize(), read.blockSize() + 1));
        code.store(loaded(tile));
        code.add(new Statement.Barrier());
        int across = written.size(Level.REGISTERS);
        for (int at = 0; at < points.size(); at++) {
            List<Expr> operands = tile.at(binding.inBlock(written, at % across), binding.inBlock(read, at / across));
            code.finish(stage.replacing(Walk.zip(shared, operands)).replacing(points.get(at)));
        }
    }

    /** Positions past an axis's end repeat its last one, as the points do. */
    private List<Write> loaded(StructOfArrays tile) {
        long width = read.blockSize();
        List<Write> writes = new ArrayList<>();
        for (long first = 0; first < width * written.blockSize(); first += binding.groupSize()) {
            Expr row = binding.thread().over(width).plus(first / width);
            Expr column = binding.thread().remainder(width).plus(first % width);
            Map<Expr, Expr> point = Map.of(
                    written.axis().index(), index(written, row), read.axis().index(), index(read, column));
            writes.addAll(tile.set(Walk.replace(shared, point), row, column));
        }
        return Write.withParts(writes, code.let("operand", Write.parts(writes)));
    }

    private Expr index(AxisSplit split, Expr inBlock) {
        return binding.first(split).plus(inBlock).min(split.axis().count().minus(1));
    }
}
