package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.GRID;
import static org.tailfold.compiler.schedule.Level.REGISTERS;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.List;
import java.util.Optional;
import org.tailfold.compiler.codegen.StageCompiler;
import org.tailfold.compiler.codegen.Target;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.codegen.WeightedDifferences;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.group.Groups;
import org.tailfold.compiler.group.HistogramStrategy;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.order.Sorting;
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
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.transform.Transforms;
import org.tailfold.gpu.driver.GpuLimits;

/** Chooses a card's schedules from a stage's shape, its strides and the card's limits. */
public final class GpuCompiler extends StageCompiler {
    private final GpuTarget target;

    public GpuCompiler(GpuLimits limits, CodegenContext context) {
        this.target = new GpuTarget(limits, context);
    }

    @Override
    protected Target target() {
        return target;
    }

    @Override
    protected long stateBytes() {
        return target.context().scratchBytes();
    }

    @Override
    protected Balancing balancing() {
        return GpuTuning.BALANCING;
    }

    @Override
    protected Schedule chooseMap(Stage stage) {
        return Transposes.choose(stage, target)
                .or(() -> Stencils.choose(stage, target))
                .orElseGet(() -> eachPoint(stage));
    }

    private Schedule eachPoint(Stage stage) {
        int size = target.groupSize(GpuTuning.GROUP_SIZE, 0);
        boolean isCheap =
                Walk.cost(stage.roots()) <= GpuTuning.CHEAP_POINT && stage.points() >= target.residentThreads();
        int each = isCheap ? GpuTuning.CHEAP_POINTS_EACH : 1;
        List<Axis> order = StrideAnalysis.inMemoryOrder(stage);
        // A long last axis is cut by itself, which spares each point a division.
        int outer = !order.isEmpty() && order.getLast().length() >= 8L * size * each ? order.size() - 1 : 0;
        return Schedule.of(
                        "each point by itself",
                        "Neighbouring threads take neighbouring points, so that their loads combine.")
                .onGrid(order.subList(0, outer))
                .split(order.subList(outer, order.size()), GRID.rest(), REGISTERS.of(each), THREADS.of(size));
    }

    /** Overlapping windows go in packs, so the last few of an axis are a stage of their own. */
    @Override
    protected List<Launch> reduce(Stage stage) {
        Stencils.Choice stencil = Stencils.chooseUnrolled(stage, target).orElse(null);
        if (stencil != null) {
            return lowered(stencil.stage(), stencil.schedule());
        }
        for (int at = 0; at < stage.axes().size(); at++) {
            long length = stage.axes().get(at).length();
            long inPacks = length - length % GpuTuning.OVERLAPPING_WIDTH;
            if (inPacks < length
                    && length > target.residentThreads()
                    && StrideAnalysis.overlaps(stage, stage.axes().get(at))) {
                return inTurn(
                        List.of(stage.restricted(at, 0, inPacks), stage.restricted(at, inPacks, length - inPacks)));
            }
        }
        return super.reduce(stage);
    }

    @Override
    protected Schedule chooseSteps(Stepping node) {
        return SeriesInThreads.choose(node, target);
    }

    @Override
    protected Choice chooseReduce(Stage stage) {
        Teams teams = new Teams(stage, target);
        return teams.wholeGrid().or(() -> AllPairs.choose(stage, target)).orElseGet(teams::choose);
    }

    @Override
    protected Optional<Choice> chooseTile(Contraction contraction) {
        return TensorTiles.choose(contraction, target).or(() -> new RegisterTiles(contraction, target).choose());
    }

    @Override
    protected Optional<List<Stage>> simplify(Contraction contraction) {
        return TensorTiles.suits(contraction, target)
                ? TensorTiles.prepare(contraction, target)
                : super.simplify(contraction);
    }

    @Override
    protected HistogramStrategy chooseTables(Groups groups) {
        return AtomicTables.of(groups, target)
                .orElseGet(() -> groups.bins() <= GpuTuning.MOST_PRIVATE_BINS
                        ? PrivateTables.of(groups, target, this::kernel)
                        : BlockTables.of(groups, target));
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
        return SharedTransforms.kernels(target, this::kernel);
    }

    @Override
    public double fewestOperations() {
        return GpuTuning.FEWEST_GUARDED_OPERATIONS;
    }

    @Override
    protected List<Launch> sort(Sorting sorting) {
        return BlockSort.launch(sorting, target)
                .map(List::of)
                .orElseGet(() -> RadixTiles.launches(sorting, target, this::launches));
    }

    /** A thread for each task. */
    public Kernel kernel(Tasks tasks) {
        Graph graph = tasks.graph();
        int size = target.groupSize(GpuTuning.GROUP_SIZE, 0);
        Axis all = Axis.of(graph, "task", tasks.count());
        Code code = target.code(graph);
        ThreadBinding binding = new ThreadBinding(code, Schedule.of("tasks").split(all, GRID.rest(), THREADS.of(size)));
        Expr task = binding.group().times(size).plus(binding.thread());
        code.when(task.less(all.count()), () -> tasks.body().accept(code, task));
        return binding.kernel(tasks.name());
    }

    @Override
    protected Optional<List<Stage>> withoutDifferences(Contraction contraction) {
        return TensorTiles.suits(contraction, target) && TensorTiles.isLarge(contraction, target)
                ? WeightedDifferences.of(contraction, target.context().storageBytes())
                : Optional.empty();
    }
}
