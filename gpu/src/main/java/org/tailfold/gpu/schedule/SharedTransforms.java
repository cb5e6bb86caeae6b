package org.tailfold.gpu.schedule;

import static org.tailfold.compiler.schedule.Level.SERIAL;
import static org.tailfold.compiler.schedule.Level.THREADS;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.plan.Tasks;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.transform.Butterflies;
import org.tailfold.compiler.transform.Complex;
import org.tailfold.compiler.transform.Finish;
import org.tailfold.compiler.transform.Pass;
import org.tailfold.compiler.transform.Transforms;

/** A block holds a few transforms in shared memory, and each thread takes a butterfly of each step. */
final class SharedTransforms {
    private static final int RADIX = 8;

    private final Pass pass;
    private final Graph graph;
    private final Code code;
    private final int width;
    private final int threads;
    private final Schedule schedule;
    private final ThreadBinding binding;
    private final Expr first;
    private final StructOfArrays elements;

    private SharedTransforms(Pass pass, GpuTarget target) {
        this.pass = pass;
        this.graph = pass.graph();
        this.code = target.code(graph);
        this.width = Math.min(room(target) / pass.length(), Teams.powerOfTwoFrom((double)
                pass.lastRow().length()));
        this.threads = target.groupSize(Math.max(1, width * pass.length() / RADIX), 0);
        Axis strip = Axis.of(
                graph, pass.lastRow().name(), Math.ceilDiv(pass.lastRow().length(), width));
        this.schedule = Schedule.of("transforms in shared memory", "A block takes " + width + " at a time.")
                .onGrid(StrideAnalysis.withLast(Axis.without(pass.rows(), pass.lastRow()), strip))
                .split(pass.element(), SERIAL.rest(), THREADS.of(threads));
        this.binding = new ThreadBinding(code, schedule);
        this.first = code.let("first", strip.index().times(width));
        this.elements = StructOfArrays.local("element", pass.turns().parts(), (long) width * pass.length());
    }

    /** The complex values that a block holds. A driver may keep a little of the shared memory. */
    private static int room(GpuTarget target) {
        return Integer.highestOneBit(
                (int) Math.min(GpuTuning.LONGEST_TRANSFORM, (target.limits().localBytes() - 1024) / 16));
    }

    static Transforms.Kernels kernels(GpuTarget target, Function<Tasks, Kernel> kernels) {
        return new Transforms.Kernels() {
            @Override
            public int radix() {
                return RADIX;
            }

            @Override
            public int longest(boolean isAcross) {
                return room(target) / (isAcross ? GpuTuning.FEWEST_TRANSFORMS_ACROSS : 1);
            }

            @Override
            public Launch launch(Pass pass) {
                return new SharedTransforms(pass, target).launch();
            }

            @Override
            public Kernel finishing(String name, List<Axis> axes, List<Finish> finishes) {
                return kernels.apply(
                        new Tasks(axes.getLast().index().graph(), name, Axis.points(axes), 20, (code, task) -> {
                            code.defineIndices(axes, task);
                            finishes.forEach(finish -> finish.write(code));
                        }));
            }
        };
    }

    private Launch launch() {
        share(width * pass.length(), number -> {
            Complex value = pass.input()
                    .replacing(Map.of(
                            pass.lastRow().index(), row(number), pass.element().index(), place(number)));
            code.store(elements.set(value.parts(), slot(number)));
        });
        List<Butterflies.Step> steps = pass.butterflies().steps();
        List<Butterflies.Step> turning = steps.subList(0, steps.size() - 1);
        if (pass.way() != Pass.Way.INVERSE) {
            turning.forEach(step -> take(step, (number, points) -> Butterflies.forward(points, turns(step, number))));
        }
        take(steps.getLast(), this::middle);
        if (pass.way() != Pass.Way.FORWARD) {
            turning.reversed()
                    .forEach(step -> take(step, (number, points) -> Butterflies.inverse(points, turns(step, number))));
        }
        code.add(new Statement.Barrier());
        drain();
        return pass.launch(binding.kernel(pass.name()), schedule);
    }

    private List<Complex> middle(Expr number, List<Complex> points) {
        List<Complex> spectrum =
                new ArrayList<>(pass.way() == Pass.Way.INVERSE ? points : Butterflies.forward(points, null));
        Complex filter = pass.filter();
        for (int at = 0; filter != null && at < points.size(); at++) {
            Expr place = pass.element().clamped(place(number).plus(at));
            spectrum.set(
                    at,
                    spectrum.get(at)
                            .times(filter.replacing(Map.of(
                                    pass.lastRow().index(),
                                    row(number),
                                    pass.element().index(),
                                    place))));
        }
        return pass.way() == Pass.Way.FORWARD ? spectrum : Butterflies.inverse(spectrum, null);
    }

    private IntFunction<Complex> turns(Butterflies.Step step, Expr number) {
        return pass.turnsOf(place(number), graph.integer(step.stride()));
    }

    /** A butterfly is given its first element's number, and its points. */
    private void take(Butterflies.Step step, BiFunction<Expr, List<Complex>, List<Complex>> butterfly) {
        code.add(new Statement.Barrier());
        int stride = step.stride() * (pass.isAcross() ? width : 1);
        int all = width * pass.length();
        share(all / step.radix(), own -> {
            Expr number = code.declare(
                    "number",
                    Interval.below(all - (long) stride * (step.radix() - 1)),
                    Butterflies.first(own, step.radix(), graph.integer(stride)));
            List<Expr> slots = code.let(
                    "slot",
                    IntStream.range(0, step.radix())
                            .mapToObj(at -> slot(number.plus((long) at * stride)))
                            .toList());
            List<Complex> results = butterfly.apply(
                    number,
                    slots.stream().map(slot -> Complex.of(elements.at(slot))).toList());
            code.store(IntStream.range(0, step.radix())
                    .mapToObj(at -> elements.set(results.get(at).parts(), slots.get(at)))
                    .flatMap(List::stream)
                    .toList());
        });
    }

    private void drain() {
        Pass.Output output = pass.output();
        Expr length = output.axis().count();
        code.loop("point", binding.thread(), length.times(width), graph.integer(threads), 1, point -> {
            Expr member = code.let(
                    "member",
                    width == 1 ? graph.integer(0) : pass.isAcross() ? point.remainder(width) : point.over(length));
            Expr own = code.let(
                    "own",
                    output.axis().clamped(pass.isAcross() ? point.over(width) : point.minus(member.times(length))));
            code.when(first.plus(member).less(pass.lastRow().count()), () -> {
                Map<Expr, Expr> indices = Map.of(
                        pass.lastRow().index(),
                        pass.lastRow().clamped(first.plus(member)),
                        output.axis().index(),
                        own);
                List<Complex> values = Walk.replace(output.places(), indices).stream()
                        .map(place -> pass.isAcross()
                                ? place.times(width).plus(member)
                                : member.times(pass.length()).plus(place))
                        .map(number -> Complex.of(code.let("value", elements.at(slot(number)))))
                        .toList();
                output.with(values, indices).forEach(finish -> finish.write(code));
            });
        });
    }

    /** Deals so many numbers out to the threads. */
    private void share(int count, Consumer<Expr> body) {
        if (count == threads) {
            body.accept(binding.thread());
        } else if (count < threads) {
            code.when(
                    binding.thread().less(count),
                    () -> body.accept(binding.thread().min(count - 1)));
        } else {
            code.loop(
                    "turn",
                    graph.integer(0),
                    graph.integer(count / threads),
                    graph.integer(1),
                    Math.min(RADIX, count / threads),
                    turn -> body.accept(turn.times(threads).plus(binding.thread())));
        }
    }

    /** Elements are numbered as they lie in global memory. A block that passes the last row repeats it. */
    private Expr row(Expr number) {
        Expr member = pass.isAcross() ? number.remainder(width) : number.over(pass.length());
        return pass.lastRow().clamped(first.plus(member));
    }

    private Expr place(Expr number) {
        return pass.isAcross() ? number.over(width) : number.remainder(pass.length());
    }

    /** Spreads the strides of each step, and of digit-reversed places, over the banks. */
    private static Expr slot(Expr number) {
        return number.xor(number.shiftRight(3).xor(number.shiftRight(7)).and(15));
    }
}
