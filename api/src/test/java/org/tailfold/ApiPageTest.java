package org.tailfold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles each example of the API's page outside this package, runs it, and compares what it prints. */
class ApiPageTest {
    private static final Pattern EXAMPLE = Pattern.compile("```java\n(.*?)```\n```text\n(.*?)```", Pattern.DOTALL);

    @Test
    void examplesPrintWhatThePageShows(@TempDir Path folder) throws Exception {
        String page = Files.readString(Path.of("../docs/api.md")).replace("\r\n", "\n");
        List<MatchResult> examples = EXAMPLE.matcher(page).results().toList();
        assertThat(examples).isNotEmpty().hasSize((int)
                page.lines().filter("```java"::equals).count());

        Path source = Files.writeString(folder.resolve("Examples.java"), classOf(examples));
        Path api = Path.of(
                Engine.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        int status = ToolProvider.getSystemJavaCompiler()
                .run(null, null, null, "-proc:none", "-cp", api.toString(), source.toString());
        assertThat(status).isZero();

        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {folder.toUri().toURL()}, getClass().getClassLoader())) {
            for (int number = 0; number < examples.size(); number++) {
                ByteArrayOutputStream printed = new ByteArrayOutputStream();
                loader.loadClass("Examples")
                        .getMethod("example" + number, PrintStream.class)
                        .invoke(null, new PrintStream(printed, true, UTF_8));
                assertThat(printed.toString(UTF_8))
                        .isEqualToNormalizingNewlines(examples.get(number).group(2));
            }
        }
    }

    private static String classOf(List<MatchResult> examples) {
        StringBuilder text =
                new StringBuilder("import module java.base; import org.tailfold.*; public class Examples {\n");
        for (int number = 0; number < examples.size(); number++) {
            text.append("public static void example" + number + "(PrintStream out) throws Exception {\n")
                    .append(examples.get(number).group(1).replace("System.out", "out"))
                    .append("}\n");
        }
        return text.append("}\n").toString();
    }
}
