package org.tailfold.cpu.bytecode;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.function.Consumer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Addressing;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.stage.Write;

/** Statements as scalar bytecode. */
final class ScalarStatements {
    private final Frame frame;
    private final CodeBuilder code;
    private final Consumer<Statement.Lanes> lanes;

    /** @param lanes writes the call of a lane loop's method */
    ScalarStatements(Frame frame, Consumer<Statement.Lanes> lanes) {
        this.frame = frame;
        this.code = frame.code();
        this.lanes = lanes;
    }

    void write(List<Statement> statements) {
        statements.forEach(this::write);
    }

    private void write(Statement statement) {
        switch (statement) {
            case Statement.Comment _ -> {}
            case Statement.Declare declare -> {
                declare.variables().forEach(frame::declare);
                assign(declare.variables(), declare.reads());
            }
            case Statement.Assign assign -> assign(assign.variables(), assign.reads());
            case Statement.Store store -> {
                ScalarValues values = new ScalarValues(frame, store.reads());
                for (Write write : store.writes()) {
                    Kind stored = Kind.of(write.buffer().element());
                    values.address(write.place());
                    values.push(write.value(), stored.bits() < 32 ? Kind.INT : stored);
                }
                store.writes().reversed().forEach(write -> values.store(write.buffer()));
            }
            case Statement.For loop -> loop(frame, loop, Polling.in(code, loop, () -> write(loop.inner())));
            case Statement.While loop -> {
                Runnable body = Polling.in(code, loop, () -> write(loop.inner()));
                Label top = code.newBoundLabel();
                unless(loop.test(), () -> {
                    body.run();
                    code.goto_(top);
                });
            }
            case Statement.If branch -> unless(branch.test(), () -> write(branch.inner()));
            case Statement.Lanes loop -> lanes.accept(loop);
            case Statement.FetchAdd add -> {
                Write addition = add.addition();
                ScalarValues values = new ScalarValues(frame, add.reads());
                frame.load(addition.buffer());
                values.byteOffset(addition.place());
                values.push(addition.value(), Kind.INT);
                code.invokestatic(
                        ClassDesc.of(KernelCode.class.getName()),
                        "fetchAdd",
                        MethodTypeDesc.of(
                                ConstantDescs.CD_int, Frame.SEGMENT, ConstantDescs.CD_long, ConstantDescs.CD_int));
                code.istore(frame.declare(add.variable()));
            }
            case Statement.Atomic _,
                    Statement.Barrier _,
                    Statement.Shuffle _,
                    Statement.TensorProduct _,
                    Statement.WideLoad _ -> throw new IllegalArgumentException("only a GPU has " + statement);
        }
    }

    /** Skips the body unless the test holds. */
    private void unless(Expr test, Runnable body) {
        Label end = code.newLabel();
        new ScalarValues(frame, List.of(test)).jump(test, false, end);
        body.run();
        code.labelBinding(end);
    }

    void assign(List<Expr> variables, List<Expr> values) {
        ScalarValues scalars = new ScalarValues(frame, values);
        Walk.zip(variables, values).forEach((variable, value) -> scalars.push(value, Kind.of(variable)));
        variables
                .reversed()
                .forEach(variable -> code.storeLocal(Kind.of(variable).type(), frame.slot(variable)));
    }

    /**
     * A counted loop, for scalar and vector bodies alike. It tests at its end: HotSpot often fails to move a test there,
     * and then leaves every bounds check in the loop.
     */
    static void loop(Frame frame, Statement.For loop, Runnable body) {
        CodeBuilder code = frame.code();
        Kind kind = Addressing.countsWide(loop) ? Kind.LONG : Kind.INT;
        ScalarValues bounds = new ScalarValues(frame, loop.reads());
        int[] slots = new int[3];
        for (int at = 0; at < slots.length; at++) {
            slots[at] = code.allocateLocal(kind.type());
            bounds.push(loop.reads().get(at), kind);
            code.storeLocal(kind.type(), slots[at]);
        }
        Label end = code.newLabel();
        compare(code, kind, slots, false, end);
        Label top = code.newBoundLabel();
        Kind own = Kind.of(loop.counter());
        code.loadLocal(kind.type(), slots[0])
                .conversion(kind.type(), own.type())
                .storeLocal(own.type(), frame.declare(loop.counter()));
        body.run();
        code.loadLocal(kind.type(), slots[0]).loadLocal(kind.type(), slots[2]);
        (kind == Kind.LONG ? code.ladd() : code.iadd()).storeLocal(kind.type(), slots[0]);
        compare(code, kind, slots, true, top);
        code.labelBinding(end);
    }

    /** Jumps if the counter is below its bound, or if it is not. */
    private static void compare(CodeBuilder code, Kind kind, int[] slots, boolean isBelow, Label target) {
        code.loadLocal(kind.type(), slots[0]).loadLocal(kind.type(), slots[1]);
        if (kind == Kind.LONG) {
            code.lcmp().branch(isBelow ? Opcode.IFLT : Opcode.IFGE, target);
        } else {
            code.branch(isBelow ? Opcode.IF_ICMPLT : Opcode.IF_ICMPGE, target);
        }
    }
}
