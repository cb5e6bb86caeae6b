package org.tailfold.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import javax.tools.ToolProvider;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskStart;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tailfold.DataException;
import org.tailfold.Device;
import org.tailfold.DeviceFailureException;
import org.tailfold.Engine;
import org.tailfold.InputException;
import org.tailfold.MathMode;
import org.tailfold.NoDeviceException;
import org.tailfold.Options;
import org.tailfold.Program;
import org.tailfold.Results;
import org.tailfold.Run;
import org.tailfold.Tensor;
import org.tailfold.files.Sources;

/** The Java entry point on a caller's session, here with executors in the same process. */
@Tag("cluster")
class SparkEngineTest {
    private static final Options EXACT = Options.defaults().withMath(MathMode.EXACT);
    private static final Program SWEEP = Program.compile("r[t in 0..<40] = sum(i: x[i] * (t - i % 7))");
    private static final int LENGTH = 5_000_011;

    /** Kryo cannot make records, and the limit is less than one run's results. */
    private static final SparkSession SESSION = SparkSession.builder()
            .master("local[2]")
            .config("spark.ui.enabled", "false")
            .config("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .config("spark.driver.maxResultSize", "100m")
            .config("spark.log.level", "OFF")
            .getOrCreate();

    @TempDir
    private Path folder;

    @AfterAll
    static void stop() {
        SESSION.stop();
    }

    @Test
    void aSweepOverAViewAndASearchAreThoseOfOneMachine() {
        Map<String, Tensor> view = Map.of("x", Tensor.of(values()).slice(0, LENGTH - 1, 5, -2));
        Program search = Program.compile("r = find(a in 1..3000, b in a..3000, c in 1..5000: a^2 + b^2 == c^2)");
        try (SparkEngine spark = SparkEngine.open(SESSION, EXACT);
                Engine alone = Engine.open(Device.cpu(), EXACT)) {
            int jobs = jobs();
            assertThat(run(spark.engine(), SWEEP, view)).isEqualTo(run(alone, SWEEP, view));
            assertThat(jobs()).isGreaterThan(jobs);
            jobs = jobs();
            assertThat(run(spark.engine(), search, Map.of())).isNotEmpty().isEqualTo(run(alone, search, Map.of()));
            assertThat(jobs()).isGreaterThan(jobs);
        }
    }

    @Test
    void resultsPastSparksLimitComeBackInSeveralJobs() {
        try (SparkEngine spark = SparkEngine.open(SESSION);
                Results results = spark.engine()
                        .run(Program.compile("r[i in 0..<4000, j in 0..<4001] = i * 5000 + j"), Map.of())) {
            assertThat(results.get("r").toLongArray())
                    .isEqualTo(LongStream.range(0, 4000 * 4001)
                            .map(at -> at / 4001 * 5000 + at % 4001)
                            .toArray());
        }
    }

    @Test
    void executorsReadALargeInputFromItsFileIfItIsTheSame() throws IOException {
        Path file = folder.resolve("x.bin");
        ByteBuffer bytes = ByteBuffer.allocate(LENGTH * Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asDoubleBuffer().put(values());
        Files.write(file, bytes.array());
        try (Sources sources = new Sources();
                SparkEngine spark = SparkEngine.open(SESSION, EXACT);
                Engine alone = Engine.open(Device.cpu(), EXACT)) {
            Map<String, ?> bindings = Map.of("x", spark.value(sources, file + ":f64(" + LENGTH + ")[3:]"));
            assertThat(run(spark.engine(), SWEEP, bindings)).isEqualTo(run(alone, SWEEP, bindings));
            Files.setLastModifiedTime(file, FileTime.fromMillis(0));
            assertThatThrownBy(() -> run(spark.engine(), SWEEP, bindings))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining("not the file that the driver read");
            Files.delete(file);
            assertThatThrownBy(() -> run(spark.engine(), SWEEP, bindings))
                    .isInstanceOf(InputException.class)
                    .hasMessageContaining("same path");
        }
    }

    @Test
    void complexNumbersWhosePartsLieApartComeFromAFileAndBack() throws IOException {
        Path file = folder.resolve("z.mat");
        // Version 4: a header, a name, the real parts and the imaginary parts.
        ByteBuffer bytes = ByteBuffer.allocate(24 + 2 * LENGTH * Double.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.putInt(0).putInt(LENGTH).putInt(1).putInt(1).putInt(4).putInt('z');
        bytes.asDoubleBuffer().put(values()).put(values(), 1, LENGTH - 1);
        Files.write(file, bytes.array());
        try (Sources sources = new Sources();
                SparkEngine spark = SparkEngine.open(SESSION, EXACT);
                Engine alone = Engine.open(Device.cpu(), EXACT)) {
            Map<String, ?> bindings = Map.of("x", spark.value(sources, file + "[3:,0]"));
            int jobs = jobs();
            assertThat(run(spark.engine(), SWEEP, bindings)).hasSize(80).isEqualTo(run(alone, SWEEP, bindings));
            assertThat(jobs()).isGreaterThan(jobs);
        }
    }

    @Test
    void aFaultOfTheDataKeepsItsPlaceInTheFormula() {
        try (SparkEngine spark = SparkEngine.open(SESSION)) {
            assertThatThrownBy(() -> run(
                            spark.engine(), Program.compile("\nr = sum(i in 0..<10^8: 7 // (i - 90000000))"), Map.of()))
                    .isInstanceOfSatisfying(
                            DataException.class,
                            fault -> assertThat(fault.line()).hasValue(2));
        }
    }

    @Test
    void cancellingStopsTheTasks() throws InterruptedException {
        CountDownLatch started = new CountDownLatch(1);
        SESSION.sparkContext().addSparkListener(new SparkListener() {
            @Override
            public void onTaskStart(SparkListenerTaskStart start) {
                started.countDown();
            }
        });
        try (SparkEngine spark = SparkEngine.open(SESSION);
                Run run = spark.engine().start(Program.compile("r = sum(i in 0..<10^15: sin(i))"), Map.of())) {
            started.await();
            run.cancel();
            assertThatThrownBy(run::results).isInstanceOf(CancellationException.class);
            // It would wait for hours behind tasks that went on.
            assertThat(run(spark.engine(), Program.compile("r = sum(i in 0..<10^9: i % 2)"), Map.of()))
                    .containsExactly(5e8);
        }
    }

    @Test
    void tasksOfTheCallersOwnGetAnEngine() {
        Map<Integer, Double> sums = new HashMap<>();
        try (SparkEngine spark = SparkEngine.open(SESSION)) {
            spark.forEach(
                    List.of(3, 10, 100),
                    (engine, n) -> run(engine, Program.compile("r = sum(i in 1..n: i)"), Map.of("n", n))[0],
                    sums::put);
            assertThat(sums).isEqualTo(Map.of(3, 6.0, 10, 55.0, 100, 5050.0));
            assertThatThrownBy(() -> spark.forEach(List.of(0), (_, n) -> 1 / n, (_, _) -> {}))
                    .isInstanceOf(DeviceFailureException.class)
                    .hasMessageContaining("by zero");
        }
    }

    @Test
    void thePagesExamplePrintsWhatThePageShows() throws Exception {
        Matcher example = Pattern.compile("```java\\R(.*?)```\\R```text\\R(.*?)\\R```", Pattern.DOTALL)
                .matcher(Files.readString(Path.of("../docs/cluster.md")));
        assertThat(example.find()).isTrue();
        Path source = Files.writeString(
                folder.resolve("Example.java"), """
        import module java.base; import org.tailfold.*; import org.tailfold.spark.*;
        public class Example {
            public static void run(org.apache.spark.sql.SparkSession session, PrintWriter out) { %s }
        }""".formatted(example.group(1).replace("System.out", "out")));
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()))
                .isZero();
        StringWriter printed = new StringWriter();
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            loader.loadClass("Example")
                    .getMethod("run", SparkSession.class, PrintWriter.class)
                    .invoke(null, SESSION, new PrintWriter(printed));
        }
        assertThat(printed.toString().strip()).isEqualTo(example.group(2));
    }

    @Test
    void aMissingDeviceIsNamedAndNotRetried() {
        SESSION.sparkContext().conf().set(EngineRecipe.DEVICE_KEY, "cuda:999");
        try (SparkEngine spark = SparkEngine.open(SESSION)) {
            assertThatThrownBy(() -> spark.forEach(List.of(0), (_, n) -> n, (_, _) -> {}))
                    .isInstanceOf(NoDeviceException.class)
                    .hasMessageContaining("on the executor");
        } finally {
            SESSION.sparkContext().conf().remove(EngineRecipe.DEVICE_KEY);
        }
    }

    private static int jobs() {
        return SESSION.sparkContext().dagScheduler().numTotalJobs();
    }

    private static double[] values() {
        return new Random(1).doubles(LENGTH).map(Math::log).toArray();
    }

    private static double[] run(Engine engine, Program program, Map<String, ?> bindings) {
        try (Results results = engine.run(program, bindings)) {
            return results.get("r").parts().toDoubleArray();
        }
    }
}
