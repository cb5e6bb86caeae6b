package org.tailfold.cli;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.tailfold.cli.batch.Batch;
import org.tailfold.cli.batch.Dataset;
import org.tailfold.cli.batch.Template;

@Timeout(120)
class BatchResumeTest {
    private static final String COMMAND = "run -e y[i]=k*x[i]+w[0] x=@in/{name}.npy w=@w.npy k=2 --out @out/{name}.npy";
    private static final String NONE_COMPUTED = " 0 computed, 2 already done, 0 failed.\n";
    private static final String ONE_COMPUTED = " 1 computed, 1 already done, 0 failed.\n";
    private static final String BOTH_COMPUTED = " 2 computed, 0 already done, 0 failed.\n";

    private final BatchFolder folder;

    BatchResumeTest(@TempDir Path root) throws IOException {
        this.folder = new BatchFolder(root);
        folder.save("in/a.npy", 1);
        folder.save("in/b.npy", 2);
        folder.save("w.npy", 100);
    }

    @Test
    void afterKill9OnlyTheRestIsDoneAndNothingIsLeftOver() throws Exception {
        String[] command = stopHalfWay(true);
        assertThat(folder.list("out")).anyMatch(name -> name.endsWith(".part"));
        FileTime written = Files.getLastModifiedTime(folder.resolve("out/199.npy"));

        folder.save("many/200.npy", 200);
        assertThat(Outcome.of(command).err()).endsWith(" 100 computed, 100 already done, 0 failed.\n");
        assertThat(Files.getLastModifiedTime(folder.resolve("out/199.npy"))).isEqualTo(written);
        assertThat(folder.list("out")).hasSize(201).noneMatch(name -> name.endsWith(".part"));
        for (long n = 100; n < 300; n++) {
            assertThat(folder.load("out/" + n + ".npy")).containsExactly((n + 1) / 2);
        }
    }

    @Test
    void aSignalStopsTheBatchAndLeavesOnlyWholeOutputs() throws Exception {
        stopHalfWay(false);
        assertThat(folder.resolve("err")).content().endsWith("0 failed.\ntailfold: cancelled\n");
        assertThat(folder.list("out")).hasSize(101).noneMatch(name -> name.endsWith(".part"));
    }

    @Test
    void outputsOfEarlierRandomNumbersAreMadeAgain() throws IOException {
        assertThat(afterARecordOfTextAndMathAlone("y[i]=x[i]+1")).endsWith(NONE_COMPUTED);
        assertThat(afterARecordOfTextAndMathAlone("y[i]=x[i]+rand(1,i)")).endsWith(BOTH_COMPUTED);
    }

    /** A record holds its input's ctime, so none can be stored beside this class. */
    private String afterARecordOfTextAndMathAlone(String formula) throws IOException {
        Batch batch = new Batch(
                Map.of("x", folder.resolve("in/{name}.npy").toString()),
                List.of(new Template(folder.resolve("out/{name}.npy").toString())));
        for (Dataset dataset : batch.datasets(List.of(formula, "ACCURATE"), List.of(), List.of())) {
            folder.save("out/whole", 0);
            batch.commit(dataset, folder.resolve("out/" + dataset.name() + ".npy"), folder.resolve("out/whole"));
        }
        return folder.run("run -e " + formula + " x=@in/{name}.npy --out @out/{name}.npy")
                .err();
    }

    /** The 101st of 200 datasets would take hours. */
    private String[] stopHalfWay(boolean kills) throws Exception {
        for (int n = 100; n < 300; n++) {
            folder.save("many/" + n + ".npy", n == 200 ? 1L << 46 : n);
        }
        String[] command = folder.arguments("run n=@many/{name}.npy[0] --out @out/{name}.npy --device cpu -e FORMULA");
        command[command.length - 1] = "odd = count(k in 1..n: k % 2 == 1)";
        List<String> java = new ArrayList<>(List.of(
                System.getProperty("java.home") + "/bin/java",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        java.addAll(List.of(command));
        Process process = new ProcessBuilder(java)
                .redirectError(folder.resolve("err").toFile())
                .start();
        try {
            while (process.isAlive()
                    && !(Files.exists(folder.resolve("out/199.npy"))
                            && folder.list("out").size() >= 1 + 100 + 3)) {
                Thread.sleep(20);
            }
            assertThat(
                            (kills
                                    ? process.toHandle().destroyForcibly()
                                    : process.toHandle().destroy()))
                    .isTrue();
            assertThat(process.waitFor()).isEqualTo(kills ? 128 + 9 : 1);
        } finally {
            process.destroyForcibly();
        }
        return command;
    }

    @Test
    void onlyWhatShapesTheResultsMakesThemStale() {
        assertThat(folder.run(COMMAND).err()).endsWith(BOTH_COMPUTED);
        assertThat(folder.run(COMMAND + " --threads 1 --memory 1G --device cpu").err())
                .endsWith(NONE_COMPUTED);
        for (String changed : List.of(
                COMMAND.replace("k=2", "k=3"),
                COMMAND.replace("+w", "-w"),
                COMMAND.replace("npy w=", "npy[::-1] w="),
                COMMAND + " --math fast",
                COMMAND + " --plot @out/{name}.png")) {
            folder.run(COMMAND);
            assertThat(folder.run(changed).err()).as(changed).endsWith(BOTH_COMPUTED);
            assertThat(folder.run(changed).err()).as(changed).endsWith(NONE_COMPUTED);
        }
    }

    @Test
    void aChangedInputIsRedoneEvenIfItKeptItsSizeAndTime() throws IOException {
        folder.run(COMMAND);
        FileTime time = Files.getLastModifiedTime(folder.resolve("in/a.npy"));
        Object changed = Files.getAttribute(folder.resolve("in/a.npy"), "unix:ctime");
        while (Files.getAttribute(folder.resolve("in/a.npy"), "unix:ctime").equals(changed)) {
            folder.save("in/a.npy", 7);
            Files.setLastModifiedTime(folder.resolve("in/a.npy"), time);
        }
        assertThat(folder.run(COMMAND).err()).endsWith(ONE_COMPUTED);
        assertThat(folder.load("out/a.npy")).containsExactly(114);

        folder.save("w.npy", 200, 0);
        assertThat(folder.run(COMMAND).err()).endsWith(BOTH_COMPUTED);
        assertThat(folder.load("out/b.npy")).containsExactly(204);
    }

    @Test
    void aChangedOrMissingOutputIsRedoneAndTheRecordStaysShort() throws IOException {
        folder.run(COMMAND);
        for (int run = 0; run < 3; run++) {
            Files.delete(folder.resolve("out/a.npy"));
            assertThat(folder.run(COMMAND).err()).endsWith(ONE_COMPUTED);
        }
        assertThat(folder.resolve("out/.tailfold-batch")).content().hasLineCount(2);
        folder.save("out/b.npy", 0, 0);
        assertThat(folder.run(COMMAND).err()).endsWith(ONE_COMPUTED);
        assertThat(folder.load("out/b.npy")).containsExactly(104);
    }

    @Test
    void aDamagedOrUnknownLineOfTheRecordCostsOnlyItsOutput() throws IOException {
        folder.run(COMMAND);
        Path record = folder.resolve("out/.tailfold-batch");
        List<String> lines = Files.readAllLines(record);
        Files.writeString(record, lines.getFirst() + "\n9" + lines.getLast() + "\n");
        Files.write(record, new byte[] {(byte) 0xff, 0, '\n', '1', ' ', 'b'}, APPEND);
        assertThat(folder.run(COMMAND).err()).endsWith(ONE_COMPUTED);
        assertThat(folder.run(COMMAND).err()).endsWith(NONE_COMPUTED);
    }

    @Test
    void anOutputKeepsItsLinkAndItsPermissions() throws IOException {
        folder.save("kept.npy", 0);
        Files.setPosixFilePermissions(folder.resolve("kept.npy"), PosixFilePermissions.fromString("rw-------"));
        Files.createDirectory(folder.resolve("out"));
        Files.createSymbolicLink(folder.resolve("out/a.npy"), folder.resolve("kept.npy"));
        folder.run(COMMAND);
        assertThat(folder.load("kept.npy")).containsExactly(102);
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve("kept.npy"))))
                .isEqualTo("rw-------");
        assertThat(folder.run(COMMAND).err()).endsWith(NONE_COMPUTED);
    }

    @Test
    void outputsThatMatchThePatternAreNoDatasets() throws IOException {
        String beside = COMMAND.replace("@out/{name}", "@in/{name}-out");
        assertThat(folder.run(beside).err()).endsWith(BOTH_COMPUTED);
        assertThat(folder.run(beside).err()).endsWith(NONE_COMPUTED);
        assertThat(folder.run(beside.replace("k=2", "k=3")).err()).endsWith(BOTH_COMPUTED);
        assertThat(folder.list("in")).containsExactly(".tailfold-batch", "a-out.npy", "a.npy", "b-out.npy", "b.npy");
        assertThat(folder.run("run -e y=x[0] x=@in/{name}-out.npy --out @next/{name}.npy")
                        .err())
                .as("another batch reads them")
                .endsWith(BOTH_COMPUTED);
    }

    @Test
    void noOutputOverwritesAnotherDatasetOrASharedInput() throws IOException {
        folder.save("in/a-out.npy", 9);
        Files.createLink(folder.resolve("in/b-out.npy"), folder.resolve("w.npy"));
        assertThat(folder.run(COMMAND.replace("@out/{name}", "@in/{name}-out")).err())
                .contains(
                        "a: cannot write in/a-out.npy: it is an input", "b: cannot write in/b-out.npy: it is an input");
        assertThat(folder.load("in/a-out.npy")).containsExactly(9);
        assertThat(folder.load("in/b-out.npy")).containsExactly(100);

        folder.run(COMMAND);
        assertThat(folder.run(COMMAND.replace("@in/", "@out/")).err()).contains(" 0 computed");
        assertThat(folder.load("out/a.npy")).containsExactly(102);
    }
}
