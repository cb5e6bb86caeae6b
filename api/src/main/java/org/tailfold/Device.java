package org.tailfold;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The name of a place to compute. It may name one that is missing: {@link Engine#open} then fails. */
public final class Device {
    enum Kind {
        AUTO,
        CPU,
        CUDA,
        OPENCL,
        REFERENCE,
        SEVERAL
    }

    private static final Device AUTO = new Device(Kind.AUTO, 0);
    private static final Device CPU = new Device(Kind.CPU, 0);
    private static final Device REFERENCE = new Device(Kind.REFERENCE, 0);

    private final Kind kind;
    private final int number;
    private final List<Device> members;

    Device(Kind kind, int number) {
        this(kind, number, List.of());
    }

    private Device(Kind kind, int number, List<Device> members) {
        if (number < 0) {
            throw new IllegalArgumentException("a device's number cannot be " + number);
        }
        this.kind = kind;
        this.number = number;
        this.members = members;
    }

    /** For each run, the device that is expected to finish first, start-up and transfers included. */
    public static Device auto() {
        return AUTO;
    }

    public static Device cpu() {
        return CPU;
    }

    public static Device cuda(int number) {
        return new Device(Kind.CUDA, number);
    }

    public static Device opencl(int number) {
        return new Device(Kind.OPENCL, number);
    }

    /** A plain and slow interpreter with no rewrites, to judge the other devices by. */
    public static Device reference() {
        return REFERENCE;
    }

    /**
     * Devices that share each run's tiles, in proportion to their peak speeds. The first also does work that is too small
     * to share. Tensors stay in the host's memory.
     *
     * @throws IllegalArgumentException unless they are the CPU or GPUs, each named once
     */
    public static Device together(Device... devices) {
        List<Device> members = List.of(devices);
        if (members.isEmpty() || !members.stream().allMatch(member -> member.isGpu() || member.kind == Kind.CPU)) {
            throw new IllegalArgumentException("only cpu, cuda[:N] and opencl[:N] can work together, not " + members);
        }
        if (Set.copyOf(members).size() < members.size()) {
            throw new IllegalArgumentException("a device is named twice in " + members);
        }
        return members.size() == 1 ? members.getFirst() : new Device(Kind.SEVERAL, 0, members);
    }

    /**
     * Reads {@code auto}, {@code cpu}, {@code cuda[:N]}, {@code opencl[:N]} or {@code reference}, or with commas between
     * them, devices that work {@linkplain #together together}.
     *
     * @throws IllegalArgumentException for any other text
     */
    public static Device parse(String name) {
        return switch (name) {
            case "auto" -> AUTO;
            case "cpu" -> CPU;
            case "reference" -> REFERENCE;
            case "cuda" -> cuda(0);
            case "opencl" -> opencl(0);
            default ->
                name.contains(",")
                        ? together(Arrays.stream(name.split(",", -1))
                                .map(String::strip)
                                .map(Device::parse)
                                .toArray(Device[]::new))
                        : parseNumbered(name);
        };
    }

    private static Device parseNumbered(String name) {
        if (!name.matches("(cuda|opencl):[0-9]{1,9}")) {
            throw new IllegalArgumentException(
                    "unknown device '" + name + "'; use auto, cpu, cuda[:N], opencl[:N] or reference");
        }
        int number = Integer.parseInt(name.substring(name.indexOf(':') + 1));
        return name.startsWith("cuda") ? cuda(number) : opencl(number);
    }

    /** This machine's devices, and an entry that says why for each back end that is missing. Loads the GPU drivers. */
    public static List<DeviceInfo> list() {
        return DeviceInfo.list(new InstalledBackends());
    }

    /** Whether it is a CUDA or an OpenCL device, and so keeps uploaded tensors in memory of its own. */
    public boolean isGpu() {
        return kind == Kind.CUDA || kind == Kind.OPENCL;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Device device
                && kind == device.kind
                && number == device.number
                && members.equals(device.members);
    }

    @Override
    public int hashCode() {
        return 31 * kind.hashCode() + number + members.hashCode();
    }

    /** As {@link #parse} takes it. */
    @Override
    public String toString() {
        if (kind == Kind.SEVERAL) {
            return members.stream().map(Device::toString).collect(Collectors.joining(","));
        }
        return isGpu() ? backendName() + ":" + number : backendName();
    }

    String backendName() {
        return kind.name().toLowerCase(Locale.ROOT);
    }

    Kind kind() {
        return kind;
    }

    int number() {
        return number;
    }

    List<Device> members() {
        return members;
    }
}
