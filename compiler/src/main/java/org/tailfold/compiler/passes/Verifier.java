package org.tailfold.compiler.passes;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.lower.LoweredSearch;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/** Checks what every pass may assume of a program, and must leave true. A breach is a bug in the compiler. */
final class Verifier {
    private final String pass;
    private final boolean mayBeBanded;
    private final Set<Buffer> inputs;
    private final Map<Buffer, Long> elementsWritten = new HashMap<>();

    /** A buffer that is whole stays so, so a node needs checking only once. */
    private final Set<Expr> checked = new HashSet<>();

    private Verifier(Program program, String pass, boolean mayBeBanded) {
        this.pass = pass;
        this.mayBeBanded = mayBeBanded;
        this.inputs = new HashSet<>(program.inputs());
    }

    /** True, for an {@code assert}; or else it throws an error that names the pass and the breach. */
    static boolean accepts(Program program, String pass, boolean mayBeBanded) {
        Verifier verifier = new Verifier(program, pass, mayBeBanded);
        program.assignments().forEach(verifier::check);
        program.stages().forEach(verifier::check);
        LoweredSearch search = program.search();
        if (search != null) {
            verifier.check(search.axes(), search.roots());
            verifier.require(search.test().type() == Type.BOOL, "the test is no bool");
        }
        program.results().forEach(result -> verifier.require(verifier.isWhole(result), result, "is not written whole"));
        return true;
    }

    private void check(Assignment assignment) {
        check(assignment.axes(), List.of(assignment.value()));
        Buffer target = assignment.target();
        if (target == null) {
            require(assignment.value().type() == Type.INT, "a fault code is no integer");
        } else {
            write(target, Axis.indices(assignment.axes()), assignment.value(), assignment.axes());
        }
    }

    private void check(Stage stage) {
        check(stage.axes(), stage.roots());
        require(stage.fault().type() == Type.INT, "a fault code is no integer");
        require(
                stage.folds().stream()
                                .map(fold -> FoldNode.of(fold).count())
                                .distinct()
                                .count()
                        <= 1,
                "the folds over the index of " + stage.name() + " differ in their counts");
        stage.writes().forEach(write -> write(write.buffer(), write.subscripts(), write.value(), stage.axes()));
    }

    private void check(List<Axis> axes, List<Expr> values) {
        Set<Variable> bound = new HashSet<>();
        for (Axis axis : axes) {
            check(axis.count(), bound);
            require(axis.count().type() == Type.INT, "a count is no integer");
            require(bound.add(axis.variable()), axis.name() + " is bound twice");
        }
        values.forEach(value -> check(value, bound));
    }

    private void check(Expr value, Set<Variable> bound) {
        value.variables().forEach(variable -> require(bound.contains(variable), variable.name() + " is not bound"));
        for (Expr node : Walk.nodes(List.of(value), each -> !each.isKnown() && !checked.contains(each))) {
            if (checked.add(node)) {
                switch (node.head()) {
                    case Op op -> {
                        if (!isWellTyped(op, node.type(), types(node.operands()))) {
                            throw breach(op + " takes " + types(node.operands()) + " to " + node.type());
                        }
                    }
                    case Head.Load load -> {
                        check(LoadNode.of(node));
                        require(
                                load.buffer().role() == Buffer.Role.EARLIER || isWhole(load.buffer()),
                                load.buffer(),
                                "is read before it is written whole");
                    }
                    case Head.Fold fold -> {
                        require(node.operand(0).type() == Type.INT, "a count is no integer");
                        require(!node.operand(0).uses(fold.index()), "a fold's count uses its own index");
                        require(node.operand(1).type() == Type.BOOL, "a filter is no bool");
                    }
                    case Variable _, Head.Constant _, Head.Argument _ -> {}
                }
            }
        }
    }

    private static boolean isWellTyped(Op op, Type type, List<Type> operands) {
        Type first = operands.getFirst();
        boolean keepsType = operands.stream().allMatch(type::equals);
        return switch (op) {
            case LESS, LESS_OR_EQUAL, EQUAL -> type == Type.BOOL && operands.equals(List.of(first, first));
            case SELECT, SPECULATE -> operands.equals(List.of(Type.BOOL, type, type));
            case CONVERT -> operands.size() == 1 && first != Type.BOOL && type != Type.BOOL;
            case BITS -> first.isReal() && type == Type.INT;
            case FROM_BITS -> first == Type.INT && type.isReal();
            case AND, OR, XOR, NOT -> keepsType && !type.isReal();
            case QUOTIENT, SHIFT_LEFT, SHIFT_RIGHT -> keepsType && type == Type.INT;
            // A phase is an f64.
            case SIN, COS, TAN -> type.isReal() && (keepsType || first == Type.F64);
            case DIVIDE, FMA, NEGATE -> keepsType && type.isReal();
            default -> keepsType && type != Type.BOOL;
        };
    }

    private static List<Type> types(List<Expr> values) {
        return values.stream().map(Expr::type).toList();
    }

    private void check(LoadNode place) {
        Buffer buffer = place.buffer();
        require(place.subscripts().size() == buffer.layout().rank(), buffer, "has another rank");
        require(types(place.subscripts()).stream().allMatch(Type.INT::equals), buffer, "needs integer subscripts");
        require(place.guard().type() == Type.BOOL, buffer, "has a guard that is no bool");
        require(mayBeBanded || buffer.role() != Buffer.Role.BANDED, buffer, "is left in bands");
    }

    /** Several stages may each write a box of one buffer, so it counts elements. */
    private void write(Buffer buffer, List<Expr> subscripts, Expr value, List<Axis> axes) {
        check(new LoadNode(buffer, value.graph().bool(true), subscripts));
        require(
                (value.type() == Type.BOOL ? Type.INT : value.type()) == buffer.loadedType(),
                buffer,
                "has another type");
        long room = inputs.contains(buffer) ? 0 : buffer.layout().count() - elementsWritten.getOrDefault(buffer, 0L);
        require(Axis.points(axes) <= room, buffer, "is written twice");
        elementsWritten.merge(buffer, Axis.points(axes), Long::sum);
    }

    private boolean isWhole(Buffer buffer) {
        return inputs.contains(buffer)
                || elementsWritten.getOrDefault(buffer, 0L) == buffer.layout().count();
    }

    private void require(boolean holds, Buffer buffer, String otherwise) {
        require(holds, buffer.name() + " " + otherwise);
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) {
            throw breach(otherwise);
        }
    }

    private AssertionError breach(String what) {
        return new AssertionError("after the pass \"" + pass + "\", " + what);
    }
}
