package org.tailfold.compiler.syntax;

import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.formula.Builtin;

/** How tightly each operator binds that stands between two expressions, apart from {@code ??}. */
public enum Operator {
    OR(Builtin.OR, Precedence.OR),
    AND(Builtin.AND, Precedence.AND),
    EQUAL(Builtin.EQUAL, Precedence.COMPARISON),
    NOT_EQUAL(Builtin.NOT_EQUAL, Precedence.COMPARISON),
    LESS(Builtin.LESS, Precedence.COMPARISON),
    LESS_OR_EQUAL(Builtin.LESS_OR_EQUAL, Precedence.COMPARISON),
    GREATER(Builtin.GREATER, Precedence.COMPARISON),
    GREATER_OR_EQUAL(Builtin.GREATER_OR_EQUAL, Precedence.COMPARISON),
    ADD(Builtin.ADD, Precedence.SUM),
    SUBTRACT(Builtin.SUBTRACT, Precedence.SUM),
    MULTIPLY(Builtin.MULTIPLY, Precedence.PRODUCT),
    DIVIDE(Builtin.DIVIDE, Precedence.PRODUCT),
    FLOOR_DIVIDE(Builtin.FLOOR_DIVIDE, Precedence.PRODUCT),
    MODULO(Builtin.MODULO, Precedence.PRODUCT),
    POWER(Builtin.POWER, Precedence.POWER);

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

    private final Builtin builtin;
    private final Precedence precedence;

    Operator(Builtin builtin, Precedence precedence) {
        this.builtin = builtin;
        this.precedence = precedence;
    }

    static @Nullable Operator of(Token token) {
        for (Operator operator : values()) {
            if (token.is(operator.builtin.spelling())) {
                return operator;
            }
        }
        return null;
    }

    public Builtin builtin() {
        return builtin;
    }

    Precedence precedence() {
        return precedence;
    }
}
