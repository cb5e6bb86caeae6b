package org.tailfold;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.check.Bindings;
import org.tailfold.compiler.check.CheckedScript;
import org.tailfold.compiler.check.Checker;
import org.tailfold.compiler.check.Resolver;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;

/** Checks calls against their bindings, and keeps the programs that later calls can use again. */
final class Checks {
    /** Of the progress that is left. What follows such a search is not planned yet, and is mostly far less work. */
    private static final double EARLY_SEARCH_SHARE = 0.95;

    private final Runner runner;
    private final MathMode math;
    private final PlanCache cache = new PlanCache();

    /** Those that serve only while their {@linkplain CheckedProgram.Premise premises} hold. */
    private final PlanCache conditional = new PlanCache();

    /** @param runner works out what the checker needs from the arrays */
    Checks(Runner runner, MathMode math) {
        this.runner = runner;
        this.math = math;
    }

    /** The program of the last call that had this one's signature. */
    @Nullable
    CheckedProgram latest(Call call) {
        return cache.latest(call.signature());
    }

    /** Whether a call's program serves whatever its arrays hold. */
    boolean ignoresArrayValues(CheckedProgram program, Call call) {
        return program.equals(cache.get(call.signature(), program.scalars()));
    }

    /** The call's own program, or one that differs from it only in real scalars that no shape follows. */
    CheckedProgram similar(Call call, Shares shares) {
        Signature signature = call.signature();
        CheckedProgram latest = cache.latest(signature);
        if (latest != null) {
            Map<String, Value> scalars = call.scalars(latest.scalars().keySet());
            if (scalars.equals(latest.scalars())) {
                return latest;
            }
            if (latest.admits(scalars)) {
                return Objects.requireNonNullElse(cache.get(signature, scalars), latest);
            }
        }
        return check(call, shares, _ -> {});
    }

    /** @param onSearch is given the plan of each find that has to run for the check */
    CheckedProgram check(Call call, Shares shares, Consumer<DevicePlan> onSearch) {
        Signature signature = call.signature();
        CheckedProgram known = cache.get(call);
        if (known != null) {
            return known;
        }
        known = conditional.get(call);
        if (known != null
                && known.premises().stream()
                        .allMatch(premise ->
                                valueOf(premise.program(), call, shares).equals(premise.value()))) {
            return known;
        }
        Lookups lookups = new Lookups(call, shares, onSearch);
        CheckedScript script = Checker.check(call.program().script(), lookups, lookups);
        CheckedProgram program = new CheckedProgram(
                script,
                signature.outputs(),
                lookups.found,
                call.scalars(lookups.scalars),
                lookups.pinned,
                lookups.premises,
                math);
        if (lookups.found.isEmpty()) {
            (lookups.premises.isEmpty() ? cache : conditional).put(signature, program);
        }
        return program;
    }

    private Value valueOf(CheckedProgram scalar, Call call, Shares shares) {
        try (Results results = runner.execute(scalar, call, false, new Shares(shares.next(0)))) {
            return results.get(results.names().getFirst()).first();
        }
    }

    /** Answers the checker, and notes what it saw of an array's values, which the next run may find changed. */
    private final class Lookups implements Bindings, Resolver {
        private final Call call;
        private final Map<String, Binding> bindings;
        private final Shares shares;
        private final Consumer<DevicePlan> onSearch;
        private final Set<String> found = new HashSet<>();
        private final Set<String> scalars;
        private final Set<String> pinned = new HashSet<>();
        private final List<CheckedProgram.Premise> premises = new ArrayList<>();

        Lookups(Call call, Shares shares, Consumer<DevicePlan> onSearch) {
            this.call = call;
            this.bindings = call.bindings();
            this.scalars = new HashSet<>(call.reals());
            this.shares = shares;
            this.onSearch = onSearch;
        }

        @Override
        public Set<String> names() {
            return bindings.keySet();
        }

        @Override
        public Binding get(String name) {
            return Objects.requireNonNull(bindings.get(name));
        }

        @Override
        public Monitor monitor() {
            return shares.next(0);
        }

        @Override
        public Value element(String name) {
            scalars.add(name);
            return call.scalar(name);
        }

        @Override
        public void pin(String scalar) {
            pinned.add(scalar);
        }

        @Override
        public Value evaluate(Formula formula) {

            CheckedProgram program = new CheckedProgram(CheckedScript.of(formula), math);
            premises.add(new CheckedProgram.Premise(program, valueOf(program, call, shares)));
            return premises.getLast().value();
        }

        @Override
        public long find(Search search) {

            CheckedProgram program = new CheckedProgram(CheckedScript.of(search), math);
            OpenDevice device = runner.search(
                    program, search, runner.deviceFor(program, call), call, shares.next(EARLY_SEARCH_SHARE));
            onSearch.accept(program.plan(device));
            found.add(search.name());
            return call.input(search.name()).shape()[0];
        }
    }
}
