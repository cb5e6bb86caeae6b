package org.tailfold.cpu.bytecode;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.tailfold.compiler.codegen.Vectorizable;
import org.tailfold.compiler.data.Element;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.stage.Write;

/**
 * The expressions of one statement as vector bytecode, flat, with each value in a local. Whatever is rare (a failed
 * guard, an argument outside a polynomial's domain) jumps out, and scalar code does these lanes again.
 */
final class VectorValues {
    private record Held(int slot, Kind kind) {}

    private final Frame frame;
    private final CodeBuilder code;
    private final VectorCalls calls;
    private final LaneLoop loop;
    private final Map<Expr, Integer> variables;
    private final Label rare;
    private final Map<Expr, Held> held = new HashMap<>();
    private final Set<Expr> assumed = new HashSet<>();

    /** @param variables the local of each variable that varies */
    VectorValues(Frame frame, VectorCalls calls, LaneLoop loop, Map<Expr, Integer> variables, Label rare) {
        this.frame = frame;
        this.code = frame.code();
        this.calls = calls;
        this.loop = loop;
        this.variables = variables;
        this.rare = rare;
    }

    /** Works a value out, with nothing on the stack. */
    void prepare(Expr node) {
        if (held.containsKey(node)) {
            return;
        }
        Integer variable = variables.get(node);
        Kind kind = Kind.of(node);
        if (variable != null) {
            code.aload(variable);
        } else if (!loop.varies(node) || node.head() instanceof Variable) {
            broadcast(node);
        } else if (node.head() instanceof Head.Load) {
            load(LoadNode.of(node), kind);
        } else if (node.is(Op.SPECULATE)) {
            leaveUnless(node.operand(0));
            prepare(node.operand(1));
            push(node.operand(1), kind);
        } else if (node.is(Op.SELECT) && assumed.containsAll(Conditions.conjuncts(node.operand(0)))) {
            prepare(node.operand(1));
            push(node.operand(1), kind);
        } else {
            node.operands().stream()
                    .filter(operand -> !(isShift(node) && operand == node.operand(1)))
                    .forEach(this::prepare);
            kind = node.type() == Type.BOOL ? test(node) : operation(node, (Op) node.head(), kind);
        }
        int slot = code.allocateLocal(TypeKind.REFERENCE);
        code.astore(slot);
        held.put(node, new Held(slot, kind));
    }

    /** Pushes a prepared value; a bool as a mask for vectors of that kind. */
    void push(Expr node, Kind kind) {
        Held value = Objects.requireNonNull(held.get(node));
        code.aload(value.slot);
        if (node.type() == Type.BOOL) {
            calls.castMask(value.kind, kind);
        } else {
            calls.convert(value.kind, kind);
        }
    }

    void leaveUnless(Expr test) {
        for (Expr part : Conditions.conjuncts(test)) {
            if (!assumed.add(part)) {
                continue;
            }
            if (!loop.varies(part)) {
                new ScalarValues(frame, List.of(part)).jump(part, false, rare);
            } else if (isMonotonic(part)) {
                int lane = frame.slot(loop.loop().lane());
                new ScalarValues(frame, List.of(part)).jump(part, false, rare);
                code.iinc(lane, calls.lanes() - 1);
                new ScalarValues(frame, List.of(part)).push(part);
                code.iinc(lane, 1 - calls.lanes()).ifeq(rare);
            } else {
                Expr plain = part.is(Op.NOT) ? part.operand(0) : part;
                prepare(plain);
                code.aload(Objects.requireNonNull(held.get(plain)).slot);
                calls.maskTest(plain == part ? "allTrue" : "anyTrue");
                code.branch(plain == part ? Opcode.IFEQ : Opcode.IFNE, rare);
            }
        }
    }

    /** A bound on an index holds in all lanes if it does in the first and the last. */
    private boolean isMonotonic(Expr test) {
        Expr comparison = test.is(Op.NOT) ? test.operand(0) : test;
        return comparison.is(Op.LESS)
                && comparison.operands().stream()
                        .allMatch(side -> loop.isAffine(side) && !side.range().isAny());
    }

    /** The value is prepared. */
    void store(Write write) {
        push(write.value(), Kind.of(write.buffer().element()));
        store(write.place(), 0);
    }

    /** The second value goes between the elements of the write. */
    void storePair(Write write, Expr second) {
        Kind kind = Kind.of(write.buffer().element());
        for (int half = 0; half < 2; half++) {
            calls.laneOrder(kind, half == 0 ? LaneOrder.FIRST_HALVES : LaneOrder.SECOND_HALVES);
            push(write.value(), kind);
            push(second, kind);
            calls.selectFrom(kind);
            store(write.place(), half * calls.lanes());
        }
    }

    /** Takes the vector from the stack. */
    private void store(LoadNode place, int further) {
        Buffer buffer = place.buffer();
        address(place, further);
        if (frame.fields().isUnchecked(buffer)) {
            UncheckedAccess.storeVector(frame, calls, buffer);
        } else {
            VectorCalls.store(code, Kind.of(buffer.element()), buffer.role().isDeclared());
        }
    }

    /** Of the element that lies so many further on. Only undeclared buffers have one. */
    private void address(LoadNode place, int further) {
        Buffer buffer = place.buffer();
        Expr offset = buffer.role() == Buffer.Role.PRIVATE ? place.offset().times(calls.lanes()) : place.offset();
        if (frame.fields().isUnchecked(buffer)) {
            new ScalarValues(frame, List.of(offset)).uncheckedAddress(buffer, offset);
            skip(buffer, further);
            return;
        }
        ScalarValues scalars = new ScalarValues(frame, List.of(offset));
        frame.load(buffer);
        if (buffer.role().isDeclared()) {
            scalars.push(offset, Kind.INT);
        } else {
            scalars.byteOffset(place);
            skip(buffer, further);
        }
    }

    private void skip(Buffer buffer, int elements) {
        if (elements != 0) {
            code.loadConstant((long) elements * buffer.element().bytes()).ladd();
        }
    }

    private void broadcast(Expr node) {
        ScalarValues scalars = new ScalarValues(frame, List.of(node));
        calls.species(Kind.of(node));
        scalars.push(node);
        calls.broadcast(Kind.of(node));
        if (node.head() == loop.lane()) {
            calls.addLaneNumbers();
        }
        if (node.type() == Type.BOOL) {
            calls.operator("NE", "Comparison");
            calls.species(Kind.INT);
            code.iconst_0();
            calls.broadcast(Kind.INT);
            calls.compare(Kind.INT);
        }
    }

    private void load(LoadNode load, Kind kind) {
        Element element = load.buffer().element();
        leaveUnless(load.guard());
        if (Vectorizable.isEveryOther(load, loop.lane())) {
            calls.laneOrder(kind, LaneOrder.EVERY_OTHER);
            loadVector(load, 0);
            loadVector(load, calls.lanes() - 1);
            calls.selectFrom(kind);
        } else {
            loadVector(load, 0);
        }
        calls.convert(Kind.of(element), kind);
        long mask = Kind.unsignedMask(element);
        if (mask != 0) {
            calls.operator("AND", "Associative");
            broadcast(load.guard().graph().integer(mask));
            calls.lanewise(kind, 2);
        }
    }

    private void loadVector(LoadNode load, int further) {
        Buffer buffer = load.buffer();
        if (frame.fields().isUnchecked(buffer)) {
            address(load, further);
            UncheckedAccess.loadVector(frame, calls, buffer);
        } else {
            calls.species(Kind.of(buffer.element()));
            address(load, further);
            VectorCalls.load(code, Kind.of(buffer.element()), buffer.role().isDeclared());
        }
    }

    /** Returns the kind of vector that the mask is for. */
    private Kind test(Expr node) {
        Op op = (Op) node.head();
        Expr first = node.operand(0);
        if (first.type() == Type.BOOL) {
            Kind kind = Objects.requireNonNull(held.get(first)).kind;
            node.operands().forEach(operand -> push(operand, kind));
            calls.maskOperation(
                    op.name().toLowerCase(Locale.ROOT), node.operands().size());
            return kind;
        }
        Kind kind = Kind.working(node);
        push(first, kind);
        calls.operator(op == Op.LESS ? "LT" : op == Op.EQUAL ? "EQ" : "LE", "Comparison");
        push(node.operand(1), kind);
        calls.compare(kind);
        return kind;
    }

    private Kind operation(Expr node, Op op, Kind kind) {
        Expr first = node.operand(0);
        switch (op) {
            case SELECT -> {
                node.operands().reversed().forEach(operand -> push(operand, kind));
                calls.blend(kind);
            }
            case CONVERT -> push(first, kind);
            case BITS, FROM_BITS -> {
                Kind from = op == Op.BITS ? Kind.of(first) : kind.integer();
                push(first, from);
                calls.reinterpret(from, kind);
            }
            default -> {
                Kind working = Kind.working(node);
                push(first, working);
                if (isShift(node)) {
                    calls.operator(op == Op.SHIFT_RIGHT ? "ASHR" : "LSHL", "Binary");
                    new ScalarValues(frame, List.of(node.operand(1))).push(node.operand(1), working);
                    calls.shift(working);
                } else {
                    operator(op);
                    node.operands().stream().skip(1).forEach(operand -> push(operand, working));
                    if (op == Op.MULTIPLY && working == Kind.LONG && isWord(first) && isWord(node.operand(1))) {
                        markAsWord(node.operand(1));
                    }
                    calls.lanewise(working, node.operands().size());
                }
                // A narrow result stays wide until a user needs it narrow.
                return working;
            }
        }
        return kind;
    }

    private static boolean isWord(Expr node) {
        return node.range().isWithin(Interval.of(Element.U32));
    }

    /** HotSpot multiplies 32 bits by 32, three times as fast on Intel's processors, only if it sees both masked. */
    private void markAsWord(Expr factor) {
        if (factor.isConstant()) {
            calls.operator("AND", "Associative");
            broadcast(factor.graph().integer(Kind.unsignedMask(Element.U32)));
            calls.lanewise(Kind.LONG, 2);
        }
    }

    private void operator(Op op) {
        switch (op) {
            case ADD, ADD32 -> calls.operator("ADD", "Associative");
            case MULTIPLY -> calls.operator("MUL", "Associative");
            case MIN, MAX, AND, OR, XOR -> calls.operator(op.name(), "Associative");
            case SUBTRACT, SUBTRACT32 -> calls.operator("SUB", "Binary");
            case DIVIDE -> calls.operator("DIV", "Binary");
            case FMA -> calls.operator("FMA", "Ternary");
            case NEGATE -> calls.operator("NEG", "Unary");
            case ABS, SQRT -> calls.operator(op.name(), "Unary");
            default -> throw new IllegalArgumentException(op + " has no vector form");
        }
    }

    static boolean isShift(Expr node) {
        return node.is(Op.SHIFT_LEFT) || node.is(Op.SHIFT_RIGHT) || node.is(Op.SHIFT_LEFT32);
    }
}
