package org.tailfold.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.tailfold.Device;
import org.tailfold.DeviceInfo;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "devices",
        description = "Lists this machine's devices, and says why any is unavailable.",
        footer = "  tailfold devices")
final class DevicesCommand implements Runnable {
    @Spec
    private CommandSpec command = CommandSpec.create();

    @Override
    public void run() {
        for (DeviceInfo device : Device.list()) {
            command.commandLine().getOut().printf("%-10s %s%n", device.name(), describe(device));
        }
    }

    private static String describe(DeviceInfo device) {
        List<String> facts = new ArrayList<>();
        if (!device.description().isEmpty()) {
            facts.add(device.description());
        }
        device.memoryBytes().ifPresent(bytes -> facts.add(String.format(Locale.ROOT, "%.1f GiB", bytes / 0x1p30)));
        device.peakBytesPerSecond().ifPresent(rate -> facts.add(String.format(Locale.ROOT, "%.0f GB/s", rate / 1e9)));
        device.whyUnavailable().ifPresent(why -> facts.add("unavailable: " + why));
        return String.join(", ", facts);
    }
}
