package org.tailfold.cpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.SERIAL;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.codegen.StageCompiler;
import org.tailfold.compiler.codegen.Target;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.codegen.Vectorizable;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.HistogramStrategy;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.order.Descents;
import org.tailfold.compiler.order.Sorting;
import org.tailfold.compiler.order.WaveletMatrix;
import org.tailfold.compiler.plan.CodegenContext;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.recur.LinearScan;
import org.tailfold.compiler.schedule.Choice;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.slide.Slides;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Balancing;
import org.tailfold.compiler.stage.Contraction;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Stepping;
import org.tailfold.compiler.transform.Transforms;

/** Chooses the CPU's schedules from a stage's shape and strides. */
public final class CpuCompiler extends StageCompiler {
    private final Target target;

    private record CpuTarget(CodegenContext context) implements Target {
        @Override
        public Expr expanded(Expr node) {
            return Vectorizable.expanded(node, context.math());
        }

        @Override
        public boolean hasLanes() {
            return true;
        }

        @Override
        public boolean hasWarps() {
            return false;
        }
    }

    public CpuCompiler(CodegenContext context) {
        this.target = new CpuTarget(context);
    }

    @Override
    protected Target target() {
        return target;
    }

    @Override
    protected long stateBytes() {
        return target.context().storageBytes();
    }

    @Override
    protected Balancing balancing() {
        return CpuTuning.BALANCING;
    }

    @Override
    protected long mostWrittenOut() {
        return CpuTuning.MOST_POINTS_IN_A_LANE;
    }

    @Override
    protected Schedule chooseMap(Stage stage) {
        return Maps.choose(stage);
    }

    @Override
    protected Schedule chooseSteps(Stepping node) {
        return SeriesInLanes.choose(node);
    }

    @Override
    protected Choice chooseReduce(Stage stage) {
        return Gathers.choose(stage).orElseGet(() -> LaneSchedules.choose(stage));
    }

    @Override
    protected Optional<Choice> chooseTile(Contraction contraction) {
        return RegisterTiles.choose(contraction);
    }

    @Override
    protected HistogramStrategy chooseTables(Groups groups) {
        return new StripTables(groups, this::kernel);
    }

    @Override
    protected Slides.Kernels windowKernels() {
        return new WindowKernels(target);
    }

    @Override
    protected LinearScan.Kernels scanKernels() {
        return new ScanKernels(target, this::kernel);
    }

    @Override
    protected Transforms.Kernels transformKernels() {
        return LaneTransforms.kernels(this::kernel);
    }

    @Override
    public double fewestOperations() {
        return CpuTuning.FEWEST_GUARDED_OPERATIONS;
    }

    @Override
    protected List<Launch> sort(Sorting sorting) {
        return LaneSort.suits(sorting)
                ? List.of(LaneSort.launch(sorting, this::kernel))
                : new RadixSorts(this::kernel).launches(sorting, this::launches);
    }

    @Override
    public List<Launch> launches(WaveletMatrix matrix, Expr inverse) {
        return List.of(WaveletRows.launch(matrix, inverse, this::kernel));
    }

    @Override
    public List<Launch> launches(Descents descents) {
        return List.of(DescentStrips.launch(descents, this::kernel));
    }

    /** Groups take runs of tasks, one after another. */
    public Kernel kernel(Tasks tasks) {
        Graph graph = tasks.graph();
        long each = Math.clamp((long) (CpuTuning.OPERATIONS_PER_TASK_GROUP / tasks.operationsEach()), 1, 1 << 12);
        Axis all = Axis.of(graph, "task", tasks.count());
        Code code = target.code(graph);
        ThreadBinding binding = new ThreadBinding(code, Schedule.of("tasks").split(all, GRID.rest(), SERIAL.of(each)));
        Expr size = graph.argument("tasks_each", each);
        Expr first = code.let("first", binding.group().times(size));
        code.loop(
                "task", all.count().minus(first).min(size), task -> tasks.body().accept(code, first.plus(task)));
        return binding.kernel(tasks.name());
    }
}
