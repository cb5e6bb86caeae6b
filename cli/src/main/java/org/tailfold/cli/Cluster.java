package org.tailfold.cli;

import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.function.BiConsumer;
import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.files.Sources;

/** What {@code --spark} needs of a module that may be absent. */
public interface Cluster extends AutoCloseable {
    /** Found by the service loader. */
    interface Provider {
        /**
         * Starts a driver.
         *
         * @param device the executors'
         * @throws IllegalArgumentException if executors cannot use the device
         */
        Cluster connect(String master, Device device, Options options) throws IOException;
    }

    /** Work for an executor, which may be run more than once. */
    interface Task<R extends Serializable> extends Serializable {
        R run(Engine engine);
    }

    /** Its tiles run on the cluster. */
    Engine engine();

    /** As {@link Sources#value}, for a binding that executors may read from its file. */
    Object value(Sources sources, String text);

    /** Passes the results on as they arrive, on this thread. */
    <T extends Task<R>, R extends Serializable> void forEach(List<T> tasks, BiConsumer<T, R> onResult);

    @Override
    void close();
}
