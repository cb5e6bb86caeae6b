package org.tailfold;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Backend;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Searcher;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.check.CheckedScript;
import org.tailfold.compiler.check.Derivation;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.formula.Terms;

/** A program with its types and shapes worked out for one {@link Signature}, and its plan for each device. */
final class CheckedProgram {
    private final Formula formula;
    private final Derivation derivation;
    private final List<Search> searches;
    private final org.tailfold.compiler.backend.MathMode math;
    private final List<Output> outputs;
    private final List<Output> computed;
    private final List<Layout> layouts = new ArrayList<>();
    private final List<String> resultNames = new ArrayList<>();
    private final long resultBytes;
    private final boolean mayBeDeep;
    private final Map<String, Value> scalars;
    private final Set<String> pinned;
    private final List<Premise> premises;
    private final Map<Device, DevicePlan> plans = new ConcurrentHashMap<>();
    private final Set<Device> compiledOn = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Estimate estimate;

    /** A value that the checker took from the arrays, such as a range's bound, and the program that finds it. */
    record Premise(CheckedProgram program, Value value) {}

    /** For what the checker works out on the way. */
    CheckedProgram(CheckedScript script, MathMode math) {
        this(script, Map.of(), Set.of(), Map.of(), Set.of(), List.of(), math);
    }

    /**
     * @param passed the outputs that the caller passed
     * @param found the searches that have run while the script was checked
     * @param pinned those of the scalars whose values the checker used
     */
    CheckedProgram(
            CheckedScript script,
            Map<String, Signature.Passed> passed,
            Set<String> found,
            Map<String, Value> scalars,
            Set<String> pinned,
            List<Premise> premises,
            MathMode math) {
        this.premises = List.copyOf(premises);
        this.scalars = scalars;
        this.pinned = pinned;
        this.formula = script.formula();
        this.derivation = script.derivation();
        this.mayBeDeep = derivation.statements().isEmpty()
                || !script.searches().isEmpty()
                || Terms.depth(formula) > Program.SHALLOW;
        this.searches = script.searches().stream()
                .filter(search -> !found.contains(search.name()))
                .toList();
        this.math = org.tailfold.compiler.backend.MathMode.valueOf(math.name());
        this.computed = outputsOf(formula);
        Map<String, Output> named = new HashMap<>();
        computed.forEach(output -> named.put(output.name(), output));
        script.searches().forEach(search -> named.put(search.name(), new Output(search)));
        this.outputs = script.outputNames().stream()
                .map(name -> Objects.requireNonNull(named.get(name)))
                .toList();
        requireKnown(passed.keySet());
        requireNoFinds(script.searches(), passed.keySet());
        long bytes = 0;
        for (Output output : computed) {
            Signature.Passed tensor = passed.get(output.name());
            if (tensor == null) {
                bytes += Math.min(output.bytes(), Long.MAX_VALUE - bytes);
            } else {
                requireFitting(output, tensor);
            }
            Layout layout = tensor == null ? output.rowMajor() : tensor.layout();
            int last = layout.rank() - 1;
            layouts.addAll(
                    output.type().isComplex() ? List.of(layout.at(last, 0), layout.at(last, 1)) : List.of(layout));
            resultNames.add("the result " + output.name() + " (" + Layouts.describe(output.type(), layout) + ")");
        }
        this.resultBytes = bytes;
    }

    /** The two parts of a complex output have one name. */
    private static List<Output> outputsOf(Formula formula) {
        Map<String, Output> outputs = new LinkedHashMap<>();
        for (Definition part : formula.outputs()) {
            outputs.put(part.name(), new Output(part, outputs.containsKey(part.name())));
        }
        return List.copyOf(outputs.values());
    }

    private void requireKnown(Set<String> passed) {
        List<String> names = outputs.stream().map(Output::name).toList();
        for (String name : passed) {
            if (!names.contains(name)) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        "a tensor was passed for " + name + ", but the outputs are " + String.join(", ", names));
            }
        }
    }

    private static void requireNoFinds(List<Search> searches, Set<String> passed) {
        for (Search search : searches) {
            if (passed.contains(search.name())) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        "a tensor was passed for " + search.name()
                                + ", but only the run tells how many rows a find has",
                        search.span());
            }
        }
    }

    private static void requireFitting(Output output, Signature.Passed tensor) {
        Layout expected = output.rowMajor();
        if (tensor.type() != output.type() || !tensor.layout().shape().equals(expected.shape())) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    "the output " + output.name() + " is " + Layouts.describe(output.type(), expected)
                            + ", but its tensor is " + Layouts.describe(tensor.type(), tensor.layout()));
        }
    }

    /** The values that it was checked with: of real numbers, and of tensors that are read as scalars. */
    Map<String, Value> scalars() {
        return scalars;
    }

    /** Whether it would have the same types and shapes with other such values, and has no search. */
    boolean admits(Map<String, Value> others) {
        for (Map.Entry<String, Value> scalar : scalars.entrySet()) {
            boolean isFree = scalar.getValue().type().isReal() && !pinned.contains(scalar.getKey());
            if (!isFree && !scalar.getValue().equals(others.get(scalar.getKey()))) {
                return false;
            }
        }
        return searches.isEmpty();
    }

    /** False only for gradients that have proved shallow. Any other formula is as deep as its text. */
    boolean mayBeDeep() {
        return mayBeDeep;
    }

    /** In order: each rests on those before it. */
    List<Premise> premises() {
        return premises;
    }

    Derivation derivation() {
        return derivation;
    }

    List<Input> inputs() {
        return formula.inputs();
    }

    List<Output> outputs() {
        return outputs;
    }

    /** The outputs that are no finds. */
    List<Output> computed() {
        return computed;
    }

    /** The finds that are outputs, and still have to run. */
    List<Search> searches() {
        return searches;
    }

    /** A {@linkplain #computed computed} output in words, for messages; made here so that a warm run builds no text. */
    String resultName(int number) {
        return resultNames.get(number);
    }

    /** The size of the outputs that the engine allocates. */
    long resultBytes() {
        return resultBytes;
    }

    DevicePlan plan(OpenDevice device) {
        DevicePlan known = plans.get(device.id());
        return known != null ? known : plans.computeIfAbsent(device.id(), _ -> prepare(device));
    }

    Executable executable(OpenDevice device) {
        return plan(device).executable().orElseThrow();
    }

    /** The allowance leaves out other tensors and runs, or a plan, and with it the bits, would depend on them. */
    private DevicePlan prepare(OpenDevice device) {
        boolean sharesWithResults = !device.id().isGpu() && resultBytes <= device.memoryLimit();
        long allowance = device.memoryLimit() - (sharesWithResults ? resultBytes : 0);
        Backend backend = device.backend();
        Map<String, Searcher> searchers = new LinkedHashMap<>();
        for (Search search : searches) {
            searchers.put(search.name(), backend.prepare(search, new Settings(math, allowance, List.of())));
        }
        Settings settings = new Settings(math, allowance, List.copyOf(layouts));
        return new DevicePlan(
                searchers, computed.isEmpty() ? Optional.empty() : Optional.of(backend.prepare(formula, settings)));
    }

    Estimate estimate(OpenDevice cpu) {
        Estimate known = estimate;
        if (known == null) {
            known = estimateAfresh(cpu);
            estimate = known;
        }
        return known;
    }

    private Estimate estimateAfresh(OpenDevice cpu) {
        double bytes = 0;
        for (Input input : formula.inputs()) {
            bytes += (double) input.layout().denseBytes();
        }
        for (Layout layout : layouts) {
            bytes += (double) layout.denseBytes();
        }
        return new Estimate(plan(cpu).work(), bytes);
    }

    boolean hasRunOn(Device device) {
        return compiledOn.contains(device);
    }

    void noteRunOn(Device device) {
        if (!hasRunOn(device)) {
            compiledOn.add(device);
        }
    }
}
