package org.tailfold.files;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertAll;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.tailfold.Tensor;

/** NumPy, SciPy, h5py and Octave read what is written here, and the reverse. */
class ExchangeTest {
    private static final String MATRIX = "c[lag in -1..1, t in 0..30 by 10] = lag / 3 + t\n";
    private static final String OUTPUTS = "total = 2.5; v[lag in -1..1] = f32(lag) / 3\n" + MATRIX + """
            cube[lag in -1..1, t in 0..30 by 10, u in 0..1] = lag * 100 + t + u
            flags[lag in -1..1] = lag > 0
            none[i in 0..<0, j in 0..2] = i
            z[lag in -1..1, t in 0..30 by 10] = complex(lag / 3, t); odd[lag in -1..1] = c64(lag + 1j); unit = c64(1j)
            """;

    private final Path path;

    @AutoClose
    private final Folder folder;

    ExchangeTest(@TempDir Path path) {
        this.path = path;
        this.folder = new Folder(path);
    }

    @Test
    void readsWhatPythonWrites() throws IOException, InterruptedException {
        List<String> lines = Tools.python("write_samples.py", path).lines().toList();
        assertThat(lines).hasSizeGreaterThan(200);
        assertAll(lines.stream().map(line -> line.split("\t", -1)).map(parts -> () -> check(parts[0], parts[1])));
        assertThat(folder.read("latest.h5:types/f4").segment().isMapped()).isTrue();
        assertThat(folder.list("latest.h5")).contains("huge: f64[1000000, 1000000]", "types/?: bool[3, 5]");
    }

    @Test
    void readsThePartsOfStructsCellsAndRecords() throws IOException, InterruptedException {
        List<String> lines = Tools.python("write_parts.py", path).lines().toList();
        assertThat(lines).hasSizeGreaterThan(100);
        assertAll(lines.stream().map(line -> line.split("\t", -1)).map(parts -> () -> check(parts[0], parts[1])));
        assertThat(folder.read("parts.mat:rec.eeg.data").segment().isMapped()).isTrue();
        for (String name : List.of("parts.mat", "deflated-parts.mat", "parts73.mat", "circle.dat")) {
            assertThat(folder.list(name)).contains("rec.trials.0.x: f64[1, 1]", "cells.3.deep: i16[1, 1]");
        }
    }

    @Test
    void unpacksDatasetsByTheirAttributes() throws IOException, InterruptedException {
        List<String> lines = Tools.python("write_packed.py", path).lines().toList();
        assertThat(lines).hasSizeGreaterThan(90);
        assertAll(lines.stream().map(line -> line.split("\t", -1)).map(parts -> () -> check(parts[0], parts[1])));
        assertThat(folder.read("many.nc:plain").segment().isMapped()).isTrue();
        assertThat(folder.list("many.nc")).contains("grid: f32[2, 3]").noneMatch(line -> line.startsWith("time"));
    }

    @Test
    void tellsItsOwnFilesFromThoseThatPythonWroteOrAddedTo() throws IOException, InterruptedException {
        writeResults();
        List<String> own = List.of("out.npz", "out.h5", "out.mat", "large.mat");
        List<String> outputs = List.of("total", "v", "c", "cube", "flags", "none", "z", "odd", "unit");
        for (String name : own) {
            assertThat(ForeignArrays.surelyLostTo(List.of("y"), path.resolve(name)))
                    .isEmpty();
        }
        Tools.python("add_arrays.py", path);
        for (String name : Stream.concat(own.stream(), Stream.of("theirs.npz", "theirs.h5", "theirs.mat"))
                .toList()) {
            assertThat(ForeignArrays.surelyLostTo(outputs, path.resolve(name)))
                    .as(name)
                    .hasValue("another program wrote it, and it holds extra, which this run does not write");
        }
        assertThat(ForeignArrays.surelyLostTo(List.of("c", "extra"), path.resolve("theirs.h5")))
                .isEmpty();
    }

    @Test
    void pythonReadsWhatIsWritten() throws IOException, InterruptedException {
        writeResults();
        assertThat(Tools.python("check_results.py", path)).isEmpty();
    }

    @Test
    void octaveReadsWhatIsWritten() throws IOException, InterruptedException {
        writeResults();
        Tools.octave("""
                lag = (-1:1)'; t = 0:10:30;
                for name = {'out.mat', 'large.mat'}
                  s = load(name{1});
                  assert(s.total, 2.5);
                  assert(single(s.v), single(lag) / 3);
                  assert(s.c, lag / 3 + t);
                  assert(s.cube, int64(cat(3, lag * 100 + t, lag * 100 + t + 1)));
                  assert(logical(s.flags), lag > 0);
                  assert(s.z, lag / 3 + 1i * t);
                  assert(single(s.odd), single(lag + 1i));
                  assert(single(s.unit), single(1i));
                  assert(s.c_lag, lag);
                  assert(s.c_t, t');
                end
                % Octave takes 7.3 as plain HDF5, without MATLAB's classes.
                s = load('out.mat');
                assert(islogical(s.flags) && isa(s.v, 'single'));
                assert(size(s.none), [0, 3]);
                assert(dlmread('out.csv', ',', 1, 0), [lag, lag / 3 + t]);
                """, path);
    }

    @Test
    void readsWhatOctaveWrites() throws IOException, InterruptedException {
        Tools.octave("""
                m = [1, 2, 3; 4, 5, 6.5]; whole = -(1:20000); flags = m > 2; s.t = {'ab', 'abc', {}}; s.u(2).a = 3;
                z = [1 + 2i, 3; -4i, 5.5]; narrow = single(z); gaussian = (1:20000) * (1 - 300i);
                save -v4 v4.mat m
                save -v4 complex4.mat z
                save -v6 v6.mat s m whole flags z narrow gaussian
                save -v7 v7.mat s m whole flags z narrow gaussian
                save -ascii m.txt m
                save -text text.mat m
                save -hdf5 octave.mat m
                """, path);
        for (String source : List.of("v4.mat", "v6.mat:m", "v7.mat:m", "m.txt")) {
            assertSame(folder.read(source), Tensor.of(new double[] {1, 2, 3, 4, 5, 6.5}, 2, 3));
        }
        Tensor z =
                Tensor.of(new double[] {1, 2, 3, 0, -0.0, -4, 5.5, 0}, 2, 2, 2).asComplex();
        assertSame(folder.read("complex4.mat"), z);
        assertThat(folder.read("v6.mat:z").segment().isMapped()).isTrue();
        for (String file : List.of("v6.mat", "v7.mat")) {
            assertSame(folder.read(file + ":z"), z);
            assertSame(
                    folder.read(file + ":narrow"),
                    Tensor.of(z.parts().toFloatArray(), 2, 2, 2).asComplex());
            assertSame(folder.read(file + ":gaussian[0,-1]"), Tensor.complex(20000, -6e6));
            assertSame(folder.read(file + ":whole[0,-2:]"), Tensor.of(new double[] {-19999, -20000}));
            assertThat(folder.list(file)).contains("flags: bool[2, 3]");
            assertSame(
                    folder.read(file + ":s.u.1.a[0,0]"),
                    Tensor.of(new double[] {3}).select(0, 0));
            assertThat(folder.list(file)).contains("s.u.0.a: f64[0, 0]");
            folder.assertRefused(file + ":s.t.2", "empty cell");
        }
        folder.assertRefused("text.mat", "save it with -v7");
        folder.assertRefused("octave.mat", "an HDF5 file");
    }

    private static void check(String source, String expected) {
        try (Sources sources = new Sources()) {
            if (expected.endsWith(".npy")) {
                assertThatCode(() -> assertSame(sources.array(source), sources.array(expected)))
                        .as(source)
                        .doesNotThrowAnyException();
            } else {
                assertThatThrownBy(() -> sources.array(source), source)
                        .isInstanceOf(FileException.class)
                        .hasMessageContaining(expected);
            }
        }
    }

    private void writeResults() {
        for (String name : List.of("out.npz", "out.h5", "out.mat")) {
            folder.compute(OUTPUTS, name);
        }
        folder.computeMat73(OUTPUTS, "large.mat");
        folder.compute(MATRIX, "out.csv");
    }

    private static void assertSame(Tensor found, Tensor expected) {
        assertThat(found).hasToString(expected.toString());
        assertThat(found.parts().toDoubleArray()).isEqualTo(expected.parts().toDoubleArray());
    }
}
