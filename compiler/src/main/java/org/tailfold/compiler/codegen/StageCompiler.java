package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.HistogramStrategy;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Choice;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Node;
import org.tailfold.compiler.stage.Split;
import org.tailfold.compiler.stage.Stage;

/** From a stage to its launches: recognises its kind, has the device choose a schedule, and lowers that. */
public abstract class StageCompiler {
    protected abstract Target target();

    protected abstract Schedule chooseMap(Stage stage);

    protected abstract Choice chooseReduce(Stage stage);

    /** Empty where the terms do not suit the device's tiles. */
    protected abstract Optional<Choice> chooseTile(Contraction contraction);

    protected abstract HistogramStrategy chooseTables(Groups groups);

    protected abstract Slides.Kernels windowKernels();

    /** The most that the states of windows and groups may take. */
    protected abstract long stateBytes();

    public final List<Launch> launches(Stage stage) {
        return switch (Node.of(stage)) {
            case Node.Pointwise _ -> lowered(stage, chooseMap(stage));
            case Node.Reduce _ -> reduce(stage);
            case Contraction contraction ->
                chooseTile(contraction)
                        .map(choice -> inParts(contraction.stage(), choice))
                        .orElseGet(() -> reduce(stage));
            case Node.Moving node ->
                Slides.launches(stage, node.sliding(), windowKernels(), this::launches, stateBytes());
            case Node.Group group ->
                Groups.of(group, stateBytes())
                        .map(groups -> groups.launches(chooseTables(groups), this::launches))
                        .orElseGet(() -> reduce(stage));
        };
    }

    protected List<Launch> reduce(Stage stage) {
        return inParts(stage, chooseReduce(stage));
    }

    /** Cuts the reduced index where the groups would be too few or too long. */
    private List<Launch> inParts(Stage stage, Choice choice) {
        Accumulation folds = stage.accumulation().orElseThrow();
        Schedule whole = choice.schedule().apply(stage);
        double terms = folds.expectedCount(stage.points());
        double operations = (double) stage.points() * terms * folds.stepCost();
        double wanted =
                Math.max((double) choice.enoughGroups(), operations / choice.longestGroup()) / (double) whole.groups();
        long parts = (long) Math.min(
                wanted,
                Math.min(
                        terms / (double) choice.fewestTerms(),
                        Split.mostParts(stage, folds, target().context().storageBytes())));
        if (parts < 2) {
            return lowered(stage, whole);
        }
        Split split = Split.of(stage, folds, parts, choice.grain());
        List<Launch> launches =
                new ArrayList<>(lowered(split.parts(), choice.schedule().apply(split.parts())));
        launches.addAll(launches(split.merge()));
        return launches;
    }

    private List<Launch> lowered(Stage stage, Schedule schedule) {
        return ScheduleLowering.launches(stage, schedule, target(), this::reduce);
    }
}
