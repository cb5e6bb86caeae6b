package org.tailfold.agreement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.DataException;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.MathMode;
import org.tailfold.NoDeviceException;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Suite;
import org.tailfold.Tensor;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.backend.Executable;
import org.tailfold.compiler.backend.Job;
import org.tailfold.compiler.backend.Storage;
import org.tailfold.compiler.backend.Worker;
import org.tailfold.compiler.backend.WorkerPool;
import org.tailfold.compiler.runtime.LocalPool;
import org.tailfold.tasks.TaskInterface;

/** Runs whose tasks are shared among devices, in one process or as if in several. */
class PoolsTest {
    static final List<String> TOGETHER = Stream.concat(
                    Stream.of("simulated-cuda,simulated-opencl,cpu", "cuda,opencl,cpu"),
                    Suite.SOAKS ? Stream.of("cpu,opencl") : Stream.empty())
            .map(devices -> devices + " tile.operations=4000000")
            .toList();

    private static final int FORMULAS = Integer.getInteger("tailfold.test.formulas", Suite.SOAKS ? 60 : 30);
    private static final Options EXACT = Options.defaults().withMath(MathMode.EXACT);
    private static final Map<String, Tensor> X =
            Map.of("x", Tensor.of(new Random(1).doubles(20_011).map(Math::log).toArray()));
    private static final String SUMS = "r[t in 0..<37] = sum(i: x[i] * (t - i % 5)); s = sum(t: r[t])";
    private static final String TAXICABS =
            "h = find(a in 1..200, b in a..200, c in 1..200, d in c..200: a^3 + b^3 == c^3 + d^3 and a < c)";

    @TempDir
    private Path folder;

    @Test
    void randomFormulasAndWindowsAgreeFromAfar() {
        List<String> failures = new ArrayList<>();
        int tasks = withCouriers(Options.defaults(), engine -> {
            RandomFormulas.compare(engine, 5000, FORMULAS, failures::add);
            RandomWindows.compare(engine, 5000, FORMULAS / 6, failures::add);
        });
        assertThat(failures).isEmpty();
        assertThat(tasks).isGreaterThan(2 * FORMULAS);
    }

    @Test
    void randomEquationsHaveTheirSolutionsFromAfar() {
        int tasks = withCouriers(Options.defaults(), engine -> {
            for (int seed = 0; seed < 10; seed++) {
                Equation equation = new Equation(seed);
                assertThat(last(engine, "h = find(" + equation.text() + ")"))
                        .as(equation.text())
                        .isEqualTo(Arrays.stream(equation.solutions())
                                .asDoubleStream()
                                .toArray());
            }
        });
        assertThat(tasks).isGreaterThan(10);
    }

    /** A table in slices, tasks that stop early for their many hits, a joined count, and a sum in doubt. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                TAXICABS + " => 200000",
                "h = find(a in 0..<7000, b in 0..<3000: a + b > 4); s = len(h) + h[20000000, 1] => 2000000000",
                "n = count(a in 1..300000, b in 1..300000: a * a == 4 * b * b * b) => 200000000",
                "s = sum(i: where(i == 7, 1e300, where(i == 19000, -1e300, x[i]))) => 200000000"
            })
    void hardCasesAgreeWithOneDevice(String line) {
        String[] sides = line.split(" => ", -1);
        Options options = EXACT.withMemoryLimit(Long.parseLong(sides[1]));
        Engines.with(
                "cpu",
                options,
                one -> assertThat(withCouriers(
                                options,
                                many -> assertThat(last(many, sides[0])).isEqualTo(last(one, sides[0]))))
                        .isGreaterThan(2));
    }

    @ParameterizedTest
    @FieldSource("TOGETHER")
    void devicesTogetherGiveTheExactBitsOfOne(String setup) {
        Engines.with(
                "cpu",
                EXACT,
                one -> Engines.with(setup, EXACT, many -> {
                    for (String text : List.of(
                            SUMS,
                            TAXICABS,
                            "w[t in 0..<20000] = mean(k in t..t + 11: floor(x[k])); m = argmax(t: w[t])")) {
                        assertThat(last(many, text)).as(text).isEqualTo(last(one, text));
                    }
                    assertThat(many.plan(Program.compile(SUMS), X).explain())
                            .contains("shared out to " + many.device());
                }));
    }

    @ParameterizedTest
    @FieldSource("TOGETHER")
    void aFaultInATaskEndsTheRunAndNothingElse(String setup) {
        Engines.with(setup, engine -> {
            double[] before = last(engine, "r[t in 0..<37] = sum(i: sin(x[i] * t))");
            assertThatThrownBy(() -> last(engine, "s = sum(i, j in 0..<300: 7 // (i - 19000 + j // 400) + x[i])"))
                    .isInstanceOf(DataException.class)
                    .hasMessageContaining("zero");
            assertThat(last(engine, "r[t in 0..<37] = sum(i: sin(x[i] * t))")).isEqualTo(before);
            assertThatThrownBy(() -> engine.time(Program.compile(SUMS), List.of(X)))
                    .hasMessageContaining("only one device");
        });
    }

    @Test
    void everyDeviceOfAMachineGetsItsShare() {
        Engines.with(
                "cpu",
                Options.defaults().withThreads(1),
                slow -> Engines.with("cpu", Options.defaults().withThreads(3), fast -> {
                    List<Counting> members = Stream.of(slow, fast)
                            .map(engine -> new Counting(TaskInterface.get().memberOf(engine), new AtomicInteger()))
                            .toList();
                    try (Engine engine =
                            TaskInterface.get().leading(new LocalPool(List.copyOf(members)), Options.defaults())) {
                        assertThat(last(engine, "s = sum(i in 0..<2^32: f32(i % 2))"))
                                .containsExactly(0x1p31);
                    }
                    assertThat(members.getLast().tasks.get())
                            .isEqualTo(3 * members.getFirst().tasks.get())
                            .isPositive();
                }));
    }

    @Test
    void aSharedRunResumesAloneOrShared() throws IOException {
        for (String text : List.of(SUMS, TAXICABS)) {
            Path file = folder.resolve("run" + text.hashCode());
            List<double[]> results = new ArrayList<>();
            Consumer<Engine> resume = engine -> results.add(last(engine, text, file));
            int all = withCouriers(EXACT, resume);
            byte[] whole = Files.readAllBytes(file);
            assertThat(withCouriers(EXACT, resume)).isZero();
            Files.write(file, Arrays.copyOf(whole, whole.length * 2 / 3));
            assertThat(withCouriers(EXACT, resume)).isBetween(1, all - 1);
            Files.write(file, Arrays.copyOf(whole, whole.length * 2 / 3));
            Engines.with("cpu", EXACT, resume.andThen(engine -> results.add(last(engine, text))));
            assertThat(results).hasSize(5).allSatisfy(each -> assertThat(each).isEqualTo(results.getLast()));
        }
    }

    /** Couriers take the tasks backwards, so the file's beginning holds the last ones. */
    @Test
    void oneDeviceDoesOnlyTheTasksThatASharedSearchLeft() throws IOException {
        Path file = folder.resolve("gap");
        withCouriers(EXACT, engine -> last(engine, TAXICABS, file));
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, whole.length - 1));
        Engines.with("cpu", EXACT, engine -> last(engine, TAXICABS, file));
        assertThat(Files.size(file)).isEqualTo(whole.length);
    }

    @Test
    void aSliceIsReadInPlaceFromAfar() {
        Map<String, Tensor> slice =
                Map.of("x", Tensor.of(LongStream.range(0, 100_000).toArray()).slice(0, 99_999, 0, -2));
        withCouriers(Options.defaults().withMemoryLimit(100_000), engine -> {
            try (Results results = engine.run(Program.compile("h = find(i: x[i] == 99995)"), slice)) {
                assertThat(results.get("h").toLongArray()).containsExactly(2);
            }
        });
    }

    @Test
    void onlyDistinctRealDevicesWorkTogether() {
        assertThat(Device.parse("cuda, cuda:1"))
                .hasToString("cuda:0,cuda:1")
                .isEqualTo(Device.together(Device.cuda(0), Device.cuda(1)));
        assertThatThrownBy(() -> Device.parse("cuda,cuda:0")).hasMessageContaining("twice");
        assertThatThrownBy(() -> Device.parse("cpu,auto")).hasMessageContaining("work together");
        assertThatThrownBy(() -> Device.parse("cpu,")).hasMessageContaining("unknown device");
        assertThatThrownBy(() -> Engine.open(Device.parse("cpu,cuda:999"))).isInstanceOf(NoDeviceException.class);
    }

    private record Counting(WorkerPool.Member member, AtomicInteger tasks) implements WorkerPool.Member {
        @Override
        public DeviceFacts facts() {
            return member.facts();
        }

        @Override
        public Executable.Work taskWork() {
            return member.taskWork();
        }

        @Override
        public Worker join(Job job, List<Storage> storages) {
            Worker worker = member.join(job, storages);
            return (task, monitor) -> {
                tasks.incrementAndGet();
                return worker.run(task, monitor);
            };
        }
    }

    /** Returns the number of tasks that the couriers ran. */
    static int withCouriers(Options options, Consumer<Engine> test) {
        AtomicInteger tasks = new AtomicInteger();
        try (Engine afar = Engine.open(Device.parse(System.getProperty("tailfold.test.afar", "cpu")), options)) {
            WorkerPool.Member member = TaskInterface.get().memberOf(afar);
            try (Engine engine = TaskInterface.get().leading(new Couriers(List.of(member, member), tasks), options)) {
                test.accept(engine);
            }
        }
        return tasks.get();
    }

    private static double[] last(Engine engine, String text) {
        return last(engine, text, null);
    }

    private static double[] last(Engine engine, String text, @Nullable Path checkpoint) {
        Program program = Program.compile(text);
        Map<String, Tensor> bindings = program.inputs().isEmpty() ? Map.of() : X;
        try (Results results = checkpoint == null
                ? engine.run(program, bindings)
                : engine.run(program, bindings, Map.of(), checkpoint)) {
            return results.get(results.names().getLast()).toDoubleArray();
        }
    }
}
