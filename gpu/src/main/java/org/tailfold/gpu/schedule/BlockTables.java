package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.StateTables;
import org.tailfold.compiler.group.Tables;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;

/**
 * For so many groups that few tables fit. A block fills each, a round of terms at a time: of the threads whose terms
 * have one key, the first merges the others' in order, and alone updates the table.
 */
record BlockTables(Groups groups, long tables, int size, GpuTarget target) implements StateTables {

    static BlockTables of(Groups groups, GpuTarget target) {
        int size = target.groupSize(GpuTuning.TABLE_GROUP_SIZE, groups.folds(), 2);
        return new BlockTables(
                groups,
                groups.tables(
                        Math.ceilDiv(target.residentThreads() / size, groups.sets()),
                        groups.bins() / GpuTuning.BINS_PER_TERM),
                size,
                target);
    }

    @Override
    public List<Axis> storage(Axis part) {
        return Stream.concat(Stream.of(part), groups.stage().axes().stream()).toList();
    }

    @Override
    public Kernel kernel(Tables all) {
        Accumulation folds = all.folds();
        Graph graph = all.stage().graph();
        Code code = target.code(graph);
        ThreadBinding binding = new ThreadBinding(
                code, Schedule.of("tables").onGrid(all.owners()).split(folds.axis(), SERIAL.rest(), THREADS.of(size)));
        Expr thread = binding.thread();
        Expr bin = all.grouping().axis().index();
        Expr nowhere = graph.integer(-1);
        StructOfArrays keys = StructOfArrays.local(
                "key", List.of(graph.variable("key", Type.INT, bin.range().union(nowhere.range()))), size);
        StructOfArrays states = StructOfArrays.ofSlots("term", Buffer.Role.LOCAL, folds.stateSlots(), size);

        code.loop(
                "round",
                all.part().index().times(size),
                folds.count(),
                all.part().count().times(size),
                0,
                round -> {
                    Expr term = round.plus(thread);
                    all.define(code, term.min(folds.count().minus(1)));
                    Expr key = code.let(
                            "key",
                            term.less(folds.count())
                                    .and(all.grouping().equality())
                                    .select(bin, nowhere));
                    List<Expr> state = code.declare(folds.stateSlots(), all.term(folds.inputs()));
                    code.store(keys.set(List.of(key), thread));
                    code.store(states.set(state, thread));
                    code.add(new Statement.Barrier());
                    code.when(nowhere.less(key), () -> {
                        Expr first = code.declare("first", Interval.below(size), thread);
                        code.loop(
                                "other",
                                graph.integer(0),
                                graph.integer(size),
                                graph.integer(1),
                                8,
                                other -> code.rarely(keys.at(other).getFirst().equalTo(key), () -> {
                                    code.assign(first, first.min(other));
                                    code.when(
                                            first.equalTo(thread).and(thread.less(other)),
                                            () -> code.assign(state, folds.merge(state, states.at(other))));
                                }));
                        code.when(first.equalTo(thread), () -> code.store(all.set(folds.merge(all.entry(), state))));
                    });
                    code.add(new Statement.Barrier());
                });
        return binding.kernel(all.stage().name());
    }

    @Override
    public String reason() {
        return String.format(
                Locale.ROOT,
                "Few tables fit, so a block of %d threads fills each of %,d, which then merge in order.",
                size,
                tables);
    }
}
