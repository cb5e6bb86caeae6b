package org.tailfold.cpu.strategy;

import java.util.List;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.slide.Stretches;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;

/** Windows and running totals: a group is one stretch of outputs, in scalar code. */
record Sliders(CpuStrategies strategies) implements Slides.Strategies {
    private static final int LONGEST_STRETCH = 128;

    @Override
    public List<Launch> launches(Stage stage) {
        return strategies.launches(stage);
    }

    @Override
    public int longestStretch(long points) {
        return LONGEST_STRETCH;
    }

    @Override
    public Launch launch(Stretches stretches) {
        Stage stage = stretches.stage();
        Code code = strategies.code(stage);
        Expr group = stage.graph().variable("group", Type.INT, Interval.below(Axis.points(stretches.threads())));
        code.defineIndices(stretches.inOutputOrder(), group);
        stretches.write(code, 1, Buffer.Role.LOCAL);
        return Launch.of(stage, Strip.kernel(stage, group, code), stretches.strategy());
    }
}
