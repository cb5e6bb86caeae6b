package org.tailfold.bench;

import java.util.List;
import java.util.Locale;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import org.tailfold.DeviceInfo;

/** The report for programs. Fields may be added, and none is ever renamed or removed. */
final class Json {
    private Json() {}

    static String report(DeviceInfo device, OptionalDouble peak, long shrink, int threads, List<Outcome> outcomes) {
        return "{\"device\": " + quoted(device.name())
                + ", \"description\": " + quoted(device.description())
                + ", \"peak_bytes_per_second\": " + number(peak.orElse(Double.NaN))
                + ", \"shrink\": " + shrink
                + ", \"threads\": " + threads
                + ", \"cases\": ["
                + outcomes.stream().map(outcome -> "\n  " + object(outcome)).collect(Collectors.joining(","))
                + "\n]}";
    }

    private static String object(Outcome outcome) {
        String details = switch (outcome) {
            case Outcome.Measured measured ->
                "\"seconds\": " + number(measured.seconds())
                        + ", \"bytes\": " + measured.bytes()
                        + ", \"outputs\": " + measured.outputs()
                        + ", \"terms\": " + number(measured.terms())
                        + ", \"error_over_bound\": " + number(measured.error());
            case Outcome.Unmeasured unmeasured -> "\"reason\": " + quoted(unmeasured.reason());
        };
        return "{\"case\": " + quoted(outcome.of().name())
                + ", \"math\": " + word(outcome.of().math())
                + ", \"timing\": " + word(outcome.of().timing())
                + ", \"status\": " + quoted(outcome.status())
                + ", " + details + "}";
    }

    private static String word(Enum<?> constant) {
        return quoted(constant.name().toLowerCase(Locale.ROOT));
    }

    private static String number(double value) {
        return Double.isFinite(value) ? Double.toString(value) : "null";
    }

    private static String quoted(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (int at = 0; at < text.length(); at++) {
            char character = text.charAt(at);
            if (character < ' ' || character == '"' || character == '\\') {
                quoted.append(String.format(Locale.ROOT, "\\u%04x", (int) character));
            } else {
                quoted.append(character);
            }
        }
        return quoted.append('"').toString();
    }
}
