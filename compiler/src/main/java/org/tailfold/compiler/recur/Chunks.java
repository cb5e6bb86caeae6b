package org.tailfold.compiler.recur;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * A pass over equal chunks of some series. The chunks are independent, and each takes its steps in order.
 *
 * @param position a variable that counts the steps from the first chunk's first
 * @param carried the variables that a chunk takes from step to step
 * @param start their first values, which may follow the chunk's index
 * @param next their values after a step
 * @param each what is written at a position, given those
 */
public record Chunks(
        Schedule schedule,
        List<Axis> across,
        Axis chunk,
        int length,
        Expr position,
        List<Expr> carried,
        List<Expr> start,
        List<Expr> next,
        Stage each,
        Ending end) {
    /** What a chunk does after its last step. */
    public interface Ending {
        /** Given its number, and its last values of what is carried. */
        void write(Code code, Expr chunk, List<Expr> values);
    }

    /** The largest parts of a step that follow the position, and not what is carried. None is merely widened. */
    public List<Expr> terms() {
        Predicate<Expr> isOpened = node -> node.usesAny(carried) || node.isWidened() || node.is(Op.NEGATE);
        return Walk.nodes(next, isOpened).stream()
                .filter(node -> !isOpened.test(node) && node.uses(position.asVariable()))
                .toList();
    }

    /** The largest parts of {@link #each} that follow from what is carried alone. */
    public List<Expr> results() {
        Predicate<Expr> isResult =
                node -> carried.contains(node) || (node.is(Op.CONVERT) && carried.contains(node.operand(0)));
        return Walk.nodes(each.roots(), isResult.negate()).stream()
                .filter(isResult)
                .toList();
    }

    /** Variables for what one chunk carries. */
    public List<Expr> declare(Code code, Expr number) {
        List<Expr> values = Walk.replace(start, Map.of(chunk.index(), number));
        return IntStream.range(0, values.size())
                .mapToObj(at -> code.declare("carried", carried.get(at).range(), values.get(at)))
                .toList();
    }

    /** The steps in a loop's body of about so many instructions. */
    public int unroll(int longestBody) {
        return Integer.highestOneBit(Math.clamp((long) (longestBody / (1 + Walk.cost(next))), 1, 16));
    }

    /** An axis of series that are neighbours in all the arrays that the steps go through. */
    public Optional<Axis> interleaved() {
        List<LoadNode> places = Stream.concat(Walk.loads(next).stream().map(LoadNode::of), each.places().stream())
                .filter(place -> place.offset().uses(position.asVariable()))
                .toList();
        return across.stream()
                .filter(axis ->
                        axis.length() > 1 && places.stream().allMatch(place -> place.isContiguous(axis.variable())))
                .findFirst();
    }

    public Launch launch(Kernel kernel, Schedule chosen) {
        List<Expr> roots = Stream.concat(next.stream(), each.roots().stream()).toList();
        double steps = (double) Axis.points(across) * (double) chunk.length() * length;
        double bytes = Stream.concat(
                        Walk.buffers(roots).stream(), each.writes().stream().map(Write::buffer))
                .mapToDouble(buffer -> Math.min(steps, (double) buffer.layout().count())
                        * buffer.element().bytes())
                .sum();
        return new Launch(
                String.format(Locale.ROOT, "%s in %,d chunks of %,d steps", each.name(), chunk.length(), length),
                kernel,
                chosen,
                new Executable.Work(bytes, steps * Walk.cost(roots), steps * Walk.cost(roots, Walk::needsF64Unit)));
    }
}
