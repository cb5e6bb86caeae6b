package org.tailfold.compiler.schedule;

import java.util.function.Function;
import org.tailfold.compiler.stage.Stage;

/**
 * A chooser's answer for a stage with folds. If its schedule has too few groups, or too long ones, the reduced index is
 * cut into parts that a second stage merges.
 *
 * @param schedule for the stage, or for its parts, which are one more axis
 * @param enoughGroups to keep the device busy
 * @param fewestTerms in a part; a shorter one would spend too much on storing and merging its states
 * @param grain the terms that a group takes at a time
 * @param longestGroup in operations; a longer one would hold a cancel up, or trip a display's watchdog
 */
public record Choice(
        Function<Stage, Schedule> schedule, long enoughGroups, long fewestTerms, int grain, double longestGroup) {
    /** A schedule that is never cut. */
    public static Choice whole(Schedule schedule) {
        return new Choice(_ -> schedule, 0, Long.MAX_VALUE, 1, Double.POSITIVE_INFINITY);
    }
}
