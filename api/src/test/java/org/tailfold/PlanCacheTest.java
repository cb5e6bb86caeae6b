package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.tailfold.compiler.backend.Backend;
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
    void aRangeFromTheDataIsPlannedAgainOnlyIfItChanges() {
        Program program = Program.compile("h[b in 0..max(i: g[i])] = count(i: g[i] == b)");
        int[] groups = {0, 2, 2};
        Supplier<long[]> run = () -> {
            try (Results results = engine.run(program, Map.of("g", Tensor.of(groups)))) {
                return results.get("h").toLongArray();
            }
        };
        assertThat(run.get()).containsExactly(1, 0, 2);
        machine.prepared.clear();
        groups[1] = 1;
        assertThat(run.get()).containsExactly(1, 1, 1);
        assertThat(machine.prepared).isEmpty();
        groups[0] = 3;
        assertThat(run.get()).containsExactly(0, 1, 1, 1);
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

    @Test
    void aPreparedRunReadsItsTensorsAfreshAndFailsAsAnyRunDoes() {
        long[] x = {1, 2};
        long[] k = {0};
        long[] y = {0};
        Tensor at = Tensor.of(k);
        try (Engine engine = Engine.open(Device.cpu())) {
            for (String text : List.of("y[i in 0..0] = x[k[0]]", "y[i in 0..0] = x[k]", "y[i in k[0]..k[0]] = x[i]")) {
                k[0] = 0;
                PreparedRun run = engine.prepare(
                        Program.compile(text), Map.of("x", Tensor.of(x), "k", at), Map.of("y", Tensor.of(y)));
                for (k[0] = 0; k[0] < 2; k[0]++) {
                    x[(int) k[0]] += 10;
                    run.run();
                    assertThat(y[0]).isEqualTo(x[(int) k[0]]);
                }
                assertThatThrownBy(run::run).isInstanceOf(DataException.class);
            }
            Program copy = Program.compile("y[i] = k[i]");
            PreparedRun run = engine.prepare(copy, Map.of("k", at), Map.of("y", Tensor.of(y)));
            assertThatThrownBy(() -> engine.prepare(copy, Map.of("k", at), Map.of()))
                    .hasMessageContaining("the output y");
            at.close();
            assertThatThrownBy(run::run).isInstanceOf(IllegalStateException.class);
        }
    }

    @Test
    void aPlanServesOtherRealScalarsUnlessItRestsOnThem() {
        assertThat(plansForThreeValues("y[i] = sum(j: exp(-(x[i] - x[j])^2 / (2 * a^2)) * x[j])"))
                .isEqualTo(2);
        assertThat(plansForThreeValues("y[i] = where(a > 1.5, x[i], a)")).isEqualTo(4);
        assertThat(plansForThreeValues("y[i] = x[i]^a")).isEqualTo(6);
    }

    /** Each is bound as a number, and then as a tensor. */
    private static int plansForThreeValues(String text) {
        AtomicInteger plans = new AtomicInteger();
        Backends counting = new InstalledBackends() {
            @Override
            public Backend open(Device device, Options options) {
                Backend cpu = super.open(device, options);
                return (Backend) Proxy.newProxyInstance(
                        Backend.class.getClassLoader(), new Class<?>[] {Backend.class}, (_, method, arguments) -> {
                            plans.addAndGet(method.getName().equals("prepare") ? 1 : 0);
                            return method.invoke(cpu, arguments);
                        });
            }
        };
        try (Engine engine = Engine.open(Device.cpu(), Options.defaults(), counting)) {
            for (double value : new double[] {1, 2, 3}) {
                for (Object a : List.of(value, Tensor.of(new double[] {value}))) {
                    engine.run(Program.compile(text), Map.of("a", a, "x", Tensor.of(new float[20])))
                            .close();
                }
            }
        }
        return plans.get();
    }
}
