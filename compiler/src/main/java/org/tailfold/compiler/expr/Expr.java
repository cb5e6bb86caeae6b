package org.tailfold.compiler.expr;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.data.Value;

/**
 * A node of a {@link Graph}. Equal expressions are the same object, so comparing and hashing cost nothing, however
 * deep they are. The methods build simplified nodes; a number in place of an operand is a constant of this type.
 */
public final class Expr {
    private static final int[] NO_VARIABLES = {};

    private final Graph graph;
    private final int number;
    private final Head head;
    private final Type type;
    private final List<Expr> operands;
    private final Interval range;
    private final @Nullable Value known;

    /** Their numbers, in order. A bit for each of a plan's variables would take memory by the square of its tiles. */
    private final int[] variables;

    private final boolean hasFold;
    private final boolean followsScalar;

    Expr(Graph graph, int number, Head head, Type type, List<Expr> operands, Interval range, @Nullable Value known) {
        this.graph = graph;
        this.number = number;
        this.head = head;
        this.type = type;
        this.operands = operands;
        this.range = range;
        this.known = known;
        int[] free = head instanceof Variable variable ? new int[] {variable.number()} : NO_VARIABLES;
        boolean anyFold = head instanceof Head.Fold;
        boolean anyScalar = head instanceof Head.Argument argument && argument.isBound();
        for (Expr operand : operands) {
            free = union(free, operand.variables);
            anyScalar |= operand.followsScalar;
            anyFold |= operand.hasFold;
        }
        this.hasFold = anyFold;
        this.followsScalar = anyScalar && known != null && type.isReal();
        this.variables = head instanceof Head.Fold fold
                ? Arrays.stream(free)
                        .filter(each -> each != fold.index().number())
                        .toArray()
                : free;
    }

    /** One of the two, if it holds the other. */
    private static int[] union(int[] first, int[] second) {
        if (first.length < second.length) {
            return union(second, first);
        }
        int[] both = first;
        for (int number : second) {
            int place = -Arrays.binarySearch(both, number) - 1;
            if (place >= 0) {
                both = Arrays.copyOf(both, both.length + 1);
                System.arraycopy(both, place, both, place + 1, both.length - place - 1);
                both[place] = number;
            }
        }
        return both;
    }

    public Graph graph() {
        return graph;
    }

    /** Greater than the numbers of its operands. */
    public int number() {
        return number;
    }

    public Head head() {
        return head;
    }

    public boolean is(Op op) {
        return head == op;
    }

    public Type type() {
        return type;
    }

    public List<Expr> operands() {
        return operands;
    }

    public Expr operand(int position) {
        return operands.get(position);
    }

    /** The values of an integer. */
    public Interval range() {
        return range;
    }

    /** Whether this is an integer that 32 bits hold. */
    public boolean isNarrow() {
        return type == Type.INT && range.isWithin(Interval.INT32);
    }

    /** Whether this is an f64 that was converted from an f32. */
    public boolean isWidened() {
        return type == Type.F64 && is(Op.CONVERT) && operand(0).type == Type.F32;
    }

    /** Whether it is made of constants and arguments alone. */
    public boolean isKnown() {
        return known != null;
    }

    /** Asking ties the plan to this value. */
    public Value value() {
        if (followsScalar) {
            graph.observe(this);
        }
        return planned();
    }

    /** Whether it is a known real that other {@link Scalars} may change. */
    public boolean followsScalar() {
        return followsScalar;
    }

    Value planned() {
        return Objects.requireNonNull(known, "the value is not known before the run");
    }

    public boolean isConstant() {
        return head instanceof Head.Constant;
    }

    /** Whether this is that number, or for a bool 0 or 1, written as a constant. */
    public boolean isConstant(long value) {
        return isConstant() && (type.isReal() ? value().asDouble() == (double) value : value().bits() == value);
    }

    public boolean isTrue() {
        return isConstant(1);
    }

    public boolean isFalse() {
        return isConstant(0);
    }

    public boolean hasFold() {
        return hasFold;
    }

    public boolean uses(Variable variable) {
        return Arrays.binarySearch(variables, variable.number()) >= 0;
    }

    public boolean usesAny(List<Expr> variables) {
        return variables.stream().anyMatch(variable -> uses(variable.asVariable()));
    }

    /** The free variables, oldest first. */
    public List<Variable> variables() {
        return Arrays.stream(variables).mapToObj(graph::variableNumbered).toList();
    }

    /** The variable that this node is. */
    public Variable asVariable() {
        return (Variable) head;
    }

    /** A constant of this type. */
    public Expr constant(double value) {
        return type == Type.INT ? graph.integer((long) value) : graph.constant(Value.real(type, value));
    }

    public Expr constant(long value) {
        return type == Type.INT ? graph.integer(value) : constant((double) value);
    }

    /** An operation whose result has this operand's type. */
    public Expr apply(Op op, Expr... others) {
        List<Expr> all = new ArrayList<>(List.of(this));
        all.addAll(List.of(others));
        return graph.apply(op, type, all);
    }

    public Expr plus(Expr other) {
        return apply(Op.ADD, other);
    }

    public Expr plus(long other) {
        return plus(constant(other));
    }

    public Expr minus(Expr other) {
        return apply(Op.SUBTRACT, other);
    }

    public Expr minus(long other) {
        return minus(constant(other));
    }

    public Expr times(Expr other) {
        return apply(Op.MULTIPLY, other);
    }

    public Expr times(long other) {
        return times(constant(other));
    }

    /** A real division, or an integer one that truncates. */
    public Expr over(Expr other) {
        return apply(type == Type.INT ? Op.QUOTIENT : Op.DIVIDE, other);
    }

    public Expr over(long other) {
        return over(constant(other));
    }

    public Expr remainder(Expr other) {
        return apply(Op.REMAINDER, other);
    }

    public Expr remainder(long other) {
        return remainder(constant(other));
    }

    /** {@code this * factor + addend}, rounded once. */
    public Expr fma(Expr factor, Expr addend) {
        return apply(Op.FMA, factor, addend);
    }

    public Expr negate() {
        return type == Type.INT ? times(-1) : apply(Op.NEGATE);
    }

    public Expr abs() {
        return apply(Op.ABS);
    }

    /** NaN if either is. */
    public Expr min(Expr other) {
        return apply(Op.MIN, other);
    }

    public Expr min(long other) {
        return min(constant(other));
    }

    public Expr max(Expr other) {
        return apply(Op.MAX, other);
    }

    public Expr max(long other) {
        return max(constant(other));
    }

    public Expr and(Expr other) {
        return apply(Op.AND, other);
    }

    public Expr and(long mask) {
        return and(constant(mask));
    }

    public Expr or(Expr other) {
        return apply(Op.OR, other);
    }

    public Expr xor(Expr other) {
        return apply(Op.XOR, other);
    }

    public Expr not() {
        return apply(Op.NOT);
    }

    public Expr shiftLeft(int bits) {
        return apply(Op.SHIFT_LEFT, constant(bits));
    }

    public Expr shiftRight(int bits) {
        return apply(Op.SHIFT_RIGHT, constant(bits));
    }

    public Expr less(Expr other) {
        return graph.apply(Op.LESS, Type.BOOL, List.of(this, other));
    }

    public Expr less(long other) {
        return less(constant(other));
    }

    public Expr atMost(Expr other) {
        return type == Type.INT
                ? other.less(this).not()
                : graph.apply(Op.LESS_OR_EQUAL, Type.BOOL, List.of(this, other));
    }

    public Expr equalTo(Expr other) {
        return graph.apply(Op.EQUAL, Type.BOOL, List.of(this, other));
    }

    public Expr equalTo(long other) {
        return equalTo(constant(other));
    }

    public Expr isNan() {
        return equalTo(this).not();
    }

    public Expr isFinite() {
        return abs().less(constant(Double.POSITIVE_INFINITY));
    }

    public Expr select(Expr ifTrue, Expr ifFalse) {
        return graph.apply(Op.SELECT, ifTrue.type, List.of(this, ifTrue, ifFalse));
    }

    public Expr speculate(Expr usual, Expr rare) {
        return graph.apply(Op.SPECULATE, usual.type, List.of(this, usual, rare));
    }

    /** Any number but 0 is true, and true is 1. */
    public Expr to(Type target) {
        if (target == type) {
            return this;
        }
        if (target == Type.BOOL) {
            return equalTo(0).not();
        }
        if (type == Type.BOOL) {
            return select(graph.integer(1).to(target), graph.integer(0).to(target));
        }
        return graph.apply(Op.CONVERT, target, List.of(this));
    }

    public Expr bits() {
        return graph.apply(Op.BITS, Type.INT, List.of(this));
    }

    /** For F32, this must fit in 32 signed bits. */
    public Expr fromBits(Type real) {
        return graph.apply(Op.FROM_BITS, real, List.of(this));
    }
}
