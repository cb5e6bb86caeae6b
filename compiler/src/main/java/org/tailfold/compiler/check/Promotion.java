package org.tailfold.compiler.check;

import java.util.List;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.syntax.Function;
import org.tailfold.compiler.syntax.Operator;

/** The type of each operator, function and reducer, and the conversions that its operands need. */
final class Promotion {
    /** These take integers as they are, since rounding them to reals may lose all of their spread. */
    private static final Set<Reduction> MOMENTS = Set.of(Reduction.VAR, Reduction.STD, Reduction.COV, Reduction.CORR);

    private Promotion() {}

    static Typed binary(Operator operator, Typed left, Typed right, Span span) {
        List<Typed> both = List.of(left, right);
        Sort sort = join(both).numeric();
        return switch (operator) {
            case OR -> where(left, Typed.literal(Value.of(true), span), right.asTest(), span);
            case AND -> where(left, right.asTest(), Typed.literal(Value.of(false), span), span);
            case EQUAL -> equality(Builtin.EQUAL, both, sort, span);
            case NOT_EQUAL -> equality(Builtin.NOT_EQUAL, both, sort, span);
            case LESS -> test(Builtin.LESS, both, sort, span);
            case LESS_OR_EQUAL -> test(Builtin.LESS_OR_EQUAL, both, sort, span);
            case GREATER -> test(Builtin.GREATER, both, sort, span);
            case GREATER_OR_EQUAL -> test(Builtin.GREATER_OR_EQUAL, both, sort, span);
            case ADD -> apply(Builtin.ADD, both, sort, span);
            case SUBTRACT -> apply(Builtin.SUBTRACT, both, sort, span);
            case MULTIPLY -> apply(Builtin.MULTIPLY, both, sort, span);
            case DIVIDE -> apply(Builtin.DIVIDE, both, sort.real(), span);
            case FLOOR_DIVIDE -> apply(Builtin.FLOOR_DIVIDE, both, sort, span);
            case MODULO -> apply(Builtin.MODULO, both, sort, span);
            case POWER -> apply(Builtin.POWER, both, isNegativeLiteral(right.term()) ? sort.real() : sort, span);
        };
    }

    static Typed negate(Typed operand, Span span) {
        return apply(Builtin.NEGATE, List.of(operand), operand.sort().numeric(), span);
    }

    static Typed not(Typed operand, Span span) {
        return apply(Builtin.NOT, List.of(operand), operand.sort().giving(Type.BOOL), span);
    }

    static Typed orElse(Term.Read read, Sort sortOfRead, Typed fallback, Span span) {
        Sort sort = sortOfRead.join(fallback.sort());
        return new Typed(new Term.OrElse(read, fallback.as(sort.type()), span), sort);
    }

    /** The arguments of {@code rand} and {@code randn} are integers already. */
    static Typed call(Function function, List<Typed> arguments, Span span) {
        Typed first = arguments.getFirst();
        Sort sort = join(arguments);
        Sort real = sort.smallestReal();
        return switch (function) {
            case ABS -> sort.type() == Type.BOOL ? first : apply(Builtin.ABS, arguments, sort, span);
            case SIGN -> apply(Builtin.SIGN, arguments, sort.numeric(), span);
            case MIN -> chain(Builtin.MIN, arguments, span);
            case MAX -> chain(Builtin.MAX, arguments, span);
            case FLOOR -> rounding(Builtin.FLOOR, first, span);
            case CEIL -> rounding(Builtin.CEIL, first, span);
            case ROUND -> rounding(Builtin.ROUND, first, span);
            case SQRT -> apply(Builtin.SQRT, arguments, real, span);
            case EXP -> apply(Builtin.EXP, arguments, real, span);
            case EXPM1 -> apply(Builtin.EXPM1, arguments, real, span);
            case LOG -> apply(Builtin.LOG, arguments, real, span);
            case LOG1P -> apply(Builtin.LOG1P, arguments, real, span);
            case LOG2 -> apply(Builtin.LOG2, arguments, real, span);
            case LOG10 -> apply(Builtin.LOG10, arguments, real, span);
            case SIN -> apply(Builtin.SIN, arguments, real, span);
            case COS -> apply(Builtin.COS, arguments, real, span);
            case TAN -> apply(Builtin.TAN, arguments, real, span);
            case ASIN -> apply(Builtin.ASIN, arguments, real, span);
            case ACOS -> apply(Builtin.ACOS, arguments, real, span);
            case ATAN -> apply(Builtin.ATAN, arguments, real, span);
            case ATAN2 -> apply(Builtin.ATAN2, arguments, real, span);
            case SINH -> apply(Builtin.SINH, arguments, real, span);
            case COSH -> apply(Builtin.COSH, arguments, real, span);
            case TANH -> apply(Builtin.TANH, arguments, real, span);
            case ERF -> apply(Builtin.ERF, arguments, real, span);
            case HYPOT -> apply(Builtin.HYPOT, arguments, real, span);
            case ISNAN -> test(Builtin.IS_NAN, arguments, real, span);
            case ISFINITE -> test(Builtin.IS_FINITE, arguments, real, span);
            case GCD -> gcd(arguments, span);
            case F32 -> convert(first, Sort.F32, span);
            case F64 -> toF64(first, span);
            case INT -> convert(first, sort.giving(Type.INT), span);
            case WHERE -> where(first, arguments.get(1), arguments.get(2), span);
            case RAND -> new Typed(new Term.Apply(Builtin.RAND, terms(arguments, Type.INT), Type.F32, span), Sort.F32);
            case RANDN ->
                new Typed(new Term.Apply(Builtin.RANDN, terms(arguments, Type.INT), Type.F32, span), Sort.F32);
        };
    }

    static Typed reduce(Reduction reduction, List<Index> indices, Typed filter, List<Typed> bodies, Span span) {
        Sort given = join(bodies);
        Sort body = switch (reduction) {
            case SUM, PROD -> given.giving(given.numeric().type());
            case MIN, MAX, ARGMIN, ARGMAX -> given.numeric();
            case MEAN, VAR, STD, COV, CORR, LOGSUMEXP -> given.real();
            case COUNT, ANY, ALL -> given.giving(Type.BOOL);
        };
        boolean givesInteger =
                reduction == Reduction.ARGMIN || reduction == Reduction.ARGMAX || reduction == Reduction.COUNT;
        Sort sort = (givesInteger ? body.giving(Type.INT) : body).chosenBy(filter.sort());
        List<Term> terms = bodies.stream()
                .map(each -> MOMENTS.contains(reduction) && each.sort().type() == Type.INT
                        ? each.term()
                        : each.as(body.type()))
                .toList();
        Term term = new Term.Reduce(reduction, indices, filter.as(Type.BOOL), terms, sort.type(), span);
        boolean picksBool = given.type() == Type.BOOL && (reduction == Reduction.MIN || reduction == Reduction.MAX);
        return picksBool ? new Typed(term, sort).asTest() : new Typed(term, sort);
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

    private static Typed rounding(Builtin builtin, Typed operand, Span span) {
        return operand.sort().type().isReal() ? apply(builtin, List.of(operand), operand.sort(), span) : operand;
    }

    private static Typed gcd(List<Typed> arguments, Span span) {
        for (Typed argument : arguments) {
            if (argument.sort().type().isReal()) {
                throw new Problem(
                        Problem.Kind.INPUT,
                        "gcd takes integers, and this is a real",
                        argument.term().span(),
                        WholeNumbers.NEAREST_INTEGER);
            }
        }
        return apply(Builtin.GCD, arguments, join(arguments).numeric(), span);
    }

    private static Typed toF64(Typed operand, Span span) {
        return convert(unsignedAsReal(operand), Sort.F64, span);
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
