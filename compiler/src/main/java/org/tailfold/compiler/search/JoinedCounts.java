package org.tailfold.compiler.search;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.backend.Stopwatch;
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

    private final Machine machine;
    private final List<Tally> tallies;
    private final Plan rest;

    private JoinedCounts(Machine machine, List<Tally> tallies, Plan rest) {
        this.machine = machine;
        this.tallies = tallies;
        this.rest = rest;
    }

    /** The formula's plain plan, unless joins save most of its work. */
    public static Executable orPlain(Machine machine, Formula formula, Settings settings) {
        Plan plain = Plan.of(machine, formula, settings);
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
        List<Tally> tallies = new ArrayList<>();
        List<Input> inputs = new ArrayList<>(formula.inputs());
        IdentityHashMap<Term, Term> reads = new IdentityHashMap<>();
        for (Count count : Count.allIn(formula)) {
            Layout layout = Layout.rowMajor(
                    Element.I64,
                    count.axes().stream().map(Definition.Axis::count).toList());
            if (layout.count() == 0 || layout.denseBytes() > Plan.storageBytes(machine, settings)) {
                continue;
            }
            Settings own = new Settings(settings.math(), settings.memoryBytes(), List.of(layout), settings.crew());
            SearchPlan join = new SearchPlan(
                    machine, count.asSearch(formula.inputs()), count.axes().size(), own.withoutDoubt());
            if (join.isSafeJoin()) {
                Plan plain = Plan.of(machine, count.asFormula(formula.inputs()), own);
                if (isForced || saves(join.work(), plain)) {
                    inputs.add(new Input(inputs.size(), count.name() + "_count", layout));
                    reads.put(count.reduce(), count.readFrom(inputs.getLast()));
                    tallies.add(new Tally(inputs.getLast(), count.axes(), count.needsOneHit(), join, plain));
                }
            }
        }
        return tallies.isEmpty()
                ? null
                : new JoinedCounts(
                        machine, tallies, Plan.of(machine, Excerpt.replacing(formula, reads, inputs), settings));
    }

    @Override
    public void run(Arguments arguments, Monitor monitor) {
        run(arguments, Journal.NONE, monitor);
    }

    @Override
    public void run(Arguments arguments, Journal journal, Monitor monitor) {
        try (Arena arena = Arena.ofShared()) {
            List<Storage> inputs = new ArrayList<>(arguments.inputs());
            double total = work().operations();
            double done = 0;
            for (Tally tally : tallies) {
                MemorySegment counts = arena.allocate(tally.array().layout().denseBytes(), Long.BYTES);
                double share = tally.join().work().operations() / total;
                Journal own = journal.within(
                        "count " + tally.array().number() + " " + tally.array().name());
                tally.fill(counts, arguments.inputs(), machine.facts(), own, monitor.share(done, share));
                inputs.add(new Storage.Host(counts));
                done += share;
            }
            rest.run(
                    new Arguments(inputs, arguments.outputs()),
                    journal.within("after counts"),
                    monitor.share(done, 1 - done));
        }
    }

    /** By the host's clock, since the host takes part. */
    @Override
    public double time(List<Arguments> rotation) {
        return Stopwatch.medianSeconds(run -> run(rotation.get(run % rotation.size()), Monitor.NONE));
    }

    @Override
    public String explain() {
        return join(tally -> tally.join().explain(), rest.explain());
    }

    @Override
    public String passes() {
        return join(tally -> tally.join().passes(), rest.passes());
    }

    @Override
    public String source() {
        return join(tally -> tally.join().source(), rest.source());
    }

    private String join(Function<Tally, String> ofTally, String ofRest) {
        return Stream.concat(tallies.stream().map(ofTally), Stream.of(ofRest)).collect(Collectors.joining("\n"));
    }

    @Override
    public Work work() {
        return Work.total(
                Stream.concat(tallies.stream().map(tally -> tally.join().work()), Stream.of(rest.work()))
                        .toList());
    }
}
