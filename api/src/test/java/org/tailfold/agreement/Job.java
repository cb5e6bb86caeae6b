package org.tailfold.agreement;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Tensor;

/** A formula with its inputs. Its results must be the reference's exactly, unless it says otherwise. */
final class Job {
    private final String text;
    private final List<Operand> operands;
    private Example.Tolerance tolerance = Example.Tolerance.NONE;
    private boolean mustFail;
    private List<String> cpuPlan = List.of();
    private List<String> gpuPlan = List.of();

    /** Kept, since the interpreter is the slow side and a job runs on many devices. */
    private final Map<String, Tensor> expected = new LinkedHashMap<>();

    Job(String text, Operand... operands) {
        this.text = text;
        this.operands = List.of(operands);
    }

    /** The absolute error that the contract allows its real outputs. */
    Job within(double error) {
        tolerance = Example.Tolerance.absolute(error);
        return this;
    }

    /** Its data must end the run with the reference's error. */
    Job failing() {
        mustFail = true;
        return this;
    }

    /** {@link Schedules} that the CPU's plan must have, and names that it or its kernels must hold. */
    Job cpu(String... phrases) {
        cpuPlan = List.of(phrases);
        return this;
    }

    /** The same for a GPU. */
    Job gpu(String... phrases) {
        gpuPlan = List.of(phrases);
        return this;
    }

    Program program() {
        return Program.compile(text);
    }

    List<String> phrases(boolean isForGpu) {
        return isForGpu ? gpuPlan : cpuPlan;
    }

    /** The inputs, where they lie on the host. */
    Map<String, Tensor> bindings() {
        return bindings(UnaryOperator.identity());
    }

    Map<String, Tensor> bindings(UnaryOperator<Tensor> placement) {
        Map<String, Tensor> bindings = new LinkedHashMap<>();
        operands.forEach(
                operand -> bindings.put(operand.name(), operand.view().apply(placement.apply(operand.whole()))));
        return bindings;
    }

    /** Runs jobs on inputs that lie on the host, and describes each one that goes wrong. */
    static List<String> differences(Engine engine, List<Job> jobs) {
        List<String> differences = new ArrayList<>();
        for (Job job : jobs) {
            try {
                job.difference(engine, job.bindings()).ifPresent(found -> differences.add(job + "\n    " + found));
            } catch (RuntimeException | LinkageError thrown) {
                differences.add(job + "\n    throws " + thrown + " at " + thrown.getStackTrace()[0]);
            }
        }
        return differences;
    }

    /** Runs it, and describes the first value that is not the reference's. */
    Optional<String> difference(Engine engine, Map<String, Tensor> bindings) {
        if (mustFail) {
            try (Engine reference = Engine.open(Device.reference())) {
                return Failures.difference(
                        Failures.of(reference, program(), bindings()), Failures.of(engine, program(), bindings));
            }
        }
        try (Results actual = engine.run(program(), bindings)) {
            return expected().entrySet().stream()
                    .flatMap(output ->
                            RandomFormulas.difference(output.getValue(), actual.get(output.getKey()), tolerance)
                                    .map(difference -> output.getKey() + " " + difference)
                                    .stream())
                    .findFirst();
        }
    }

    private Map<String, Tensor> expected() {
        if (expected.isEmpty()) {
            try (Engine reference = Engine.open(Device.reference());
                    Results results = reference.run(program(), bindings())) {
                results.names().forEach(name -> expected.put(name, copy(results.get(name))));
            }
        }
        return expected;
    }

    private static Tensor copy(Tensor tensor) {
        long words = Math.ceilDiv(tensor.size() * tensor.type().bytes(), Long.BYTES);
        Tensor copy = Tensor.of(Tensor.of(new long[(int) words]).segment(), tensor.type(), tensor.shape());
        tensor.copyTo(copy);
        return copy;
    }

    @Override
    public String toString() {
        String line = text.replace("\n", "; ");
        return (line.length() > 160 ? line.substring(0, 160) + "..." : line) + " with " + bindings();
    }
}
