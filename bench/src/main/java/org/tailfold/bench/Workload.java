package org.tailfold.bench;

import java.util.function.Function;
import org.tailfold.Device;
import org.tailfold.MathMode;

/** A row in a job's table: a formula with one output, and what makes its inputs and says what the output should be. */
record Workload(String name, String formula, Function<Operands, Expected> setUp) {
    Case asCase(Job job, Device device) {
        return new Case(job.name() + "/" + name, MathMode.ACCURATE, Case.Timing.SPARING, inputs -> {
            Operands operands = new Operands(inputs, device.isGpu());
            Expected expected = setUp.apply(operands);
            return new Trial(
                    formula,
                    operands.bindings(),
                    expected.terms(),
                    (results, check) ->
                            expected.check(results.get(results.names().getLast()), check));
        });
    }
}
