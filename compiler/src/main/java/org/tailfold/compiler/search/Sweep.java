package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/**
 * A way through a search's points. They are grouped into numbered rows, and a task is a range of rows. Each pass goes
 * over all rows, with other tables.
 */
interface Sweep {
    /** What stages must store before each pass. */
    List<Assignment> tables();

    default long passes() {
        return 1;
    }

    /** The indices that number the rows. */
    List<Axis> rowAxes();

    default long rows() {
        return Axis.points(rowAxes());
    }

    /** Differs for sweeps whose passes and rows mean other points. Checkpoints hold it. */
    String order();

    /** The threads that share a row. */
    int lanes();

    /** Roughly the tests of one pass in the row whose indices have these values. */
    double testsInRow(Map<Expr, Expr> indices);

    double operationsPerTest();

    /** Those, and their kinds. */
    default Executable.Work workOfTest() {
        return new Executable.Work(0, operationsPerTest());
    }

    /** The most operations of all passes, beside those of {@link #loops} and {@link #mostMatchOperations}. */
    double mostRowOperations();

    /** Its loops over the formula's own indices, as stages that are only counted. */
    default List<Stage> loops() {
        return List.of();
    }

    /** The most operations that a pass spends on the entries of its table. */
    default double mostMatchOperations(long pass, Function<Buffer, int[]> stored) {
        return 0;
    }

    void write(Code code, Expr row, Expr lane);

    Schedule schedule(double tests);

    /** Passes with the same number have the same {@link #hostTables}. */
    default long hostTablesOf(long pass) {
        return 0;
    }

    /** What making them takes. */
    default long hostTableHeapBytes() {
        return 0;
    }

    /** Buffers that the host fills, once a pass's tables are stored. */
    default Map<Buffer, MemorySegment> hostTables(long pass, Function<Buffer, int[]> stored, Monitor monitor) {
        return Map.of();
    }
}
