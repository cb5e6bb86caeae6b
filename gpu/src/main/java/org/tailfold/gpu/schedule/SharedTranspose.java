package org.tailfold.gpu.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.slide.Stretches;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * Passes outputs through local memory. A thread's outputs are neighbours in memory, so stored directly, no two
 * threads' stores would combine; from here, neighbouring threads store one thread's outputs.
 */
final class SharedTranspose {
    private static final int WIDEST = 32;

    private final Stretches stretches;
    private final ThreadBinding binding;
    private final int width;
    private final List<Expr> indices;
    private final StructOfArrays values;
    private final StructOfArrays owners;

    private SharedTranspose(Stretches stretches, ThreadBinding binding) {
        this.stretches = stretches;
        this.binding = binding;
        this.width = Math.min(WIDEST, stretches.size());
        this.indices = Axis.indices(stretches.threads());
        // An odd row length keeps the threads on different banks.
        List<Expr> samples =
                stretches.stage().writes().stream().map(Write::value).toList();
        this.values = StructOfArrays.of(
                "turned", Buffer.Role.LOCAL, samples, List.of((long) binding.groupSize(), width + 1L));
        this.owners = StructOfArrays.local("owner", ownerWith(binding.thread().less(1)), binding.groupSize());
    }

    /** Empty where stores combine without it, or local memory is too small. */
    static Optional<SharedTranspose> of(Stretches stretches, ThreadBinding binding, GpuTarget target) {
        SharedTranspose table = new SharedTranspose(stretches, binding);
        boolean fits =
                table.values.bytes() + table.owners.bytes() <= target.limits().localBytes() * 3 / 4;
        return stretches.writesAlong() && fits && binding.groupSize() >= table.width
                ? Optional.of(table)
                : Optional.empty();
    }

    int width() {
        return width;
    }

    void begin(Code code, Expr takesPart) {
        code.store(owners.set(ownerWith(takesPart), binding.thread()));
    }

    /** The stage, with its values going into a column of this thread's row. */
    Stage diverted(Stage ending, Expr column) {
        List<Write> writes =
                values.set(ending.writes().stream().map(Write::value).toList(), binding.thread(), column);
        return new Stage(ending.name(), ending.axes(), ending.reduced(), writes, ending.fault());
    }

    /** Stores every row. All threads must come here. */
    void turn(Code code, Expr firstOutput) {
        Graph graph = code.graph();
        Expr column = binding.thread().remainder(width);
        int rowsAtOnce = binding.groupSize() / width;
        code.add(new Statement.Barrier());
        code.loop("turn", graph.integer(0), graph.integer(width), graph.integer(1), 4, turn -> {
            Expr row = turn.times(rowsAtOnce).plus(binding.thread().over(width));
            List<Expr> owner = owners.at(row);
            Map<Expr, Expr> at = Walk.zip(indices, owner);
            Expr first = Walk.replace(stretches.stretch().index().times(stretches.size()), at);
            at.put(
                    stretches.axis().index(),
                    stretches.indexOf(first.plus(firstOutput).plus(column)));
            List<Write> writes = new ArrayList<>();
            for (Write write : stretches.stage().writes()) {
                writes.add(new Write(
                        write.buffer(),
                        Walk.replace(write.subscripts(), at),
                        values.at(row, column).get(writes.size())));
            }
            code.when(owner.getLast(), () -> code.store(writes));
        });
        code.add(new Statement.Barrier());
    }

    private List<Expr> ownerWith(Expr takesPart) {
        return Stream.concat(indices.stream(), Stream.of(takesPart)).toList();
    }
}
