package org.tailfold.compiler.recur;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.recur.Precision.Wide;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StateSpace;
import org.tailfold.compiler.stage.Stepping;

/**
 * Plans a linear recurrence as a scan. Its first and last few steps go in order, and the rest are cut into equal chunks.
 * One pass finds each chunk's affine map, a {@link MapScan} finds each chunk's start from those, and a second pass
 * takes each chunk from its start. A chunk must then end where the next one started, or {@link InOrder} does it again.
 */
public final class LinearScan {
    /** What a back end adds. */
    public interface Kernels {
        /** The steps in a chunk of so many series of this length, or 0 if they are better taken in order. */
        int chunkLength(long series, long steps);

        /** What the number of chunks must be a multiple of. */
        int chunksTogether();

        /** For a recurrence of f64s. */
        Precision widest();

        /** The most steps that one launch may take in order. */
        long longestInOrder();

        Launch launch(Chunks chunks);

        Kernel kernel(Tasks tasks);
    }

    /** Past these steps, no read of an earlier value misses, and loads are aligned as at the start. */
    static final int HEAD = 32;

    /** Where the coefficients vary, each chunk carries a whole matrix. */
    private static final int HIGHEST_VARYING_ORDER = 4;

    private final Graph graph;
    private final StateSpace space;
    private final int order;
    private final int length;
    private final Axis chunk;
    private final Expr position;
    private final AffineStep step;
    private final Precision precision;

    private LinearScan(StateSpace space, int length, long chunks, Precision precision) {
        this.graph = space.end().graph();
        this.space = space;
        this.order = space.state().size();
        this.length = length;
        this.chunk = Axis.of(graph, "chunk", chunks);
        this.position = graph.variable("position", Type.INT, Interval.below(chunks * length));
        this.step = new AffineStep(space.state(), inChunks(space.usualNext()), precision);
        this.precision = precision;
    }

    /** Empty where the recurrence is better taken in order, or must be. The compiler takes stages of plain folds. */
    public static Optional<List<Launch>> launches(
            Stepping node, Kernels kernels, Function<Stage, List<Launch>> compiler, long storageBytes) {
        return StateSpace.ofLinear(node)
                .flatMap(space -> of(space, kernels, storageBytes))
                .map(scan -> scan.launches(kernels, compiler));
    }

    private static Optional<LinearScan> of(StateSpace space, Kernels kernels, long storageBytes) {
        Type type = space.state().getFirst().type();
        int length =
                kernels.chunkLength(Axis.points(space.across()), space.steps().length());
        if (length == 0) {
            return Optional.empty();
        }
        Precision precision = type == Type.F64 ? kernels.widest() : Precision.F64;
        int together = kernels.chunksTogether();
        long steps = space.steps().length() - HEAD;
        for (; steps / length >= together; length *= 2) {
            LinearScan scan = new LinearScan(space, length, steps / length / together * together, precision);
            if (scan.bytes() <= (double) storageBytes) {
                return Optional.of(scan).filter(_ -> scan.order <= HIGHEST_VARYING_ORDER || !scan.varies());
            }
        }
        return Optional.empty();
    }

    /** At most. */
    private double bytes() {
        int words = precision.parts() * order * (order + 2)
                + new Accumulation(space.end().folds()).stateSlots().size();
        return (double) Axis.points(space.across()) * (double) chunk.length() * words * Double.BYTES;
    }

    private boolean varies() {
        return precision.packed(step.free(precision.unpacked(fresh()))).stream()
                .anyMatch(part -> part.uses(position.asVariable()));
    }

    private List<Launch> launches(Kernels kernels, Function<Stage, List<Launch>> compiler) {
        Launches launches = new Launches(space.end(), kernels);
        InOrder inOrder = new InOrder(space, chunk.length(), length, launches);
        inOrder.head();
        StateTable starts = new MapScan(launches, step, inOrder.state(), inOrder.tolerance(), inOrder.distrustAll())
                .starts(varies() ? varyingMaps(launches, inOrder) : constantMaps(launches, inOrder));
        launches.add(fromStarts(starts, inOrder));
        inOrder.repair(starts, kernels.longestInOrder());
        Stage ending = inOrder.ending();
        if (!ending.writes().isEmpty() || !ending.fault().isConstant(0)) {
            launches.all().addAll(compiler.apply(ending));
        }
        return launches.all();
    }

    /** All chunks have the same matrix, so each needs only its response from rest. */
    private MapScan.Maps constantMaps(Launches launches, InOrder inOrder) {
        Axis column = Axis.of(graph, "column", order);
        StateTable matrix = launches.table("matrix", order, step);
        launches.add("a chunk's matrix", List.of(column), length * Walk.cost(step.next()), code -> {
            List<Expr> state = Launches.declare(code, precision.packed(step.unit(column.index())));
            code.loop(
                    "step",
                    graph.argument("steps", length),
                    _ -> code.assign(state, precision.packed(step.free(precision.unpacked(state)))));
            code.store(matrix.set(column.index(), precision.unpacked(state)));
        });
        StateTable responses = launches.table("response", chunk.length(), step);
        launches.add(mapPass(order, responses, inOrder));
        return new MapScan.Maps(
                chunk.length(),
                span -> Stream.concat(
                                IntStream.range(0, order).mapToObj(at -> matrix.at(graph.integer(at))),
                                Stream.of(responses.at(span)))
                        .toList());
    }

    private MapScan.Maps varyingMaps(Launches launches, InOrder inOrder) {
        StateTable maps = launches.table("map", chunk.length() * (order + 1), step);
        launches.add(mapPass(0, maps, inOrder));
        return MapScan.Maps.in(maps, chunk.length(), order);
    }

    /** Stores the columns of each chunk's map, from one on. The last column is the response from rest. */
    private Chunks mapPass(int firstColumn, StateTable table, InOrder inOrder) {
        List<Expr> carried = new ArrayList<>();
        List<Wide> start = new ArrayList<>();
        List<Wide> next = new ArrayList<>();
        for (int column = firstColumn; column <= order; column++) {
            List<Wide> state = precision.unpacked(fresh());
            carried.addAll(precision.packed(state));
            start.addAll(step.unit(graph.integer(column)));
            next.addAll(column == order ? step.forced(state) : step.free(state));
        }
        return new Chunks(
                Schedule.of(
                        "maps of chunks along " + space.steps().name(),
                        "The recurrence is linear, so each chunk's steps compose into one affine map."),
                space.across(),
                chunk,
                length,
                position,
                carried,
                precision.packed(start),
                precision.packed(next),
                new Stage(space.end().name(), List.of(), null, List.of(), graph.integer(0)),
                (code, number, last) -> {
                    code.store(table.set(number.times(order + 1L - firstColumn), precision.unpacked(last)));
                    inOrder.presumeSound(code, number);
                });
    }

    /**
     * How the second pass takes a chunk's steps.
     *
     * @param before the recurrence's state, given what is carried
     * @param after the same after a step
     * @param isSound given the chunk's number, and its last values of what is carried
     */
    private record Retrace(
            List<Expr> carried,
            List<Expr> start,
            List<Expr> next,
            List<Expr> before,
            List<Expr> after,
            BiFunction<Expr, List<Expr>, Expr> isSound) {}

    private Retrace ofReals(StateTable starts, InOrder inOrder) {
        List<Expr> parts = fresh();
        List<Wide> state = precision.unpacked(parts);
        List<Wide> after = step.forced(state);
        List<Expr> values = inOrder.rounded(after);
        // This stays 0 while the values stay finite in their own type.
        Expr watch = graph.variable("watch", values.getFirst().type(), Interval.ANY);
        Expr watched = IntStream.range(0, order)
                .filter(at -> !space.state().contains(step.next().get(at)))
                .mapToObj(values::get)
                .reduce(watch, (sum, value) -> value.fma(value.constant(0), sum));
        return new Retrace(
                joined(parts, List.of(watch)),
                joined(precision.packed(starts.at(chunk.index())), List.of(watch.constant(0))),
                joined(precision.packed(after), List.of(watched)),
                inOrder.rounded(state),
                values,
                (number, last) -> isSound(
                        starts, number, precision.unpacked(last.subList(0, parts.size())), last.getLast(), inOrder));
    }

    /** The scan only guesses at integers, in reals. Their steps are as written, and must meet the next guess exactly. */
    private Retrace ofIntegers(StateTable starts, InOrder inOrder) {
        List<Expr> next = inChunks(space.next());
        return new Retrace(
                space.state(),
                inOrder.rounded(starts.at(chunk.index())),
                next,
                space.state(),
                next,
                (number, last) -> inOrder.meets(last, starts.at(number.plus(1))));
    }

    private Chunks fromStarts(StateTable starts, InOrder inOrder) {
        Retrace steps =
                space.state().getFirst().type().isReal() ? ofReals(starts, inOrder) : ofIntegers(starts, inOrder);
        Map<Expr, Expr> before = Walk.zip(space.state(), steps.before);
        Map<Expr, Expr> inStep = Walk.zip(inChunks(space.next()), steps.after);
        inStep.putAll(before);
        inStep.keySet().removeIf(node -> !step.depends(node));
        Stage each = space.each().withRoots(inChunks(space.each().roots()));
        // A wrong start must raise no error, so a chunk that meets one is left to the steps in order.
        Expr fault = step.depends(each.fault()) ? each.fault() : graph.integer(0);
        List<Expr> failed = fault.isConstant(0)
                ? List.of()
                : List.of(graph.variable("failed", Type.INT, fault.range().union(Interval.of(0))));
        List<Expr> failedAfter = failed.stream()
                .map(code -> code.max(Walk.replace(fault, Walk.zip(space.state(), steps.after))))
                .toList();
        Totals totals = inOrder.totals();
        List<Expr> total = totals.fresh();
        int own = steps.carried.size();
        return new Chunks(
                Schedule.of(
                        "scan along " + space.steps().name(),
                        "A scan of the maps gave each chunk its start. A chunk that does not end where the next one starts is done again in order."),
                space.across(),
                chunk,
                length,
                position,
                joined(steps.carried, failed, total),
                joined(steps.start, Collections.nCopies(failed.size(), graph.integer(0)), totals.empty()),
                joined(steps.next, failedAfter, Walk.replace(inChunks(totals.after(total)), inStep)),
                new Stage(
                                each.name(),
                                List.of(),
                                null,
                                each.writes(),
                                failed.isEmpty() ? each.fault() : graph.integer(0))
                        .replacing(before),
                (code, number, last) -> {
                    Expr isSound = steps.isSound.apply(number, last.subList(0, own));
                    inOrder.judge(
                            code,
                            number,
                            failed.isEmpty()
                                    ? isSound
                                    : isSound.and(last.get(own).equalTo(0)));
                    code.store(totals.set(number.plus(1), last.subList(own + failed.size(), last.size())));
                });
    }

    /** Infinities are left to the steps as written, and so is a NaN unless nothing else can follow it. */
    private Expr isSound(StateTable starts, Expr number, List<Wide> reached, Expr watch, InOrder inOrder) {
        List<Wide> following = starts.at(number.plus(1));
        Expr staysNan = Stream.concat(starts.at(number).stream(), following.stream())
                .map(value -> value.high().isNan())
                .reduce(graph.bool(step.keepsNans()), Expr::and);
        return watch.equalTo(0).and(inOrder.agree(reached, following)).or(staysNan);
    }

    private List<Expr> inChunks(List<Expr> values) {
        return Walk.replace(values, Map.of(space.steps().index(), position.plus(HEAD)));
    }

    /** Variables for the parts of a state. */
    private List<Expr> fresh() {
        return Stream.generate(() -> graph.variable("state", Type.F64, Interval.ANY))
                .limit((long) order * precision.parts())
                .toList();
    }

    @SafeVarargs
    private static <T> List<T> joined(List<T>... lists) {
        List<T> all = new ArrayList<>();
        for (List<T> list : lists) {
            all.addAll(list);
        }
        return all;
    }
}
