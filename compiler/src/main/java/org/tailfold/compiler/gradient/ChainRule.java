package org.tailfold.compiler.gradient;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Typing;

/** Carries a factor from a term down to its reads, through the derivative of each operation on the way. */
final class ChainRule {
    /** A {@code prod}'s rule holds up to here. */
    private static final int HIGHEST_PRODUCT_ORDER = 2;

    private final Algebra algebra;
    private final Integers integers;
    private final Lets lets;
    private final Summation summation;
    private final Term variable;
    private final IdentityHashMap<Term, Boolean> varying = new IdentityHashMap<>();
    private final Map<Definition, Boolean> varyingArrays = new HashMap<>();
    private final IdentityHashMap<Term, List<Partial>> partials = new IdentityHashMap<>();
    private final int order;

    /** What a term owes to one read, or to the variable if that is a scalar. */
    record Path(Term end, Sum sum) {}

    ChainRule(Algebra algebra, Integers integers, Lets lets, Summation summation, Term variable, int order) {
        this.algebra = algebra;
        this.integers = integers;
        this.lets = lets;
        this.summation = summation;
        this.variable = variable;
        this.order = order;
    }

    /** Whether a term has a derivative by the variable, through the definitions that it reads too. */
    private boolean varies(Term term) {
        Boolean known = varying.get(term);
        if (known == null) {
            known = switch (term) {
                case Term.Scalar scalar ->
                    variable instanceof Term.Scalar own && scalar.name().equals(own.name());
                case Term.Read read when read.array() instanceof Definition definition -> varies(definition);
                case Term.Read read when read.array() instanceof Earlier -> true;
                case Term.Read read ->
                    variable instanceof Term.Read own && read.array().equals(own.array());
                default -> operands(term).stream().anyMatch(this::varies);
            };
            varying.put(term, known);
        }
        return known;
    }

    private boolean varies(Definition definition) {
        Boolean known = varyingArrays.get(definition);
        if (known == null) {
            known = lets.components(definition).stream()
                    .flatMap(component -> varyingParts(lets.body(component)).stream())
                    .anyMatch(part -> part instanceof Term.Scalar
                            || (part instanceof Term.Read read && !(read.array() instanceof Earlier)));
            varyingArrays.put(definition, known);
        }
        return known;
    }

    /** The parts through which a derivative may pass. */
    private List<Term> operands(Term term) {
        if (term.type() == Type.BOOL) {
            return List.of();
        }
        return switch (term) {
            case Term.Convert convert ->
                term.type() == Type.INT && convert.operand().type().isReal() ? List.of() : List.of(convert.operand());
            case Term.Apply apply -> apply.builtin().derivatives().isEmpty() ? List.of() : apply.operands();
            case Term.Where where ->
                algebra.smoothForm(term).map(List::of).orElse(List.of(where.ifTrue(), where.ifFalse()));
            case Term.Reduce reduce ->
                reduce.reduction().rule() == Reduction.Rule.PLACE
                        ? List.of()
                        : reduce.reduction() == Reduction.QUANTILE ? reduce.bodies() : reduce.terms();
            default -> List.of();
        };
    }

    /**
     * The paths from a term that a sum's value multiplies. Each part of the term is met once, after all that hold it.
     *
     */
    List<Path> paths(Term root, Sum start) {

        IdentityHashMap<Term, List<Sum>> arriving = new IdentityHashMap<>();
        arriving.put(root, new ArrayList<>(List.of(start)));
        List<Path> paths = new ArrayList<>();
        for (Term term : varyingParts(root).reversed()) {
            List<Sum> sums = arriving.getOrDefault(term, List.of());
            if (term instanceof Term.Read || term instanceof Term.Scalar) {
                merged(sums, true).forEach(sum -> paths.add(new Path(term, sum)));
                continue;
            }
            // A sum first, where the term has no use for its indices: the work below is then done once for all of them.
            for (Sum sum : merged(
                    merged(sums, true).stream()
                            .flatMap(each -> projected(each, term).stream())
                            .toList(),
                    false)) {
                for (Partial partial : partials(term)) {
                    Sum next = sum.then(partial.clauses()).with(partial.factor().apply(sum.value()));
                    if (!next.isEmpty()) {
                        arriving.computeIfAbsent(partial.operand(), _ -> new ArrayList<>())
                                .add(next);
                    }
                }
            }
        }
        return paths;
    }

    /** Each after its operands. */
    private List<Term> varyingParts(Term root) {
        List<Term> inOrder = new ArrayList<>();
        collect(root, Collections.newSetFromMap(new IdentityHashMap<>()), inOrder);
        return inOrder;
    }

    private void collect(Term term, Set<Term> met, List<Term> inOrder) {
        if (varies(term) && met.add(term)) {
            for (Term operand : operands(term)) {
                collect(operand, met, inOrder);
            }
            inOrder.add(term);
        }
    }

    /** The definitions that vary and that a term needs, each after those that it reads. Of a recurrence, one component. */
    List<Definition> definitions(Term root) {
        Set<Definition> met = new HashSet<>();
        List<Definition> inOrder = new ArrayList<>();
        collect(root, met, inOrder::add);
        return inOrder;
    }

    private void collect(Term root, Set<Definition> met, Consumer<Definition> taker) {
        for (Term term : varyingParts(root)) {
            if (term instanceof Term.Read read
                    && read.array() instanceof Definition definition
                    && met.addAll(lets.components(definition))) {
                for (Definition component : lets.components(definition)) {
                    collect(lets.body(component), met, taker);
                }
                taker.accept(definition);
            }
        }
    }

    /** @param keepsGuards whether sums with different guards stay apart, since those may be bounds and equations */
    private static List<Sum> merged(List<Sum> sums, boolean keepsGuards) {
        List<Sum> merged = new ArrayList<>();
        for (Sum sum : sums) {
            int at = 0;
            while (at < merged.size()
                    && !((!keepsGuards || merged.get(at).hasClausesOf(sum))
                            && merged.get(at).plus(sum).isPresent())) {
                at++;
            }
            if (at < merged.size()) {
                merged.set(at, merged.get(at).plus(sum).orElseThrow());
            } else {
                merged.add(sum);
            }
        }
        return merged;
    }

    /** Summed over the indices that a term does not need. Empty if that leaves no point. */
    private Optional<Sum> projected(Sum sum, Term term) {
        Set<Index> needed = new HashSet<>(algebra.indices(term));
        for (Clause clause : sum.clauses().reversed()) {
            if (clause.bound().filter(needed::contains).isPresent()) {
                needed.addAll(clause.indices(algebra));
            }
        }
        List<Index> summed =
                sum.indices().stream().filter(index -> !needed.contains(index)).toList();
        if (summed.isEmpty()) {
            return Optional.of(sum);
        }
        List<Clause> before = new ArrayList<>();
        List<Clause> inner = new ArrayList<>();
        // The last guards may rest on there being a point.
        List<Clause> after = new ArrayList<>();
        for (Clause clause : sum.clauses()) {
            boolean isInner = clause.bound()
                    .map(summed::contains)
                    .orElseGet(() -> !Collections.disjoint(clause.indices(algebra), summed));
            if (isInner || clause.bound().isPresent()) {
                before.addAll(after);
                after.clear();
            }
            (isInner ? inner : clause.bound().isPresent() ? before : after).add(clause);
        }
        return summation
                .total(List.of(new Sum(inner, sum.value())))
                .map(total -> total.with(
                                total.value().with(lets.lifted(total.value().term())))
                        .within(before)
                        .then(after));
    }

    private List<Partial> partials(Term term) {
        List<Partial> known = partials.get(term);
        if (known == null) {
            known = allPartials(term).stream()
                    .filter(partial -> varies(partial.operand()))
                    .toList();
            partials.put(term, known);
        }
        return known;
    }

    private List<Partial> allPartials(Term term) {
        Optional<Term> smooth = algebra.smoothForm(term);
        return switch (term) {
            case Term.Where _ when smooth.isPresent() -> List.of(new Partial(smooth.get(), List.of()));
            case Term.Where where -> sides(where.test(), where.ifTrue(), where.ifFalse());
            case Term.Convert convert ->
                List.of(new Partial(
                        convert.operand(),
                        List.of(),
                        product -> convert.operand().type().isReal()
                                ? product.to(convert.operand().type())
                                : product));
            case Term.Apply apply -> ofFunction(apply);
            case Term.Reduce reduce -> {
                if (reduce.reduction().spelling().equals("prod") && order > HIGHEST_PRODUCT_ORDER) {
                    throw new Problem(
                            Problem.Kind.FORMULA,
                            "prod has first and second derivatives, and no higher ones",
                            reduce.span(),
                            "where its terms are positive, write it as exp(sum(i: log(x[i])))");
                }
                yield new ReducerPartials(algebra, integers, lets, reduce).all();
            }
            default -> throw new IllegalArgumentException("it has no operands");
        };
    }

    private List<Partial> sides(Term test, Term ifTrue, Term ifFalse) {
        return List.of(
                new Partial(ifTrue, Clause.guards(test)), new Partial(ifFalse, Clause.guards(algebra.not(test))));
    }

    private List<Partial> ofFunction(Term.Apply apply) {
        Builtin builtin = apply.builtin();
        Term a = apply.operands().getFirst();
        Term b = apply.operands().getLast();
        if (builtin.typing() == Typing.EXTREME) {
            return sides(
                    new Rules(algebra, builtin.derivatives().getFirst(), Map.of("a", a, "b", b), false).term(), a, b);
        }
        if (builtin == Builtin.MULTIPLY && (mask(a).isPresent() || mask(b).isPresent())) {
            // As a guard, a mask can be a range or a group.
            return List.of(new Partial(
                    mask(a).isPresent() ? b : a,
                    Clause.guards(mask(a).or(() -> mask(b)).orElseThrow())));
        }
        boolean hasOrder = builtin.typing() == Typing.OF_ORDER;
        if (hasOrder && varies(a)) {
            throw new Problem(Problem.Kind.FORMULA, builtin.spelling() + " has no derivative by its order", a.span());
        }
        UnaryOperator<Term> real = term -> term.type().isReal() ? term : algebra.convert(term, Type.F64);
        Map<String, Term> operands = Map.of(
                "a",
                hasOrder ? a : real.apply(a),
                "b",
                real.apply(b),
                "y",
                builtin == Builtin.DIVIDE
                        ? Product.one(algebra, apply.type()).times(a).over(b).value()
                        : real.apply(apply));
        List<String> rules = builtin == Builtin.POWER && b instanceof Term.Literal
                ? List.of(Algebra.is(b, 0) ? "0" : "b * a^(b - 1)")
                : builtin.derivatives();
        return IntStream.range(0, rules.size())
                .filter(at -> !rules.get(at).equals("0"))
                .mapToObj(at -> new Partial(
                        apply.operands().get(at),
                        whereFinite(apply, at),
                        new Rules(algebra, rules.get(at), operands, apply.takesPhase())))
                .toList();
    }

    /** Where {@code exp} overflows in a divisor, as in a sigmoid, the quotient is flat; the rule would give 0 times infinity. */
    private List<Clause> whereFinite(Term.Apply apply, int at) {
        Term operand = apply.operands().get(at);
        boolean divides = apply.builtin() == Builtin.DIVIDE
                ? at == 1
                : apply.builtin() == Builtin.POWER
                        && apply.operands().getLast() instanceof Term.Literal power
                        && power.value().asDouble() < 0;
        return divides
                        && varyingParts(operand).stream()
                                .anyMatch(part -> Algebra.is(part, Builtin.EXP)
                                        || Algebra.is(part, Builtin.EXPM1)
                                        || Algebra.is(part, Builtin.COSH))
                ? Clause.guards(
                        Rules.of(algebra, "abs(divisor) != inf", operand).term())
                : List.of();
    }

    /** The test that a factor of 0 or 1 stands for, unless it is the variable. */
    private Optional<Term> mask(Term factor) {
        Term operand = Algebra.unconverted(Algebra.unconverted(factor));
        return Optional.of(operand).filter(test -> test.type() == Type.BOOL && !varies(test));
    }
}
