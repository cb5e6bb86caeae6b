package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.tailfold.cli.Outcome.success;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Timeout(120)
class LauncherTest {
    private final Path home;
    private final Path work;
    private final Launcher launcher;

    LauncherTest(@TempDir Path home, @TempDir Path work) throws IOException {
        this.home = home;
        this.work = work;
        this.launcher = new Launcher(home, work);
    }

    @AfterEach
    void close() throws IOException {
        launcher.close();
    }

    @Test
    void keepsTextInAnAsciiLocaleAndPrintsNoWarnings() throws Exception {
        Files.writeString(work.resolve("größe.fold"), "größe = sum(i in 1..länge: i % 2)");
        assertThat(launcher.finish(start("run", "größe.fold", "länge=200000000", "--device", "cpu")))
                .isEqualTo(success("größe = 100000000\n"));
    }

    @Test
    void passesOnTheMessageAndTheStatusOfAFault() throws Exception {
        Outcome outcome = launcher.finish(start("run", "absent.fold"));
        assertThat(outcome)
                .isEqualTo(new Outcome(2, "", "tailfold: cannot read absent.fold: no such file or folder\n"));
    }

    @Test
    void aSignalStopsTheRunAndLeavesNoFile() throws Exception {
        Process process = start("run", "-e", "x[i in 0..9] = sum(k in 0..1e14: sin(i * k))", "--out", "x.npy");
        try {
            while (process.isAlive() && work.toFile().list().length == 0) {
                Thread.sleep(20);
            }
            process.destroy();
            assertThat(launcher.finish(process)).isEqualTo(new Outcome(1, "", "tailfold: cancelled\n"));
            assertThat(work).isEmptyDirectory();
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void onlyAPlotLoadsTheChartsAndItNeedsNoDisplay() throws Exception {
        assertThat(launcher.finish(start("run", "-e", "x[i in 0..9] = i", "--out", "x.npy")))
                .isEqualTo(success(""));
        assertThat(home.resolve("classes")).content().contains("OutputFile").doesNotContain("jfree", "java.awt");
        assertThat(launcher.finish(start("run", "-e", "σ[i in 0..9] = i", "--out", "x.npy", "--plot", "σ.png")))
                .isEqualTo(success(""));
        assertThat(work.resolve("σ.png")).isNotEmptyFile();
    }

    @ParameterizedTest
    @CsvSource({
        "JAVA_TOOL_OPTIONS, -XX:+UseG1GC, Using G1",
        "JDK_JAVA_OPTIONS, -XX:+UseParallelGC, Using Parallel",
        "JDK_JAVA_OPTIONS, @options, Using G1",
        "_JAVA_OPTIONS, -XX:+UseZGC, Using The Z",
        "TAILFOLD_JAVA_OPTS, -XX:+UseG1GC, Using G1",
        "JAVA_TOOL_OPTIONS, -XX:+UseGCOverheadLimit, Using Serial"
    })
    void theUsersCollectorReplacesOurs(String variable, String option, String logged) throws Exception {
        Files.writeString(work.resolve("options"), "-XX:+UseG1GC");
        ProcessBuilder command =
                launcher.command("-Xlog:gc:file=gc.log", "run", "-e", "x = 1 + 1", "--device", "reference");
        command.environment().merge(variable, option, (others, own) -> others + " " + own);
        assertThat(launcher.finish(command.start()).out()).isEqualTo("x = 2\n");
        assertThat(work.resolve("gc.log")).content().contains(logged);
    }

    @Test
    void aBuildHoldsItsLockWithoutFlockOrLockf() throws Exception {
        String script = """
                set -e
                mkdir bin
                ln -s "$(command -v perl)" "$(command -v mkdir)" bin
                PATH=$PWD/bin root=$PWD
                source "$1"
                try_lock() {
                  perl -MFcntl=:flock -e 'print STDERR flock(STDOUT, LOCK_EX | LOCK_NB) ? "free " : "held "' >>"$builds/lock"
                }
                unless false try_lock
                try_lock
                """;
        Process process = new ProcessBuilder(
                        "bash",
                        "-c",
                        script,
                        "bash",
                        Path.of("../scripts/command-build.sh").toAbsolutePath().toString())
                .directory(work.toFile())
                .start();
        assertThat(process.getErrorStream()).hasContent("held free ");
        assertThat(process.waitFor()).isZero();
    }

    /** No test runs cmd, so this holds the script to the one form that is right for a quoted name on the PATH. */
    @Test
    void theWindowsLauncherAsksForItsFolderOnlyInASubroutine() throws IOException {
        List<String> lines = Files.readAllLines(Path.of("../archive/bin/tailfold.cmd"));
        assertThat(lines).contains("call :find_root");
        assertThat(lines)
                .filteredOn(line -> line.contains("%~dp0"))
                .containsExactly(lines.get(lines.indexOf(":find_root") + 1));
    }

    private Process start(String... args) throws IOException {
        return launcher.command("-Xlog:class+load:file=" + home.resolve("classes"), args)
                .start();
    }
}
