package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.Headroom;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Stage;

/**
 * Writes the loops for any schedule. A thread finds its points, adds up its share of their terms, merges its states
 * with those of the threads that have the other shares, and does the writes. The levels in the schedule decide each step.
 */
final class ScheduleLowering {
    private final Stage stage;
    private final Schedule schedule;
    private final Target target;
    private final Code code;
    private final ThreadBinding binding;

    /** What merges the groups' states, where the last group cannot. */
    private @Nullable Stage merge;

    private ScheduleLowering(Stage stage, Schedule schedule, Target target) {
        this.stage = stage;
        this.schedule = schedule;
        this.target = target;
        this.code = target.code(stage.graph());
        this.binding = new ThreadBinding(code, schedule);
    }

    static List<Launch> launches(Stage stage, Schedule schedule, Target target, Function<Stage, List<Launch>> merges) {
        ScheduleLowering lowering = new ScheduleLowering(withHeadroom(stage, schedule), schedule, target);
        lowering.write();
        List<Launch> launches = new ArrayList<>(List.of(lowering.binding.launch(stage)));
        if (lowering.merge != null) {
            launches.addAll(merges.apply(lowering.merge));
        }
        return launches;
    }

    /** A sum that one thread takes is done again if it overflows. One that is dealt out keeps spare runs. */
    private static Stage withHeadroom(Stage stage, Schedule schedule) {
        boolean isDealt = schedule.splitOf(stage.reduced())
                .filter(split -> split.has(Level.GRID) || split.size(Level.THREADS, Level.LANES) > 1)
                .isPresent();
        Stage safe = stage.withFolds(isDealt ? Headroom::spared : Headroom::replayed);
        return schedule.splitWith(Level.STAGED)
                .filter(staged -> staged.axis().index() != stage.reduced())
                .map(staged -> safe.replacing(stagedFolds(safe, staged).resultsBy(Headroom::replayed)))
                .orElse(safe);
    }

    private void write() {
        AxisSplit reduced = schedule.splitOf(stage.reduced()).orElse(null);
        List<AxisSplit> outputs = schedule.splits().stream()
                .filter(split -> stage.axes().contains(split.axis()))
                .toList();
        if (target.hasLanes()) {
            withLanes(outputs, reduced);
        } else {
            withThreads(outputs, reduced);
        }
    }

    private void withThreads(List<AxisSplit> outputs, @Nullable AxisSplit reduced) {
        List<Map<Expr, Expr>> points = binding.points(outputs);
        if (reduced == null && !schedule.shared().isEmpty()) {
            new TransposedTile(code, binding, schedule.shared(), outputs.get(outputs.size() - 2), outputs.getLast())
                    .write(stage, points);
            return;
        }
        if (reduced == null) {
            code.finish(TrustedSums.settled(code, stage.atEach(points)));
            return;
        }
        Accumulation folds = stage.accumulation().orElseThrow();
        AxisSplit staged = schedule.splitWith(Level.STAGED).orElse(null);
        if (staged == null) {
            Stage own = stage.atEach(points);
            Accumulation all = own.accumulation().orElseThrow();
            List<Expr> state = ThreadFold.write(code, all, reduced, binding, target);
            new TeamMerge(code, all, binding, target).write(state, reduced);
            Consumer<List<Expr>> finish = whole -> code.finish(own.replacing(all.results(whole)));
            if (reduced.size(Level.GRID) > 1) {
                merge = new GridMerge(code, own, reduced, binding, target)
                        .write(state, finish)
                        .orElse(null);
            } else {
                code.when(binding.leads(reduced), () -> finish.accept(state));
            }
            return;
        }
        StagedFold tile = new StagedFold(code, schedule, binding, stagedFolds(stage, staged), target);
        List<List<Expr>> states =
                staged.equals(reduced) ? tile.write(outputs, points) : tile.writeInside(folds, outputs, points);
        TeamMerge team = new TeamMerge(code, folds, binding, target);
        states.forEach(state -> team.write(state, reduced));
        code.when(binding.leads(reduced), () -> {
            List<Map<Expr, Expr>> results = RareFolds.settled(
                    code, stage.roots(), states.stream().map(folds::results).toList(), points);
            for (int at = 0; at < points.size(); at++) {
                code.finish(stage.replacing(results.get(at)).replacing(points.get(at)));
            }
        });
    }

    private void withLanes(List<AxisSplit> outputs, @Nullable AxisSplit reduced) {
        if (reduced != null && reduced.has(Level.LANES)) {
            Stage own = stage.atEach(binding.points(outputs));
            Accumulation all = own.accumulation().orElseThrow();
            code.finish(own.replacing(all.results(DealtFold.write(code, all, reduced))));
            return;
        }
        Strip strip = binding.strip();
        AxisSplit staged = schedule.splitWith(Level.STAGED).orElse(null);
        if (reduced == null) {
            LaneTile.write(stage, schedule, binding, strip);
        } else if (staged == null) {
            int stretches = schedule.splitWith(Level.LANES)
                    .map(split -> split.size(Level.REGISTERS))
                    .orElse(1);
            LaneFold fold = new LaneFold(code, strip, stretches, strip.inLanes(stage), reduced);
            fold.add(code.graph().integer(0), fold.count());
            fold.finish();
        } else {
            PackedFold tile = new PackedFold(code, schedule, strip, stagedFolds(stage, staged));
            if (staged.equals(reduced)) {
                tile.write(stage, binding);
            } else {
                tile.writeInside(stage, reduced);
            }
        }
    }

    /** The stage's own folds, or those inside their terms. Another fold in its writes may hold one with the same index. */
    private static Accumulation stagedFolds(Stage stage, AxisSplit staged) {
        Accumulation own = stage.accumulation().orElseThrow();
        return own.index() == staged.axis().index()
                ? own
                : new Accumulation(Walk.outermostFolds(own.inputs()).stream()
                        .filter(fold ->
                                FoldNode.of(fold).index() == staged.axis().index())
                        .toList());
    }
}
