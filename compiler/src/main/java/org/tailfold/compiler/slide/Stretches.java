package org.tailfold.compiler.slide;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Interior;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.Stage;

/**
 * A sliding stage as stretches of neighbouring outputs, which are independent of each other.
 *
 * @param threads the axes that number the stretches; {@code stretch} is one of them
 * @param core the state that all outputs of a stretch share
 * @param rightStart where the first stretch's right margin starts in the sequence
 * @param isBackwards whether the stretches run from the axis's end
 */
public record Stretches(
        Stage stage,
        Sliding sliding,
        Axis axis,
        List<Axis> threads,
        Axis stretch,
        int size,
        List<Expr> core,
        Expr rightStart,
        boolean isBackwards) {
    private static final int SAMPLES = 64;

    /** Of the samples. With more stretches at the edges, the way for the others would save too little. */
    private static final int FEWEST_INSIDE = 56;

    public Schedule schedule() {
        return sliding.isWindow()
                ? Schedule.of(
                        "sliding window along " + axis.name(),
                        "A thread takes " + size
                                + " neighbouring windows. They share a core, and each adds its own few terms on both sides.",
                        "An output costs about 4 terms, whatever the window's length. Nothing is subtracted, so a NaN or a spike that has left leaves no trace.")
                : Schedule.of(
                        "running total along " + axis.name(),
                        "A thread takes " + size
                                + " neighbouring outputs, and starts from the total of all before them. An output costs about 2 terms.");
    }

    /** A way to do a stretch, and whether it is the one for this stretch. */
    public record Way(Expr isTaken, Sides sides) {}

    /** Whether a stretch's outputs are neighbours in memory. */
    public boolean writesAlong() {
        return stage.writes().stream().anyMatch(write -> write.place().isContiguous(axis.variable()));
    }

    /** The axis's index for the output with this number. */
    public Expr indexOf(Expr output) {
        return isBackwards ? axis.count().minus(1).minus(output) : output;
    }

    /**
     * The ways for a stretch with this core, of which exactly one is taken. The first is the usual one, and the last
     * allows any core and the axis's end. Between them may be one for stretches that reach past an array's edge.
     */
    public List<Way> ways(List<Expr> known) {
        Graph graph = stage.graph();
        Accumulation folds = stage.accumulation().orElseThrow();
        Expr first = stretch.index().times(size);
        Function<Expr, List<Expr>> guarded = position -> sliding.inputsAt(folds, position);
        Expr goesOn = first.plus(size).less(axis.count());
        List<Way> ways = new ArrayList<>();
        Expr isLeft = graph.bool(true);
        if (sliding.isWindow()) {
            Expr inSequence = anywhere();
            List<Expr> terms = guarded.apply(inSequence);
            Interior interior = Interior.of(folds.withInputs(terms), inSequence);
            Expr isInside = interior.holdsIn(
                    new Interior.Side(inSequence, first, first.plus(rightStart).plus(size - 1L)));
            if (!interior.isEverywhere() && isUsuallyTrue(isInside)) {
                List<Expr> unguarded = interior.inside(terms);
                Sides inside = cheap(position -> Walk.replace(unguarded, Map.of(inSequence, position)), known, first);
                ways.add(new Way(goesOn.and(isInside).and(inside.applies()), inside));
                isLeft = ways.getLast().isTaken.not();
            }
        }
        Sides cheap = cheap(guarded, known, first);
        List<List<Expr>> cores = folds.states(known);
        List<Margins> plain = IntStream.range(0, cores.size())
                .<Margins>mapToObj(
                        at -> new Margins.Plain(folds.foldings().get(at).reducer(), cores.get(at)))
                .toList();
        if (ways.isEmpty() || !cheap.margins().equals(plain)) {
            ways.add(new Way(isLeft.and(goesOn).and(cheap.applies()), cheap));
            isLeft = isLeft.and(ways.getLast().isTaken.not());
        }
        ways.add(new Way(isLeft, new Sides(this, folds, guarded, plain, first, true)));
        return ways;
    }

    private Sides cheap(Function<Expr, List<Expr>> terms, List<Expr> known, Expr first) {
        Accumulation folds = stage.accumulation().orElseThrow();
        List<List<Expr>> cores = folds.states(known);
        List<Margins> margins = new ArrayList<>();
        for (FoldNode fold : folds.withInputs(terms.apply(anywhere()))) {
            boolean isFull = sliding.isWindow() && fold.filter().isTrue();
            margins.add(fold.reducer().margins(cores.get(margins.size()), isFull ? fold.count() : null));
        }
        return new Sides(this, folds, terms, margins, first, false);
    }

    /** A new variable for a position in the sequence. */
    private Expr anywhere() {
        FoldNode fold = stage.accumulation().orElseThrow().foldings().getFirst();
        return stage.graph().variable("position", Type.INT, Interval.below(sliding.span(fold)));
    }

    private boolean isUsuallyTrue(Expr test) {
        Random random = new Random(1);
        int count = 0;
        for (int sample = 0; sample < SAMPLES; sample++) {
            Map<Expr, Expr> point = new HashMap<>();
            for (Axis each : threads) {
                double share = each.equals(stretch) ? (sample + 0.5) / SAMPLES : random.nextDouble();
                point.put(each.index(), test.graph().integer((long) (share * (double) each.length())));
            }
            count += Walk.replace(test, point).isTrue() ? 1 : 0;
        }
        return count >= FEWEST_INSIDE;
    }
}
