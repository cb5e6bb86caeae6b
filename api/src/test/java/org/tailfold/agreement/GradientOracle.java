package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.tailfold.Tensor;
import org.tailfold.compiler.check.Bindings;
import org.tailfold.compiler.check.Checker;
import org.tailfold.compiler.check.Resolver;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.syntax.Parser;

/** What a {@link GradientExample} must give, by forward differentiation of its plain formula. */
final class GradientOracle implements Bindings, Resolver {
    /** Each variable, or pair of them, takes a pass over the formula. */
    private static final int MOST_PASSES = 24;

    private final GradientExample example;
    private final Map<String, Object> bindings;
    private final Map<String, double[]> inputs = new HashMap<>();
    /** Of all but the derivatives. */
    private final Doubts doubts;

    /** A value at a row-major position of an output, where each part of a complex number has its own. */
    record Expected(String output, int position, double value, double tolerance) {}

    /** @param mustFail whether the term is an error somewhere */
    record Verdict(boolean mustFail, boolean isDoubtful, List<Expected> values) {
        /** Whether it holds some derivative to two digits at least. */
        boolean isSharp() {
            return values.stream()
                    .anyMatch(expected -> expected.output().equals(GradientExample.GRADIENT)
                            && expected.tolerance() < Math.abs(expected.value()) / 100);
        }
    }

    private GradientOracle(GradientExample example) {
        this.example = example;
        this.bindings = example.bindingsOf(example.plain());
        this.doubts = new Doubts(example.unit());
        bindings.forEach((name, value) -> {
            if (value instanceof Tensor tensor) {
                inputs.put(name, parts(tensor).toDoubleArray());
            }
        });
    }

    static Verdict judge(GradientExample example) {
        GradientOracle oracle = new GradientOracle(example);
        try {
            List<Expected> values = oracle.values(
                    Checker.check(Parser.parse(example.plain()), oracle, oracle).formula());
            return new Verdict(false, oracle.doubts.hasAny(), values);
        } catch (Problem problem) {
            if (problem.kind() != Problem.Kind.DATA) {
                throw problem;
            }
            return new Verdict(true, oracle.doubts.hasAny(), List.of());
        }
    }

    static Tensor parts(Tensor tensor) {
        return tensor.type().isComplex() ? tensor.parts() : tensor;
    }

    private List<Expected> values(Formula formula) {
        Definition term = named(formula, GradientExample.TERM).getFirst();
        List<Expected> values = new ArrayList<>();
        DualEvaluator plain = plain();
        List<List<Long>> points = points(term);
        for (int position = 0; position < points.size(); position++) {
            expected(
                            GradientExample.TERM,
                            position,
                            plain.element(term, points.get(position)).rough())
                    .ifPresent(values::add);
        }
        Random random = new Random(example.plain().length());
        List<Map.Entry<Directions, Map<Integer, List<Long>>>> passes =
                new ArrayList<>(passes(formula, plain).entrySet());
        // The ends are where ranges go wrong.
        if (passes.size() > MOST_PASSES) {
            Collections.rotate(passes, 2);
            Collections.shuffle(passes.subList(4, passes.size()), random);
        }
        for (Map.Entry<Directions, Map<Integer, List<Long>>> pass :
                passes.subList(0, doubts.hasAny() ? 0 : Math.min(passes.size(), MOST_PASSES))) {
            Doubts own = new Doubts(example.unit());
            DualEvaluator evaluator = new DualEvaluator(
                    inputs, pass.getKey().first(), pass.getKey().second(), own);
            List<Expected> found = new ArrayList<>();
            pass.getValue().forEach((position, point) -> {
                Dual result =
                        evaluator.element(term, point.subList(0, term.axes().size()));
                Rough derivative = pass.getKey().second().isEmpty() ? result.first() : result.mixed();
                if (result.rough().isFinite()
                        && (result.first() == null || result.first().isFinite())
                        && (result.second() == null || result.second().isFinite())) {
                    expected(GradientExample.GRADIENT, position, derivative == null ? Rough.exact(0) : derivative)
                            .ifPresent(found::add);
                }
            });
            values.addAll(own.hasAny() ? List.of() : found);
        }
        return values;
    }

    private record Directions(Map<DualEvaluator.Variable, Double> first, Map<DualEvaluator.Variable, Double> second) {}

    /** The gradient's points by their positions, gathered by the directions that they ask for. */
    private Map<Directions, Map<Integer, List<Long>>> passes(Formula formula, DualEvaluator plain) {
        List<Definition> parts = named(formula, GradientExample.VARIABLE);
        Map<DualEvaluator.Variable, Double> along = new HashMap<>();
        for (Definition rate : named(formula, GradientExample.RATE)) {
            Definition other = named(formula, GradientExample.OTHER).getFirst();
            points(rate)
                    .forEach(point -> along.merge(
                            plain.variable(other, point),
                            plain.element(rate, point).value(),
                            Double::sum));
        }
        Map<Directions, Map<Integer, List<Long>>> passes = new LinkedHashMap<>();
        int position = 0;
        for (List<Long> point : points(parts.getFirst())) {
            Map<DualEvaluator.Variable, Double> second = !along.isEmpty()
                    ? along
                    : named(formula, GradientExample.OTHER).stream()
                            .collect(Collectors.toMap(other -> plain.variable(other, point), _ -> 1.0));
            for (Definition part : parts) {
                passes.computeIfAbsent(
                                new Directions(Map.of(plain.variable(part, point), 1.0), second),
                                _ -> new LinkedHashMap<>())
                        .put(position++, point);
            }
        }
        return passes;
    }

    /** Nothing is expected where there is no finite value. */
    private Optional<Expected> expected(String output, int position, Rough number) {
        double least = example.precision() == Precision.F32 ? 1e-36 : 1e-150;
        return Optional.of(number)
                .filter(Rough::isFinite)
                .map(_ -> new Expected(
                        output,
                        position,
                        number.value(),
                        example.unit() * (number.error() + Math.abs(number.value())) + least));
    }

    private static List<Definition> named(Formula formula, String name) {
        return formula.definitions().stream()
                .filter(definition -> definition.name().equals(name))
                .toList();
    }

    /** In row-major order. */
    private static List<List<Long>> points(Definition definition) {
        List<List<Long>> points = List.of(List.of());
        for (Definition.Axis axis : definition.axes()) {
            points = points.stream()
                    .flatMap(point -> LongStream.range(0, axis.count())
                            .mapToObj(at -> Stream.concat(point.stream(), Stream.of(axis.start() + at * axis.step()))
                                    .toList()))
                    .toList();
        }
        return points;
    }

    private DualEvaluator plain() {
        return new DualEvaluator(inputs, Map.of(), Map.of(), doubts);
    }

    @Override
    public Set<String> names() {
        return bindings.keySet();
    }

    @Override
    public Binding get(String name) {
        return switch (Objects.requireNonNull(bindings.get(name))) {
            case Tensor tensor ->
                new ArrayBinding(
                        Layout.rowMajor(
                                Element.valueOf(parts(tensor).type().name()),
                                Arrays.stream(parts(tensor).shape()).boxed().toList()),
                        false,
                        tensor.type().isComplex());
            case Double real -> new ScalarBinding(Value.real(Type.F64, real));
            case Object whole -> new ScalarBinding(Value.of(((Number) whole).longValue()));
        };
    }

    @Override
    public Value element(String name) {
        throw new AssertionError("no array is read as a scalar");
    }

    @Override
    public Value evaluate(Formula formula) {
        return Value.of(
                (long) plain().element(formula.outputs().getFirst(), List.of()).value());
    }

    @Override
    public long find(Search search) {
        double[] hits = plain().hits(search);
        inputs.put(search.name(), hits);
        return hits.length / search.indices().size();
    }
}
