package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.backend.Settings;

class PlanCacheTest {
    private static final String SCALED = "total = k * sum(i: x[i])";

    private final FakeMachine machine = new FakeMachine();
    private final Engine engine = machine.engine(Device.cpu());

    @AfterEach
    void close() {
        engine.close();
    }

    private double run(Number k, float... values) {
        try (Results results = engine.run(Program.compile(SCALED), Map.of("k", k, "x", Tensor.of(values)))) {
            return results.get("total").getDouble();
        }
    }

    @Test
    void likeCallsShareAPlanAndNoValues() {
        assertThat(List.of(run(2, 1, 2), run(2, 3, 4))).containsExactly(6.0, 14.0);
        assertThat(machine.prepared).hasSize(1);
        assertThat(List.of(run(3, 1, 2), run(2, 1, 2, 3))).containsExactly(9.0, 12.0);
    }

    @Test
    void forgetsTheLeastRecentPlan() {
        for (int k = 0; k <= PlanCache.CAPACITY; k++) {
            run(k, 1);
        }
        machine.prepared.clear();
        run(PlanCache.CAPACITY, 1);
        assertThat(machine.prepared).isEmpty();
        run(0, 1);
        assertThat(machine.prepared).hasSize(1);
    }

    @Test
    void thePlanGetsTheEnginesOptions() {
        Options options = Options.defaults().withMath(MathMode.FAST).withMemoryLimit(1000);
        try (Engine fast = Engine.open(Device.cpu(), options, machine)) {
            Plan plan = fast.plan(Program.compile("a[i in 0..<10] = i"), Map.of());
            assertThat(List.of(plan.explain(), plan.source())).containsExactly("the reasons", "the kernels");
        }
        Settings settings = machine.prepared.getFirst();
        assertThat(settings.math().name()).isEqualTo("FAST");
        assertThat(settings.memoryBytes()).isEqualTo(1000 - 10 * Long.BYTES);
    }
}
