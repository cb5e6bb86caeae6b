package org.tailfold.compiler.interpret;

import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.backend.WorkBudget;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Elements;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Extent;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;

/**
 * Walks terms, one value at a time, on one thread. No element is read while its definition is being worked out, so an index has at most one value at a
 * time, and one table holds them all.
 */
public final class Evaluator {
    private final List<MemorySegment> inputs;
    private final Monitor monitor;
    private final WorkBudget budget;
    private final Map<Index, Value> indexValues = new HashMap<>();
    private final Map<Term.Shared, Latest> latest = new HashMap<>();
    private final Memo elements = new Memo();
    private final Series series = new Series(this);
    private final Rankings rankings = new Rankings(this);
    private final WideEquality wideEquality = new WideEquality(this);
    private final WideRemainder wideRemainder = new WideRemainder(this, wideEquality);

    private record Latest(List<Value> indices, Value value) {}

    Evaluator(List<MemorySegment> inputs, Monitor monitor) {
        this.inputs = inputs;
        this.monitor = monitor;
        this.budget = monitor.budget();
    }

    /** For terms that read no input. */
    public static Evaluator withoutInputs(Monitor monitor) {
        return new Evaluator(List.of(), monitor);
    }

    WorkBudget budget() {
        return budget;
    }

    public Value evaluate(Term term) {
        budget.spend(1);
        return switch (term) {
            case Term.Literal literal -> literal.value();
            case Term.Scalar scalar -> scalar.value();
            case Term.IndexValue index -> Objects.requireNonNull(indexValues.get(index.index()));
            case Term.Read read -> read(read, subscriptsInside(read));
            case Term.Shared shared -> shared(shared);
            case Term.Derivative derivative -> {
                derivative.sources().forEach(this::evaluate);
                yield evaluate(derivative.value());
            }
            case Term.Recurrent recurrent ->
                series.element(recurrent, valuesOf(recurrent.recurrence().axes()));
            case Term.Has has -> Value.of(firstAxisOutside(has.read(), subscripts(has.read())) < 0);
            case Term.OrElse orElse -> readOrElse(orElse);
            case Term.Convert convert -> Operations.convert(evaluate(convert.operand()), convert.type(), term.span());
            case Term.Apply apply -> apply(apply);
            case Term.Where where -> evaluate(evaluate(where.test()).isTrue() ? where.ifTrue() : where.ifFalse());
            case Term.Reduce reduce
            when reduce.reduction().takesRank() -> {
                Value wanted = evaluate(reduce.bodies().getLast());
                yield rankings.of(reduce).at(wanted);
            }
            case Term.Reduce reduce -> accumulated(reduce).result();
        };
    }

    private Value shared(Term.Shared shared) {
        List<Value> indices = new ArrayList<>();
        for (Index index : shared.indices()) {
            indices.add(Objects.requireNonNull(indexValues.get(index)));
        }
        Latest known = latest.get(shared);
        if (known == null || !known.indices().equals(indices)) {
            known = new Latest(indices, evaluate(shared.term()));
            latest.put(shared, known);
        }
        return known.value();
    }

    /** Gives a definition's indices these values, and returns its body. */
    Term bind(Definition definition, long[] indices) {
        bind(definition.axes(), indices);
        return definition.body();
    }

    void bind(List<Definition.Axis> axes, long[] indices) {
        monitor.stopIfCancelled();
        for (int axis = 0; axis < indices.length; axis++) {
            indexValues.put(axes.get(axis).index(), Value.of(indices[axis]));
        }
    }

    private long[] valuesOf(List<Definition.Axis> axes) {
        return axes.stream()
                .mapToLong(axis ->
                        Objects.requireNonNull(indexValues.get(axis.index())).bits())
                .toArray();
    }

    void assign(Index index, long value) {
        indexValues.put(index, Value.of(value));
    }

    Value element(Definition definition, long[] indices) {
        OptionalLong known = elements.get(definition, indices);
        if (known.isPresent()) {
            return new Value(definition.body().type(), known.getAsLong());
        }
        Value value = evaluate(bind(definition, indices));
        elements.put(definition, indices, value.bits());
        return value;
    }

    long[] subscriptsInside(Term.Read read) {
        long[] indices = subscripts(read);
        int axis = firstAxisOutside(read, indices);
        if (axis >= 0) {
            throw Faults.outside(read, axis, indices[axis]);
        }
        return indices;
    }

    private long[] subscripts(Term.Read read) {
        long[] indices = new long[read.subscripts().size()];
        for (int axis = 0; axis < indices.length; axis++) {
            indices[axis] = evaluate(read.subscripts().get(axis)).bits();
        }
        return indices;
    }

    private static int firstAxisOutside(Term.Read read, long[] indices) {
        for (int axis = 0; axis < indices.length; axis++) {
            if (!Extent.of(read.array(), axis).contains(indices[axis])) {
                return axis;
            }
        }
        return -1;
    }

    /** Empty where the read lies outside its array. */
    Optional<long[]> subscriptsIfInside(Term.Read read) {
        return Optional.of(subscripts(read)).filter(indices -> firstAxisOutside(read, indices) < 0);
    }

    /** An integer that no definition gives: a recurrence's earlier one, or an input's, which may be a uint64 past i64. */
    BigInteger wideInput(Term.Read read, long[] indices) {
        Value stored = read.array() instanceof Input input ? stored(input, indices) : read(read, indices);
        BigInteger value = BigInteger.valueOf(stored.bits());
        return read.isUnsigned() && value.signum() < 0 ? value.add(BigInteger.ONE.shiftLeft(Long.SIZE)) : value;
    }

    private Value stored(Input input, long[] indices) {
        return Elements.read(inputs.get(input.number()), input.layout().element(), place(input.layout(), indices));
    }

    private Value readOrElse(Term.OrElse orElse) {
        long[] indices = subscripts(orElse.read());
        if (firstAxisOutside(orElse.read(), indices) >= 0) {
            return evaluate(orElse.fallback());
        }
        return Operations.convert(read(orElse.read(), indices), orElse.type(), orElse.span());
    }

    private Value read(Term.Read read, long[] indices) {
        return switch (read.array()) {
            case Definition definition -> element(definition, indices);
            case Earlier earlier -> series.earlier(earlier, indices);
            case Input input -> readInput(read, input, indices);
        };
    }

    private Value readInput(Term.Read read, Input input, long[] indices) {
        Layout layout = input.layout();
        Value value = stored(input, indices);
        if (layout.element() == Element.U64 && read.type() == Type.F64) {
            return Value.real(Type.F64, Elements.unsignedToDouble(value.bits()));
        }
        if (layout.element() == Element.U64 && value.bits() < 0) {
            throw Faults.overflow(read.span());
        }
        return value;
    }

    static long place(Layout layout, long[] positions) {
        long place = layout.offset();
        for (int axis = 0; axis < positions.length; axis++) {
            place += positions[axis] * layout.strides().get(axis);
        }
        return place;
    }

    private Value apply(Term.Apply apply) {
        List<Term> operands = apply.operands();
        boolean isEquality = apply.builtin() == Builtin.EQUAL || apply.builtin() == Builtin.NOT_EQUAL;
        if (isEquality && operands.getFirst().type() == Type.INT) {
            boolean isEqual = wideEquality.holds(operands.getFirst(), operands.getLast());
            return Value.of(isEqual == (apply.builtin() == Builtin.EQUAL));
        }
        if (apply.builtin() == Builtin.MODULO && apply.type() == Type.INT) {
            return Value.of(wideRemainder.of(apply));
        }
        return Operations.apply(apply, evaluateAll(operands));
    }

    private Value[] evaluateAll(List<Term> terms) {
        Value[] values = new Value[terms.size()];
        for (int at = 0; at < values.length; at++) {
            values[at] = evaluate(terms.get(at));
        }
        return values;
    }

    Accumulator accumulated(Term.Reduce reduce) {
        Accumulator accumulator = reduce.reduction().accumulator(reduce);
        loop(reduce, 0, accumulator);
        return accumulator;
    }

    private void loop(Term.Reduce reduce, int level, Accumulator accumulator) {
        Index index = reduce.indices().get(level);
        long first = evaluate(index.first()).bits();
        long bound = evaluate(index.bound()).bits();
        long step = evaluate(index.step()).bits();
        if (step < 1) {
            throw Faults.stepBelowOne(index, step);
        }
        budget.require(((double) bound - (double) first) / (double) step);
        // A derivative may hold a reducer inside another that has the same index.
        Value outer = indexValues.get(index);
        for (long value = first; value < bound || (value == bound && index.includesBound()); value += step) {
            monitor.stopIfCancelled();
            indexValues.put(index, Value.of(value));
            if (level + 1 < reduce.indices().size()) {
                loop(reduce, level + 1, accumulator);
            } else if (evaluate(reduce.filter()).isTrue()) {
                accumulator.add(value, evaluateAll(reduce.terms()));
            }
            if (value > Long.MAX_VALUE - step) {
                break;
            }
        }
        if (outer != null) {
            indexValues.put(index, outer);
        }
    }
}
