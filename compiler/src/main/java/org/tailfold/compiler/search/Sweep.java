package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Assignment;

/** A way through a search's points. They are grouped into numbered rows; a tile is a range of rows. */
interface Sweep {
    /** What earlier stages must store. */
    List<Assignment> tables();

    long rows();

    /** The threads that share a row. */
    int lanes();

    double operationsPerRow();

    void write(Code code, Expr row, Expr lane, Hits hits);

    Strategy strategy();

    /** Buffers that the host fills, once the tables are stored. */
    default Map<Buffer, MemorySegment> hostTables(Function<Buffer, int[]> stored) {
        return Map.of();
    }
}
