package org.tailfold.cpu.strategy;

import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Strategy;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Traffic;

/** Every point by itself, in strips along the contiguous axis. Any stage can run this way, its folds as loops. */
final class EachPoint {
    private static final int WIDEST_STRIP = 1024;
    private static final int NARROWEST_STRIP = 16;
    private static final double OPERATIONS_PER_STRIP = 1 << 20;

    private EachPoint() {}

    static Launch launch(Stage stage, Code code) {
        List<Axis> order = Traffic.inMemoryOrder(stage);
        if (!order.isEmpty() && order.getLast().length() < NARROWEST_STRIP) {
            order = Traffic.withLast(order, Collections.max(order.reversed(), Comparator.comparingLong(Axis::length)));
        }
        long affordable = (long) (OPERATIONS_PER_STRIP / (1 + Walk.cost(stage.roots())));
        int width = Integer.highestOneBit(Math.clamp(affordable, NARROWEST_STRIP, WIDEST_STRIP));
        Strip strip = Strip.begin(code, stage, order, width);
        strip.finish(code, strip.stage());
        String reason = order.isEmpty()
                ? "There is one point."
                : "Threads take strips of " + width + " values of "
                        + order.getLast().name() + ", and vector lanes take neighbouring ones.";
        return Launch.of(stage, Strip.kernel(stage, strip.group(), code), Strategy.of("each point by itself", reason));
    }
}
