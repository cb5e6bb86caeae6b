package org.tailfold;

import com.sun.management.OperatingSystemMXBean;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;

/** The memory of the machine, or of the container if that is less. */
final class PhysicalMemory {
    private static final long UNKNOWN = Long.MAX_VALUE;

    private PhysicalMemory() {}

    /** Linux's files are read directly, since loading the management module adds 55 ms to every command. */
    static long bytes() {
        long bytes = onLinux(new File("/"));
        return bytes != UNKNOWN ? bytes : fromManagement();
    }

    private static long fromManagement() {
        return ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize();
    }

    static long onLinux(File root) {
        long least = UNKNOWN;
        for (String line : read(new File(root, "proc/meminfo")).split("\n", -1)) {
            if (line.startsWith("MemTotal:") && line.endsWith(" kB")) {
                long kibibytes = number(line.substring("MemTotal:".length(), line.length() - " kB".length()));
                least = kibibytes == UNKNOWN ? UNKNOWN : kibibytes << 10;
            }
        }
        if (least == UNKNOWN) {
            return UNKNOWN;
        }
        for (String line : read(new File(root, "proc/self/cgroup")).split("\n", -1)) {
            String[] fields = line.split(":", 3);
            if (fields.length == 3 && fields[1].isEmpty()) {
                least = Math.min(least, groupLimit(new File(root, "sys/fs/cgroup"), fields[2], "memory.max"));
            } else if (fields.length == 3 && fields[1].equals("memory")) {
                File mount = new File(root, "sys/fs/cgroup/memory");
                least = Math.min(least, groupLimit(mount, fields[2], "memory.limit_in_bytes"));
            }
        }
        return least;
    }

    /** A control group is bound by its own limit and by those of its ancestors. */
    private static long groupLimit(File mount, String group, String fileName) {
        long least = UNKNOWN;
        for (File path = new File(group); path != null; path = path.getParentFile()) {
            least = Math.min(least, number(read(new File(new File(mount, path.getPath()), fileName))));
        }
        return least;
    }

    private static long number(String text) {
        try {
            return Long.parseLong(text.strip());
        } catch (NumberFormatException noLimit) {
            return UNKNOWN;
        }
    }

    private static String read(File file) {
        try (InputStream in = new FileInputStream(file)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException absent) {
            return "";
        }
    }
}
