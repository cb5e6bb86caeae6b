package org.tailfold.simulator;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.loop.Addressing;

/** The expressions of one statement as steps. Both arms of a choice are worked out, since every operation is total. */
final class ExpressionSteps {
    private final Registers registers;
    private final List<Buffer> buffers;
    private final List<Step> steps;
    private final Map<Expr, Integer> places = new HashMap<>();

    /** Adds to the steps. */
    ExpressionSteps(List<Expr> roots, Registers registers, List<Buffer> buffers, List<Step> steps) {
        this.registers = registers;
        this.buffers = buffers;
        this.steps = steps;
        for (Expr node : Addressing.nodes(roots)) {
            places.put(node, node.isKnown() || node.head() instanceof Variable ? registers.of(node) : workOut(node));
        }
    }

    /** The register that holds a node. */
    int of(Expr node) {
        return Objects.requireNonNull(places.get(node));
    }

    private int workOut(Expr node) {
        int to = registers.temporary();
        if (node.head() instanceof Op op) {
            checkOperands(node, op);
            apply(node, op, to);
            checkRange(node, to, op.name());
        } else {
            LoadNode load = LoadNode.of(node);
            load(load, to);
            checkRange(node, to, "a load of " + load.buffer().name());
        }
        return to;
    }

    private void apply(Expr node, Op op, int to) {
        List<Expr> operands = node.operands();
        Operations.Loop loop =
                Operations.of(op, node.type(), operands.stream().map(Expr::type).toList());
        int a = of(operands.getFirst());
        int b = of(operands.get(Math.min(1, operands.size() - 1)));
        int c = of(operands.getLast());
        steps.add((group, threads) -> {
            long[][] all = group.registers;
            loop.run(threads.numbers, all[to], all[a], all[b], all[c]);
        });
    }

    private void load(LoadNode load, int to) {
        int buffer = buffers.indexOf(load.buffer());
        int guard = of(load.guard());
        int offset = of(load.offset());
        steps.add((group, threads) -> {
            BoundBuffer from = group.buffers[buffer];
            long[] guards = group.registers[guard];
            long[] offsets = group.registers[offset];
            long[] values = group.registers[to];
            for (int thread : threads.numbers) {
                values[thread] = guards[thread] != 0 ? from.load(thread, offsets[thread]) : 0;
            }
        });
    }

    /** What C leaves undefined. */
    private void checkOperands(Expr node, Op op) {
        if (node.operand(0).type() != Type.INT) {
            return;
        }
        if (op == Op.QUOTIENT || op == Op.REMAINDER) {
            long least = Addressing.worksWide(node) ? Long.MIN_VALUE : Integer.MIN_VALUE;
            int dividend = of(node.operand(0));
            int divisor = of(node.operand(1));
            if (node.operand(1).range().low() <= 0) {
                steps.add((group, threads) -> {
                    for (int thread : threads.numbers) {
                        long a = group.registers[dividend][thread];
                        long b = group.registers[divisor][thread];
                        if (b == 0 || (b == -1 && a == least)) {
                            throw new KernelFault(thread, "divides " + a + " by " + b);
                        }
                    }
                });
            }
        } else if (op == Op.SHIFT_LEFT || op == Op.SHIFT_RIGHT || op == Op.SHIFT_LEFT32) {
            Interval bits =
                    Interval.below(op != Op.SHIFT_LEFT32 && Addressing.worksWide(node) ? Long.SIZE : Integer.SIZE);
            if (!node.operand(1).range().isWithin(bits)) {
                checkRange(bits, of(node.operand(1)), "a shift's count");
            }
        }
    }

    void checkRange(Expr node, int register, String what) {
        if (node.type() == Type.INT) {
            checkRange(node.range(), register, what);
        }
    }

    void checkRange(Interval range, int register, String what) {
        if (!range.isAny()) {
            steps.add((group, threads) -> threads.checkRange(group.registers[register], range, what));
        }
    }
}
