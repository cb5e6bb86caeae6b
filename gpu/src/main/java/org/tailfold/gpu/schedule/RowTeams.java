package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.HeldRows;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.CodegenContext;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Chain;
import org.tailfold.compiler.stage.RowStages;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.gpu.driver.GpuLimits;

/** Chooses for stages that go through the same rows: the smallest team whose registers hold a row, since merges cost. */
public final class RowTeams {
    private RowTeams() {}

    /** Empty if the rows are too long or too few, or the stages too large. */
    public static Optional<Launch> launch(Chain chain, GpuLimits limits, CodegenContext context) {
        GpuTarget target = new GpuTarget(limits, context);
        return chain.stages().size() == 1
                ? Optional.empty()
                : RowStages.of(chain.stages())
                        .flatMap(rows -> choose(rows, target)
                                .map(schedule -> HeldRows.launch(rows, chain.internal(), schedule, target)));
    }

    private static Optional<Schedule> choose(RowStages rows, GpuTarget target) {
        List<Expr> held =
                Stream.concat(rows.reread().stream(), rows.passedOn().stream()).toList();
        long words = Math.max(1, StructOfArrays.local("held", held, 1).bytes() / Integer.BYTES);
        double cost = 1;
        long stateBytes = 0;
        Set<Buffer> buffers = new HashSet<>();
        for (Stage stage : rows.stages()) {
            cost += stage.accumulation().map(Accumulation::stepCost).orElseGet(() -> Walk.cost(rows.ofColumn(stage)));
            stateBytes += Long.BYTES
                    * (stage.writes().size()
                            + (long) stage.accumulation()
                                    .map(folds -> folds.stateSlots().size())
                                    .orElse(0));
            stage.places().forEach(place -> buffers.add(place.buffer()));
        }
        double most = Math.min(GpuTuning.LONGEST_RUN, GpuTuning.LONGEST_MAP_BODY / cost);
        double columns = (double) rows.column().length();
        long count = Axis.points(rows.axes());
        int largest = target.groupSize(GpuTuning.LARGEST_ROW_TEAM, stateBytes);
        double holding = columns / Math.min(most, (double) GpuTuning.HELD_WORDS / (double) words);
        double filling = Math.min((double) target.residentThreads() / (double) count, columns / GpuTuning.FEWEST_HELD);
        int team = Math.min(
                Teams.powerOfTwoFrom(Math.max(Math.max(holding, filling), GpuTuning.SMALLEST_ROW_TEAM)), largest);
        long each = Math.ceilDiv(rows.column().length(), team);
        if ((double) each > most
                || each * words > 2L * GpuTuning.HELD_WORDS
                || count < target.limits().units()
                || buffers.size() > GpuTuning.MOST_ROW_BUFFERS) {
            return Optional.empty();
        }
        int size = Math.clamp(GpuTuning.ROW_GROUP_SIZE, team, largest);
        return Optional.of(Schedule.of(
                        "rows held in registers",
                        "A team of threads loads a row once, for its reductions and for the maps that use them.")
                .split(rows.axes(), GRID.rest(), THREADS.of(size / team))
                .split(rows.column(), REGISTERS.of(each), THREADS.of(team)));
    }
}
