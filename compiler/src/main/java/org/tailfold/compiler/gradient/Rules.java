package org.tailfold.compiler.gradient;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Typing;
import org.tailfold.compiler.syntax.Constant;
import org.tailfold.compiler.syntax.Expression;
import org.tailfold.compiler.syntax.Operator;
import org.tailfold.compiler.syntax.Parser;
import org.tailfold.compiler.syntax.Script;
import org.tailfold.compiler.syntax.Statement;

/** Derivatives and their parts, written in the language itself. Operands meet in the widest of their types. */
final class Rules {
    private static final Map<String, Script> PARSED = new ConcurrentHashMap<>();

    private final Algebra algebra;
    private final Expression expression;
    private final Map<String, Term> operands;

    /** Whether a sine or cosine of an f64 is an f32, as that of a phase is. */
    private final boolean takesPhases;

    Rules(Algebra algebra, String text, Map<String, Term> operands, boolean takesPhases) {
        this.algebra = algebra;
        this.expression = ((Statement.Assignment) script(text).statements().getFirst()).body();
        this.operands = operands;
        this.takesPhases = takesPhases;
    }

    /** The operands are given in the order in which the text first names them. */
    static Rules of(Algebra algebra, String text, Term... operands) {
        Map<String, Term> named = new HashMap<>();
        script(text).inputNames().forEach(name -> named.put(name, operands[named.size()]));
        return new Rules(algebra, text, named, false);
    }

    private static Script script(String text) {
        return PARSED.computeIfAbsent(text, _ -> Parser.parse("rule = " + text));
    }

    Term term() {
        return term(expression);
    }

    /** A product times this rule, whose own factors join it from left to right. A factor in brackets on the right stays whole. */
    Product scale(Product product) {
        return scale(product, expression);
    }

    private Product scale(Product product, Expression factor) {
        return switch (factor) {
            case Expression.Negation negation -> scale(product.times(-1), negation.operand());
            case Expression.Binary binary
            when binary.operator() == Operator.MULTIPLY ->
                scale(product, binary.left()).times(term(binary.right()));
            case Expression.Binary binary
            when binary.operator() == Operator.DIVIDE ->
                scale(product, binary.left()).over(term(binary.right()));
            default -> product.times(term(factor));
        };
    }

    private Term term(Expression part) {
        return switch (part) {
            case Expression.IntegerNumber number ->
                algebra.integer(number.value().longValueExact());
            case Expression.RealNumber number -> algebra.real(Type.F64, number.value());
            case Expression.Name name ->
                operands.containsKey(name.text())
                        ? operands.get(name.text())
                        : algebra.literal(Constant.named(name.text()).orElseThrow());
            case Expression.Negation negation -> call(Builtin.NEGATE, negation.parts());
            case Expression.Not not -> algebra.not(term(not.operand()));
            case Expression.Binary binary -> call(binary.operator().builtin(), binary.parts());
            case Expression.Call call -> call(call.function(), call.arguments());
            default -> throw new IllegalArgumentException("a rule holds only functions of its operands");
        };
    }

    private Term call(Builtin builtin, List<Expression> arguments) {
        List<Term> terms = arguments.stream().map(this::term).toList();
        Term first = terms.getFirst();
        Term last = terms.getLast();
        return switch (builtin) {
            case AND -> algebra.and(terms);
            case OR -> algebra.or(first, last);
            case ISNAN -> first.type().isReal() ? algebra.apply(builtin, first) : algebra.bool(false);
            case F64 -> algebra.convert(first, Type.F64);
            case INT -> algebra.convert(first, Type.INT);
            case WHERE -> {
                List<Term> sides = met(terms.subList(1, 3), false);
                yield algebra.where(first, sides.getFirst(), sides.getLast());
            }
            case SIN, COS -> algebra.apply(builtin, terms, takesPhases ? Type.F32 : first.type(), algebra.span());
            default -> {
                boolean needsReals = builtin.typing() == Typing.REAL
                        || builtin.typing() == Typing.DIVISION
                        || builtin.typing() == Typing.REAL_TEST;
                yield algebra.apply(
                        builtin,
                        (builtin.typing() == Typing.OF_ORDER ? terms : met(terms, needsReals)).toArray(Term[]::new));
            }
        };
    }

    /** A literal adapts to the others. */
    private List<Term> met(List<Term> terms, boolean needsReals) {
        Type type = terms.stream()
                .filter(term -> !(term instanceof Term.Literal))
                .map(Term::type)
                .filter(Type::isReal)
                .max(Comparator.naturalOrder())
                .or(() -> terms.stream().map(Term::type).filter(Type::isReal).min(Comparator.naturalOrder()))
                .orElse(needsReals ? Type.F64 : Type.INT);
        return terms.stream().map(term -> algebra.convert(term, type)).toList();
    }
}
