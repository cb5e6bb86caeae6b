package org.tailfold.compiler.check;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Typing;
import org.tailfold.compiler.interpret.Operations;

/**
 * Lets whole real scalars serve where an integer is needed. With W a MATLAB double, {@code t - W//2} is a real; here
 * its fixed part becomes an integer scalar, and the arithmetic around it becomes integer arithmetic.
 */
final class WholeNumbers {
    private static final Set<Typing> KEEP_INTEGERS =
            EnumSet.of(Typing.ARITHMETIC, Typing.EXPONENTIATION, Typing.MAGNITUDE, Typing.EXTREME);

    /** A quotient such as 0.7 / 0.001 misses its whole number by less. */
    private static final int MOST_ULPS = 4;

    /** Not {@code int} alone, which takes that quotient to 699. */
    static final String NEAREST_INTEGER = "int(round(...)) gives the integer nearest to a real";

    private final FixedValues fixed;
    private final Definitions definitions;
    private final Map<Twin, Definition> integerLets = new HashMap<>();

    /** The place that needs an integer, and what messages call it, such as "a subscript", and how near to whole will do. */
    private record Use(String role, Span span, int ulps) {}

    private record Twin(Definition let, int ulps) {}

    WholeNumbers(FixedValues fixed, Definitions definitions) {
        this.fixed = fixed;
        this.definitions = definitions;
    }

    Term require(Term term, String role) {
        if (term.type() == Type.BOOL) {
            throw new Problem(
                    Problem.Kind.INPUT,
                    role + " must be an integer, and this is a bool",
                    term.span(),
                    "int(...) gives 0 or 1; to select elements, use a reducer's if");
        }
        return integer(term, new Use(role, term.span(), MOST_ULPS));
    }

    private Term integer(Term term, Use use) {
        if (!term.type().isReal()) {
            return Typed.weak(term).as(Type.INT);
        }
        if (term instanceof Term.Convert convert
                && term.type() == Type.F64
                && !convert.operand().type().isReal()) {
            return integer(convert.operand(), use);
        }
        if (fixed.isFixed(term)) {
            return wholeScalar(term, use);
        }
        if (term instanceof Term.Apply apply
                && KEEP_INTEGERS.contains(apply.builtin().typing())) {
            List<Term> operands = new ArrayList<>();
            for (Term operand : apply.operands()) {
                operands.add(integer(operand, use));
            }
            return new Term.Apply(apply.builtin(), List.copyOf(operands), Type.INT, term.span());
        }
        if (term instanceof Term.Apply apply && apply.builtin().typing() == Typing.ROUNDING) {
            // The floor of a value just below a whole number is not that number.
            return integer(apply.operands().getFirst(), new Use(use.role(), use.span(), 0));
        }
        if (term instanceof Term.Where where) {
            return new Term.Where(
                    where.test(), integer(where.ifTrue(), use), integer(where.ifFalse(), use), term.span());
        }
        if (term instanceof Term.OrElse orElse && !orElse.read().type().isReal()) {
            return new Term.OrElse(orElse.read(), integer(orElse.fallback(), use), term.span());
        }
        if (term instanceof Term.Read read && read.array() instanceof Definition let && !let.isOutput()) {
            return new Term.Read(integerLet(let, use), read.subscripts(), Type.INT, term.span());
        }
        throw new Problem(
                Problem.Kind.INPUT,
                use.role() + " must be an integer or a whole scalar, and this is a real that varies",
                use.span(),
                "// divides integers and rounds down; " + NEAREST_INTEGER);
    }

    private Term wholeScalar(Term term, Use use) {
        Value value = fixed.valueOf(term);
        double whole = Math.rint(value.asDouble());
        double miss = Math.abs(value.asDouble() - whole);
        double ulp = value.type() == Type.F32 ? Math.ulp((float) whole) : Math.ulp(whole);
        if (!Double.isFinite(whole) || miss > use.ulps() * ulp || miss == 0.5) {
            String subject = term instanceof Term.Literal ? "this" : fixed.textOf(term);
            throw new Problem(
                    Problem.Kind.INPUT,
                    use.role() + " must be a whole number, and " + subject + " is " + value,
                    term.span(),
                    "round(...) gives the nearest whole number, floor(...) the one below and ceil(...) the one above");
        }
        return fixed.asInteger(
                term,
                Operations.convert(Value.real(Type.F64, whole), Type.INT, term.span())
                        .bits());
    }

    /** A let means substitution, so its body may serve as an integer just as if it were written in place. */
    private Definition integerLet(Definition let, Use use) {
        Definition twin = integerLets.get(new Twin(let, use.ulps()));
        if (twin == null) {
            twin = new Definition("int(" + let.name() + ")", let.axes(), integer(let.body(), use), false, let.span());
            integerLets.put(new Twin(let, use.ulps()), twin);
            definitions.addDerived(twin);
        }
        return twin;
    }
}
