package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Search;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;

/** Lowers a {@code find}: as nested loops, or over the box around its points, where an equation may be joined. */
public final class Searches {
    private static final int DEEPEST_SUM = 8;

    /** Wider sides may be too wide at some points, which a join would not visit to say so. */
    private static final int MOST_JOINED_BITS = 1 << 20;

    private final Graph graph;
    private final Search search;
    private final long storageBytes;
    private final Lowering lowering;
    private final Map<Index, Expr> scope = new HashMap<>();
    private final List<Axis> axes = new ArrayList<>();

    public Searches(Graph graph, Search search, MathMode math, long storageBytes) {
        this.graph = graph;
        this.search = search;
        this.storageBytes = storageBytes;
        this.lowering = new Lowering(graph, search.formula(), math, storageBytes);
    }

    public LoweredSearch asLoops() {
        List<Expr> rangeFaults = new ArrayList<>();
        Expr isInRange = graph.bool(true);
        for (Index index : search.indices()) {
            Lowering.Range range = lowering.range(index, scope);
            axes.add(range.axis());
            rangeFaults.add(range.faults().onlyIf(isInRange).code(graph));
            isInRange = isInRange.and(range.admits());
        }
        return finish(isInRange, rangeFaults, List.of(), List.of());
    }

    /** Empty unless the ranges, and the test up to an equation, are sure to be free of errors. */
    public Optional<LoweredSearch> asEquations() {
        Expr isInRange = graph.bool(true);
        List<Expr> starts = new ArrayList<>();
        for (Index index : search.indices()) {
            List<Checked> parts = lowering.lowerAll(List.of(index.first(), index.bound(), index.step()), scope);
            Expr first = parts.get(0).value();
            Expr last = parts.get(1).value().minus(index.includesBound() ? 0 : 1);
            Expr step = parts.get(2).value();
            Interval width = last.range().minus(first.range());
            if (!Checked.faults(parts).isNone()
                    || step.range().low() < 1
                    || width.high() < 0
                    || width.magnitude() > 1L << 61
                    || first.hasFold()
                    || last.hasFold()) {
                return Optional.empty();
            }
            boolean isFixed = first.isKnown() && step.isKnown();
            Expr origin = isFixed
                    ? first
                    : graph.argument(index.name() + "_least", first.range().low());
            Expr stride = isFixed ? step : graph.integer(1);
            Axis axis =
                    Axis.of(graph, index.name(), width.high() / stride.value().bits() + 1);
            Expr value = axis.index().times(stride).plus(origin);
            axes.add(axis);
            scope.put(index, value);
            starts.add(first.minus(origin));
            Expr isOnStep = isFixed
                    ? graph.bool(true)
                    : value.minus(first).remainder(step).equalTo(0);
            isInRange =
                    isInRange.and(first.atMost(value)).and(value.atMost(last)).and(isOnStep);
        }
        List<List<UnaryOperator<Expr>>> equations = conjuncts(search.test()).stream()
                .takeWhile(part -> lowering.lower(part, scope).faults().isNone())
                .filter(Searches::isEquation)
                .flatMap(equation -> summands((Term.Apply) equation).stream())
                .toList();
        return equations.isEmpty()
                ? Optional.empty()
                : Optional.of(finish(isInRange, List.of(), equations, starts)).filter(this::hasRoomForRecurrences);
    }

    /** A join keeps their arrays, which loops may do without. */
    private boolean hasRoomForRecurrences(LoweredSearch lowered) {
        return lowered.around().assignments().stream()
                .map(Assignment::target)
                .noneMatch(array -> array != null
                        && array.stepAxis().isPresent()
                        && array.layout().denseBytes() > storageBytes);
    }

    public static boolean hasEquation(Term test) {
        return conjuncts(test).stream().anyMatch(Searches::isEquation);
    }

    /** Of reals, only stored values: two kernels might round the same arithmetic differently. */
    private static boolean isEquation(Term test) {
        return test instanceof Term.Apply apply
                && apply.builtin() == Builtin.EQUAL
                && (Equalities.covers(test) || apply.operands().stream().allMatch(Searches::isStoredReal));
    }

    private static boolean isStoredReal(Term term) {
        Term stored = term instanceof Term.Convert convert ? convert.operand() : term;
        return term.type().isReal() && stored instanceof Term.Read read && read.array() instanceof Input;
    }

    private Optional<List<UnaryOperator<Expr>>> summands(Term.Apply equation) {
        if (!Equalities.covers(equation)) {
            return Optional.of(List.of(
                    residueOfBits(equation.operands().getFirst(), 1),
                    residueOfBits(equation.operands().getLast(), -1)));
        }
        WideInteger difference =
                lowering.equalities().difference(equation, scope).value();
        return difference.mostBits() > MOST_JOINED_BITS
                ? Optional.empty()
                : Optional.of(difference.summands(false, DEEPEST_SUM).stream()
                        .map(Searches::residue)
                        .toList());
    }

    private UnaryOperator<Expr> residueOfBits(Term real, int sign) {
        Expr value = lowering.lower(real, scope).value();
        // The two zeros are equal, and their bits are not.
        Expr bits = value.equalTo(0).select(graph.integer(0), value.bits());
        return modulus -> bits.remainder(modulus).times(sign);
    }

    private static UnaryOperator<Expr> residue(WideInteger.Summand summand) {
        return modulus -> summand.value().residue(modulus).times(summand.isNegated() ? -1 : 1);
    }

    private static List<Term> conjuncts(Term test) {
        if (test instanceof Term.Where and
                && and.ifFalse() instanceof Term.Literal no
                && !no.value().isTrue()) {
            return Stream.concat(conjuncts(and.test()).stream(), conjuncts(and.ifTrue()).stream())
                    .toList();
        }
        return List.of(test);
    }

    private LoweredSearch finish(
            Expr isInRange, List<Expr> rangeFaults, List<List<UnaryOperator<Expr>>> equations, List<Expr> starts) {
        Checked test = lowering.lower(search.test(), scope);
        List<Expr> row = search.indices().stream()
                .map(index -> Objects.requireNonNull(scope.get(index)))
                .toList();
        return new LoweredSearch(
                lowering.result(List.of()),
                axes,
                row,
                isInRange.and(test.value()),
                test.faults().onlyIf(isInRange).code(graph),
                rangeFaults,
                equations,
                starts);
    }
}
