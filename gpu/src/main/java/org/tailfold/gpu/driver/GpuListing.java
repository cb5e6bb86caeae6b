package org.tailfold.gpu.driver;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.backend.DeviceFacts;
import org.tailfold.compiler.error.Problem;

/**
 * The devices that one back end finds on this machine.
 *
 * @param devices in the order of their numbers, unusable ones included
 * @param whyMissing if there are no devices: why, and how to get the back end
 */
public record GpuListing(List<Entry> devices, Optional<String> whyMissing) {
    /**
     * One device.
     *
     * @param number as {@code open} takes it
     * @param isCpu whether it is the host's own processor, behind an OpenCL driver
     * @param whyInexact what its f32 arithmetic lacks for exact math
     * @param busAddress of an NVIDIA card whose driver tells it
     */
    public record Entry(
            int number,
            DeviceFacts facts,
            String vendor,
            boolean isCpu,
            Optional<String> whyUnusable,
            Optional<String> whyInexact,
            Optional<BusAddress> busAddress) {
        public void requireExact() {
            if (whyInexact.isPresent()) {
                throw new Problem(
                        Problem.Kind.NO_DEVICE,
                        facts.name() + " (" + facts.description() + ") cannot do exact math: " + whyInexact.get());
            }
        }
    }

    /** A place on the PCI bus. */
    public record BusAddress(int domain, int bus, int device) {
        private static final Comparator<BusAddress> ORDER = Comparator.comparing(
                        BusAddress::domain, Integer::compareUnsigned)
                .thenComparingInt(BusAddress::bus)
                .thenComparingInt(BusAddress::device);
    }

    public static GpuListing of(List<Entry> devices) {
        return new GpuListing(List.copyOf(devices), Optional.empty());
    }

    public static GpuListing missing(String why) {
        return new GpuListing(List.of(), Optional.of(why));
    }

    /**
     * The number here of the card that nvidia-smi gives this index. That counts along the bus, while CUDA puts the
     * fastest card first. Where no such card is known, it is the index itself.
     */
    public int numberAlongBus(int index) {
        return devices.stream()
                .filter(entry -> entry.busAddress().isPresent())
                .sorted(Comparator.comparing(entry -> entry.busAddress().orElseThrow(), BusAddress.ORDER))
                .skip(index)
                .findFirst()
                .map(Entry::number)
                .orElse(index);
    }

    /** The device of that number, or a NO_DEVICE problem that says why it cannot be had. */
    public Entry usable(String backend, int number) {
        String name = backend + ":" + number;
        if (whyMissing.isPresent()) {
            throw new Problem(Problem.Kind.NO_DEVICE, name + " is not available: " + whyMissing.get());
        }
        if (number < 0 || number >= devices.size()) {
            List<String> names =
                    devices.stream().map(each -> each.facts().name()).toList();
            throw new Problem(
                    Problem.Kind.NO_DEVICE,
                    "there is no device " + name + "; this machine has " + String.join(", ", names));
        }
        Entry entry = devices.get(number);
        if (entry.whyUnusable().isPresent()) {
            throw new Problem(
                    Problem.Kind.NO_DEVICE,
                    name + " (" + entry.facts().description() + ") cannot be used: "
                            + entry.whyUnusable().get());
        }
        return entry;
    }
}
