package org.tailfold.tiles;

import org.tailfold.Device;
import org.tailfold.Engine;
import org.tailfold.Options;
import org.tailfold.TailfoldException;
import org.tailfold.compiler.backend.Crew;
import org.tailfold.compiler.error.Problem;

/** The two ends of a crew that lives in other processes. */
public interface TileInterface {
    /** The class is not public, so that the exported package names no type of the compiler's. */
    static TileInterface get() {
        try {
            var constructor = Class.forName("org.tailfold.EngineTiles").getDeclaredConstructor();
            constructor.setAccessible(true);
            return (TileInterface) constructor.newInstance();
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError(impossible.getMessage(), impossible);
        }
    }

    /** An engine that plans on this machine's CPU, and gives its tiles to the crew. */
    Engine leading(Crew crew, Options options);

    /** Of an engine on the CPU or on one GPU. It is valid until the engine is closed. */
    Crew.Member memberOf(Engine engine);

    /** The card whose index in nvidia-smi is this GPU's number, on the same back end. */
    Device alongBus(Device gpu);

    TailfoldException exceptionFor(Problem problem);
}
