package org.tailfold.compiler.recur;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.recur.Precision.Wide;

/**
 * A step that takes a state s to A s + b. It is worked out as written, in wider arithmetic, so A and b are never formed.
 *
 * @param state variables
 * @param next their values after the step
 */
record AffineStep(List<Expr> state, List<Expr> next, Precision precision) {
    /** Whether a state that is all NaN stays so. */
    boolean keepsNans() {
        return next.stream().allMatch(this::depends) && dependent().stream().noneMatch(node -> node.is(Op.SELECT));
    }

    /** A s + b. */
    List<Wide> forced(List<Wide> values) {
        return new Evaluation(values, true).next();
    }

    /** A s. */
    List<Wide> free(List<Wide> values) {
        return new Evaluation(values, false).next();
    }

    /** The state that is 1 at one place, and 0 elsewhere. */
    List<Wide> unit(Expr place) {
        return IntStream.range(0, state.size())
                .mapToObj(at -> Wide.of(place.equalTo(at)))
                .toList();
    }

    boolean depends(Expr node) {
        return node.usesAny(state);
    }

    private List<Expr> dependent() {
        return Walk.nodes(next, this::depends).stream().filter(this::depends).toList();
    }

    private final class Evaluation {
        private final Map<Expr, Wide> done = new HashMap<>();
        private final boolean isForced;
        private final Wide zero = Wide.of(next.getFirst().constant(0));

        Evaluation(List<Wide> values, boolean isForced) {
            this.isForced = isForced;
            for (int at = 0; at < values.size(); at++) {
                done.put(state.get(at), values.get(at));
            }
            dependent().stream().filter(node -> !state.contains(node)).forEach(node -> done.put(node, workedOut(node)));
        }

        List<Wide> next() {
            return next.stream()
                    .map(node -> state.contains(node) ? addend(node) : precision.normal(addend(node)))
                    .toList();
        }

        private Wide workedOut(Expr node) {
            Expr first = node.operand(0);
            Expr last = node.operands().getLast();
            return switch ((Op) node.head()) {
                case ADD -> precision.plus(addend(first), addend(last));
                case SUBTRACT -> precision.plus(addend(first), addend(last).negate());
                case NEGATE -> addend(first).negate();
                case CONVERT -> addend(first);
                case MULTIPLY -> product(first, last, zero);
                case FMA -> product(first, node.operand(1), addend(last));
                case DIVIDE -> precision.over(addend(first), last);
                case SELECT -> {
                    Wide chosen = addend(node.operand(1));
                    Wide other = addend(last);
                    yield new Wide(first.select(chosen.high(), other.high()), first.select(chosen.low(), other.low()));
                }
                default -> throw new IllegalArgumentException(node.head() + " is not affine");
            };
        }

        private Wide product(Expr a, Expr b, Wide plus) {
            return isForced || depends(a) || depends(b) ? precision.fma(factor(a), factor(b), plus) : plus;
        }

        private Wide addend(Expr node) {
            return isForced || depends(node) ? factor(node) : zero;
        }

        private Wide factor(Expr node) {
            return done.getOrDefault(node, Wide.of(node));
        }
    }
}
