package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.tailfold.Engine;
import org.tailfold.Plan;
import org.tailfold.Tensor;

/** Runs the {@link StrategyTable} on a device. It needs no test library, so it runs on any host. */
public final class Strategies {
    private Strategies() {}

    /** Takes a device. Exits with 1 if a job fails. */
    public static void main(String[] arguments) {
        if (arguments.length != 1) {
            System.err.println("usage: Strategies DEVICE");
            System.exit(2);
        }
        int failed = 0;
        try (Engine engine = Setup.parse(arguments[0]).openForGood()) {
            for (Job job : StrategyTable.JOBS) {
                List<String> faults = faults(engine, job);
                faults.forEach(fault -> System.out.println("FAIL " + fault));
                failed += faults.isEmpty() ? 0 : 1;
            }
        }
        System.out.println((StrategyTable.JOBS.size() - failed) + " passed, " + failed + " failed");
        System.exit(failed == 0 ? 0 : 1);
    }

    /** A wrong value, and a plan that is not the one the job is there for. The inputs are in the device's memory. */
    static List<String> faults(Engine engine, Job job) {
        List<Tensor> uploads = new ArrayList<>();
        List<String> faults = new ArrayList<>();
        try {
            Map<String, Tensor> bindings = job.bindings(whole -> {
                uploads.add(engine.upload(whole));
                return uploads.getLast();
            });
            Plan plan = engine.plan(job.program(), bindings);
            missing(job.phrases(engine.device().isGpu()), plan.explain(), plan.source())
                    .ifPresent(faults::add);
            job.difference(engine, bindings).ifPresent(faults::add);
        } catch (RuntimeException | LinkageError | AssertionError thrown) {
            faults.add("throws " + thrown + " at " + thrown.getStackTrace()[0]);
        } finally {
            uploads.forEach(Tensor::close);
        }
        return faults.stream().map(fault -> job + "\n    " + fault).toList();
    }

    static Optional<String> missing(List<String> phrases, String explanation, String source) {
        return phrases.stream()
                .filter(phrase -> Schedules.isSchedule(phrase)
                        ? !Schedules.has(explanation, phrase)
                        : !explanation.contains(phrase) && !source.contains(phrase))
                .findFirst()
                .map(phrase -> "the plan lacks \"" + phrase + "\":\n" + explanation.indent(8));
    }
}
