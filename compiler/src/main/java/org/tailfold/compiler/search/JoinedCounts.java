package org.tailfold.compiler.search;

import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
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
import org.tailfold.compiler.plan.AsRecorded;
import org.tailfold.compiler.plan.Machine;
import org.tailfold.compiler.plan.Plan;

/** A formula in which some {@code count}s and {@code any}s are joins. They run first, and the rest reads their results. */
public final class JoinedCounts implements Executable {
    /** Below this, a plain pass is over before a join's kernels are compiled. */
    private static final double FEWEST_OPERATIONS = 1e9;

    private static final String REST = "after counts";

    /** It fills an array, which the rest reads as an input, and keeps its records in a part of the journal. */
    private record Counting(Input array, Executable plan, String part) {}

    private final List<Counting> tallies;
    private final Plan rest;

    private JoinedCounts(List<Counting> tallies, Plan rest) {
        this.tallies = tallies;
        this.rest = rest;
    }

    /** The formula's plain plan, unless joins save most of its work. */
    public static Executable orPlain(Machine machine, Formula formula, Settings settings) {
        return orPlain(machine, formula, settings, Plan.of(machine, formula, settings));
    }

    public static Executable orPlain(Machine machine, Formula formula, Settings settings, Plan plain) {
        Executable usual = usual(machine, formula, settings, plain);
        return new AsRecorded(usual, journal -> {
            if (journal.keysAfter(Joinable.PART).isEmpty()) {
                return Plan.hasBegun(journal) ? plain : usual;
            }
            return Objects.requireNonNullElse(joined(machine, formula, settings, journal), usual);
        });
    }

    /** Whether a plan that {@link #orPlain} gives has used the journal. */
    public static boolean hasBegun(Journal journal) {
        return Plan.hasBegun(journal) || !journal.keysAfter(Joinable.PART).isEmpty();
    }

    private static Executable usual(Machine machine, Formula formula, Settings settings, Plan plain) {
        if (!isForced() && plain.work().operations() < FEWEST_OPERATIONS) {
            return plain;
        }
        JoinedCounts joined = joined(machine, formula, settings, Journal.NONE);
        return joined != null && (isForced() || Joinable.saves(joined.work(), plain)) ? joined : plain;
    }

    private static boolean isForced() {
        return "always".equals(System.getProperty("tailfold.search.join"));
    }

    private static @Nullable JoinedCounts joined(Machine machine, Formula formula, Settings settings, Journal journal) {
        return DeepStack.call(
                Terms.depth(formula),
                () -> joined(machine, formula, settings, journal, joinable(machine, formula, settings)));
    }

    /** Those that the journal has begun, and others that save work, unless it is too late to change the rest. */
    private static @Nullable JoinedCounts joined(
            Machine machine, Formula formula, Settings settings, Journal journal, List<Joinable> all) {
        List<Counting> tallies = new ArrayList<>();
        List<Input> inputs = new ArrayList<>(formula.inputs());
        IdentityHashMap<Term, Term> reads = new IdentityHashMap<>();
        for (Joinable each : all) {
            Count count = each.count();
            Optional<String> recorded = each.recordedPart(journal, all);
            boolean saves = isForced() || Joinable.saves(each.join().work(), each.plain());
            if (recorded.isPresent() || (saves && !journal.holds(REST))) {
                inputs.add(new Input(inputs.size(), each.name(), each.layout()));
                reads.put(count.reduce(), count.readFrom(inputs.getLast()));
                tallies.add(new Counting(
                        inputs.getLast(),
                        Tally.orPlain(count, each.join(), each.plain(), machine.facts()),
                        recorded.orElse(each.part())));
            }
        }
        return tallies.isEmpty()
                ? null
                : new JoinedCounts(tallies, Plan.of(machine, Excerpt.replacing(formula, reads, inputs), settings));
    }

    private static List<Joinable> joinable(Machine machine, Formula formula, Settings settings) {
        List<Joinable> joinable = new ArrayList<>();
        List<Count> counts = Count.allIn(formula);
        for (int place = 0; place < counts.size(); place++) {
            Count count = counts.get(place);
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
                joinable.add(new Joinable(count, place, layout, join, plain));
            }
        }
        return joinable;
    }

    @Override
    public void run(Arguments arguments, Journal journal, Monitor monitor) {
        try (Arena arena = Arena.ofShared()) {
            List<Storage> inputs = new ArrayList<>(arguments.inputs());
            double total = work().operations();
            double done = 0;
            for (Counting tally : tallies) {
                Input array = tally.array;
                Storage counts = new Storage.Host(arena.allocate(array.layout().denseBytes(), Long.BYTES));
                double share = tally.plan.work().operations() / total;
                tally.plan.run(
                        new Arguments(arguments.inputs(), List.of(counts)),
                        journal.within(tally.part),
                        monitor.share(done, share));
                inputs.add(counts);
                done += share;
            }
            rest.run(new Arguments(inputs, arguments.outputs()), journal.within(REST), monitor.share(done, 1 - done));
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
        return Stream.concat(tallies.stream().map(Counting::plan), Stream.of(rest));
    }

    @Override
    public Work work() {
        return Work.total(parts().map(Executable::work).toList());
    }
}
