package org.tailfold.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StoredScalarsTest {
    private final BatchFolder folder;

    StoredScalarsTest(@TempDir Path root) {
        this.folder = new BatchFolder(root);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            t=16777216.5          | t.npy |       | y=t+f32(1)             | f64 | 16777217.5
            t=16777216.5          | t.npz | :t    | y=t+f32(1)             | f64 | 16777217.5
            t=16777216.5          | t.h5  | :t    | param t=0;y=t+f32(1)   | f64 | 16777217.5
            t[i in 0..1]=i+0.5    | t.npy | [1]   | y=t+f32(1)             | f64 | 2.5
            t[i in 0..0]=0.5      | t.h5  | :t    | y=t+f32(1)             | f64 | 1.5
            t=f32(0.5)            | t.npy |       | y=t*3                  | f32 | 1.5
            t=3                   | t.npy |       | y=t+f32(1)             | f64 | 4.0
            t=3                   | t.npy |       | param t=0.5;y=t+f32(1) | f64 | 4.0
            t=f32(3)              | t.npy |       | y=sum(i in 0..<t:i)    | i64 | 3
            t=0.5                 | t.mat | :t    | y=t+f32(1)             | f32 | 1.5
            t=0.5                 | t.mat | [0,0] | y=t+f32(1)             | f32 | 1.5
            t=0.5                 | t.csv | :t[0] | y=t+f32(1)             | f32 | 1.5
            """)
    void onlyAScalarFromNumPyOrHdf5KeepsItsType(
            String stored, String file, String part, String formula, String type, String value) {
        String path = folder.resolve(file).toString();
        assertThat(Outcome.of("run", "-e", stored, "--out", path)).isEqualTo(Outcome.success(""));
        for (String device : new String[] {"cpu", "reference"}) {
            String source = "t=" + path + (part == null ? "" : part);
            String json = Outcome.of("run", "-e", formula, source, "--json", "--device", device)
                    .out();
            assertThat(json).contains("\"dtype\": \"" + type + "\"");
            assertThat(Double.parseDouble(json.replaceAll("(?s).*\\[(.+)].*", "$1")))
                    .isEqualTo(Double.parseDouble(value));
        }
    }

    @Test
    void aCheckpointTellsAWeakScalarFromATypedOne() {
        folder.run("run -e t[i]=x[i] x=[0.5] --out @t.npy");
        assertThat(folder.run("run -e y=f64(t+f32(1)) t=[0.5] --checkpoint @ck").status())
                .isZero();
        assertThat(folder.run("run -e y=f64(t+f32(1)) t=@t.npy --checkpoint @ck")
                        .err())
                .contains("checkpoint", "other");
    }
}
