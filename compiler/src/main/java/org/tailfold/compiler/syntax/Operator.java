package org.tailfold.compiler.syntax;

import org.jspecify.annotations.Nullable;

/** The operators that stand between two expressions, apart from {@code ??}. */
public enum Operator {
    OR("or", Precedence.OR),
    AND("and", Precedence.AND),
    EQUAL("==", Precedence.COMPARISON),
    NOT_EQUAL("!=", Precedence.COMPARISON),
    LESS("<", Precedence.COMPARISON),
    LESS_OR_EQUAL("<=", Precedence.COMPARISON),
    GREATER(">", Precedence.COMPARISON),
    GREATER_OR_EQUAL(">=", Precedence.COMPARISON),
    ADD("+", Precedence.SUM),
    SUBTRACT("-", Precedence.SUM),
    MULTIPLY("*", Precedence.PRODUCT),
    DIVIDE("/", Precedence.PRODUCT),
    FLOOR_DIVIDE("//", Precedence.PRODUCT),
    MODULO("%", Precedence.PRODUCT),
    POWER("^", Precedence.POWER);

    /** From loose to tight. */
    enum Precedence {
        OR,
        AND,
        NOT,
        COMPARISON,
        SUM,
        PRODUCT,
        SIGN,
        POWER;

        boolean isLooserThan(Precedence other) {
            return compareTo(other) < 0;
        }

        /** The loosest operator that a right operand may hold without brackets. */
        Precedence ofRightOperand() {
            return switch (this) {
                case OR -> AND;
                case AND, NOT -> NOT;
                case COMPARISON -> SUM;
                case SUM -> PRODUCT;
                case PRODUCT, SIGN, POWER -> SIGN;
            };
        }
    }

    private final String symbol;
    private final Precedence precedence;

    Operator(String symbol, Precedence precedence) {
        this.symbol = symbol;
        this.precedence = precedence;
    }

    static @Nullable Operator of(Token token) {
        for (Operator operator : values()) {
            if (token.is(operator.symbol)) {
                return operator;
            }
        }
        return null;
    }

    Precedence precedence() {
        return precedence;
    }
}
