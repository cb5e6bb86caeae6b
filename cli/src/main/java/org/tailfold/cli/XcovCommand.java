package org.tailfold.cli;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.tailfold.Program;
import org.tailfold.cli.plot.View;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "xcov",
        description = "Computes the short-time cross-covariance c[lag, t] of two signals, or of each pair of channels.",
        customSynopsis = "tailfold xcov X [Y] --max-lag L --window W [--hop H] [--taper TAPER] [--peak] [OPTION...]",
        footer = {
            "  tailfold xcov data.mat:x data.mat:y --max-lag 200 --window 1024 --out c.mat --plot c.png",
            "  tailfold xcov '{name}.wav[:,0]' '{name}.wav[:,1]' --max-lag 50 --window 1024 --plot '{name}.png'"
        })
final class XcovCommand implements Runnable {
    /** Far beyond any instrument, and far from where seconds would overflow. */
    private static final double MOST_HERTZ = 1e18;

    @Spec
    private CommandSpec command = CommandSpec.create();

    @Parameters(
            index = "0",
            paramLabel = "X",
            description =
                    "A list or a source. If it trails Y, the peak's lag is positive. Alone, a matrix of channels.")
    private String x = "";

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "Y",
            description = "A list or a source. The times are its positions.")
    private @Nullable String y;

    @Option(names = "--max-lag", paramLabel = "L", required = true, description = "The lags run from -L to L.")
    private long maxLag;

    @Option(
            names = "--window",
            paramLabel = "W",
            required = true,
            description = "The samples in a window, centred on its time.")
    private long window;

    @Option(names = "--hop", paramLabel = "H", description = "The step between times; 1 by default.")
    private long hop = 1;

    @Option(names = "--normalize", description = "Give the correlation coefficient.")
    private boolean normalize;

    @Option(names = "--peak", description = "Output only each time's best lag, and its peak.")
    private boolean peak;

    @Option(
            names = "--taper",
            paramLabel = "TAPER",
            description = "Weigh each window: hann, hamming, or a source of W weights.")
    private @Nullable String taper;

    @Option(names = "--omit-nan", description = "Leave out the pairs of samples that hold a NaN.")
    private boolean omitsNan;

    @Option(
            names = "--rate",
            paramLabel = "HZ",
            description =
                    "The samples in a second. Lags and times then come out in seconds; L, W and H stay in samples.")
    private @Nullable String rate;

    @Option(names = "--formula", description = "Print the formula for these options, and compute nothing.")
    private boolean showsFormula;

    @Mixin
    private Computation computation = new Computation();

    @Override
    public void run() {
        Map<String, String> values = new LinkedHashMap<>();
        if (y == null) {
            values.put(XcovFormula.CHANNELS, x);
        } else {
            values.put("x", x);
            values.put("y", y);
        }
        if (taper != null && !XcovFormula.TAPERS.containsKey(taper)) {
            if (taper.matches("\\p{Alpha}*")) {
                throw new BadArgument("--taper must be hann, hamming or a source of weights, not '" + taper + "'");
            }
            values.put("w", taper);
        }
        values.put("L", atLeast(0, "--max-lag", maxLag));
        values.put("W", atLeast(1, "--window", window));
        values.put("H", atLeast(1, "--hop", hop));
        View view = new View(
                rate == null ? List.of() : List.of("lag", "t"),
                rate == null ? 1 : hertz(rate),
                y == null ? List.of("peak") : List.of(),
                false);
        if (rate != null && peak) {
            values.put("rate", Double.toString(view.rate()));
        }
        String formula = new XcovFormula(y == null, taper, omitsNan, normalize, peak, rate != null).text();
        if (showsFormula) {
            command.commandLine().getOut().print(formula);
            command.commandLine().getOut().flush();
            return;
        }
        computation.perform(
                new Job(Program.compile(formula, "xcov"), values, List.of(), new XcovInputs(window, peak)), view);
    }

    private static double hertz(String text) {
        double hertz;
        try {
            hertz = new BigDecimal(text.strip()).doubleValue();
        } catch (NumberFormatException _) {
            hertz = Double.NaN;
        }
        if (!(hertz >= 1 / MOST_HERTZ && hertz <= MOST_HERTZ)) {
            throw new BadArgument("--rate must be the number of samples in a second, such as 1000 or 0.5"
                    + (hertz > 0 ? ", between 1e-18 and 1e18" : "") + ", not '" + text + "'");
        }
        return hertz;
    }

    private static String atLeast(long least, String option, long value) {
        if (value < least) {
            throw new BadArgument(option + " must be " + least + " or more, not " + value);
        }
        return Long.toString(value);
    }
}
