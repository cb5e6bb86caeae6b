package org.tailfold.compiler.check;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Elements;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.error.Spelling;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Input;
import org.tailfold.compiler.formula.Reduction;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.formula.Terms;
import org.tailfold.compiler.formula.Typing;
import org.tailfold.compiler.syntax.Constant;
import org.tailfold.compiler.syntax.Expression;
import org.tailfold.compiler.syntax.Expression.Name;
import org.tailfold.compiler.syntax.Expression.Subscript;
import org.tailfold.compiler.syntax.IndexDeclaration;

/** Turns expressions into terms: looks names up, and gives each index its range. */
final class Expressions {
    private static final int BITS_PER_PIECE = 62;

    private final Inputs inputs;
    private final Definitions definitions;
    private final FixedValues fixed;
    private final Shapes shapes;
    private final WholeNumbers wholeNumbers;
    private final Phases phases;

    /** Of the statement that is being checked. */
    private @Nullable OwnReads own;

    private final ComplexCalls complexCalls;
    private final GradientCalls gradients;
    /** The innermost is last. */
    private final List<Index> scope = new ArrayList<>();

    /** The {@linkplain Name#key key} of each reducer's index. */
    private final Map<Index, String> keys = new HashMap<>();

    Expressions(Inputs inputs, Definitions definitions, FixedValues fixed, GradientCalls gradients) {
        this.gradients = gradients;
        this.inputs = inputs;
        this.definitions = definitions;
        this.fixed = fixed;
        this.shapes = new Shapes(inputs, definitions);
        this.wholeNumbers = new WholeNumbers(fixed, definitions);
        this.phases = new Phases(definitions);
        this.complexCalls = new ComplexCalls(phases);
    }

    void begin(OwnReads statement) {
        own = statement;
    }

    void end() {
        own = null;
    }

    /** Checks a definition's body, with its indices in sight. */
    Operand checkBody(Expression body, List<Index> indices) {
        scope.clear();
        scope.addAll(indices);
        Operand checked = check(body);
        scope.clear();
        return checked;
    }

    /** An index without a range takes it from the ranges of the later indices of its list, and from the bodies. */
    Index index(IndexDeclaration declaration, List<IndexDeclaration> later, List<Expression> bodies) {
        Name name = declaration.name();
        if (declaration.range().isEmpty()) {
            return shapes.infer(name, LoneSubscripts.of(name.key(), later, bodies, own == null ? null : own.name()));
        }
        IndexDeclaration.Range range = declaration.range().get();
        Term first = integer(range.first(), "a range's bound");
        Term bound = integer(range.bound(), "a range's bound");
        Term step = range.step().isPresent()
                ? integer(range.step().get(), "a range's step")
                : new Term.Literal(Value.of(1), name.span());
        return new Index(name.text(), first, bound, range.includesBound(), step, name.span());
    }

    private Operand check(Expression expression) {
        Span span = expression.span();
        return switch (expression) {
            case Expression.IntegerNumber number -> integerLiteral(number.value(), span);
            case Expression.RealNumber number -> Typed.literal(Value.real(Type.F64, number.value()), span);
            case Name name -> name(name);
            case Subscript read -> read(read).reading().value();
            case Expression.Has has -> {
                CheckedRead read = read(has.read());
                yield new Typed(
                        new Term.Has(read.reading().term(), span),
                        read.hasWeakSubscripts() ? Sort.WEAK_BOOL : Sort.BOOL);
            }
            case Expression.Padded padded -> {
                Reading read = read(padded.read()).reading();
                Operand fallback = check(padded.fallback());
                yield read.imaginary() == null && fallback instanceof Typed real
                        ? Promotion.orElse(read.term(), read.sort(), real, span)
                        : ComplexCalls.orElse(read, fallback, span);
            }
            case Expression.Length length -> Typed.weak(shapes.length(length.array(), axisOf(length), span));
            case Expression.Negation negation -> negation(negation);
            case Expression.Not not -> apply(Builtin.NOT, List.of(check(not.operand())), span);
            case Expression.Binary binary ->
                apply(binary.operator().builtin(), List.of(check(binary.left()), check(binary.right())), span);
            case Expression.Call call -> call(call);
            case Expression.Reducer reducer -> reducer(reducer);
            case Expression.Find _ -> throw new IllegalStateException("the parser lets find be only a whole statement");
        };
    }

    private Operand apply(Builtin builtin, List<Operand> operands, Span span) {
        return ComplexCalls.covers(builtin, operands)
                ? complexCalls.call(builtin, operands, span)
                : phases.keptWide(Promotion.call(builtin, reals(operands), span));
    }

    private static List<Typed> reals(List<Operand> operands) {
        return operands.stream().map(Typed.class::cast).toList();
    }

    private Typed real(Expression expression, String role) {
        return ComplexCalls.real(check(expression), role);
    }

    private Term integer(Expression expression, String role) {
        return wholeNumbers.require(real(expression, role).term(), role);
    }

    /** A literal past i64 becomes arithmetic, which is exact in an equality or a remainder, and overflows elsewhere. */
    private static Typed integerLiteral(BigInteger value, Span span) {
        if (value.bitLength() < Long.SIZE) {
            return Typed.literal(Value.of(value.longValue()), span);
        }
        BigInteger high = value.shiftRight(BITS_PER_PIECE);
        Typed low = integerLiteral(value.subtract(high.shiftLeft(BITS_PER_PIECE)), span);
        Typed scale = Typed.literal(Value.of(1L << BITS_PER_PIECE), span);
        return Promotion.call(
                Builtin.ADD, Promotion.call(Builtin.MULTIPLY, integerLiteral(high, span), scale, span), low, span);
    }

    private Operand negation(Expression.Negation negation) {
        if (negation.operand() instanceof Expression.IntegerNumber number) {
            return integerLiteral(number.value().negate(), negation.span());
        }
        if (negation.operand() instanceof Expression.RealNumber number) {
            return Typed.literal(Value.real(Type.F64, -number.value()), negation.span());
        }
        return apply(Builtin.NEGATE, List.of(check(negation.operand())), negation.span());
    }

    private Operand name(Name name) {
        Span span = name.span();
        Index index = indexNamed(name);
        if (index != null) {
            return Typed.weak(new Term.IndexValue(index, span));
        }
        Definitions.Named named = definitions.get(name.text());
        if (named != null) {
            return Reading.of(named, List.of(), span).value();
        }
        if (inputs.isComplex(name.text())) {
            return inputs.complexScalar(name);
        }
        long unsigned = inputs.unsignedScalar(name.text()).orElse(0);
        if (unsigned < 0) {
            Value wrapped = Value.of(unsigned);
            Typed rest = new Typed(
                    new Term.Scalar(name.text() + " - 2^64", wrapped, span), inputs.sortOf(name.text(), wrapped));
            return Promotion.call(Builtin.ADD, integerLiteral(BigInteger.ONE.shiftLeft(Long.SIZE), span), rest, span);
        }
        Value param = definitions.param(name.text());
        if (param != null || inputs.isBound(name.text())) {
            Value value = param != null ? param : inputs.scalar(name);
            Sort sort = inputs.sortOf(name.text(), value);
            return new Typed(
                    Typed.weak(inputs.scalarTerm(name, name.text(), value)).as(sort.type()), sort);
        }
        return Typed.literal(Constant.named(name.text()).orElseThrow(() -> unbound(name)), span);
    }

    private @Nullable Index indexNamed(Name name) {
        for (Index index : scope.reversed()) {
            if (keys.getOrDefault(index, index.name()).equals(name.key())) {
                return index;
            }
        }
        return null;
    }

    /** Whether the name is no index, definition or param. */
    private boolean isFree(Name name) {
        String text = name.text();
        return indexNamed(name) == null && definitions.get(text) == null && definitions.param(text) == null;
    }

    private Problem unbound(Name name) {
        String hint = Spelling.similar(name.text(), definitions.names())
                .filter(meant -> meant.length() > 1)
                .or(() -> Spelling.mistyped(name.text(), List.of("pi", "inf", "nan", "true", "false")))
                .map(meant -> "did you mean " + meant + "?")
                .orElse(scope.isEmpty() ? null : indicesHere());
        return new Problem(Problem.Kind.INPUT, "input " + name.text() + " is not bound", name.span(), hint);
    }

    private String indicesHere() {
        Set<String> names = new LinkedHashSet<>();
        scope.forEach(index -> names.add(index.name()));
        return "indices here: " + String.join(", ", names);
    }

    private record CheckedRead(Reading reading, boolean hasWeakSubscripts) {}

    private CheckedRead read(Subscript read) {
        List<Term> subscripts = new ArrayList<>();
        boolean areWeak = true;
        String role = "a subscript of " + read.array().text();
        for (Expression subscript : read.subscripts()) {
            refuseStrayIndex(subscript);
            Typed typed = real(subscript, role);
            areWeak &= typed.sort().isWeak();
            subscripts.add(wholeNumbers.require(typed.term(), role));
        }
        if (own != null && own.name().equals(read.array().text())) {
            return new CheckedRead(own.read(subscripts, read.span()), areWeak);
        }
        Definitions.Named named = definitions.get(read.array().text());
        if (named != null) {
            return new CheckedRead(Reading.of(named, subscripts, read.span()), areWeak);
        }
        Input input = inputs.array(read.array(), subscripts.size());
        if (subscripts.size() < inputs.shape(read.array()).size()) {
            // A MATLAB vector that is also read as a matrix keeps its two axes.
            subscripts.add(1 - inputs.leadingAxis(input.name()), new Term.Literal(Value.of(0), read.span()));
        }
        return new CheckedRead(Reading.of(input, inputs.isComplex(input.name()), subscripts, read.span()), areWeak);
    }

    /** An unbound name that stands alone as a subscript is more likely a mistyped index than a forgotten input. */
    private void refuseStrayIndex(Expression subscript) {
        if (subscript instanceof Name name
                && isFree(name)
                && !inputs.isBound(name.text())
                && Constant.named(name.text()).isEmpty()) {
            String hint = scope.isEmpty()
                    ? "list it after the statement's name or in a reducer, or bind it as a scalar"
                    : indicesHere();
            throw new Problem(Problem.Kind.INPUT, "index " + name.text() + " has no range", name.span(), hint);
        }
    }

    private long axisOf(Expression.Length length) {
        if (length.axis().isEmpty()) {
            return inputs.leadingAxis(length.array().text());
        }
        Term axis = integer(length.axis().get(), "len's axis");
        if (!fixed.isFixed(axis)) {
            throw new Problem(Problem.Kind.FORMULA, "len's axis cannot depend on an index", axis.span());
        }
        return fixed.valueOf(axis).bits();
    }

    private Operand call(Expression.Call call) {
        if (call.function() == Builtin.GRAD) {
            Expression variable = call.arguments().getLast();
            return gradients.call(real(call.arguments().getFirst(), "grad"), variable, check(variable), call.span());
        }
        if (call.function() == Builtin.F64 && call.arguments().getFirst() instanceof Name name && isFree(name)) {
            OptionalLong unsigned = inputs.unsignedScalar(name.text());
            if (unsigned.isPresent()) {
                Value real = Value.real(Type.F64, Elements.unsignedToDouble(unsigned.getAsLong()));
                return new Typed(new Term.Scalar("f64(" + name.text() + ")", real, call.span()), Sort.F64);
            }
        }
        List<Operand> arguments = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            if (call.function().isRandom()) {
                arguments.add(Typed.weak(
                        integer(argument, "an argument of " + call.function().spelling())));
            } else if (call.function().typing() == Typing.OF_ORDER && arguments.isEmpty()) {
                String role = "the order of " + call.function().spelling();
                Typed order = real(argument, role);
                Term whole = wholeNumbers.require(order.term(), role);
                arguments.add(new Typed(whole, order.sort().giving(Type.INT)));
            } else {
                arguments.add(check(argument));
            }
        }
        return apply(call.function(), arguments, call.span());
    }

    /** The count of a find's hits. Its filter is joined to its test with {@code and}. */
    Term.Reduce find(Expression.Find find) {
        Expression.Loop loop = find.loop();
        enter(loop);
        Optional<Typed> filter = loop.filter().map(test -> real(test, "a test"));
        Typed body = real(loop.bodies().getFirst(), "a test");
        Typed test = filter.isEmpty()
                ? body
                : Promotion.call(
                        Builtin.AND,
                        filter.get(),
                        body,
                        filter.get().term().span().to(body.term().span()));
        List<Index> own = List.copyOf(scope);
        scope.clear();
        Term always = new Term.Literal(Value.of(true), find.span());
        return new Term.Reduce(Reduction.COUNT, own, always, List.of(test.as(Type.BOOL)), Type.INT, find.span());
    }

    private void enter(Expression.Loop loop) {
        List<IndexDeclaration> declarations = loop.indices();
        for (int at = 0; at < declarations.size(); at++) {
            scope.add(index(declarations.get(at), declarations.subList(at + 1, declarations.size()), loop.inner()));
            keys.put(scope.getLast(), declarations.get(at).name().key());
        }
    }

    private Typed wanted(Reduction reduction, Typed given, List<Index> own) {
        String role = reduction == Reduction.QUANTILE ? "a quantile's share" : "a rank";
        for (Index index : Terms.freeIndices(given.term())) {
            if (own.contains(index)) {
                throw new Problem(
                        Problem.Kind.FORMULA,
                        role + " cannot use " + index.name() + ", which " + reduction.spelling() + " goes over",
                        given.term().span(),
                        "it may use the indices around the reducer");
            }
        }
        return reduction == Reduction.QUANTILE ? given : Typed.weak(wholeNumbers.require(given.term(), role));
    }

    private Operand reducer(Expression.Reducer reducer) {
        Expression.Loop loop = reducer.loop();
        int outerCount = scope.size();
        enter(loop);
        Typed filter = loop.filter().isPresent()
                ? real(loop.filter().get(), "a test")
                : Typed.literal(Value.of(true), reducer.span());
        List<Operand> bodies = new ArrayList<>();
        for (Expression body : loop.bodies()) {
            bodies.add(check(body));
        }
        List<Index> own = scope.subList(outerCount, scope.size());
        if (reducer.reduction().takesRank()) {
            bodies.add(wanted(
                    reducer.reduction(),
                    ComplexCalls.real(bodies.removeLast(), reducer.reduction().spelling()),
                    own));
        }
        Operand reduced = bodies.stream().anyMatch(Complex.class::isInstance)
                ? ComplexReducers.reduce(reducer.reduction(), List.copyOf(own), filter, bodies, reducer.span())
                : Promotion.reduce(reducer.reduction(), List.copyOf(own), filter, reals(bodies), reducer.span());
        own.clear();
        return reduced;
    }
}
