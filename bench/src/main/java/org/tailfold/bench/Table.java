package org.tailfold.bench;

import java.util.Locale;
import java.util.OptionalDouble;
import org.tailfold.DeviceInfo;

/** The report for people, a line at a time. */
final class Table {
    private final OptionalDouble peak;
    private final String nameColumn;

    Table(OptionalDouble peakBytesPerSecond, int nameWidth) {
        this.peak = peakBytesPerSecond;
        this.nameColumn = "%-" + nameWidth + "s";
    }

    String title(DeviceInfo device) {
        String title = device.name() + ": " + device.description();
        if (peak.isEmpty()) {
            return title;
        }
        String origin = device.peakBytesPerSecond().isPresent() ? "by the hardware's figures" : "by a plain read";
        return String.format(Locale.ROOT, "%s; peak %.0f GB/s %s", title, peak.getAsDouble() / 1e9, origin);
    }

    String header() {
        return line("case", "time (us)", "GB/s", "of peak", "terms/s", "ns/output", "error/bound", "check");
    }

    String row(Outcome outcome) {
        return switch (outcome) {
            case Outcome.Measured measured -> row(measured);
            case Outcome.Unmeasured(Case of, String status, String reason) ->
                String.format(Locale.ROOT, nameColumn + "  %s: %s", of.name(), status, reason);
        };
    }

    private String row(Outcome.Measured measured) {
        double bytesPerSecond = measured.bytes() / measured.seconds();
        return line(
                measured.of().name(),
                String.format(Locale.ROOT, "%.1f", measured.seconds() * 1e6),
                String.format(Locale.ROOT, "%.1f", bytesPerSecond / 1e9),
                peak.isPresent() ? String.format(Locale.ROOT, "%.0f%%", 100 * bytesPerSecond / peak.getAsDouble()) : "",
                String.format(Locale.ROOT, "%.2e", measured.terms() / measured.seconds()),
                String.format(Locale.ROOT, "%.4g", measured.seconds() * 1e9 / measured.outputs()),
                String.format(Locale.ROOT, "%.3f", measured.error()),
                measured.status());
    }

    private String line(Object... cells) {
        return String.format(Locale.ROOT, nameColumn + " %12s %8s %8s %9s %10s %12s  %s", cells);
    }
}
