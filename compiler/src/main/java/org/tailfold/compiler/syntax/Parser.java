package org.tailfold.compiler.syntax;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.formula.Builtin;
import org.tailfold.compiler.syntax.Expression.Name;
import org.tailfold.compiler.syntax.Expression.Subscript;
import org.tailfold.compiler.syntax.Operator.Precedence;
import org.tailfold.compiler.syntax.Token.Kind;

/** Builds the syntax tree by precedence climbing. A chain such as {@code a + b + c} is a loop, and costs no stack. */
public final class Parser {
    private final List<Token> tokens;
    private final Functions functions;
    private int at;
    private int nesting;

    private Parser(List<Token> tokens) {
        this.tokens = tokens;
        Set<String> names = new LinkedHashSet<>();
        for (int first = 0; first < tokens.size(); first++) {
            if ((first == 0 || tokens.get(first - 1).kind() == Kind.SEPARATOR) && startsFunction(first)) {
                names.add(tokens.get(first + 1).text());
            }
        }
        this.functions = new Functions(names);
    }

    private boolean startsFunction(int first) {
        return tokens.get(first).is("let")
                && tokens.get(first + 1).kind() == Kind.NAME
                && tokens.get(first + 2).is("(");
    }

    /** Throws a {@link Problem} of kind {@code FORMULA} if the text is wrong whatever its inputs are. */
    public static Script parse(String text) {
        Parser parser = new Parser(Lexer.tokens(text));
        return NameCheck.script(text, parser.statements(), parser.functions);
    }

    private List<Statement> statements() {
        List<Statement> statements = new ArrayList<>();
        while (peek().kind() != Kind.END) {
            if (peek().kind() == Kind.SEPARATOR) {
                at++;
                continue;
            }
            if (startsFunction(at)) {
                function();
            } else {
                statements.add(statement());
            }
            if (!peek().endsStatement()) {
                throw expected("an operator or the end of the statement");
            }
        }
        return statements;
    }

    private Statement statement() {
        boolean startsWithWord =
                peek().kind() == Kind.NAME && tokens.get(at + 1).kind() == Kind.NAME;
        if (startsWithWord && accept("param")) {
            return param();
        }
        boolean isOutput = !(startsWithWord && accept("let"));
        if (Operator.of(peek()) != null) {
            throw expected("a name to define", "to continue a statement, end the line before with the operator");
        }
        Name name = name("a name to define");
        List<IndexDeclaration> indices = List.of();
        if (accept("[")) {
            indices = indices();
            expect("]", "',' or ']'");
        }
        if (!accept("=")) {
            throw expected(
                    "'='",
                    "a statement names its result, as in total = sum(i: x[i])"
                            + (peek().is("(")
                                    ? "; an array is defined as y[i] = ..., and a function as let f(x) = ..."
                                    : ""));
        }
        return new Statement.Assignment(name, indices, expression(), isOutput);
    }

    private void function() {
        Token first = tokens.get(at++);
        Name name = name("a name");
        at++;
        List<Name> parameters = new ArrayList<>();
        while (!accept(")")) {
            if (!parameters.isEmpty()) {
                expect(",", "',' or ')'");
            }
            if (parameters.size() == Limits.INDICES) {
                throw problem("a function may have at most " + Limits.INDICES + " parameters", peek().span(), null);
            }
            parameters.add(name("a parameter's name"));
        }
        expect("=", "'='");
        functions.begin(name);
        Expression body = expression();
        functions.define(name, parameters, body, since(first));
    }

    private Statement param() {
        Name name = name("a name");
        expect("=", "'=' and a default value");
        Token first = peek();
        String sign = accept("-") || accept("+") ? first.text() : "";
        Token number = peek();
        if ((number.kind() != Kind.INTEGER && number.kind() != Kind.REAL)
                || !tokens.get(at + 1).endsStatement()) {
            throw problem("a param's default must be a number", first.span(), "use let for a computed value");
        }
        at++;
        if (number.kind() == Kind.REAL) {
            return new Statement.Param(name, Value.real(Type.F64, Double.parseDouble(sign + number.text())));
        }
        BigInteger value = new BigInteger(sign + number.text());
        if (value.bitLength() >= Long.SIZE) {
            throw problem("this integer overflows 64 bits", number.span(), "a let may hold it, for ==, != and %");
        }
        return new Statement.Param(name, Value.of(value.longValue()));
    }

    private List<IndexDeclaration> indices() {
        List<IndexDeclaration> indices = new ArrayList<>();
        do {
            Name name = name("an index's name");
            if (indices.size() == Limits.INDICES) {
                throw problem("a list may hold at most " + Limits.INDICES + " indices", name.span(), null);
            }
            if (peek().is("=")) {
                throw expected("'in'", "a range is written " + name.text() + " in a..b");
            }
            indices.add(new IndexDeclaration(name, accept("in") ? Optional.of(range()) : Optional.empty()));
        } while (accept(","));
        return List.copyOf(indices);
    }

    private IndexDeclaration.Range range() {
        Token start = peek();
        Expression first = expression();
        Span firstText = since(start);
        boolean includesBound = accept("..");
        if (!includesBound && !accept("..<")) {
            throw expected("'..' or '..<'", "a..b includes b, and a..<b does not");
        }
        Expression bound = expression();
        if (!accept("by")) {
            return new IndexDeclaration.Range(first, bound, includesBound, Optional.empty(), firstText, new Span(0, 0));
        }
        Token stepStart = peek();
        Optional<Expression> step = Optional.of(expression());
        return new IndexDeclaration.Range(first, bound, includesBound, step, firstText, since(stepStart));
    }

    private Expression expression() {
        return expression(Precedence.OR);
    }

    private Expression expression(Precedence loosest) {
        descend();
        Token first = peek();
        Expression left = prefixed(loosest);
        boolean hasCompared = false;
        for (Operator operator = Operator.of(peek());
                operator != null && !operator.precedence().isLooserThan(loosest);
                operator = Operator.of(peek())) {
            if (operator.precedence() == Precedence.COMPARISON) {
                if (hasCompared) {
                    throw problem("comparisons cannot be chained", peek().span(), "write a < b and b < c");
                }
                hasCompared = true;
            }
            at++;
            Expression right = expression(operator.precedence().ofRightOperand());
            left = new Expression.Binary(operator, left, right, since(first));
        }
        nesting--;
        return left;
    }

    private Expression prefixed(Precedence loosest) {
        Token first = peek();
        if (first.is("not")) {
            if (Precedence.NOT.isLooserThan(loosest)) {
                throw problem("'not' binds more loosely than the operator before it", first.span(), "write (not a)");
            }
            at++;
            return new Expression.Not(expression(Precedence.NOT), since(first));
        }
        return accept("-") ? new Expression.Negation(expression(Precedence.SIGN), since(first)) : padded();
    }

    private Expression padded() {
        Token first = peek();
        Expression left = primary();
        if (!peek().is("??")) {
            return left;
        }
        if (!(left instanceof Subscript read)) {
            throw problem("?? must follow an array with subscripts", peek().span(), "write x[j] ?? 0");
        }
        at++;
        descend();
        Token sign = peek();
        boolean isSigned = accept("-") || accept("+");
        Expression fallback = padded();
        nesting--;
        if (isSigned && sign.is("-")) {
            fallback = new Expression.Negation(fallback, since(sign));
        }
        return new Expression.Padded(read, fallback, since(first));
    }

    private Expression primary() {
        Token first = peek();
        if (accept("(")) {
            Expression inner = expression();
            expect(")", "an operator or ')'");
            return inner;
        }
        if (first.kind() == Kind.INTEGER || first.kind() == Kind.REAL) {
            at++;
            return first.kind() == Kind.INTEGER
                    ? new Expression.IntegerNumber(new BigInteger(first.text()), first.span())
                    : new Expression.RealNumber(Double.parseDouble(first.text()), first.span());
        }
        if (first.kind() == Kind.IMAGINARY_UNIT) {
            at++;
            return new Expression.Call(Builtin.IMAGINARY_UNIT, List.of(), first.span());
        }
        Name name = name("a value");
        if (accept("[")) {
            List<Expression> subscripts = expressions();
            expect("]", "',' or ']'");
            return new Subscript(name, subscripts, since(first));
        }
        if (!accept("(")) {
            return name;
        }
        if (colonComesBeforeClosingBracket()) {
            return Calls.reducer(name, loop(), since(first));
        }
        List<Expression> arguments = peek().is(")") ? List.of() : expressions();
        expect(")", peek().is("in") || peek().is("if") ? "a reducer with ':' before its body" : "',' or ')'");
        return functions.names().contains(name.text())
                ? functions.call(name, arguments, since(first))
                : Calls.function(name, arguments, functions.names(), since(first));
    }

    private Expression.Loop loop() {
        List<IndexDeclaration> indices = indices();
        Optional<Expression> filter = accept("if") ? Optional.of(expression()) : Optional.empty();
        expect(":", "':'");
        List<Expression> bodies = expressions();
        expect(")", "')'");
        return new Expression.Loop(indices, filter, bodies);
    }

    /** Tells {@code max(i, j: M[i, j])} from {@code max(i, j)}. The lexer has paired the brackets. */
    private boolean colonComesBeforeClosingBracket() {
        int depth = 0;
        for (int ahead = at; depth >= 0; ahead++) {
            Token token = tokens.get(ahead);
            if (token.is("(") || token.is("[")) {
                depth++;
            } else if (token.is(")") || token.is("]")) {
                depth--;
            } else if (depth == 0 && token.is(":")) {
                return true;
            }
        }
        return false;
    }

    private List<Expression> expressions() {
        List<Expression> expressions = new ArrayList<>();
        do {
            expressions.add(expression());
        } while (accept(","));
        return List.copyOf(expressions);
    }

    private Name name(String expectation) {
        Token token = peek();
        if (token.kind() != Kind.NAME) {
            throw expected(expectation);
        }
        at++;
        return new Name(token.text(), 0, token.span());
    }

    private void descend() {
        if (nesting++ > Limits.NESTING) {
            throw problem(
                    "the formula is nested more than " + Limits.NESTING + " levels deep",
                    peek().span(),
                    "name the inner parts with let");
        }
    }

    private Token peek() {
        return tokens.get(at);
    }

    private boolean accept(String spelling) {
        boolean isNext = peek().is(spelling);
        if (isNext) {
            at++;
        }
        return isNext;
    }

    private void expect(String spelling, String expectation) {
        if (!accept(spelling)) {
            throw expected(expectation);
        }
    }

    private Span since(Token first) {
        return first.span().to(tokens.get(at - 1).span());
    }

    private Problem expected(String expectation) {
        return expected(
                expectation,
                switch (peek().text()) {
                    case "=" -> "a comparison is written ==";
                    case ":", "..", "..<" ->
                        "a range belongs to an index, as in sum(i in 2..5: x[i]); 2..<5 leaves out the 5";
                    case "if" -> "a filter stands before a reducer's colon; elsewhere, write where(test, a, b)";
                    case "[" -> "only a name takes subscripts, all in one bracket: M[i, j]";
                    default -> null;
                });
    }

    private Problem expected(String expectation, @Nullable String hint) {
        return problem("expected " + expectation + ", but found " + peek().description(), peek().span(), hint);
    }

    private static Problem problem(String message, Span span, @Nullable String hint) {
        return new Problem(Problem.Kind.FORMULA, message, span, hint);
    }
}
