package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;

/** The typing rules of operators, functions and reducers: the type of a result, and the conversions that it needs. */
final class Promotion {
    private Promotion() {}

    static Typed orElse(Term.Read read, Sort sortOfRead, Typed fallback, Span span) {
        Sort sort = sortOfRead.join(fallback.sort());
        return new Typed(new Term.OrElse(read, fallback.as(sort.type()), span), sort);
    }

    static Typed call(Builtin builtin, Typed left, Typed right, Span span) {
        return call(builtin, List.of(left, right), span);
    }

    /** The arguments of {@code rand} and {@code randn} are integers already. */
    static Typed call(Builtin builtin, List<Typed> operands, Span span) {
        Typed first = operands.getFirst();
        Sort sort = join(operands);
        Sort numeric = sort.numeric();
        return switch (builtin.typing()) {
            case ARITHMETIC -> apply(builtin, operands, numeric, span);
            case EXPONENTIATION ->
                apply(builtin, operands, isNegativeLiteral(operands.getLast().term()) ? numeric.real() : numeric, span);
            case MAGNITUDE -> sort.type() == Type.BOOL ? first : apply(builtin, operands, sort, span);
            case EXTREME -> chain(builtin, operands, span);
            case DIVISION -> apply(builtin, operands, numeric.real(), span);
            case REAL -> apply(builtin, operands, sort.smallestReal(), span);
            case REAL_TEST -> test(builtin, operands, sort.smallestReal(), span);
            case OF_ORDER -> {
                Sort real = operands.getLast().sort().smallestReal().chosenBy(first.sort());
                List<Term> terms = List.of(first.term(), operands.getLast().as(real.type()));
                yield new Typed(new Term.Apply(builtin, terms, real.type(), span), real);
            }
            case ROUNDING -> sort.type().isReal() ? apply(builtin, operands, sort, span) : first;
            case INTEGER -> apply(builtin, requireIntegers(builtin, operands), numeric, span);
            case INTEGER_TEST -> test(builtin, requireIntegers(builtin, operands), numeric, span);
            case COMPARISON -> test(builtin, operands, numeric, span);
            case EQUALITY -> equality(builtin, operands, numeric, span);
            case LOGICAL -> apply(builtin, operands, sort.giving(Type.BOOL), span);
            case RANDOM -> new Typed(new Term.Apply(builtin, terms(operands, Type.INT), Type.F32, span), Sort.F32);
            case SPECIAL_FORM, COMPLEX -> specialForm(builtin, operands, span);
        };
    }

    static Typed reduce(Reduction reduction, List<Index> indices, Typed filter, List<Typed> bodies, Span span) {
        Reduction.Rule rule = reduction.rule();
        List<Typed> own = bodies.subList(0, reduction.takesRank() ? 1 : bodies.size());
        Sort given = join(own);
        Sort body = switch (rule) {
            case TOTAL -> given.giving(given.numeric().type());
            case EXTREME, PLACE -> given.numeric();
            case REAL, MOMENT, QUANTILE -> given.real();
            case TALLY, LOGICAL -> given.giving(Type.BOOL);
        };
        boolean givesInteger = rule == Reduction.Rule.PLACE || rule == Reduction.Rule.TALLY;
        Sort sort = (givesInteger ? body.giving(Type.INT) : body).chosenBy(filter.sort());
        boolean keepsIntegers = rule == Reduction.Rule.MOMENT || rule == Reduction.Rule.QUANTILE;
        List<Term> terms = own.stream()
                .map(each -> keepsIntegers && each.sort().type() == Type.INT ? each.term() : each.as(body.type()))
                .collect(Collectors.toCollection(ArrayList::new));
        if (reduction.takesRank()) {
            terms.add(bodies.getLast().as(rule == Reduction.Rule.QUANTILE ? Type.F64 : Type.INT));
        }
        Term term = new Term.Reduce(reduction, indices, filter.as(Type.BOOL), terms, sort.type(), span);
        boolean picksBool = given.type() == Type.BOOL && rule == Reduction.Rule.EXTREME;
        return picksBool ? new Typed(term, sort).asTest() : new Typed(term, sort);
    }

    private static Typed specialForm(Builtin form, List<Typed> operands, Span span) {
        Typed first = operands.getFirst();
        Typed last = operands.getLast();
        return switch (form) {
            case OR -> where(first, Typed.literal(Value.of(true), span), last.asTest(), span);
            case AND -> where(first, last.asTest(), Typed.literal(Value.of(false), span), span);
            case WHERE -> where(first, operands.get(1), last, span);
            case F32 -> convert(first, Sort.F32, span);
            case F64 -> convert(unsignedAsReal(first), Sort.F64, span);
            case INT -> convert(first, first.sort().giving(Type.INT), span);
            default -> throw new IllegalArgumentException(form + " is no special form");
        };
    }

    private static Typed where(Typed test, Typed ifTrue, Typed ifFalse, Span span) {
        Sort sort = ifTrue.sort().join(ifFalse.sort()).chosenBy(test.sort());
        return new Typed(
                new Term.Where(test.as(Type.BOOL), ifTrue.as(sort.type()), ifFalse.as(sort.type()), span), sort);
    }

    private static Typed chain(Builtin builtin, List<Typed> arguments, Span span) {
        Typed result = arguments.getFirst();
        for (int at = 1; at < arguments.size(); at++) {
            List<Typed> pair = List.of(result, arguments.get(at));
            // A fixed value is known by its text, so each link needs a span of its own.
            Span link = at + 1 == arguments.size()
                    ? span
                    : span.to(arguments.get(at).term().span());
            result = apply(builtin, pair, join(pair).numeric(), link).to(join(pair));
        }
        return result;
    }

    private static List<Typed> requireIntegers(Builtin builtin, List<Typed> arguments) {
        for (Typed argument : arguments) {
            if (argument.sort().type().isReal()) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        builtin.spelling() + " takes integers, and this is a real",
                        argument.term().span(),
                        WholeNumbers.NEAREST_INTEGER);
            }
        }
        return arguments;
    }

    /** A uint64 is read as an f64 directly, since i64 may not hold it. */
    private static Typed unsignedAsReal(Typed operand) {
        return operand.term() instanceof Term.Read read && read.isUnsigned()
                ? new Typed(new Term.Read(read.array(), read.subscripts(), Type.F64, read.span()), Sort.F64)
                : operand;
    }

    private static Typed equality(Builtin builtin, List<Typed> sides, Sort sort, Span span) {
        return test(
                builtin,
                sort.type().isReal()
                        ? sides.stream().map(Promotion::unsignedAsReal).toList()
                        : sides,
                sort,
                span);
    }

    private static Typed convert(Typed operand, Sort sort, Span span) {
        Term term = operand.term();
        return new Typed(term.type() == sort.type() ? term : new Term.Convert(term, sort.type(), span), sort);
    }

    private static Typed apply(Builtin builtin, List<Typed> operands, Sort sort, Span span) {
        return new Typed(new Term.Apply(builtin, terms(operands, sort.type()), sort.type(), span), sort);
    }

    private static Typed test(Builtin builtin, List<Typed> operands, Sort sort, Span span) {
        return new Typed(
                new Term.Apply(builtin, terms(operands, sort.type()), Type.BOOL, span), sort.giving(Type.BOOL));
    }

    private static boolean isNegativeLiteral(Term term) {
        return term instanceof Term.Literal literal && literal.value().asDouble() < 0;
    }

    private static List<Term> terms(List<Typed> operands, Type type) {
        return operands.stream().map(operand -> operand.as(type)).toList();
    }

    private static Sort join(List<Typed> operands) {
        Sort sort = Sort.WEAK_BOOL;
        for (Typed operand : operands) {
            sort = sort.join(operand.sort());
        }
        return sort;
    }
}
