package org.tailfold.cpu.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.codegen.Strip;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;
import org.tailfold.compiler.transform.Butterflies;
import org.tailfold.compiler.transform.Complex;
import org.tailfold.compiler.transform.Finish;
import org.tailfold.compiler.transform.Pass;
import org.tailfold.compiler.transform.Transforms;

/** Each lane takes a transform of its own, in scratch memory, so that a butterfly is plain vector arithmetic. */
final class LaneTransforms {
    /** Elements that are turned between rows and lanes at a time. */
    private static final int CHUNK = 256;

    private static final int PADDING = 8;

    private final Pass pass;
    private final Graph graph;
    private final Code code;
    private final int width;
    private final Expr first;
    private final Expr count;
    private final StructOfArrays elements;

    private LaneTransforms(Pass pass, Code code, int width, Expr task) {
        this.pass = pass;
        this.graph = code.graph();
        this.code = code;
        this.width = width;
        Axis strip = Axis.of(graph, "strip", Math.ceilDiv(pass.lastRow().length(), width));
        code.defineIndices(StrideAnalysis.withLast(Axis.without(pass.rows(), pass.lastRow()), strip), task);
        this.first = code.let("first", strip.index().times(width));
        this.count = code.declare(
                "count",
                new Interval(1, width),
                pass.lastRow().count().minus(first).min(width));
        this.elements = scratch();
    }

    static Transforms.Kernels kernels(Function<Tasks, Kernel> kernels) {
        return new Transforms.Kernels() {
            @Override
            public int radix() {
                return 4;
            }

            @Override
            public int longest(boolean isAcross) {
                return isAcross ? CpuTuning.LONGEST_TRANSFORM_ACROSS : CpuTuning.LONGEST_TRANSFORM;
            }

            @Override
            public Launch launch(Pass pass) {
                int width = pass.isAcross() ? CpuTuning.TRANSFORMS_ACROSS : CpuTuning.F64_LANES;
                long tasks = Axis.points(pass.rows())
                        / pass.lastRow().length()
                        * Math.ceilDiv(pass.lastRow().length(), width);
                Kernel kernel = kernels.apply(new Tasks(
                        pass.graph(),
                        pass.name(),
                        tasks,
                        100.0 * width * pass.length(),
                        (code, task) -> new LaneTransforms(pass, code, width, task).write()));
                return pass.launch(
                        kernel, Schedule.of("transforms in lanes", "Each lane takes a transform, in the cache."));
            }

            @Override
            public Kernel finishing(String name, List<Axis> axes, List<Finish> finishes) {
                Axis last = axes.getLast();
                Graph graph = last.index().graph();
                Axis strip = Axis.of(graph, "strip", Math.ceilDiv(last.length(), CpuTuning.STRIP));
                List<Axis> strips = StrideAnalysis.withLast(Axis.without(axes, last), strip);
                return kernels.apply(new Tasks(
                        graph, name, Axis.points(strips), 20.0 * CpuTuning.STRIP, (code, task) -> {
                            code.defineIndices(strips, task);
                            Expr lanes = graph.integer(CpuTuning.STRIP);
                            Expr lane = graph.index("lane", lanes);
                            Expr position = code.let("first", strip.index().times(lanes))
                                    .plus(lane);
                            finishes.forEach(finish -> finish.replacing(Map.of(last.index(), position))
                                    .writeLanes(code, lane, lanes));
                        }));
            }
        };
    }

    private StructOfArrays scratch() {
        Expr last = slot(graph.integer(pass.length()), graph.integer(0));
        return StructOfArrays.local(
                "element", pass.turns().parts(), last.value().bits());
    }

    /** Strides that are powers of two would share a few sets of the cache. */
    private Expr slot(Expr place, Expr lane) {
        return place.plus(place.over(32))
                .times(pass.isAcross() ? width + PADDING : width)
                .plus(lane);
    }

    private void write() {
        fill(elements, pass.input());
        List<Butterflies.Step> steps = pass.butterflies().steps();
        List<Butterflies.Step> turning = steps.subList(0, steps.size() - 1);
        if (pass.way() != Pass.Way.INVERSE) {
            turn(turning, true);
        }
        middle(steps.getLast().radix());
        if (pass.way() != Pass.Way.FORWARD) {
            turn(turning.reversed(), false);
        }
        if (pass.isAcross()) {
            drainAcross();
        } else {
            drain();
        }
    }

    private Map<Expr, Expr> row(Expr number) {
        return Map.of(pass.lastRow().index(), first.plus(number));
    }

    private void inLanes(Expr lane, Expr lanes, List<Write> writes) {
        Strip.finish(code, lane, lanes, new Stage("", List.of(), null, writes, graph.integer(0)));
    }

    private void fill(StructOfArrays target, Complex value) {
        if (pass.isAcross()) {
            Expr lane = graph.index("lane", count);
            code.loop(
                    "place",
                    pass.element().count(),
                    place -> inLanes(
                            lane,
                            count,
                            target.set(
                                    value.replacing(row(lane))
                                            .at(pass.element(), place)
                                            .parts(),
                                    slot(place, lane))));
            return;
        }
        Expr chunk = graph.integer(Math.min(CHUNK, pass.length()));
        Expr lane = graph.index("lane", chunk);
        StructOfArrays lines = lines();
        code.loop("start", graph.integer(0), pass.element().count(), chunk, 0, start -> {
            code.loop(
                    "row",
                    count,
                    row -> inLanes(
                            lane,
                            chunk,
                            lines.set(
                                    value.replacing(row(row))
                                            .at(pass.element(), start.plus(lane))
                                            .parts(),
                                    inLine(row, lane))));
            code.apart(() -> code.loop("at", chunk, at -> {
                Expr slot = code.let("slot", slot(pass.element().clamped(start.plus(at)), graph.integer(0)));
                code.store(eachRow(row -> target.set(lines.at(inLine(row, at)), slot.plus(row))));
            }));
        });
    }

    /** A chunk of each row. */
    private StructOfArrays lines() {
        return StructOfArrays.local("line", pass.turns().parts(), (long) width * (CHUNK + PADDING));
    }

    private static Expr inLine(Expr row, Expr at) {
        return row.times(CHUNK + PADDING).plus(at);
    }

    private List<Write> eachRow(Function<Expr, List<Write>> writes) {
        return IntStream.range(0, width)
                .mapToObj(graph::integer)
                .flatMap(writes.andThen(List::stream))
                .toList();
    }

    /** Steps of one radix are one loop, which leaves HotSpot less to compile. */
    private void turn(List<Butterflies.Step> steps, boolean isForward) {
        for (int radix : steps.stream().map(Butterflies.Step::radix).distinct().toList()) {
            List<Butterflies.Step> alike =
                    steps.stream().filter(step -> step.radix() == radix).toList();
            int bits = Integer.numberOfTrailingZeros(radix);
            code.loop("step", graph.integer(alike.size()), step -> {
                Expr stride = code.declare(
                        "stride",
                        new Interval(1, pass.length() / radix),
                        graph.integer(alike.getFirst().stride())
                                .apply(isForward ? Op.SHIFT_RIGHT : Op.SHIFT_LEFT, step.times(bits)));
                butterflies(
                        radix,
                        stride,
                        (place, points, _) -> isForward
                                ? Butterflies.forward(points, pass.turnsOf(place, stride))
                                : Butterflies.inverse(points, pass.turnsOf(place, stride)));
            });
        }
    }

    /** The step whose points are neighbours, with any filter between its two ways. */
    private void middle(int radix) {
        Complex filter = pass.filter();
        StructOfArrays own = scratch();
        if (filter != null && filter.uses(pass.lastRow())) {
            fill(own, filter);
        }
        butterflies(radix, graph.integer(1), (place, points, lane) -> {
            List<Complex> spectrum =
                    new ArrayList<>(pass.way() == Pass.Way.INVERSE ? points : Butterflies.forward(points, null));
            for (int at = 0; filter != null && at < radix; at++) {
                Complex factor = filter.uses(pass.lastRow())
                        ? Complex.of(own.at(slot(place.plus(at), lane)))
                        : filter.at(pass.element(), place.plus(at));
                spectrum.set(at, spectrum.get(at).times(factor));
            }
            return pass.way() == Pass.Way.FORWARD ? spectrum : Butterflies.inverse(spectrum, null);
        });
    }

    private interface Butterfly {
        List<Complex> of(Expr place, List<Complex> points, Expr lane);
    }

    private void butterflies(int radix, Expr stride, Butterfly butterfly) {
        code.lanes(
                graph.integer(width),
                lane -> code.loop("butterfly", graph.integer(pass.length() / radix), number -> {
                    Expr place = code.declare(
                            "place", Interval.below(pass.length()), Butterflies.first(number, radix, stride));
                    List<Expr> slots = IntStream.range(0, radix)
                            .mapToObj(at -> slot(place.plus(stride.times(at)), lane))
                            .toList();
                    List<Complex> results = butterfly.of(
                            place,
                            slots.stream()
                                    .map(slot -> Complex.of(elements.at(slot)))
                                    .toList(),
                            lane);
                    code.store(IntStream.range(0, radix)
                            .mapToObj(at -> elements.set(results.get(at).parts(), slots.get(at)))
                            .flatMap(List::stream)
                            .toList());
                }));
    }

    private void drainAcross() {
        Pass.Output output = pass.output();
        Expr lane = graph.index("lane", count);
        code.loop(
                "place",
                pass.element().count(),
                place -> output.with(
                                List.of(Complex.of(elements.at(slot(
                                        Walk.replace(
                                                output.places().getFirst(),
                                                Map.of(output.axis().index(), place)),
                                        lane)))),
                                Map.of(
                                        pass.lastRow().index(),
                                        first.plus(lane),
                                        output.axis().index(),
                                        place))
                        .forEach(finish -> finish.writeLanes(code, lane, count)));
    }

    private void drain() {
        Pass.Output output = pass.output();
        List<StructOfArrays> lines = output.places().stream().map(_ -> lines()).toList();
        Expr lane = graph.index("lane", graph.integer(CHUNK));
        code.loop("start", graph.integer(0), output.axis().count(), graph.integer(CHUNK), 0, start -> {
            Expr lanes = code.declare(
                    "lanes",
                    new Interval(1, CHUNK),
                    output.axis().count().minus(start).min(CHUNK));
            for (int at = 0; at < lines.size(); at++) {
                StructOfArrays line = lines.get(at);
                Expr place = output.places().get(at);
                code.apart(() -> code.loop("at", lanes, own -> {
                    Expr ofRows = Walk.replace(
                            place, Map.of(output.axis().index(), output.axis().clamped(start.plus(own))));
                    code.store(eachRow(row -> line.set(
                            elements.at(slot(Walk.replace(ofRows, row(row.min(count.minus(1)))), row)),
                            inLine(row, own))));
                }));
            }
            code.loop(
                    "row",
                    count,
                    row -> output.with(
                                    lines.stream()
                                            .map(line -> Complex.of(line.at(inLine(row, lane))))
                                            .toList(),
                                    Map.of(
                                            pass.lastRow().index(),
                                            first.plus(row),
                                            output.axis().index(),
                                            start.plus(lane)))
                            .forEach(finish -> finish.writeLanes(code, lane, lanes)));
        });
    }
}
