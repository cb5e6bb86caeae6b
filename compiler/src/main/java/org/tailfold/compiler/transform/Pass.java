package org.tailfold.compiler.transform;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;

/**
 * One kernel's transforms, one for each point of the rows. A group holds several that are neighbours along the last row.
 *
 * @param isAcross whether memory is contiguous along the last row, and not along the elements
 * @param input in the indices of the rows and the element
 * @param filter what multiplies the spectrum, in a pass that goes both ways; likewise, with the element as its place
 * @param turns the table of {@link Butterflies#turn}, in the element's index
 */
public record Pass(
        String name,
        List<Axis> rows,
        Axis element,
        boolean isAcross,
        Butterflies butterflies,
        Complex turns,
        Complex input,
        Way way,
        @Nullable Complex filter,
        Output output) {
    /** Which transforms it takes. */
    public enum Way {
        FORWARD,
        INVERSE,
        BOTH
    }

    /**
     * What becomes of the transformed elements, at each point of an axis.
     *
     * @param places the elements that a point reads. In an across pass there is one, which is the same for all rows
     * @param values a pair of variables for each of them
     */
    public record Output(Axis axis, List<Expr> places, List<Complex> values, List<Finish> finishes) {
        /** The finishes, given the elements' values and what replaces any indices. */
        public List<Finish> with(List<Complex> elements, Map<Expr, Expr> indices) {
            Map<Expr, Expr> all = new HashMap<>(indices);
            for (int at = 0; at < values.size(); at++) {
                all.putAll(Walk.zip(values.get(at).parts(), elements.get(at).parts()));
            }
            return finishes.stream().map(finish -> finish.replacing(all)).toList();
        }
    }

    public Graph graph() {
        return element.index().graph();
    }

    public int length() {
        return butterflies.length();
    }

    public Axis lastRow() {
        return rows.getLast();
    }

    /** The turns of a butterfly whose points are a stride apart, given its first point. */
    public IntFunction<Complex> turnsOf(Expr first, Expr stride) {
        return point -> turns.at(element, element.clamped(stride.times(point).plus(first.and(stride.minus(1)))));
    }

    public Launch launch(Kernel kernel, Schedule schedule) {
        double points = (double) Axis.points(rows) * length();
        double arithmetic = points * 3.5 * Integer.numberOfTrailingZeros(length()) * (way == Way.BOTH ? 2 : 1);
        String subject = String.format(
                Locale.ROOT,
                "%s: %,d %s of %,d points",
                name,
                Axis.points(rows),
                switch (way) {
                    case FORWARD -> "transforms";
                    case INVERSE -> "inverse transforms";
                    case BOTH -> "convolutions";
                },
                length());
        return new Launch(subject, kernel, schedule, new Executable.Work(points * 24, 2 * arithmetic, arithmetic));
    }
}
