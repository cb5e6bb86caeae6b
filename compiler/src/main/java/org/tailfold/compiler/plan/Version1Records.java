package org.tailfold.compiler.plan;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.tailfold.compiler.backend.Journal;
import org.tailfold.compiler.backend.Settings;
import org.tailfold.compiler.data.Box;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.runtime.Partition;
import org.tailfold.compiler.runtime.Phase;
import org.tailfold.compiler.runtime.StoredBoxes;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * What a checkpoint of version 1 holds beside hits and outputs. It knows stages, phases and stored arrays only by their
 * numbers, so it serves only a plan that is still the same throughout.
 */
final class Version1Records {
    private static final String CUT = "tiles of stage ";

    private Version1Records() {}

    /** The phases as that run cut them; empty unless all its records fit them. */
    static Optional<Phases> phases(Journal journal, Formula formula, Settings settings, long storageBytes) {
        Set<String> recorded = Set.copyOf(journal.keysAfter(CUT));
        if (recorded.isEmpty()) {
            return Optional.empty();
        }
        Set<String> planned = new HashSet<>();
        Phases phases = new Phases(formula, settings, storageBytes, (stage, _, _, _) -> {
            planned.add(String.valueOf(stage));
            return journal.recallNumber(CUT + stage).orElse(1L);
        });
        return planned.equals(recorded) && phases.isLoweredAsInVersion1() && fit(journal, phases)
                ? Optional.of(phases)
                : Optional.empty();
    }

    /** For a plan that has changed: the wanted number, unless a recorded one cuts so that more outputs are finished. */
    static long tasksThatKeepOutputs(
            Journal journal, Stage stage, StageDigests digests, long wanted, long storageBytes) {
        List<String> recorded = journal.keysAfter(CUT);
        Buffer output = stage.writes().stream()
                .map(Write::buffer)
                .filter(array -> array.role() == Buffer.Role.OUTPUT)
                .findFirst()
                .orElse(null);
        if (recorded.isEmpty() || output == null) {
            return wanted;
        }
        Set<Box> finished = StoredBoxes.in(journal, digests.label(output), output.layout());
        List<Long> choices = new ArrayList<>(List.of(wanted));
        recorded.forEach(number -> journal.recallNumber(CUT + number).ifPresent(choices::add));
        long best = wanted;
        double most = 0;
        for (long tasks : choices) {
            Partition cut = Phase.of(stage, Math.clamp(tasks, 1, Phases.MOST_TASKS), storageBytes)
                    .getLast()
                    .partition();
            double kept = LongStream.range(0, cut.count())
                    .mapToObj(cut::box)
                    .filter(box -> box.isCoveredBy(finished))
                    .mapToDouble(Box::points)
                    .sum();
            if (kept > most) {
                best = tasks;
                most = kept;
            }
        }
        return best;
    }

    private static boolean fit(Journal journal, Phases phases) {
        Set<String> known = new HashSet<>();
        for (int array = 0; array < phases.arrays().size(); array++) {
            known.add(label(phases, array));
        }
        for (int phase = 0; phase < phases.count(); phase++) {
            for (long task = 0; task < phases.partition(phase).count(); task++) {
                known.add(finished(phases, phase, task));
            }
        }
        return journal.keysAfter("").stream()
                .filter(key -> key.startsWith("phase ") || Character.isDigit(key.charAt(0)))
                .allMatch(key -> known.contains(key.replaceFirst(" at \\[.*", "")));
    }

    static String label(Phases phases, int array) {
        return StageDigests.label(array, phases.arrays().get(array));
    }

    /** The key of an empty record, which follows a task's boxes. */
    static String finished(Phases phases, int phase, long task) {
        return "phase " + phase + " tile " + task + " of "
                + phases.partition(phase).count();
    }
}
