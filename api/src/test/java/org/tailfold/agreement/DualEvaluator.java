package org.tailfold.agreement;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Extent;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Recurrence;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.interpret.Operations;

/** Works out a formula that has no {@code grad} in {@link Dual} numbers, and so its derivatives along two directions. */
final class DualEvaluator {
    private final Map<String, double[]> inputs;
    private final Map<Variable, Double> first;
    private final Map<Variable, Double> second;
    private final Doubts doubts;
    private final Map<Index, Long> indices = new HashMap<>();
    private final Map<Key, Dual> known = new HashMap<>();
    private final Deque<Recurrence> open = new ArrayDeque<>();

    /** A scalar, or an element of an input by its place in row-major order. */
    record Variable(String name, int place) {}

    private record Key(Object owner, int component, List<Long> indices) {}

    /** Each direction gives the rates at which some variables change. */
    DualEvaluator(
            Map<String, double[]> inputs, Map<Variable, Double> first, Map<Variable, Double> second, Doubts doubts) {
        this.inputs = inputs;
        this.first = first;
        this.second = second;
        this.doubts = doubts;
    }

    Dual element(Definition definition, List<Long> point) {
        return once(new Key(definition, 0, point), () -> {
            bind(definition.axes(), point);
            return of(definition.body());
        });
    }

    /** The variable that a definition merely reads. */
    Variable variable(Definition definition, List<Long> point) {
        bind(definition.axes(), point);
        Term bare = definition.body();
        while (bare instanceof Term.Convert || bare instanceof Term.Shared) {
            bare = Terms.parts(bare).getFirst();
        }
        return bare instanceof Term.Read read
                ? variable((Input) read.array(), inside(read))
                : new Variable(((Term.Scalar) bare).name(), 0);
    }

    /** The indices' values where a test holds, one point after another. */
    double[] hits(Search search) {
        DoubleStream.Builder hits = DoubleStream.builder();
        forEach(search.indices(), () -> {
            if (of(search.test()).isTrue()) {
                valuesOf(search.indices()).forEach(hits::add);
            }
        });
        return hits.build().toArray();
    }

    private Dual of(Term term) {
        Dual result = switch (term) {
            case Term.Literal literal -> Dual.of(literal.value().asDouble());
            case Term.Scalar scalar ->
                seeded(new Variable(scalar.name(), 0), scalar.value().asDouble());
            case Term.IndexValue value -> Dual.of((double) Objects.requireNonNull(indices.get(value.index())));
            case Term.Read read -> read(read);
            case Term.Has has -> Dual.of(axisOutside(has.read(), subscripts(has.read())) < 0);
            case Term.OrElse orElse ->
                of(axisOutside(orElse.read(), subscripts(orElse.read())) < 0 ? orElse.read() : orElse.fallback());
            case Term.Convert convert -> converted(of(convert.operand()), convert);
            case Term.Apply apply -> DualFunctions.apply(apply, all(apply.operands()), doubts);
            case Term.Where where -> of(of(where.test()).isTrue() ? where.ifTrue() : where.ifFalse());
            case Term.Reduce reduce -> reduced(reduce);
            case Term.Recurrent recurrent -> recurrent(recurrent);
            // A complex function's special cases have the right value, but not the right slope.
            case Term.Shared shared ->
                once(
                        new Key(shared, 0, valuesOf(shared.indices())),
                        () -> of(shared.smooth().orElse(shared.term())));
            case Term.Derivative _ -> throw new AssertionError("the formula has a grad");
        };
        doubts.noteRangeOf(result, term.type());
        return result;
    }

    private List<Dual> all(List<Term> terms) {
        List<Dual> values = new ArrayList<>();
        for (Term term : terms) {
            values.add(of(term));
        }
        return values;
    }

    private Dual once(Key key, Supplier<Dual> work) {
        Dual value = known.get(key);
        if (value == null) {
            value = work.get();
            known.put(key, value);
        }
        return value;
    }

    private Dual seeded(Variable variable, double value) {
        return new Dual(Rough.exact(value), rate(first.get(variable)), rate(second.get(variable)), null);
    }

    /** It starts with an error, which then bounds the sum of the paths' sizes. That is what a sum in another order may lose. */
    private static @Nullable Rough rate(@Nullable Double rate) {
        return rate == null ? null : new Rough(rate, Math.abs(rate));
    }

    private Dual converted(Dual x, Term.Convert convert) {
        return switch (convert.type()) {
            case BOOL -> Dual.of(!doubts.isZero(x.rough()));
            case INT ->
                convert.operand().type().isReal()
                        ? Dual.of(doubts.stepOf(
                                x.rough(),
                                value -> Operations.convert(Value.real(Type.F64, value), Type.INT, convert.span())
                                        .asDouble()))
                        : x;
            case F32 -> x.with(Rough.rounded(x.value(), x.rough().error()));
            case F64 -> x;
        };
    }

    private Dual read(Term.Read read) {
        List<Long> point = inside(read);
        return switch (read.array()) {
            case Definition definition -> element(definition, point);
            case Earlier earlier ->
                Objects.requireNonNull(known.get(new Key(open.getFirst(), earlier.component(), point)));
            case Input input -> {
                Variable variable = variable(input, point);
                yield seeded(variable, Objects.requireNonNull(inputs.get(input.name()))[variable.place()]);
            }
        };
    }

    private static Variable variable(Input input, List<Long> point) {
        long place = input.layout().offset();
        for (int axis = 0; axis < point.size(); axis++) {
            place += point.get(axis) * input.layout().strides().get(axis);
        }
        return new Variable(input.name(), (int) place);
    }

    private List<Long> subscripts(Term.Read read) {
        return all(read.subscripts()).stream().map(each -> (long) each.value()).toList();
    }

    private List<Long> inside(Term.Read read) {
        List<Long> point = subscripts(read);
        int axis = axisOutside(read, point);
        if (axis >= 0) {
            throw Faults.outside(read, axis, point.get(axis));
        }
        return point;
    }

    private static int axisOutside(Term.Read read, List<Long> point) {
        for (int axis = 0; axis < point.size(); axis++) {
            if (!Extent.of(read.array(), axis).contains(point.get(axis))) {
                return axis;
            }
        }
        return -1;
    }

    private Dual reduced(Term.Reduce reduce) {
        Dual wanted = reduce.wanted().isEmpty() ? Dual.ZERO : of(reduce.wanted().getFirst());
        List<DualReducers.Row> rows = new ArrayList<>();
        forEach(reduce.indices(), () -> {
            if (of(reduce.filter()).isTrue()) {
                rows.add(new DualReducers.Row(valuesOf(reduce.indices()).getLast(), all(reduce.terms())));
            }
        });
        return new DualReducers(reduce, rows, doubts).result(wanted);
    }

    private void forEach(List<Index> loops, Runnable body) {
        if (loops.isEmpty()) {
            body.run();
            return;
        }
        Index index = loops.getFirst();
        Extent extent = Extent.between(
                (long) of(index.first()).value(), (long) of(index.bound()).value(), index.includesBound(), (long)
                        of(index.step()).value());
        for (long position = 0; position < extent.count(); position++) {
            indices.put(index, extent.start() + position * extent.step());
            forEach(loops.subList(1, loops.size()), body);
        }
    }

    private Dual recurrent(Term.Recurrent term) {
        Recurrence recurrence = term.recurrence();
        Definition.Axis along = recurrence.along();
        Key wanted = new Key(
                recurrence,
                term.component(),
                valuesOf(recurrence.axes().stream().map(Definition.Axis::index).toList()));
        open.push(recurrence);
        for (long step = 0; !known.containsKey(wanted); step++) {
            List<Long> point = new ArrayList<>(wanted.indices());
            point.set(
                    recurrence.order().axis(),
                    along.start() + along.step() * (recurrence.order().isReversed() ? along.count() - 1 - step : step));
            bind(recurrence.axes(), point);
            for (int component = 0; component < recurrence.steps().size(); component++) {
                Term body = recurrence.steps().get(component);
                once(new Key(recurrence, component, point), () -> of(body));
            }
        }
        open.pop();
        return Objects.requireNonNull(known.get(wanted));
    }

    private void bind(List<Definition.Axis> axes, List<Long> point) {
        for (int axis = 0; axis < axes.size(); axis++) {
            indices.put(axes.get(axis).index(), point.get(axis));
        }
    }

    private List<Long> valuesOf(List<Index> some) {
        return some.stream()
                .map(index -> Objects.requireNonNull(indices.get(index)))
                .toList();
    }
}
