package org.tailfold.compiler.check;

import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;

/** A type as NumPy 2's promotion sees it. Within the weak sorts and within the others, later ones hold earlier ones. */
enum Sort {
    WEAK_BOOL(Type.BOOL),
    WEAK_INT(Type.INT),
    WEAK_REAL(Type.F64),
    BOOL(Type.BOOL),
    /** From arrays of 16 bits or fewer, whose values f32 holds exactly. It is still computed in 64 bits. */
    NARROW_INT(Type.INT),
    INT(Type.INT),
    F32(Type.F32),
    F64(Type.F64);

    private final Type type;

    Sort(Type type) {
        this.type = type;
    }

    static Sort of(Element element) {
        return element.type() == Type.INT && element.bytes() <= 2 ? NARROW_INT : strong(element.type());
    }

    static Sort strong(Type type) {
        return switch (type) {
            case BOOL -> BOOL;
            case INT -> INT;
            case F32 -> F32;
            case F64 -> F64;
        };
    }

    static Sort weak(Type type) {
        return switch (type) {
            case BOOL -> WEAK_BOOL;
            case INT -> WEAK_INT;
            case F32, F64 -> WEAK_REAL;
        };
    }

    Type type() {
        return type;
    }

    boolean isWeak() {
        return compareTo(BOOL) < 0;
    }

    /** The sort in which this one and another are combined. */
    Sort join(Sort other) {
        Sort lesser = compareTo(other) <= 0 ? this : other;
        Sort greater = compareTo(other) <= 0 ? other : this;
        if (lesser.isWeak() && !greater.isWeak()) {
            boolean adapts = greater.type.isReal() || lesser.type.compareTo(greater.type) <= 0;
            return adapts ? greater : strong(lesser.type);
        }
        return lesser == INT && greater == F32 ? F64 : greater;
    }

    /** The sort of a result of the given type, which is weak if this one is. */
    Sort giving(Type result) {
        return isWeak() ? weak(result) : strong(result);
    }

    /** The sort of a value that a test picks: it stays weak only if the test is weak too. */
    Sort chosenBy(Sort test) {
        return isWeak() ? test.giving(type) : this;
    }

    /** For arithmetic, where a bool counts as an integer. */
    Sort numeric() {
        if (type != Type.BOOL) {
            return this;
        }
        return isWeak() ? WEAK_INT : NARROW_INT;
    }

    /** For division and statistics, which take every integer to f64. */
    Sort real() {
        return type.isReal() ? this : giving(Type.F64);
    }

    /** For functions such as {@code sqrt}, which take the smallest real type that holds their argument. */
    Sort smallestReal() {
        return numeric() == NARROW_INT ? F32 : real();
    }
}
