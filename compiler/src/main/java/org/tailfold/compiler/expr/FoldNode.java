package org.tailfold.compiler.expr;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A fold node, taken apart. The nodes for a reducer's several results have equal foldings. */
public record FoldNode(Reducer reducer, Expr index, Expr count, Expr filter, List<Expr> terms) {
    /** A guess at a count that only the data decides. */
    private static final long UNBOUNDED_GUESS = 256;

    public static FoldNode of(Expr node) {
        Head.Fold fold = (Head.Fold) node.head();
        List<Expr> operands = node.operands();
        return new FoldNode(
                fold.reducer(),
                node.graph().of(fold.index()),
                operands.get(0),
                operands.get(1),
                operands.subList(2, operands.size()));
    }

    /** Which of its folding's results a node is. */
    public static int resultOf(Expr node) {
        return ((Head.Fold) node.head()).result();
    }

    public List<Expr> results() {
        return index.graph().fold(reducer, index.asVariable(), count, filter, terms);
    }

    /** The filter, then the terms. */
    public List<Expr> inputs() {
        return Stream.concat(Stream.of(filter), terms.stream()).toList();
    }

    public FoldNode withInputs(List<Expr> inputs) {
        return new FoldNode(reducer, index, count, inputs.getFirst(), inputs.subList(1, inputs.size()));
    }

    /** The same reducer over another index, with {@code position} in place of the old one. */
    public FoldNode over(Expr newIndex, Expr newCount, Expr position) {
        return new FoldNode(reducer, newIndex, newCount, filter, terms)
                .withInputs(Walk.replace(inputs(), Map.of(index, position)));
    }

    public FoldNode with(Reducer other) {
        return new FoldNode(other, index, count, filter, terms);
    }

    public double expectedCount() {
        return expected(count);
    }

    /** Whether it must stay one loop: it almost never has a term, takes them in order, or is part of a step that does. */
    public boolean staysLoop() {
        return count.is(Op.SPECULATE) || reducer.isSerial() || readsEarlier();
    }

    /** Whether it may be a stage's own fold. */
    public boolean mayLead() {
        return reducer.isRecurrence() ? !readsEarlier() : !staysLoop();
    }

    /** Whether it reads the earlier values of a recurrence around it. */
    public boolean readsEarlier() {
        return Walk.earlierValues(
                        Stream.concat(Stream.of(count), inputs().stream()).toList())
                .stream()
                .anyMatch(load -> !LoadNode.of(load).subscripts().getFirst().uses(index.asVariable()));
    }

    /** A known count if a test holds, and otherwise 0. Schedules are chosen for all of it. */
    public static Expr allOrNone(Expr test, Expr count) {
        return test.isTrue() ? count : test.select(count, count.constant(0)).apply(Op.EXPECT, count);
    }

    /** Whether a count that only the data tells is expected to be its greatest. */
    public static boolean isExpectedWhole(Expr count) {
        return count.is(Op.EXPECT) && expected(count) == (double) count.range().high();
    }

    public static double expected(Expr count) {
        if (count.is(Op.SPECULATE)) {
            return 0;
        }
        if (count.is(Op.EXPECT)) {
            return count.operand(1).value().asDouble();
        }
        boolean fromData = !Walk.loads(List.of(count)).isEmpty() || count.hasFold();
        return (double)
                (fromData
                        ? Math.min(count.range().high(), UNBOUNDED_GUESS)
                        : count.range().high());
    }
}
