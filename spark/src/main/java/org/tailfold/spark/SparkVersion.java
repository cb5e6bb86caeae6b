package org.tailfold.spark;

import java.lang.module.ModuleDescriptor.Version;

/** Spark supports Java 25 from 4.2 on. Before that, its Hadoop client calls a method that Java now refuses. */
final class SparkVersion {
    /** Before its previews, too. */
    private static final Version OLDEST = Version.parse("4.2.0-0");

    private SparkVersion() {}

    static void requireSupported(String version) {
        if (Version.parse(version).compareTo(OLDEST) < 0) {
            throw new IllegalArgumentException(
                    "Spark " + version + " cannot run on Java 25, which Tailfold needs; use Spark 4.2 or later");
        }
    }
}
