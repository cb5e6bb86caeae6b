package org.tailfold.compiler.plan;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.schedule.Schedule;

/** A plan in words. */
public final class Explanation {
    private Explanation() {}

    /** The whole work is that of the stages, and counts the terms that a kernel is free to skip. */
    public static String of(List<String> notes, List<Launch> launches, Executable.Work whole, DeviceFacts facts) {
        StringBuilder text = new StringBuilder("Device: " + facts.name() + " (" + facts.description() + ")\n");
        if (!notes.isEmpty()) {
            text.append("\nRewrites\n");
            notes.forEach(note -> text.append("  ").append(note).append('\n'));
        }
        int number = 1;
        for (Launch launch : launches) {
            text.append("\nKernel ")
                    .append(number++)
                    .append(": ")
                    .append(launch.subject())
                    .append('\n');
            Schedule schedule = launch.schedule();
            text.append("  Schedule: ").append(schedule.name()).append('\n');
            schedule.lines().forEach(line -> text.append("    ").append(line).append('\n'));
            if (launch.kernel().groupSize() > 1) {
                text.append(String.format(
                        Locale.ROOT,
                        "  Grid: %,d blocks of %d threads.\n",
                        launch.kernel().groups(),
                        launch.kernel().groupSize()));
            }
            if (!launch.loops().isEmpty()) {
                text.append(String.format(Locale.ROOT, "  It runs once for each of %,.0f bands.\n", launch.rounds()));
            }
            schedule.reasons()
                    .forEach(reason -> text.append("  ").append(reason).append('\n'));
            text.append(launch.standsBy() ? "  It runs only if the data needs it. " : "  ")
                    .append(limit(launch, facts))
                    .append('\n');
        }
        Map<Boolean, Double> byStandby = launches.stream()
                .collect(Collectors.partitioningBy(
                        Launch::standsBy,
                        Collectors.summingDouble(
                                launch -> launch.rounds() * launch.work().expectedSeconds(facts))));
        double ofLaunches = byStandby.getOrDefault(false, 0.0);
        double seconds = whole.guesses().spared() > 0 ? Math.max(ofLaunches, whole.expectedSeconds(facts)) : ofLaunches;
        if (seconds >= 1) {
            text.append("\nExpect it to take ")
                    .append(facts.peakIsKnown() ? duration(seconds) + " or more" : "about " + duration(seconds))
                    .append(".\n");
        }
        double inDoubt = byStandby.getOrDefault(true, 0.0);
        if (inDoubt >= 1) {
            text.append("\nIf a method's bound fails, it may take about " + duration(seconds + inDoubt) + ".\n");
        }
        return text.toString();
    }

    private static String limit(Launch launch, DeviceFacts facts) {
        Executable.Work work = launch.work().likely(facts);
        boolean isMemoryBound = work.bytes() / facts.bytesPerSecond() >= work.seconds(facts);
        return (work.bytes() > 0 ? "It moves " + scaled(work.bytes(), "B") + " and does about " : "It does about ")
                + scaled(work.operations(), "").strip() + " operations, so "
                + (isMemoryBound ? "memory" : "arithmetic") + " limits its speed: "
                + (facts.peakIsKnown() ? "at least " : "about ")
                + duration(launch.work().expectedSeconds(facts))
                + (facts.peakIsKnown() ? " at the device's peak" : " at a guess of the device's speed")
                + (launch.work().stopsEarly(facts)
                        ? ", if any and all stop early. Where no term decides them, " + duration(work.seconds(facts))
                                + "."
                        : ".");
    }

    private static String duration(double seconds) {
        if (seconds < 120) {
            return scaled(seconds, "s");
        }
        double hours = seconds / 3600;
        return hours < 2
                ? String.format(Locale.ROOT, "%.0f minutes", hours * 60)
                : hours < 48
                        ? String.format(Locale.ROOT, "%.1f hours", hours)
                        : String.format(Locale.ROOT, "%,.1f days", hours / 24);
    }

    private static String scaled(double value, String unit) {
        List<String> prefixes = List.of("n", "u", "m", "", "k", "M", "G", "T", "P", "E");
        int most = unit.equals("s") ? 0 : 6;
        int power = value <= 0 ? 0 : Math.clamp((long) Math.floor(Math.log10(value) / 3), -3, most);
        return String.format(Locale.ROOT, "%,.1f %s%s", value / Math.pow(1000, power), prefixes.get(power + 3), unit);
    }
}
