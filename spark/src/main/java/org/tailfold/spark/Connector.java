package org.tailfold.spark;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkBuildInfo;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.util.Utils;
import org.tailfold.Device;
import org.tailfold.Options;
import org.tailfold.cli.Cluster;

/** Starts Spark for {@code --spark}. Only the command uses it. */
public final class Connector implements Cluster.Provider {
    /** Spark itself would try a standalone master for a minute, and then start with nothing to run on. */
    private static final long CONNECT_SECONDS = 30;

    private static final Pattern ON_LOOPBACK =
            Pattern.compile("local(\\[.*)?|spark://(localhost|127(\\.\\d+){3}):\\d+");

    /** For the service loader. */
    public Connector() {}

    @Override
    public Cluster connect(String master, Device device, Options options) throws IOException {
        System.getProperties().putIfAbsent("log4j2.configurationFile", "org/tailfold/spark/log4j2.properties");
        SparkVersion.requireSupported(SparkBuildInfo.spark_version());
        SparkConf settings = settings(master, device);
        // Refuses a wrong device before the wait.
        EngineRecipe.of(settings, options);
        SparkContext context = start(settings, master.startsWith("spark://") ? CONNECT_SECONDS : Long.MAX_VALUE);
        return new CommandCluster(context, new SparkEngine(context, options));
    }

    /** The user's come from system properties, and from the spark-defaults.conf of an installation. */
    private static SparkConf settings(String master, Device device) {
        SparkConf settings = new SparkConf();
        Utils.loadDefaultSparkProperties(settings, null);
        settings.setMaster(master)
                .setIfMissing("spark.app.name", "tailfold")
                .setIfMissing("spark.ui.enabled", "false")
                // Java encodes file names by the locale, and a worker that runs as a service has none.
                .setIfMissing("spark.executorEnv.LC_ALL", "C.UTF-8")
                .setIfMissing("spark.driver.maxResultSize", "0");
        if (!device.equals(Device.auto())) {
            settings.set(EngineRecipe.DEVICE_KEY, device.toString());
        }
        if (ON_LOOPBACK.matcher(master).matches()) {
            settings.setIfMissing("spark.driver.host", "127.0.0.1")
                    .setIfMissing("spark.driver.bindAddress", "127.0.0.1");
        }
        String jars = System.getProperty("tailfold.spark.jars");
        if (jars != null && !master.matches("local(\\[.*)?")) {
            Stream<String> own = Arrays.stream(jars.split(File.pathSeparator))
                    .map(jar -> Path.of(jar).toUri().toString());
            settings.setJars(Stream.concat(own, Stream.of(settings.get("spark.jars", "")))
                    .filter(jar -> !jar.isEmpty())
                    .toArray(String[]::new));
        }
        return settings;
    }

    private static SparkContext start(SparkConf settings, long seconds) throws IOException {
        FutureTask<SparkContext> starting = new FutureTask<>(() -> new SparkContext(settings));
        Thread.ofPlatform().daemon().name("tailfold-spark-start").start(starting);
        try {
            return starting.get(seconds, TimeUnit.SECONDS);
        } catch (TimeoutException silence) {
            throw new IOException("no master answered within " + seconds + " s", silence);
        } catch (ExecutionException failure) {
            throw new IOException(
                    String.valueOf(Objects.requireNonNull(failure.getCause()).getMessage())
                            .lines()
                            .findFirst()
                            .orElse(""),
                    failure);
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
            throw new CancellationException();
        }
    }
}
