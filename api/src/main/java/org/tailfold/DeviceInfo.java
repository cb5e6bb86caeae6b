package org.tailfold;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.backend.Backend;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.gpu.driver.GpuListing;

/** What is known of one device, or of a back end that has none. */
public final class DeviceInfo {
    private final Device device;
    private final @Nullable DeviceFacts facts;
    private final Optional<String> whyUnavailable;

    DeviceInfo(Device device, @Nullable DeviceFacts facts, Optional<String> whyUnavailable) {
        this.device = device;
        this.facts = facts;
        this.whyUnavailable = whyUnavailable;
    }

    static List<DeviceInfo> list(Backends backends) {
        List<DeviceInfo> all = new ArrayList<>();
        all.add(onHost(backends, Device.cpu()));
        for (Device.Kind kind : Backends.GPU_KINDS) {
            GpuListing listing = backends.list(kind);
            if (listing.devices().isEmpty()) {
                all.add(new DeviceInfo(new Device(kind, 0), null, listing.whyMissing()));
            }
            for (GpuListing.Entry entry : listing.devices()) {
                all.add(new DeviceInfo(new Device(kind, entry.number()), entry.facts(), entry.whyUnusable()));
            }
        }
        all.add(onHost(backends, Device.reference()));
        return List.copyOf(all);
    }

    private static DeviceInfo onHost(Backends backends, Device device) {
        try (Backend backend = backends.open(device, Options.defaults())) {
            return new DeviceInfo(device, backend.facts(), Optional.empty());
        }
    }

    public Device device() {
        return device;
    }

    /** Such as {@code cuda:0}, or {@code cuda} for a back end with no devices. */
    public String name() {
        return facts == null ? device.backendName() : device.toString();
    }

    /** The hardware, such as a card's name; empty text for a back end with no devices. */
    public String description() {
        return facts == null ? "" : facts.description();
    }

    public boolean isAvailable() {
        return facts != null && whyUnavailable.isEmpty();
    }

    /** Why it cannot be opened, and how to get it. */
    public Optional<String> whyUnavailable() {
        return whyUnavailable;
    }

    public OptionalLong memoryBytes() {
        return facts == null ? OptionalLong.empty() : OptionalLong.of(facts.memoryBytes());
    }

    /** The memory's peak bandwidth, where the hardware tells it. */
    public OptionalDouble peakBytesPerSecond() {
        return facts != null && facts.peakIsKnown()
                ? OptionalDouble.of(facts.bytesPerSecond())
                : OptionalDouble.empty();
    }

    /** The peak rate of f32 instructions, counted per lane, where the hardware tells it. */
    public OptionalDouble peakOperationsPerSecond() {
        return facts != null && facts.peakIsKnown()
                ? OptionalDouble.of(facts.operationsPerSecond())
                : OptionalDouble.empty();
    }

    @Override
    public String toString() {
        return name() + ": " + whyUnavailable.orElse(description());
    }
}
