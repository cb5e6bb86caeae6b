package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.RealRange;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Faults;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;

/** Lowers a formula's outputs, and whatever they read. */
public final class Lowering {
    private final Context context;
    private final Graph graph;
    private final RealArithmetic reals;
    private final Definitions definitions;
    private final WideTerms wide;
    private final Equalities equalities;
    private final List<Buffer> inputs;
    private final Map<Nesting, Expr> positions = new HashMap<>();

    /** Reducers that share an index, as the parts of a complex one do, share its variable, and so their terms' work. */
    private record Nesting(Index index, Map<Index, Expr> scope, Expr count) {}

    /** For a search, whose kernel reads whole arrays. */
    Lowering(Graph graph, Formula formula, MathMode math, long storageBytes) {
        this(graph, formula, math, storageBytes, storageBytes, false);
    }

    private Lowering(
            Graph graph, Formula formula, MathMode math, long storageBytes, long mostGatheredBytes, boolean mayBand) {
        this.context = new Context(
                graph, new FaultSites(graph), math, storageBytes, mayBand, new LinkedHashSet<>(), new HashMap<>());
        this.graph = graph;
        this.reals = new RealArithmetic(math);
        this.definitions = new Definitions(context, formula, mostGatheredBytes, this::lower);
        this.wide = new WideTerms(context, this);
        this.equalities = new Equalities(context, wide);
        this.inputs = formula.inputs().stream()
                .map(input -> new Buffer(input.name(), Buffer.Role.INPUT, input.layout()))
                .toList();
    }

    public static Lowered of(Graph graph, Formula formula, Settings settings, long storageBytes) {
        if (settings.keepsFilters()) {
            graph.keepFilters();
        }
        Lowering lowering = new Lowering(
                graph,
                formula,
                settings.math(),
                storageBytes,
                Math.max(storageBytes, settings.partialSumBytes()),
                true);
        List<Buffer> outputs = new ArrayList<>();
        for (Definition output : formula.outputs()) {
            Layout layout = settings.outputs().get(outputs.size());
            boolean isImaginary = !outputs.isEmpty() && outputs.getLast().name().equals(output.name());
            Buffer buffer = isImaginary
                    ? outputs.getLast().sharingMemory(layout)
                    : new Buffer(output.name(), Buffer.Role.OUTPUT, layout);
            lowering.definitions.assign(output, buffer);
            outputs.add(buffer);
        }
        return ReorderSums.in(lowering.context, lowering.definitions.assignments(), settings.partialSumBytes())
                .map(reordered -> lowering.result(outputs, reordered, true))
                .orElseGet(() -> lowering.result(outputs));
    }

    Lowered result(List<Buffer> outputs) {
        return result(outputs, definitions.assignments(), false);
    }

    private Lowered result(List<Buffer> outputs, List<Assignment> assignments, boolean isReordered) {
        return new Lowered(inputs, outputs, assignments, context.sites(), List.copyOf(context.notes()), isReordered);
    }

    Equalities equalities() {
        return equalities;
    }

    Checked lower(Term term, Map<Index, Expr> scope) {
        return switch (term) {
            case Term.Literal literal -> Checked.safe(graph.constant(literal.value()));
            case Term.Scalar scalar -> Checked.safe(graph.scalar(scalar.name(), scalar.value()));
            case Term.IndexValue value -> Checked.safe(Objects.requireNonNull(scope.get(value.index())));
            case Term.Read read -> read(read, scope);
            case Term.Shared shared -> definitions.shared(shared, scope);
            case Term.Derivative derivative ->
                new Checked(
                        lower(derivative.value(), scope).value(),
                        Checked.faults(lowerAll(derivative.sources(), scope)));
            case Term.Recurrent _ -> throw new IllegalStateException("a recurrence is never written out in place");
            case Term.Has has -> {
                Access access = access(has.read(), scope);
                yield new Checked(access.isInside(), access.subscriptFaults());
            }
            case Term.OrElse orElse -> {
                Access access = access(orElse.read(), scope);
                Checked element = element(orElse.read(), access);
                Checked converted =
                        convert(element.value(), orElse.type(), orElse.span()).after(element.faults());
                yield choose(
                        new Checked(access.isInside(), access.subscriptFaults()),
                        converted,
                        lower(orElse.fallback(), scope));
            }
            case Term.Convert convert -> {
                Checked operand = lower(convert.operand(), scope);
                yield convert(operand.value(), convert.type(), convert.span()).after(operand.faults());
            }
            case Term.Apply apply when Equalities.covers(apply) -> equalities.compare(apply, scope);
            case Term.Apply apply
            when apply.takesPhase() -> {
                Checked angle = lower(apply.operands().getFirst(), scope);
                yield new Checked(
                        Angles.apply(apply.builtin().primitive(), angle.value(), context.math()), angle.faults());
            }
            case Term.Apply apply
            when apply.builtin() == Builtin.MODULO && apply.type() == Type.INT -> remainder(apply, scope);
            case Term.Apply apply -> {
                List<Checked> operands = lowerAll(apply.operands(), scope);
                yield apply.builtin()
                        .lower(Checked.values(operands), new IntegerArithmetic(context.sites(), apply.span()), reals)
                        .after(Checked.faults(operands));
            }
            case Term.Where where ->
                choose(lower(where.test(), scope), lower(where.ifTrue(), scope), lower(where.ifFalse(), scope));
            case Term.Reduce reduce -> reduce(reduce, scope);
        };
    }

    private Checked convert(Expr value, Type type, Span span) {
        if (type != Type.INT
                || !value.type().isReal()
                || (!value.isKnown() && !RealRange.of(value).truncated().isAny())) {
            return Checked.safe(value.to(type));
        }
        Expr isAbove = RealRange.of(value).low() >= 0
                ? graph.bool(true)
                : value.constant(-0x1p63).atMost(value);
        Expr fits = isAbove.and(value.less(value.constant(0x1p63)));
        return new Checked(
                fits.select(value, value.constant(0)).to(type),
                context.sites()
                        .when(
                                fits.not(),
                                value.isNan().to(Type.INT),
                                isNan -> isNan == 1 ? Faults.notAnInteger(Double.NaN, span) : Faults.overflow(span)));
    }

    private Checked remainder(Term.Apply apply, Map<Index, Expr> scope) {
        WideTerms.Wide dividend = wide.lower(apply.operands().getFirst(), scope);
        Checked divisor = lower(apply.operands().getLast(), scope);
        return new IntegerArithmetic(context.sites(), apply.span())
                .modulo(dividend.value(), divisor.value())
                .after(dividend.faults().and(divisor.faults()));
    }

    private static Checked choose(Checked test, Checked ifTrue, Checked ifFalse) {
        Expr holds = test.value();
        return new Checked(
                holds.select(ifTrue.value(), ifFalse.value()),
                test.faults()
                        .and(ifTrue.faults().onlyIf(holds))
                        .and(ifFalse.faults().onlyIf(holds.not())));
    }

    Access access(Term.Read read, Map<Index, Expr> scope) {
        List<Checked> subscripts = lowerAll(read.subscripts(), scope);
        return Access.of(graph, read.array(), Checked.values(subscripts), Checked.faults(subscripts));
    }

    private Checked read(Term.Read read, Map<Index, Expr> scope) {
        Access access = access(read, scope);
        FaultTests outside = access.outside(context.sites(), read);
        Checked element = element(read, access);
        return new Checked(
                element.value(),
                access.subscriptFaults().and(outside).and(element.faults().onlyIf(access.isInside())));
    }

    Checked element(Term.Read read, Access access) {
        return switch (read.array()) {
            case Definition definition -> definitions.read(definition, access);
            case Earlier earlier -> definitions.read(earlier, read, access);
            case Input input -> {
                Expr stored = stored(input, access);
                Element element = input.layout().element();
                Expr tooLarge = read.isUnsigned() ? stored.less(0) : graph.bool(false);

                yield new Checked(
                        StoredValues.decode(stored, element, read.type()),
                        context.sites().when(tooLarge, () -> Faults.overflow(read.span())));
            }
        };
    }

    /** An input's element as it lies in memory. */
    Expr stored(Input input, Access access) {
        return graph.load(inputs.get(input.number()), access.isInside(), access.positions());
    }

    private Checked reduce(Term.Reduce reduce, Map<Index, Expr> outer) {
        Map<Index, Expr> scope = new HashMap<>(outer);
        List<Axis> axes = new ArrayList<>();
        Loops loops = new Loops(graph, axes);
        FaultTests faults = FaultTests.NONE;
        Expr isInRange = graph.bool(true);
        for (Index index : reduce.indices()) {
            Range range = range(index, scope);
            faults = faults.and(loops.first(axes.size()).faults(range.faults().onlyIf(isInRange)));
            axes.add(range.axis());
            isInRange = isInRange.and(range.admits());
        }
        Checked filter =
                choose(Checked.safe(isInRange), lower(reduce.filter(), scope), Checked.safe(graph.bool(false)));
        List<Checked> bodies = lowerAll(reduce.terms(), scope);
        faults = faults.and(
                FaultEnds.of(loops, filter.faults().and(Checked.faults(bodies).onlyIf(filter.value()))));
        List<Checked> wanted = lowerAll(reduce.wanted(), outer);
        faults = Checked.faults(wanted).and(faults);
        bodies.addAll(wanted);
        Expr place = Objects.requireNonNull(scope.get(reduce.indices().getFirst()));
        Checked result = reduce.reduction()
                .lower(new Reductions(context, loops, filter.value(), reduce), Checked.values(bodies), place);
        ReorderSums.Written.of(reduce, loops, filter.value(), bodies.getFirst().value(), result)
                .ifPresent(sum -> context.sums().put(result.value(), sum));
        return result.after(faults);
    }

    /** An index's positions, the errors in working them out, and which of them are in its range. */
    record Range(Axis axis, FaultTests faults, Expr admits) {}

    /** Adds the index to the scope. */
    Range range(Index index, Map<Index, Expr> scope) {
        Checked first = lower(index.first(), scope);
        Checked bound = lower(index.bound(), scope);
        Checked step = lower(index.step(), scope);
        Expr stride = step.value().range().equals(Interval.of(1))
                ? graph.integer(1)
                : step.value().max(1);
        Checked count = count(index, first.value(), bound.value(), stride)
                .after(context.sites()
                        .when(step.value().less(1), step.value(), value -> Faults.stepBelowOne(index, value)))
                .after(Checked.faults(List.of(first, bound, step)));
        Expr end = bound.value().plus(index.includesBound() ? 1 : 0);
        Clipping clipping = stride.isConstant(1) && count.faults().isNone()
                ? Clipping.of(first.value(), end).orElse(null)
                : null;
        Expr safeCount =
                clipping != null ? clipping.count() : count.faults().any(graph).select(graph.integer(0), count.value());
        // No run lives to count past 2^62, and with that bound the index's value cannot seem to wrap.
        Axis axis = new Axis(
                positions.computeIfAbsent(
                        new Nesting(index, Map.copyOf(scope), safeCount),
                        _ -> graph.index(index.name(), safeCount.isKnown() ? safeCount : safeCount.min(1L << 62))),
                safeCount);
        Expr start = clipping != null ? clipping.first() : first.value();
        Expr value = axis.index().times(stride).plus(start.range().equals(Interval.of(0)) ? graph.integer(0) : start);
        scope.put(index, value);
        return new Range(axis, count.faults(), clipping != null ? clipping.admits(value) : graph.bool(true));
    }

    private Checked count(Index index, Expr first, Expr bound, Expr step) {
        IntegerArithmetic integers = new IntegerArithmetic(context.sites(), index.span());
        Checked width = integers.subtract(bound, first);
        Checked past = integers.add(width.value(), graph.integer(index.includesBound() ? 1 : 0));
        Expr isOrdered = first.atMost(bound);
        Expr span = (width.faults().isNone() ? past.value() : isOrdered.select(past.value(), graph.integer(0))).max(0);
        Expr count = step.isConstant(1)
                ? span
                : span.less(1)
                        .select(
                                graph.integer(0),
                                span.minus(1).max(0).over(step).plus(1));
        return new Checked(count, width.faults().and(past.faults()).onlyIf(isOrdered));
    }

    List<Checked> lowerAll(List<Term> terms, Map<Index, Expr> scope) {
        List<Checked> lowered = new ArrayList<>();
        for (Term term : terms) {
            lowered.add(lower(term, scope));
        }
        return lowered;
    }
}
