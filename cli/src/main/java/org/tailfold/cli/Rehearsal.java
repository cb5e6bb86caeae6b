package org.tailfold.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.tailfold.cli.python.Bridge;

/**
 * Typical small commands, which the launcher runs once for each build, so that the JVM caches the classes that they use.
 */
public final class Rehearsal {
    private static final String VECTOR = "x[i in 0..<3000] = rand(1, i)";
    private static final String FORMULA = """
            param steps = 3
            let t[s in 0..steps] = s * 0.5
            a[s] = sum(i: x[i] * sin(x[i] * t[s]) + log(1 + x[i]))
            b[s, j] = max(i if i % 2 == 0: exp(-(x[i] - y[j])^2) * t[s])
            c = mean(i: x[i + 1] ?? 0 + x[i]) + argmin(j: y[j])
            """;

    private Rehearsal() {}

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        Path folder = Files.createTempDirectory("tailfold");
        Path vector = folder.resolve("x.npy");
        Path archive = folder.resolve("x.npz");
        try {
            rehearse("run", "-e", VECTOR, "--device", "cpu", "--out", vector.toString());
            rehearse("run", "-e", VECTOR, "--device", "reference", "--out", archive.toString());
            rehearse("run", "-e", FORMULA, "x=" + vector + "[1:]", "y=[1,2.5]", "steps=2");
            rehearse("run", "-e", FORMULA, "x=" + archive + ":x", "y=[1,2]", "--json", "--device", "reference");
            rehearse("explain", "-e", FORMULA, "x=" + vector, "y=[1,2]", "--device", "cpu");
            rehearse("xcov", vector.toString(), vector.toString(), "--max-lag=20", "--window=2000", "--device=cpu");
            String channels = folder.resolve("channels.mat").toString();
            rehearse("run", "-e", "m[c in 0..2, k in 0..99] = rand(c, k)", "--device=reference", "--out", channels);
            rehearse(
                    "xcov",
                    channels + ":m",
                    "--max-lag=2",
                    "--window=8",
                    "--hop=4",
                    "--taper=hann",
                    "--omit-nan",
                    "--peak",
                    "--rate=10",
                    "--device=cpu",
                    "--plot=" + folder.resolve("x.png"));
            rehearse("beal", "--bases=1..30", "--exponents=3..20", "--all", "--device=cpu");
            for (String extension : List.of("mat", "h5", "csv")) {
                String file = folder.resolve("x." + extension).toString();
                rehearse("run", "-e", VECTOR, "--device", "cpu", "--out", file);
                rehearse("run", "-e", "total = sum(i: x[i])", "x=" + file + ":x", "--device", "cpu");
                rehearse("info", file);
            }
            String sums = folder.resolve("{name}.sum.npz").toString();
            rehearse("run", "-e", "total = sum(i: x[i])", "x=" + folder.resolve("{name}.npy"), "--out", sums);
            rehearse("run", "-e", "wrong = (");
            rehearse("--help");
            // Python's way in. Last, since it adds the vector module, and the cache cannot hold classes that use that.
            Bridge.open();
        } finally {
            try (DirectoryStream<Path> files = Files.newDirectoryStream(folder)) {
                for (Path file : files) {
                    Files.delete(file);
                }
            }
            Files.delete(folder);
        }
    }

    private static void rehearse(String... args) {
        Interruption.whileListening(
                () -> Main.run(new PrintWriter(Writer.nullWriter()), new PrintWriter(System.err, true, UTF_8), args));
    }
}
