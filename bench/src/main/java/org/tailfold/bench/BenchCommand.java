package org.tailfold.bench;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalDouble;
import java.util.concurrent.Callable;
import org.tailfold.Device;
import org.tailfold.DeviceInfo;
import org.tailfold.Options;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code tailfold bench}. It exits with 1 if a result is wrong. */
@Command(
        name = "bench",
        description = "Check and time the benchmark jobs on this machine.",
        footerHeading = "%nExample:%n",
        footer = "  tailfold bench sum columns/generated --device cpu")
public final class BenchCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Parameters(
            paramLabel = "JOB",
            description = "sum, sweep, columns, xcov and beal (the default), shapes, neighbours, windows, groups,"
                    + " everyday, tiles, applied, paths, filters, sorts, gradients, guarded, stream, exact, first;"
                    + " or one case, such as sum/call.")
    private List<String> choices = new ArrayList<>();

    @Option(
            names = "--device",
            paramLabel = "DEVICE",
            description = "auto (the best GPU, or else the CPU), cpu, cuda[:N], opencl[:N] or reference.")
    private String device = "auto";

    @Option(names = "--threads", paramLabel = "N", description = "CPU threads (default: all processors).")
    private int threads = Options.defaults().threads();

    @Option(names = "--shrink", paramLabel = "N", description = "Divide every long axis by N, for a quick check.")
    private long shrink = 1;

    @Option(names = "--json", description = "Print only JSON, in a stable form.")
    private boolean json;

    public BenchCommand() {}

    @Override
    public Integer call() {
        try (Harness harness = openHarness()) {
            List<Case> cases = chosenCases(harness.device().device());
            OptionalDouble peak = peakOf(harness.device());
            int nameWidth =
                    cases.stream().mapToInt(each -> each.name().length()).max().orElseThrow();
            Table table = new Table(peak, nameWidth);
            printForPeople(table.title(harness.device()));
            printForPeople(table.header());
            List<Outcome> outcomes = new ArrayList<>();
            for (Case each : cases) {
                outcomes.add(harness.run(each));
                printForPeople(table.row(outcomes.getLast()));
            }
            if (json) {
                print(spec.commandLine().getOut(), Json.report(harness.device(), peak, shrink, threads, outcomes));
            }
            return outcomes.stream().anyMatch(Outcome::isFailure) ? 1 : 0;
        }
    }

    private Harness openHarness() {
        if (shrink < 1) {
            throw new ParameterException(spec.commandLine(), "--shrink must be 1 or more, not " + shrink);
        }
        try {
            return new Harness(Device.parse(device), Options.defaults().withThreads(threads), shrink);
        } catch (IllegalArgumentException e) {
            throw new ParameterException(spec.commandLine(), e.getMessage(), e);
        }
    }

    private List<Case> chosenCases(Device on) {
        List<Job> jobs = Job.all();
        List<Case> all = jobs.stream().flatMap(job -> job.cases(on).stream()).toList();
        List<String> chosen = choices.isEmpty()
                ? jobs.stream().filter(Job::isDefault).map(Job::name).toList()
                : choices;
        for (String choice : chosen) {
            if (all.stream().noneMatch(each -> each.isChosenBy(choice))) {
                List<String> names = jobs.stream().map(Job::name).toList();
                throw new ParameterException(
                        spec.commandLine(),
                        "there is no job or case '" + choice + "' on " + on + "; the jobs are "
                                + String.join(", ", names));
            }
        }
        return all.stream()
                .filter(each -> chosen.stream().anyMatch(each::isChosenBy))
                .toList();
    }

    private OptionalDouble peakOf(DeviceInfo info) {
        return info.device().isGpu() || info.peakBytesPerSecond().isPresent()
                ? info.peakBytesPerSecond()
                : OptionalDouble.of(PlainRead.bytesPerSecond(threads, shrink));
    }

    /** Beside JSON, the table is the progress. */
    private void printForPeople(String line) {
        print(json ? spec.commandLine().getErr() : spec.commandLine().getOut(), line);
    }

    private static void print(PrintWriter writer, String line) {
        writer.println(line);
        writer.flush();
    }
}
