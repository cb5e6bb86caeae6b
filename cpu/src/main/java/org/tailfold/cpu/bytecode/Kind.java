package org.tailfold.cpu.bytecode;

import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.loop.Addressing;

/** How the JVM holds a value, alone and in a vector. A bool is an int of 0 or 1. */
enum Kind {
    INT(TypeKind.INT, "Int", 32),
    LONG(TypeKind.LONG, "Long", 64),
    FLOAT(TypeKind.FLOAT, "Float", 32),
    DOUBLE(TypeKind.DOUBLE, "Double", 64),
    BYTE(TypeKind.BYTE, "Byte", 8),
    SHORT(TypeKind.SHORT, "Short", 16);

    private final TypeKind type;
    private final String word;
    private final int bits;

    Kind(TypeKind type, String word, int bits) {
        this.type = type;
        this.word = word;
        this.bits = bits;
    }

    static Kind of(Expr node) {
        return switch (node.type()) {
            case BOOL -> INT;
            case INT -> node.isNarrow() ? INT : LONG;
            case F32 -> FLOAT;
            case F64 -> DOUBLE;
        };
    }

    static Kind of(Element element) {
        return switch (element) {
            case BOOL, I8, U8 -> BYTE;
            case I16, U16, F16 -> SHORT;
            case I32, U32 -> INT;
            case I64, U64 -> LONG;
            case F32 -> FLOAT;
            case F64 -> DOUBLE;
        };
    }

    /** The kind that an operation's operands are brought to. */
    static Kind working(Expr node) {
        if (node.is(Op.ADD32) || node.is(Op.SUBTRACT32) || node.is(Op.SHIFT_LEFT32)) {
            return INT;
        }
        return node.operand(0).type() == Type.INT ? (Addressing.worksWide(node) ? LONG : INT) : of(node.operand(0));
    }

    /** What undoes the sign extension of an unsigned element; 0 for a signed one. */
    static long unsignedMask(Element element) {
        Interval range = Interval.of(element);
        return range.low() == 0 ? range.high() : 0;
    }

    TypeKind type() {
        return type;
    }

    ClassDesc scalar() {
        return type.upperBound();
    }

    ClassDesc vector() {
        return ClassDesc.of("jdk.incubator.vector." + word + "Vector");
    }

    ClassDesc box() {
        return ClassDesc.of("java.lang." + (this == INT ? "Integer" : word));
    }

    String word() {
        return word;
    }

    int bits() {
        return bits;
    }

    boolean isReal() {
        return this == FLOAT || this == DOUBLE;
    }

    /** The letter that starts this kind's opcodes, and names it in a conversion. */
    char letter() {
        return word.charAt(0);
    }

    /** The integer that holds this kind's bits. */
    Kind integer() {
        return bits == Long.SIZE ? LONG : INT;
    }
}
