package org.tailfold.compiler.group;

import java.util.List;
import java.util.function.Function;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.stage.Stage;

/** A way to take a grouped stage's terms into tables, and to end the stage from those. */
public interface HistogramStrategy {
    /** The compiler is for the plain stages that it needs. */
    List<Launch> launches(Function<Stage, List<Launch>> compiler);
}
