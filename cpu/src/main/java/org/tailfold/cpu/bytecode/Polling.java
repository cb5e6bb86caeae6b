package org.tailfold.cpu.bytecode;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.ConstantDescs;
import org.tailfold.compiler.loop.Statement;

/** Lets a cancel end a loop that starts no lane loop, such as an inner fold over 10^15 values. */
final class Polling {
    /** Turns of a loop, with those of the loops inside it. */
    private static final double LONG_LOOP = 1 << 24;

    private static final double SHORT_BODY = 1 << 8;

    private Polling() {}

    /** Call it before the loop. If that may be long, the result writes a body that polls now and then. */
    static Runnable in(CodeBuilder code, Statement.For loop, Runnable body) {
        return turns(loop) <= LONG_LOOP ? body : every(turnsInside(loop) <= SHORT_BODY ? 1 << 16 : 1 << 4, code, body);
    }

    /** For a loop whose turns nothing bounds. */
    static Runnable in(CodeBuilder code, Statement.While loop, Runnable body) {
        return every(turnsInside(loop) <= SHORT_BODY ? 1 << 16 : 1 << 4, code, body);
    }

    private static Runnable every(int powerOfTwo, CodeBuilder code, Runnable body) {
        int turn = code.allocateLocal(TypeKind.INT);
        code.iconst_0().istore(turn);
        return () -> {
            Label later = code.newLabel();
            code.iinc(turn, 1).iload(turn).loadConstant(powerOfTwo - 1).iand().ifne(later);
            code.aload(0).invokevirtual(Frame.OWNER, "pollNow", ConstantDescs.MTD_void);
            code.labelBinding(later);
            body.run();
        };
    }

    /** At most. */
    private static double turns(Statement statement) {
        double own = switch (statement) {
            case Statement.For loop ->
                ((double) loop.reads().get(1).range().high()
                                - (double) loop.reads().get(0).range().low())
                        / (double) Math.max(1, loop.reads().get(2).range().low());
            case Statement.Lanes lanes -> (double) lanes.count().range().high();
            case Statement.While _ -> 1 << 16;
            default -> 1;
        };
        return own * turnsInside(statement);
    }

    static double turnsInside(Statement statement) {
        return statement.inner().stream().mapToDouble(Polling::turns).reduce(1, Math::max);
    }
}
