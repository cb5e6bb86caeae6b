package org.tailfold.cpu.bytecode;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.OperatorInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.ValueLayout;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Evaluation;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.loop.Addressing;
import org.tailfold.compiler.math.Congruences;
import org.tailfold.compiler.math.Primes;
import org.tailfold.compiler.math.Totient;

/** The expressions of one statement as scalar bytecode. A value that is used twice is worked out first, into a local. */
final class ScalarValues {
    private static final ClassDesc MATH = ClassDesc.of("java.lang.Math");
    private static final ClassDesc EVALUATION = ClassDesc.of(Evaluation.class.getName());

    private static final ClassDesc CONGRUENCES = ClassDesc.of(Congruences.class.getName());
    private static final int DEEPEST_SUM = 8;

    private final Frame frame;
    private final CodeBuilder code;
    private final Map<Expr, Integer> shared = new HashMap<>();

    ScalarValues(Frame frame, List<Expr> roots) {
        this.frame = frame;
        this.code = frame.code();
        Addressing.useCounts(roots).forEach((node, uses) -> {
            if (uses > 1 && !Addressing.operands(node).isEmpty()) {
                push(node);
                int slot = code.allocateLocal(Kind.of(node).type());
                code.storeLocal(Kind.of(node).type(), slot);
                shared.put(node, slot);
            }
        });
    }

    void push(Expr node, Kind kind) {
        push(node);
        code.conversion(Kind.of(node).type(), kind.type());
    }

    void push(Expr node) {
        Kind kind = Kind.of(node);
        Integer slot = shared.get(node);
        if (slot != null) {
            code.loadLocal(kind.type(), slot);
        } else if (node.isConstant()) {
            constant(node.value(), kind);
        } else if (Addressing.operands(node).isEmpty()) {
            frame.load(node);
        } else if (node.head() instanceof Head.Load) {
            LoadNode load = LoadNode.of(node);
            choose(load.guard(), () -> load(load, kind), () -> constant(Value.of(0), kind));
        } else if (node.type() == Type.BOOL) {
            test(node);
        } else {
            operation(node, (Op) node.head(), kind);
        }
    }

    /** Jumps if a test has that value. */
    void jump(Expr test, boolean when, Label target) {
        if (shared.containsKey(test)
                || !(test.head() instanceof Op op)
                || op == Op.AND
                || op == Op.OR
                || op == Op.XOR) {
            push(test);
            code.branch(when ? Opcode.IFNE : Opcode.IFEQ, target);
        } else if (op == Op.NOT) {
            jump(test.operand(0), !when, target);
        } else {
            Kind kind = Kind.working(test);
            test.operands().forEach(operand -> push(operand, kind));
            String relation =
                    op == Op.LESS ? (when ? "LT" : "GE") : op == Op.EQUAL ? (when ? "EQ" : "NE") : (when ? "LE" : "GT");
            if (kind != Kind.INT) {
                instruction(kind == Kind.LONG ? "LCMP" : kind.letter() + "CMPG");
            }
            code.branch(Opcode.valueOf((kind == Kind.INT ? "IF_ICMP" : "IF") + relation), target);
        }
    }

    /** Pushes what precedes the value in a store, or the call in a load. */
    void address(LoadNode place) {
        if (frame.fields().isUnchecked(place.buffer())) {
            UncheckedAccess.beginScalar(code);
            uncheckedAddress(place.buffer(), place.offset());
        } else if (place.buffer().role().isDeclared()) {
            frame.load(place.buffer());
            push(place.offset(), Kind.INT);
        } else {
            frame.load(place.buffer());
            Kind stored = Kind.of(place.buffer().element());
            String name = "JAVA_" + stored.name() + (stored == Kind.BYTE ? "" : "_UNALIGNED");
            code.getstatic(ClassDesc.of(ValueLayout.class.getName()), name, layout(stored));
            byteOffset(place);
        }
    }

    /** As {@code fixed + (long) counter * scale}, the one form whose bounds check HotSpot takes out of a loop. */
    void byteOffset(LoadNode place) {
        code.lconst_0();
        addTo(multiples(place.buffer(), place.offset()));
        if (!place.guard().isTrue()) {
            // Any other form, then: hoisted past its guard, the check fails at every edge, and the loop is recompiled.
            code.lconst_0();
            call(MATH, "max", Kind.LONG, Kind.LONG, 2);
        }
    }

    /** Constants come last, where an instruction can hold them. */
    void uncheckedAddress(Buffer buffer, Expr offset) {
        frame.loadAddress(buffer);
        Map<Expr, Long> multiples = multiples(buffer, offset);
        long constant = frame.fields().offset(buffer);
        for (Expr node : multiples.keySet().stream().filter(Expr::isConstant).toList()) {
            constant += node.value().bits() * Objects.requireNonNull(multiples.remove(node));
        }
        addTo(multiples);
        code.loadConstant(constant).ladd();
    }

    /** The terms of a byte offset, with those that change most often last. */
    private static Map<Expr, Long> multiples(Buffer buffer, Expr offset) {
        Map<Expr, Long> multiples = new TreeMap<>(
                Comparator.comparingInt(ScalarValues::newestVariable).thenComparingInt(Expr::number));
        addMultiples(offset, buffer.element().bytes(), multiples, DEEPEST_SUM);
        return multiples;
    }

    private void addTo(Map<Expr, Long> multiples) {
        multiples.forEach((node, multiple) -> {
            push(node, Kind.LONG);
            code.loadConstant(multiple.longValue()).lmul().ladd();
        });
    }

    private static int newestVariable(Expr node) {
        return node.variables().isEmpty() ? -1 : node.variables().getLast().number();
    }

    private static void addMultiples(Expr node, long factor, Map<Expr, Long> multiples, int depth) {
        boolean opens = depth > 0 && !node.isKnown();
        if (opens && (node.is(Op.ADD) || node.is(Op.SUBTRACT))) {
            addMultiples(node.operand(0), factor, multiples, depth - 1);
            addMultiples(node.operand(1), node.is(Op.ADD) ? factor : -factor, multiples, depth - 1);
        } else if (opens && node.is(Op.MULTIPLY) && node.operand(1).isConstant()) {
            addMultiples(node.operand(0), factor * node.operand(1).value().bits(), multiples, depth - 1);
        } else {
            multiples.merge(node, factor, Long::sum);
        }
    }

    /** Takes the address and the value from the stack. */
    void store(Buffer buffer) {
        Kind stored = Kind.of(buffer.element());
        if (frame.fields().isUnchecked(buffer)) {
            UncheckedAccess.storeScalar(code, stored);
        } else if (buffer.role().isDeclared()) {
            code.arrayStore(stored.type());
        } else {
            code.invokeinterface(
                    Frame.SEGMENT,
                    "set",
                    MethodTypeDesc.of(ConstantDescs.CD_void, layout(stored), ConstantDescs.CD_long, stored.scalar()));
        }
    }

    private void load(LoadNode load, Kind kind) {
        Element element = load.buffer().element();
        Kind stored = Kind.of(element);
        address(load);
        if (frame.fields().isUnchecked(load.buffer())) {
            UncheckedAccess.loadScalar(code, stored);
        } else if (load.buffer().role().isDeclared()) {
            code.arrayLoad(stored.type());
        } else {
            code.invokeinterface(
                    Frame.SEGMENT, "get", MethodTypeDesc.of(stored.scalar(), layout(stored), ConstantDescs.CD_long));
        }
        code.conversion(stored.type().asLoadable(), kind.type());
        if (Kind.unsignedMask(element) != 0) {
            constant(Value.of(Kind.unsignedMask(element)), kind);
            instruction(kind.letter() + "AND");
        }
    }

    private static ClassDesc layout(Kind kind) {
        return ClassDesc.of(ValueLayout.class.getName() + "$Of" + kind.word());
    }

    private void constant(Value value, Kind kind) {
        switch (kind) {
            case LONG -> code.loadConstant(value.bits());
            case FLOAT -> code.loadConstant((float) value.asDouble());
            case DOUBLE -> code.loadConstant(value.asDouble());
            case INT, BYTE, SHORT -> code.loadConstant((int) value.bits());
        }
    }

    private void choose(Expr test, Runnable ifTrue, Runnable ifFalse) {
        if (test.isTrue()) {
            ifTrue.run();
            return;
        }
        Label otherwise = code.newLabel();
        Label end = code.newLabel();
        jump(test, false, otherwise);
        ifTrue.run();
        code.goto_(end).labelBinding(otherwise);
        ifFalse.run();
        code.labelBinding(end);
    }

    private void test(Expr node) {
        if (node.is(Op.AND) || node.is(Op.OR) || node.is(Op.XOR)) {
            node.operands().forEach(this::push);
            instruction("I" + node.head());
        } else {
            choose(node, code::iconst_1, code::iconst_0);
        }
    }

    private void operation(Expr node, Op op, Kind kind) {
        Expr first = node.operand(0);
        switch (op) {
            case SELECT, SPECULATE ->
                choose(first, () -> push(node.operand(1), kind), () -> push(node.operand(2), kind));
            case CONVERT -> push(first, kind);
            case BITS -> {
                Kind real = Kind.of(first);
                push(first);
                call(real.box(), real == Kind.FLOAT ? "floatToRawIntBits" : "doubleToRawLongBits", kind, real, 1);
            }
            case BIT_COUNT -> {
                push(first);
                call(ConstantDescs.CD_Integer, "bitCount", kind, kind, 1);
            }
            case FROM_BITS -> {
                push(first, kind.integer());
                fromBits(code, kind);
            }
            default -> code.conversion(arithmetic(node, op).type(), kind.type());
        }
    }

    /** Returns the kind that it leaves on the stack. */
    private Kind arithmetic(Expr node, Op op) {
        String mnemonic = mnemonic(op);
        boolean isExact = mnemonic != null || op == Op.FMA || op == Op.ABS || op == Op.MIN || op == Op.MAX;
        Kind kind = isExact ? Kind.working(node) : node.type().isReal() ? Kind.DOUBLE : Kind.LONG;
        boolean isShift = mnemonic != null && mnemonic.startsWith("SH");
        for (int at = 0; at < node.operands().size(); at++) {
            push(node.operand(at), isShift && at == 1 ? Kind.INT : kind);
        }
        int arity = node.operands().size();
        if (mnemonic != null) {
            instruction(kind.letter() + mnemonic);
            return kind;
        }
        switch (op) {
            case POWER_MODULO -> call(EVALUATION, "powerModulo", kind, kind, arity);
            case CONGRUENT_SUM -> call(CONGRUENCES, "sum", kind, kind, arity);
            case CONGRUENT_PRODUCT -> call(CONGRUENCES, "product", kind, kind, arity);
            case CONGRUENT_POWER -> call(CONGRUENCES, "power", kind, kind, arity);
            case IS_PRIME -> call(ClassDesc.of(Primes.class.getName()), "test", kind, kind, arity);
            case TOTIENT -> call(ClassDesc.of(Totient.class.getName()), "of", kind, kind, arity);
            case GCD -> call(EVALUATION, "gcd", kind, kind, arity);
            default -> {
                boolean isIntegerPower = op == Op.POWER && !kind.isReal();
                call(
                        isIntegerPower ? EVALUATION : ClassDesc.of(op.jvmClass().getName()),
                        op.jvmMethod(),
                        kind,
                        kind,
                        arity);
            }
        }
        return kind;
    }

    private static @Nullable String mnemonic(Op op) {
        return switch (op) {
            case ADD, ADD32 -> "ADD";
            case SUBTRACT, SUBTRACT32 -> "SUB";
            case MULTIPLY -> "MUL";
            case DIVIDE, QUOTIENT -> "DIV";
            case REMAINDER -> "REM";
            case NEGATE -> "NEG";
            case AND, OR, XOR -> op.name();
            case SHIFT_LEFT, SHIFT_LEFT32 -> "SHL";
            case SHIFT_RIGHT -> "SHR";
            default -> null;
        };
    }

    private void call(ClassDesc owner, String name, Kind result, Kind taken, int arity) {
        code.invokestatic(owner, name, MethodTypeDesc.of(result.scalar(), Collections.nCopies(arity, taken.scalar())));
    }

    private void instruction(String opcode) {
        code.with(OperatorInstruction.of(Opcode.valueOf(opcode)));
    }

    static void fromBits(CodeBuilder code, Kind real) {
        String name = real == Kind.FLOAT ? "intBitsToFloat" : "longBitsToDouble";
        code.invokestatic(
                real.box(),
                name,
                MethodTypeDesc.of(real.scalar(), real.integer().scalar()));
    }
}
