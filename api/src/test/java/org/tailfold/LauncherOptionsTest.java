package org.tailfold;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tailfold.agreement.RandomFormulas;
import org.tailfold.agreement.RandomWindows;
import org.tailfold.cpu.bytecode.UncheckedAccess;

/** With the launchers' options, the CPU's kernels load and store without checks, and are compiled almost at once. */
class LauncherOptionsTest {
    @Test
    void onlyTheyTurnTheChecksOff() throws IOException, InterruptedException {
        assertThat(UncheckedAccess.isAvailable()).isFalse();
        assertThat(printed(LauncherOptionsTest.class))
                .contains("unchecked: " + (Runtime.version().feature() == 25));
    }

    @ParameterizedTest
    @ValueSource(classes = {RandomFormulas.class, RandomWindows.class})
    void randomFormulasAgree(Class<?> comparison) throws IOException, InterruptedException {
        assertThat(printed(comparison, "cpu", "6000", "12")).contains("12 passed, 0 failed");
    }

    private static String printed(Class<?> main, String... arguments) throws IOException, InterruptedException {
        List<String> words =
                new ArrayList<>(List.of("@../scripts/jvm.options", "-Dtailfold.cpu.vectorize=always", main.getName()));
        words.addAll(List.of(arguments));
        return ChildJvm.start(Map.of(), words).assertSucceeds();
    }

    public static void main(String[] arguments) {
        System.out.println("unchecked: " + UncheckedAccess.isAvailable());
    }
}
