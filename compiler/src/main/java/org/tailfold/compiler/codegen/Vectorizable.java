package org.tailfold.compiler.codegen;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.backend.MathMode;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Addressing;
import org.tailfold.compiler.polynomial.Polynomials;
import org.tailfold.compiler.polynomial.Powers;
import org.tailfold.compiler.stage.Write;

/** What the Vector API does at full speed, and with the same bits as scalar code. */
public final class Vectorizable {
    private Vectorizable() {}

    /** Puts a polynomial in place of a function that has one. */
    public static Expr expanded(Expr node, MathMode math) {
        Expr expanded =
                polynomial(node).orElseGet(() -> Fma.IS_IN_HARDWARE && !math.isExact() ? Powers.byNewton(node) : node);
        if ((node.is(Op.MIN) || node.is(Op.MAX))
                && expanded.is(Op.SELECT)
                && expanded.operand(0).is(Op.OR)) {
            return byTwoSelects(expanded);
        }
        return Fma.IS_IN_HARDWARE
                ? expanded
                : expanded == node
                        ? Fma.unfused(node)
                        : Walk.rewrite(List.of(expanded), Fma::unfused).getFirst();
    }

    /** With the {@code or} of two masks, a min-plus product takes twice as long on AVX-512. */
    private static Expr byTwoSelects(Expr choice) {
        Expr either = choice.operand(0);
        return either.operand(0)
                .select(choice.operand(1), either.operand(1).select(choice.operand(1), choice.operand(2)));
    }

    static boolean hasPolynomial(Expr node) {
        return polynomial(node).isPresent();
    }

    /** Those in f64 need their products exact. */
    private static Optional<Expr> polynomial(Expr node) {
        if (node.is(Op.CONGRUENT_SUM) && node.operand(2).isConstant()) {
            return Optional.of(plainUnlessOverflowing(node));
        }
        return Fma.IS_IN_HARDWARE || node.type() == Type.F32 ? Polynomials.approximate(node) : Optional.empty();
    }

    /** A remainder by a constant is cheap, so vectors repay the loops that they take beside it. */
    private static Expr plainUnlessOverflowing(Expr sum) {
        Expr plain = sum.operand(0).plus(sum.operand(1));
        Expr signs = sum.operand(0).xor(plain).and(sum.operand(1).xor(plain));
        return signs.less(0).not().speculate(plain, sum);
    }

    /** Whether this one operation, which varies with the lane, has a vector form. */
    public static boolean isVector(Expr node, Variable lane) {
        return switch (node.head()) {
            case Head.Load _ -> isVectorLoad(LoadNode.of(node), lane);
            case Head.Fold _ -> false;
            case Head.Constant _, Head.Argument _, Variable _ -> true;
            case Op op ->
                switch (op) {
                    case ADD,
                            SUBTRACT,
                            MULTIPLY,
                            DIVIDE,
                            FMA,
                            NEGATE,
                            ABS,
                            MIN,
                            MAX,
                            AND,
                            OR,
                            XOR,
                            NOT,
                            ADD32,
                            SUBTRACT32,
                            LESS,
                            LESS_OR_EQUAL,
                            EQUAL,
                            SELECT,
                            SPECULATE,
                            BITS,
                            FROM_BITS,
                            SQRT -> true;
                    case SHIFT_LEFT, SHIFT_RIGHT, SHIFT_LEFT32 ->
                        !node.operand(1).uses(lane);
                    case CONVERT -> !Addressing.worksWide(node) || VectorWidth.convertsLongs();
                    default -> false;
                };
        };
    }

    /** The slope must be written as 1: a kernel's code may not depend on its arguments. */
    public static boolean isVectorAccess(LoadNode place, Variable lane) {
        return place.buffer().role() == Buffer.Role.PRIVATE
                || Linear.slope(place.offset(), lane)
                        .filter(slope -> slope.isConstant(1))
                        .isPresent();
    }

    public static boolean isVectorLoad(LoadNode place, Variable lane) {
        return isVectorAccess(place, lane) || isEveryOther(place, lane);
    }

    /** Whether lanes take every other real, as they do of a complex array. Such a vector is picked from two. */
    public static boolean isEveryOther(LoadNode place, Variable lane) {
        return place.buffer().loadedType().isReal()
                && !place.buffer().role().isDeclared()
                && Linear.slope(place.offset(), lane)
                        .filter(slope -> slope.isConstant(2))
                        .isPresent();
    }

    public static boolean areVectorStores(List<Write> writes, Variable lane) {
        for (int at = 0; at < writes.size(); at++) {
            if (startsPair(writes, at, lane)) {
                at++;
            } else if (!isVectorAccess(writes.get(at).place(), lane)) {
                return false;
            }
        }
        return true;
    }

    /** Whether a write and the next fill two vectors between them, taking turns. */
    public static boolean startsPair(List<Write> writes, int at, Variable lane) {
        Write first = writes.get(at);
        return at + 1 < writes.size()
                && writes.get(at + 1).buffer().isInterleavedWith(first.buffer())
                && writes.get(at + 1).subscripts().equals(first.subscripts())
                && isEveryOther(first.place(), lane);
    }
}
