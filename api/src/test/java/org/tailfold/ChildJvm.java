package org.tailfold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** A test class's {@code main}, in a process of its own. */
record ChildJvm(Process process) {
    /** @param words the JVM's options, the class and its arguments */
    static ChildJvm start(Map<String, String> environment, List<String> words) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-modules=jdk.incubator.vector",
                "--enable-native-access=ALL-UNNAMED",
                "--class-path=" + System.getProperty("java.class.path")));
        command.addAll(words);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        return new ChildJvm(builder.start());
    }

    /** Skips the test, with the reason, if the device is missing. */
    static void require(String device) {
        try {
            Engine.open(Device.parse(device)).close();
        } catch (NoDeviceException missing) {
            Suite.skipWithout(device, missing);
        }
    }

    /** Returns what it printed. */
    String assertSucceeds() throws IOException, InterruptedException {
        String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(printed).isZero();
        return printed;
    }
}
