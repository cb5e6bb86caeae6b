package org.tailfold.compiler.slide;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Folding;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Margins;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Columns;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;

/**
 * One thread's stretch of outputs. It goes backwards through the terms before the core, keeping each suffix, then
 * forwards through those after it. With {@code unroll} above 1, only every so-many-th suffix is kept in memory, and
 * those between are worked out again in registers.
 *
 * @param threads the axes that number the threads; {@code stretch} is one of them
 * @param core the state that all outputs of the stretch share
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
    /** The threads' axes in the order of the outputs in memory, for threads that run one after another. */
    public List<Axis> inOutputOrder() {
        boolean isContiguous =
                stage.writes().stream().anyMatch(write -> write.place().isContiguous(axis.variable()));
        return isContiguous ? Traffic.withLast(threads, stretch) : threads;
    }

    public Strategy strategy() {
        return sliding.isWindow()
                ? Strategy.of(
                        "sliding window along " + axis.name(),
                        "A thread takes " + size
                                + " neighbouring windows. They share a core, and each adds its own few terms on both sides.",
                        "An output costs about 4 terms, whatever the window's length. Nothing is subtracted, so a NaN or a spike that has left leaves no trace.")
                : Strategy.of(
                        "running total along " + axis.name(),
                        "A thread takes " + size
                                + " neighbouring outputs, and starts from the total of all before them. An output costs about 2 terms.");
    }

    /** The threads' indices must be defined. Suffixes are kept in buffers of that role. */
    public void write(Code code, int unroll, Buffer.Role role) {
        Graph graph = code.graph();
        Accumulation folds = stage.accumulation().orElseThrow();
        List<List<Expr>> cores = folds.states(code.let("core", core));
        Expr first = code.let("first", stretch.index().times(size));
        List<Margins> cheap = new ArrayList<>();
        List<Margins> plain = new ArrayList<>();
        for (Folding fold : folds.foldings()) {
            cheap.add(fold.reducer().margins(cores.get(plain.size())));
            plain.add(new Margins.Plain(fold.reducer(), cores.get(plain.size())));
        }
        Expr isUsual = code.let(
                "usual",
                Conditions.all(graph, cheap.stream().map(Margins::applies).toList())
                        .and(first.plus(size).less(axis.count())));
        code.when(
                isUsual, () -> new Walker(this, code, folds, cheap, first, role).write(Math.min(unroll, size), false));
        code.when(isUsual.not(), () -> {
            code.comment("the last stretch, or one whose core has no terms");
            new Walker(this, code, folds, plain, first, role).write(1, true);
        });
    }

    private record Walker(
            Stretches of, Code code, Accumulation folds, List<Margins> margins, Expr first, Buffer.Role role) {
        void write(int unroll, boolean mayEnd) {
            Graph graph = code.graph();
            List<Expr> empty = graph.initial(slots());
            Columns suffixes = Columns.ofSlots("suffix", role, slots(), of.size / unroll);
            if (of.sliding.isWindow()) {
                keepSuffixes(suffixes, unroll);
            }
            List<Expr> right = code.declare(slots(), empty);
            Expr batches = mayEnd ? of.axis.count().minus(first).min(of.size) : graph.integer(of.size / unroll);
            code.loop("batch", graph.integer(0), batches, graph.integer(1), 1, batch -> {
                Expr start = first.plus(batch.times(unroll));
                Deque<List<Expr>> lefts = new ArrayDeque<>(List.of(of.sliding.isWindow() ? suffixes.at(batch) : empty));
                for (int at = unroll - 1; at >= 0 && unroll > 1; at--) {
                    lefts.push(
                            of.sliding.isWindow() ? code.let("left", step(lefts.getFirst(), start.plus(at))) : empty);
                }
                for (int at = 0; at < unroll; at++) {
                    Expr output = start.plus(at);
                    finish(output, lefts.pop(), right);
                    Expr hasNext = mayEnd ? output.plus(1).less(of.axis.count()) : graph.bool(true);
                    code.when(hasNext, () -> code.assign(right, step(right, output.plus(of.rightStart))));
                }
            });
        }

        /** A batch of one keeps its own suffix; a longer one keeps that of the batch after it. */
        private void keepSuffixes(Columns suffixes, int unroll) {
            Graph graph = code.graph();
            int last = of.size / unroll - 1;
            int lag = unroll == 1 ? 0 : 1;
            List<Expr> left = code.declare(slots(), graph.initial(slots()));
            if (lag == 1) {
                code.store(suffixes.set(left, graph.integer(last)));
            }
            code.loop("back", graph.integer(0), graph.integer(last + 1 - lag), graph.integer(1), 1, back -> {
                Expr batch = graph.integer(last).minus(back);
                List<Expr> after = left;
                for (int at = unroll - 1; at >= 0; at--) {
                    after = step(after, first.plus(batch.times(unroll)).plus(at));
                }
                code.assign(left, after);
                code.store(suffixes.set(left, batch.minus(lag)));
            });
        }

        private void finish(Expr output, List<Expr> left, List<Expr> right) {
            Stage ending =
                    of.stage.replacing(folds.results(at -> margins.get(at).finish(part(left, at), part(right, at))));
            code.finish(ending.replacing(Map.of(
                    of.axis.index(), of.isBackwards ? of.axis.count().minus(1).minus(output) : output)));
        }

        private List<Expr> step(List<Expr> margin, Expr position) {
            List<Expr> after = new ArrayList<>();
            for (int at = 0; at < margins.size(); at++) {
                Folding fold = folds.foldings().get(at);
                Folding here = fold.withInputs(of.sliding.inputsAt(fold, position));
                after.addAll(Accumulation.select(
                        here.filter(), margins.get(at).step(part(margin, at), here.terms()), part(margin, at)));
            }
            return after;
        }

        private List<Reducer.Slot> slots() {
            return margins.stream().flatMap(each -> each.slots().stream()).toList();
        }

        private List<Expr> part(List<Expr> all, int fold) {
            int start = margins.subList(0, fold).stream()
                    .mapToInt(each -> each.slots().size())
                    .sum();
            return all.subList(start, start + margins.get(fold).slots().size());
        }
    }
}
