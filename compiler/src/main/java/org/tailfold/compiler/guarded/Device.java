package org.tailfold.compiler.guarded;

import java.util.List;
import org.tailfold.compiler.plan.CodegenContext;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.stage.Stage;

/** What a guarded method asks of a device's compiler. */
public interface Device {
    CodegenContext context();

    boolean hasLanes();

    /** The most that a method's own arrays should take. */
    long arrayBytes();

    /** The least work, in operations, that repays a method's many launches. */
    double fewestOperations();

    /** By the plain schedules. */
    List<Launch> asWritten(Stage stage);

    /** By any method, for a piece of a stage. */
    List<Launch> balanced(Stage stage);
}
