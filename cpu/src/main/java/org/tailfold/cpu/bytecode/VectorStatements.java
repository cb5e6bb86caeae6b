package org.tailfold.cpu.bytecode;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.codegen.Vectorizable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Statement;

/**
 * A lane loop's body, for one vector of lanes. Strategies see to it that a body can start again until its last store,
 * since anything rare sends it back to scalar code.
 */
final class VectorStatements {
    private final Frame frame;
    private final CodeBuilder code;
    private final VectorCalls calls;
    private final LaneLoop loop;
    private final Label rare;
    private final Map<Expr, Integer> variables = new HashMap<>();

    VectorStatements(Frame frame, LaneLoop loop, int lanes, Label rare) {
        this.frame = frame;
        this.code = frame.code();
        this.calls = new VectorCalls(code, lanes);
        this.loop = loop;
        this.rare = rare;
    }

    void write(List<Statement> statements) {
        statements.forEach(this::write);
    }

    private void write(Statement statement) {
        VectorValues values = new VectorValues(frame, calls, loop, variables, rare);
        switch (statement) {
            case Statement.Declare declare
            when loop.varies(declare.variables().getFirst()) -> assign(declare.variables(), declare.reads(), values);
            case Statement.Assign assign -> assign(assign.variables(), assign.reads(), values);
            case Statement.Store store -> {
                store.writes().forEach(write -> values.prepare(write.value()));
                for (int at = 0; at < store.writes().size(); at++) {
                    if (Vectorizable.startsPair(store.writes(), at, loop.lane())) {
                        values.storePair(
                                store.writes().get(at), store.writes().get(++at).value());
                    } else {
                        values.store(store.writes().get(at));
                    }
                }
            }
            case Statement.For inner ->
                ScalarStatements.loop(frame, inner, Polling.in(code, inner, () -> write(inner.inner())));
            case Statement.If branch
            when branch.isRare() -> values.leaveUnless(branch.test().not());
            case Statement.If branch -> {
                Label end = code.newLabel();
                new ScalarValues(frame, branch.reads()).jump(branch.test(), false, end);
                write(branch.inner());
                code.labelBinding(end);
            }
            default -> new ScalarStatements(frame, _ -> {}).write(List.of(statement));
        }
    }

    private void assign(List<Expr> targets, List<Expr> sources, VectorValues values) {
        sources.forEach(values::prepare);
        Walk.zip(targets, sources).forEach((target, source) -> {
            values.push(source, Kind.of(target));
            code.astore(variables.computeIfAbsent(target, _ -> code.allocateLocal(TypeKind.REFERENCE)));
        });
    }
}
