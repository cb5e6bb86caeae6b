package org.tailfold;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class LeaksTest {
    static final List<String> DEVICES = List.of(
            System.getProperty("tailfold.service.devices", "cpu,opencl,cuda").split(",", -1));

    @ParameterizedTest
    @FieldSource("DEVICES")
    @Tag("soak")
    void runsAndFormulasLeaveNothingBehind(String device, @TempDir Path cache)
            throws IOException, InterruptedException {
        ChildJvm.require(device);
        // PoCL would take minutes to fill the caches.
        boolean isSlow = device.startsWith("opencl");
        List<String> words = new ArrayList<>(LeakCheck.JVM_OPTIONS);
        words.add(LeakCheck.class.getName());
        words.add(device);
        words.add(System.getProperty("tailfold.service.runs", isSlow ? "3000" : "20000"));
        words.add(System.getProperty("tailfold.service.formulas", isSlow ? "0" : "300"));
        System.out.print(ChildJvm.start(Map.of("TAILFOLD_CACHE", cache.toString()), words)
                .assertSucceeds());
    }

    @Test
    void theReferenceLeavesNoGarbageThatOutlivesAYoungCollection() throws IOException, InterruptedException {
        ChildJvm.start(Map.of(), List.of("-XX:+UseSerialGC", "-Xmn8m", "-Xmx56m", LargeOutput.class.getName()))
                .assertSucceeds();
    }

    /** Its 2,000,000 elements, and as many of a let, are more than the interpreter remembers. */
    static final class LargeOutput {
        private LargeOutput() {}

        public static void main(String[] arguments) {
            Program program = Program.compile("let a[i in 0..<2000000] = i; r[i] = a[i] + 1");
            try (Engine engine = Engine.open(Device.reference());
                    Results results = engine.run(program, Map.of())) {
                System.exit(results.get("r").getLong(1_999_999) == 2_000_000 ? 0 : 1);
            }
        }
    }
}
