package org.tailfold.compiler.syntax;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.error.Problem;
import org.tailfold.compiler.error.Span;
import org.tailfold.compiler.syntax.Token.Kind;

/** Cuts text into tokens, pairs up the brackets, and drops the line breaks that end no statement. */
final class Lexer {
    /** A symbol comes before any that it starts with. */
    private static final List<String> SYMBOLS = List.of(
            "..<", "..", "??", "//", "==", "!=", "<=", ">=", "<", ">", "=", "+", "-", "*", "/", "%", "^", "(", ")", "[",
            "]", ",", ":");

    /** The other words of the language (let, param, in, by) are told by their place, and so may be names too. */
    private static final Set<String> RESERVED = Set.of("and", "or", "not", "if");

    private static final char BYTE_ORDER_MARK = '\uFEFF';

    private final String text;
    private final List<Token> tokens = new ArrayList<>();
    private final Deque<Token> openBrackets = new ArrayDeque<>();
    private int at;

    private Lexer(String text) {
        this.text = text;
    }

    /** The last token is of kind {@code END}. */
    static List<Token> tokens(String text) {
        if (text.length() > Limits.LENGTH) {
            throw new Problem(Problem.Kind.FORMULA, "the formula is longer than " + Limits.LENGTH + " characters");
        }
        return new Lexer(text).scan();
    }

    private List<Token> scan() {
        while (at < text.length()) {
            scanToken(text.codePointAt(at));
        }
        if (!openBrackets.isEmpty()) {
            Token open = openBrackets.element();
            throw new Problem(Problem.Kind.FORMULA, "this " + open.description() + " is never closed", open.span());
        }
        int end = tokens.isEmpty() ? 0 : tokens.getLast().span().end();
        tokens.add(new Token(Kind.END, "", new Span(end, end)));
        return tokens;
    }

    private void scanToken(int character) {
        if (character == '\n' || character == '\r') {
            if (openBrackets.isEmpty() && mayEndStatement()) {
                tokens.add(new Token(Kind.SEPARATOR, "\n", new Span(at, at + 1)));
            }
            at++;
        } else if (Character.isWhitespace(character)
                || Character.isSpaceChar(character)
                || character == BYTE_ORDER_MARK) {
            at++;
        } else if (character == '#') {
            while (at < text.length() && peek(0) != '\n' && peek(0) != '\r') {
                at++;
            }
        } else if (character == ';') {
            at++;
            add(Kind.SEPARATOR, at - 1);
        } else if (isDigit(peek(0)) || (character == '.' && isDigit(peek(1)))) {
            scanNumber();
        } else if (startsName(character)) {
            int start = at;
            skipName();
            add(RESERVED.contains(text.substring(start, at)) ? Kind.SYMBOL : Kind.NAME, start);
        } else {
            scanSymbol(character);
        }
    }

    private boolean mayEndStatement() {
        if (tokens.isEmpty()) {
            return false;
        }
        Token last = tokens.getLast();
        return last.kind() != Kind.SYMBOL || last.is(")") || last.is("]");
    }

    private void scanNumber() {
        int start = at;
        skipDigits();
        int wholeEnd = at;
        if (peek(0) == '.' && peek(1) != '.') {
            at++;
            skipDigits();
        }
        int signLength = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
        if ((peek(0) == 'e' || peek(0) == 'E') && isDigit(peek(1 + signLength))) {
            at += 1 + signLength;
            skipDigits();
        }
        int end = at;
        skipName();
        String suffix = text.substring(end, at);
        if (suffix.equals("j") || suffix.equals("i")) {
            String number = text.substring(start, end);
            if (!number.equals("1")) {
                throw problem(
                        "this is not a number",
                        start,
                        "write " + number + " * 1" + suffix + " for an imaginary number, or " + number + " * " + suffix
                                + " for a product");
            }
            add(Kind.IMAGINARY_UNIT, start);
            return;
        }
        if (at > end || text.startsWith("...", at) || (peek(0) == '.' && peek(1) != '.')) {
            String hint = at > end ? "numbers look like 12, 0.5 or 1e-3, and a product needs *" : null;
            throw problem("this is not a number", start, hint);
        }
        if (end - start > Limits.DIGITS) {
            throw problem("this number has more than " + Limits.DIGITS + " digits", start, null);
        }
        add(end == wholeEnd ? Kind.INTEGER : Kind.REAL, start);
    }

    private void scanSymbol(int character) {
        int start = at;
        if (text.startsWith("**", at)) {
            throw problem("unexpected '**'", start, "a power is written with ^");
        }
        for (String symbol : SYMBOLS) {
            if (text.startsWith(symbol, at)) {
                at += symbol.length();
                pairBrackets(add(Kind.SYMBOL, start));
                return;
            }
        }
        throw problem("unexpected character " + describe(character), start, hintFor(character));
    }

    private void pairBrackets(Token token) {
        if (token.is("(") || token.is("[")) {
            openBrackets.push(token);
        } else if (token.is(")") || token.is("]")) {
            if (openBrackets.isEmpty()) {
                throw new Problem(
                        Problem.Kind.FORMULA, "this " + token.description() + " closes no bracket", token.span());
            }
            String closer = openBrackets.pop().is("(") ? ")" : "]";
            if (!token.is(closer)) {
                throw new Problem(
                        Problem.Kind.FORMULA,
                        "expected '" + closer + "', but found " + token.description(),
                        token.span());
            }
        }
    }

    private static String describe(int character) {
        String code = String.format(Locale.ROOT, "U+%04X", character);
        if (Character.isISOControl(character) || Character.getType(character) == Character.FORMAT) {
            return code;
        }
        return "'" + Character.toString(character) + "'" + (character < 0x80 ? "" : " (" + code + ")");
    }

    private static @Nullable String hintFor(int character) {
        return switch (character) {
            case '&' -> "write 'and' between tests, or bitand(a, b) for bits";
            case '|' -> "write 'or' between tests, bitor(a, b) for bits, or abs(x)";
            case '!', '~' -> "write 'not' before a test, or != to compare; neither works on bits";
            case '?' -> "write where(test, a, b) to choose, or x[j] ?? v to pad";
            case '.' -> "a range is written a..b, which includes b, and operators already work on elements";
            case '\u2212', '\u2013' -> "write a plain -";
            default -> null;
        };
    }

    private void skipDigits() {
        while (isDigit(peek(0))) {
            at++;
        }
    }

    private void skipName() {
        while (at < text.length() && continuesName(text.codePointAt(at))) {
            at += Character.charCount(text.codePointAt(at));
        }
    }

    private static boolean startsName(int character) {
        return character == '_' || Character.isLetter(character);
    }

    /** Many scripts write vowels and accents as marks. */
    private static boolean continuesName(int character) {
        int type = Character.getType(character);
        return startsName(character)
                || Character.isDigit(character)
                || type == Character.NON_SPACING_MARK
                || type == Character.COMBINING_SPACING_MARK;
    }

    private static boolean isDigit(char character) {
        return character >= '0' && character <= '9';
    }

    private char peek(int ahead) {
        return at + ahead < text.length() ? text.charAt(at + ahead) : '\0';
    }

    private Token add(Kind kind, int start) {
        Token token = new Token(kind, text.substring(start, at), new Span(start, at));
        tokens.add(token);
        return token;
    }

    private Problem problem(String message, int start, @Nullable String hint) {
        return new Problem(Problem.Kind.FORMULA, message, new Span(start, Math.max(at, start + 1)), hint);
    }
}
