package org.tailfold.compiler.search;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.formula.DeepStack;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Excerpt;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.Plan;

/** A formula in which some {@code count}s and {@code any}s are joins. They run first, and the rest reads their results. */
public final class JoinedCounts implements Executable {
    /** Below this, a plain pass is over before a join's kernels are compiled. */
    private static final double FEWEST_OPERATIONS = 1e9;

    /** Each fills an array, which the rest reads as an input. */
    private final Map<Input, Executable> tallies;

    private final Plan rest;

    private JoinedCounts(Map<Input, Executable> tallies, Plan rest) {
        this.tallies = tallies;
        this.rest = rest;
    }

    /** The formula's plain plan, unless joins save most of its work. */
    public static Executable orPlain(Machine machine, Formula formula, Settings settings) {
        return orPlain(machine, formula, settings, Plan.of(machine, formula, settings));
    }

    public static Executable orPlain(Machine machine, Formula formula, Settings settings, Plan plain) {
        boolean isForced = "always".equals(System.getProperty("tailfold.search.join"));
        if (!isForced && plain.work().operations() < FEWEST_OPERATIONS) {
            return plain;
        }
        JoinedCounts joined = DeepStack.call(Terms.depth(formula), () -> joined(machine, formula, settings, isForced));
        return joined != null && (isForced || saves(joined.work(), plain)) ? joined : plain;
    }

    private static boolean saves(Work joined, Plan plain) {
        return 2 * joined.operations() < plain.work().operations();
    }

    private static @Nullable JoinedCounts joined(
            Machine machine, Formula formula, Settings settings, boolean isForced) {
        Map<Input, Executable> tallies = new LinkedHashMap<>();
        List<Input> inputs = new ArrayList<>(formula.inputs());
        IdentityHashMap<Term, Term> reads = new IdentityHashMap<>();
        for (Count count : Count.allIn(formula)) {
            Layout layout = Layout.rowMajor(
                    Element.I64,
                    count.axes().stream().map(Definition.Axis::count).toList());
            if (layout.count() == 0 || layout.denseBytes() > Plan.storageBytes(machine, settings)) {
                continue;
            }
            Settings own =
                    new Settings(settings.math(), settings.memoryBytes(), List.of(layout)).withPool(settings.pool());
            SearchPlan join = new SearchPlan(
                    machine, count.asSearch(formula.inputs()), count.axes().size(), own.withoutDoubt());
            if (join.isSafeJoin()) {
                Plan plain = Plan.of(machine, count.asFormula(formula.inputs()), own);
                if (isForced || saves(join.work(), plain)) {
                    inputs.add(new Input(inputs.size(), count.name() + "_count", layout));
                    reads.put(count.reduce(), count.readFrom(inputs.getLast()));
                    tallies.put(inputs.getLast(), Tally.orPlain(count, join, plain, machine.facts()));
                }
            }
        }
        return tallies.isEmpty()
                ? null
                : new JoinedCounts(tallies, Plan.of(machine, Excerpt.replacing(formula, reads, inputs), settings));
    }

    @Override
    public void run(Arguments arguments, Journal journal, Monitor monitor) {
        try (Arena arena = Arena.ofShared()) {
            List<Storage> inputs = new ArrayList<>(arguments.inputs());
            double total = work().operations();
            double done = 0;
            for (Map.Entry<Input, Executable> tally : tallies.entrySet()) {
                Input array = tally.getKey();
                Storage counts = new Storage.Host(arena.allocate(array.layout().denseBytes(), Long.BYTES));
                double share = tally.getValue().work().operations() / total;
                tally.getValue()
                        .run(
                                new Arguments(arguments.inputs(), List.of(counts)),
                                journal.within("count " + array.number() + " " + array.name()),
                                monitor.share(done, share));
                inputs.add(counts);
                done += share;
            }
            rest.run(
                    new Arguments(inputs, arguments.outputs()),
                    journal.within("after counts"),
                    monitor.share(done, 1 - done));
        }
    }

    @Override
    public String explain() {
        return join(Executable::explain);
    }

    @Override
    public String passes() {
        return join(Executable::passes);
    }

    @Override
    public String source() {
        return join(Executable::source);
    }

    private String join(Function<Executable, String> text) {
        return parts().map(text).collect(Collectors.joining("\n"));
    }

    private Stream<Executable> parts() {
        return Stream.concat(tallies.values().stream(), Stream.of(rest));
    }

    @Override
    public Work work() {
        return Work.total(parts().map(Executable::work).toList());
    }
}
