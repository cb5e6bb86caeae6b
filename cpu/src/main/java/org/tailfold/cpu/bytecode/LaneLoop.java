package org.tailfold.cpu.bytecode;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.Vectorizable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.loop.Addressing;
import org.tailfold.compiler.loop.Footprint;
import org.tailfold.compiler.loop.Statement;

/** What the writers need to know about one lane loop. */
final class LaneLoop {
    private final Statement.Lanes loop;

    private final List<Expr> nodes;
    private final Set<Variable> varying = new HashSet<>();
    private final Set<Expr> declared = new HashSet<>();
    private final Footprint footprint;
    private final int vectorLanes;

    LaneLoop(Statement.Lanes loop, int vectorBits) {
        this.loop = loop;
        List<Statement> statements = Statement.flatten(loop.inner());
        this.footprint = Footprint.of(statements);
        this.nodes = Addressing.nodes(Statement.readsOf(loop.inner()));
        varying.add(lane());
        declared.add(loop.lane());
        Set<Expr> assigned = new HashSet<>();
        statements.stream()
                .filter(Statement.Assign.class::isInstance)
                .forEach(assign -> assigned.addAll(((Statement.Assign) assign).variables()));
        for (Statement statement : statements) {
            if (statement instanceof Statement.Declare declare) {
                declared.addAll(declare.variables());
                if (declare.variables().stream().anyMatch(assigned::contains)
                        || declare.reads().stream().anyMatch(this::varies)) {
                    declare.variables().forEach(variable -> varying.add(variable.asVariable()));
                }
            } else if (statement instanceof Statement.For inner) {
                declared.add(inner.counter());

            } else if (statement instanceof Statement.FetchAdd add) {
                declared.add(add.variable());
            }
        }
        this.vectorLanes = vectorBits == 0 ? 0 : lanesPerVector(vectorBits);
    }

    Statement.Lanes loop() {
        return loop;
    }

    Variable lane() {
        return loop.lane().asVariable();
    }

    boolean varies(Expr node) {
        return node.variables().stream().anyMatch(varying::contains);
    }

    /** The variables that it takes from the code around it. */
    List<Expr> outerVariables() {
        return nodes.stream()
                .filter(node -> node.head() instanceof Variable && !declared.contains(node))
                .toList();
    }

    Footprint footprint() {
        return footprint;
    }

    /** Whether doing a lane twice changes nothing. */
    boolean isRepeatable() {
        return footprint.read().stream()
                .noneMatch(buffer -> buffer.role() != Buffer.Role.PRIVATE
                        && footprint.written().contains(buffer));
    }

    /** The lanes of each of its vectors, or 0 if it must be scalar. */
    int vectorLanes() {
        return vectorLanes;
    }

    private int lanesPerVector(int vectorBits) {
        Set<Expr> vectors = new HashSet<>();
        Set<Kind> kinds = EnumSet.of(Kind.INT);
        if (!loop.inner().stream().allMatch(statement -> isVector(statement, vectors, kinds))) {
            return 0;
        }
        IntSummaryStatistics bits = kinds.stream().mapToInt(Kind::bits).summaryStatistics();
        int lanes = vectorBits / bits.getMax();
        return lanes * bits.getMin() >= 64 && lanes <= loop.count().range().high() ? lanes : 0;
    }

    private boolean isVector(Statement statement, Set<Expr> seen, Set<Kind> kinds) {
        return switch (statement) {
            case Statement.Comment _ -> true;
            case Statement.Declare declare -> setsVectors(declare.variables(), declare.reads(), seen, kinds);
            case Statement.Assign assign -> setsVectors(assign.variables(), assign.reads(), seen, kinds);
            case Statement.Store store ->
                Vectorizable.areVectorStores(store.writes(), lane())
                        && store.writes().stream()
                                .allMatch(write ->
                                        isAffine(write.place(), kinds) && isVector(write.value(), seen, kinds));
            case Statement.For inner ->
                inner.reads().stream().noneMatch(this::varies)
                        && inner.inner().stream().allMatch(part -> isVector(part, seen, kinds));
            case Statement.If branch ->
                branch.isRare()
                        ? isVector(branch.test(), seen, kinds)
                        : !varies(branch.test())
                                && branch.inner().stream().allMatch(part -> isVector(part, seen, kinds));
            case Statement.While _,
                    Statement.Lanes _,
                    Statement.FetchAdd _,
                    Statement.Atomic _,
                    Statement.Barrier _,
                    Statement.Shuffle _,
                    Statement.TensorProduct _,
                    Statement.WideLoad _ -> false;
        };
    }

    private boolean setsVectors(List<Expr> variables, List<Expr> values, Set<Expr> seen, Set<Kind> kinds) {
        return Stream.concat(variables.stream(), values.stream()).allMatch(node -> isVector(node, seen, kinds));
    }

    private boolean isVector(Expr node, Set<Expr> seen, Set<Kind> kinds) {
        if (!varies(node) || !seen.add(node)) {
            return true;
        }
        kinds.add(Kind.of(node));
        if (node.head() instanceof Head.Load) {
            return Vectorizable.isVector(node, lane())
                    && isAffine(LoadNode.of(node), kinds)
                    && isVector(node.operand(0), seen, kinds);
        }
        if (node.head() instanceof Variable) {
            return node.type() != Type.BOOL;
        }
        if (VectorValues.isShift(node) && varies(node.operand(1))) {
            return false;
        }
        List<Expr> operands = node.is(Op.SPECULATE) ? node.operands().subList(0, 2) : node.operands();
        if (!node.is(Op.SELECT) && !node.is(Op.SPECULATE)) {
            kinds.add(Kind.working(node));
        }
        return Vectorizable.isVector(node, lane())
                && operands.stream().allMatch(operand -> isVector(operand, seen, kinds));
    }

    private boolean isAffine(LoadNode place, Set<Kind> kinds) {
        kinds.add(Kind.of(place.buffer().element()));
        return isAffine(place.offset());
    }

    /** Whether scalar code can work an integer out for any one lane, and it changes evenly between lanes. */
    boolean isAffine(Expr node) {
        return node.type() == Type.INT
                && Linear.slope(node, lane()).isPresent()
                && node.variables().stream().allMatch(variable -> variable == lane() || !varying.contains(variable));
    }
}
