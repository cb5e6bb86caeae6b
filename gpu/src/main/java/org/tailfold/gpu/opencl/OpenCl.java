package org.tailfold.gpu.opencl;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.error.Problem;
import org.tailfold.gpu.driver.Gpu;
import org.tailfold.gpu.driver.GpuLimits;
import org.tailfold.gpu.driver.GpuListing;
import org.tailfold.gpu.driver.ManagedGpu;
import org.tailfold.gpu.driver.NativeFunction;
import org.tailfold.gpu.driver.SignalGuard;

/** Finds and opens OpenCL devices. GPUs are numbered before CPUs, across all drivers. */
public final class OpenCl {
    private static final long ALL_DEVICE_TYPES = 0xFFFFFFFFL;
    private static final int DEVICE_NOT_FOUND = -1;
    private static final int PLATFORM_NOT_FOUND = -1001;
    private static final String HOW_TO_GET = "; install your card's OpenCL driver (on Debian, mesa-opencl-icd,"
            + " intel-opencl-icd or nvidia-opencl-icd; for AMD, also ROCm), or pocl-opencl-icd to use the CPU";

    private OpenCl() {}

    private record Found(List<OpenClDevice> devices, GpuListing listing) {
        /** Once for the process: the loader reads its list of drivers only once too. */
        static final Found ON_THIS_MACHINE = discover();
    }

    /** Never throws. The first call loads every installed OpenCL driver. */
    public static GpuListing list() {
        return Found.ON_THIS_MACHINE.listing();
    }

    /** Throws a NO_DEVICE problem if the device is missing or unfit. */
    public static Gpu open(int number) {
        GpuListing.Entry entry = list().usable("opencl", number);
        OpenClDevice device = Found.ON_THIS_MACHINE.devices().get(number);
        try {
            GpuLimits limits = device.limits();
            return new ManagedGpu(SignalGuard.around(() -> OpenClCard.open(device)), entry.facts(), limits);
        } catch (Problem problem) {
            throw new Problem(
                    Problem.Kind.NO_DEVICE, "opencl:" + number + " cannot be opened: " + problem.getMessage());
        }
    }

    private static Found discover() {
        Optional<String> noLoader = OpenClApi.LIBRARY.whyMissing();
        if (noLoader.isPresent()) {
            return new Found(List.of(), GpuListing.missing(noLoader.get() + HOW_TO_GET));
        }
        try {
            PoclSignals.disarm();
            List<OpenClDevice> devices = SignalGuard.around(OpenCl::devices);
            List<GpuListing.Entry> entries = new ArrayList<>();
            for (OpenClDevice device : devices) {
                entries.add(device.entry(entries.size()));
            }
            return new Found(
                    devices,
                    entries.isEmpty()
                            ? GpuListing.missing("no OpenCL driver offers a device" + HOW_TO_GET)
                            : GpuListing.of(entries));
        } catch (Problem problem) {
            return new Found(List.of(), GpuListing.missing(problem.getMessage() + HOW_TO_GET));
        }
    }

    private static List<OpenClDevice> devices() {
        List<OpenClDevice> devices = new ArrayList<>();
        Problem failure = null;
        for (long platform : handles(OpenClApi.PLATFORMS)) {
            try {
                for (long handle : handles(OpenClApi.DEVICES, platform, ALL_DEVICE_TYPES)) {
                    devices.add(new OpenClDevice(platform, handle));
                }
            } catch (Problem problem) {
                // One broken driver must not hide the others' devices.
                failure = problem;
            }
        }
        if (devices.isEmpty() && failure != null) {
            throw failure;
        }
        devices.sort(Comparator.comparingInt(OpenClDevice::rank));
        return devices;
    }

    private static long[] handles(NativeFunction lister, long... leading) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment counted = arena.allocate(JAVA_INT);
            int status = lister.status(OpenClApi.followedBy(leading, 0, 0, counted.address()));
            if (status == DEVICE_NOT_FOUND || status == PLATFORM_NOT_FOUND) {
                return new long[0];
            }
            OpenClApi.check(lister, status);
            int count = counted.get(JAVA_INT, 0);
            MemorySegment handles = arena.allocate(JAVA_LONG, count);
            if (count > 0) {
                OpenClApi.call(lister, OpenClApi.followedBy(leading, count, handles.address(), 0));
            }
            return handles.toArray(JAVA_LONG);
        }
    }
}
