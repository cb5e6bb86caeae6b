package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ComplexCommandsTest {
    private static final String COPY = "run -e w[i]=z[i] ";
    private static final String VALUES = "z=[1+2j,-0.5,nan-infj]";

    private final BatchFolder folder;

    ComplexCommandsTest(@TempDir Path root) {
        this.folder = new BatchFolder(root);
    }

    @Test
    void valuesArePrintedAsTheyAreTyped() {
        assertThat(folder.run("run -e w=conj(z) z=1.5+2j")).isEqualTo(Outcome.success("w = 1.5-2.0j\n"));
        assertThat(folder.run(COPY + VALUES).out()).contains("c128[3]", "1.0+2.0j", "-0.5+0.0j", "NaN-Infinityj");
        assertThat(folder.run(COPY + VALUES + " --json").out())
                .contains("\"c128\", \"shape\": [3], \"values\": [[1.0, 2.0], [-0.5, 0.0], [\"NaN\", \"-Infinity\"]]");
    }

    @Test
    void aTableHasTwoColumnsForEachValue() throws IOException {
        folder.run("run -e s=c64(2*1j);w[i,k]=z[i,k] z=[[1+2j,3]] --out @w.csv");
        assertThat(Files.readAllLines(folder.resolve("w.csv")))
                .containsExactly(
                        "i,real(s),imag(s),real(w[k=0]),imag(w[k=0]),real(w[k=1]),imag(w[k=1])",
                        "0,0.0,2.0,1.0,2.0,3.0,0.0");
    }

    @Test
    void onlyAScalarFromNumPyKeepsItsType() {
        for (String file : new String[] {"t.npy", "t.mat"}) {
            folder.run("run -e t=z z=1+2j --out @" + file);
        }
        String sum = "run -e y=t+f32(1) --json t=";
        assertThat(folder.run(sum + "@t.npy").out()).contains("c128", "[[2.0, 2.0]]");
        assertThat(folder.run(sum + "@t.mat").out()).contains("c64", "[[2.0, 2.0]]");
        assertThat(folder.run(sum + "1+2j").out()).contains("c64", "[[2.0, 2.0]]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"npz", "mat", "h5"})
    void aBatchReadsWritesAndPlotsThem(String format) {
        String z = "z=@{name}." + format + ":w";
        folder.run(COPY + "z=[1+2j,3,-4j] --out @a." + format);
        folder.run(COPY + "z=[5j,6,7] --out @b." + format);
        String batch = "run -e v[i]=conj(z[i]) " + z + " --out @out/{name}." + format + " --plot @out/{name}.png";
        assertThat(folder.run(batch).err()).endsWith("2 computed, 0 already done, 0 failed.\n");
        assertThat(folder.run(batch).err()).endsWith("0 computed, 2 already done, 0 failed.\n");
        assertThat(folder.run(COPY + "--json z=@out/b." + format + ":v[::-1]").out())
                .contains("[[7.0, -0.0], [6.0, -0.0], [0.0, -5.0]]");
        assertThat(folder.run("info @out/a." + format).out()).contains("c128[3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"z=[1+2j,3j] c=2j", "z=[1+2j,3] c=1j", "z=[[1,2],[3,0.0]] c=2j"})
    void aCheckpointServesOnlyTheSameValues(String others) {
        String command = "run -e w[i]=c*z[i];s=sum(i:z[i]) ";
        Outcome plain = folder.run(command + "z=[1+2j,3] c=2j");
        assertThat(plain.out()).contains("-4.0+2.0j");
        for (int run = 0; run < 2; run++) {
            assertThat(folder.run(command + "z=[1+2j,3] c=2j --checkpoint @ck")).isEqualTo(plain);
        }
        assertThat(folder.run(command + others + " --checkpoint @ck").status()).isEqualTo(2);
    }
}
