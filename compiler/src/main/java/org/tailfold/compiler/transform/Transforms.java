package org.tailfold.compiler.transform;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.guarded.Costs;
import org.tailfold.compiler.guarded.Pipeline;
import org.tailfold.compiler.guarded.Sums;
import org.tailfold.compiler.loop.Kernel;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * Transforms in f64, of any power of two. One that is too long for a kernel is a matrix: a pass transforms its columns and
 * turns them, and its rows are then shorter transforms.
 */
public final class Transforms {
    /** A device's kernels. */
    public interface Kernels {
        int radix();

        /** The longest transform of one pass, along memory and across it. */
        int longest(boolean isAcross);

        Launch launch(Pass pass);

        /** Finishes at each point of some axes, whose positions grow along the last. */
        Kernel finishing(String name, List<Axis> axes, List<Finish> finishes);
    }

    /** What becomes of a result's element, given its position. */
    interface Sink {
        List<Finish> at(Expr position, Complex value);
    }

    /** An array of complex values, with a row for each point of some axes. */
    record Rows(List<Axis> rows, StructOfArrays parts) {
        Complex at(Expr position) {
            return Complex.of(parts.at(subscripts(position)));
        }

        /** Only below the array's length. */
        List<Finish> set(Expr position, Complex value) {
            Expr length = position.graph()
                    .argument(
                            "length",
                            parts.buffers().getFirst().layout().shape().getLast());
            return List.of(new Finish(position, length, parts.set(value.parts(), subscripts(position)), null));
        }

        private Expr[] subscripts(Expr position) {
            return Stream.concat(Axis.indices(rows).stream(), Stream.of(position))
                    .toArray(Expr[]::new);
        }
    }

    private static final int ENOUGH_NEIGHBOURS = 8;

    private final Pipeline pipeline;
    private final Kernels kernels;
    private final Graph graph;
    private final Map<Integer, Rows> turns = new HashMap<>();
    private final Map<Long, Rows> twists = new HashMap<>();

    Transforms(Pipeline pipeline, Kernels kernels, Graph graph) {
        this.pipeline = pipeline;
        this.kernels = kernels;
        this.graph = graph;
    }

    /** Tests lower it. */
    static int longest(Kernels kernels, boolean isAcross) {
        return Math.min(kernels.longest(isAcross), Integer.getInteger("tailfold.transform.longest", Integer.MAX_VALUE));
    }

    /** The columns' length in the first pass, or 1 if a single pass does it all. */
    private static int columnLength(Kernels kernels, long length) {
        return Math.clamp(length / longest(kernels, false), 1, longest(kernels, true));
    }

    static int passes(Kernels kernels, long length) {
        int columns = columnLength(kernels, length);
        return columns == 1 ? 1 : 1 + passes(kernels, length / columns);
    }

    /** Of one transform, in f32 operations. On a card and a CPU alike, a further pass takes as long as 16 levels of butterflies. */
    static double cost(Kernels kernels, Costs costs, long length) {
        double level = Math.max(12, 3.5 * costs.wide());
        return (double) length
                * (level * Long.numberOfTrailingZeros(length) + 40 + 200 * (passes(kernels, length) - 1));
    }

    /**
     * A transform's error, in two senses: each frequency's as a share of the signal's summed magnitudes, and the norm of all as
     * a share of the spectrum's. A step of radix 8 has three additions, a turn by an eighth and one by a table: 9 roundings.
     */
    static double error(long length) {
        return (3.0 * Long.numberOfTrailingZeros(length) + 2) * Sums.ROUNDOFF;
    }

    Rows rows(String name, List<Axis> rows, long length) {
        List<Long> shape = new ArrayList<>(Axis.shape(rows));
        shape.add(length);
        return new Rows(
                rows,
                StructOfArrays.of(
                        pipeline.named(name),
                        Buffer.Role.TEMPORARY,
                        Complex.fresh(graph).parts(),
                        shape));
    }

    /** An element's position has a digit on each of some axes. */
    Rows stored(String name, List<Axis> rows, List<Axis> digits, Complex value) {
        Rows array = rows(name, rows, Axis.points(digits));
        List<Write> writes = array.set(number(digits), value).getFirst().writes();
        List<Axis> axes = Stream.concat(rows.stream(), digits.stream()).toList();
        pipeline.add(new Stage(pipeline.named(name), axes, null, writes, graph.integer(0)));
        return array;
    }

    /** Where a frequency lies in a single pass. */
    Expr place(long length, Expr frequency) {
        return butterflies(length).place(frequency);
    }

    /** The spectrum of a signal along an axis, in the order that {@link #filter} needs. */
    Rows spectrum(List<Axis> rows, Axis element, Complex signal) {
        return spectrum(rows, element, signal, false);
    }

    private Rows spectrum(List<Axis> rows, Axis element, Complex signal, boolean sorts) {
        Rows spectrum = rows("spectrum", rows, element.length());
        transform(rows, element, signal, null, spectrum::set, new Room(spectrum, graph.integer(0), sorts));
        return spectrum;
    }

    /** One in the order of its frequencies. Each pass sorts its own digit of them, and a transposition reverses the digits. */
    Rows sortedSpectrum(List<Axis> rows, Axis element, Complex signal) {
        Rows spectrum = spectrum(rows, element, signal, true);
        List<Axis> digits = new ArrayList<>();
        for (long rest = element.length(); rest > 1; rest /= digits.getLast().length()) {
            digits.add(fixed("digit", passes(kernels, rest) == 1 ? rest : columnLength(kernels, rest)));
        }
        if (digits.size() == 1) {
            return spectrum;
        }
        return stored("sorted", rows, digits.reversed(), spectrum.at(number(digits)));
    }

    private Expr number(List<Axis> digits) {
        return digits.stream()
                .reduce(
                        graph.integer(0),
                        (number, digit) -> number.times(digit.count()).plus(digit.index()),
                        Expr::plus);
    }

    /** A spectrum in a single pass, whose output reads the places that it needs. */
    void spectrum(List<Axis> rows, Axis element, Complex signal, Pass.Output output) {
        add(rows, element, false, signal, Pass.Way.FORWARD, null, output);
    }

    /** The inverse transform, without its division by the length, of a signal's spectrum times a filter. */
    void filter(List<Axis> rows, Axis element, Complex signal, Complex filter, Sink sink) {
        transform(
                rows,
                element,
                signal,
                filter,
                sink,
                new Room(rows("work", rows, element.length()), graph.integer(0), false));
    }

    /** Where a transform keeps its elements between passes, and whether each pass leaves them sorted. */
    private record Room(Rows array, Expr first, boolean isSorted) {
        Complex at(Expr position) {
            return array.at(first.plus(position));
        }

        List<Finish> set(Expr position, Complex value) {
            return array.set(first.plus(position), value);
        }
    }

    private void transform(
            List<Axis> rows, Axis element, Complex signal, @Nullable Complex filter, Sink sink, Room room) {
        int length = columnLength(kernels, element.length());
        if (length == 1) {
            add(
                    rows,
                    element,
                    false,
                    signal,
                    filter == null ? Pass.Way.FORWARD : Pass.Way.BOTH,
                    filter,
                    each(element, element.index(), sink, room));
            return;
        }
        Axis row = fixed("row", length);
        Axis column = fixed("column", element.length() / length);
        Expr position = row.index().times(column.count()).plus(column.index());
        Expr frequency = room.isSorted ? row.index() : butterflies(length).frequency(row.index());
        // The table's rows are in the order of their frequencies.
        Complex twist = twists.computeIfAbsent(element.length(), _ -> twists(row, column))
                .at(frequency.times(column.count()).plus(column.index()));
        List<Axis> across = StrideAnalysis.withLast(rows, column);
        Sink twisted = (at, value) -> room.set(at, value.times(twist));
        add(
                across,
                row,
                true,
                signal.at(element, position),
                Pass.Way.FORWARD,
                null,
                each(row, position, twisted, room));
        Expr start = row.index().times(column.count());
        Sink ofRows = filter == null ? sink : room::set;
        transform(
                StrideAnalysis.withLast(rows, row),
                column,
                room.at(position),
                filter == null ? null : filter.at(element, position),
                (at, value) -> ofRows.at(start.plus(at), value),
                new Room(room.array, room.first.plus(start), room.isSorted));
        if (filter != null) {
            add(
                    across,
                    row,
                    true,
                    room.at(position).times(twist.conjugate()),
                    Pass.Way.INVERSE,
                    null,
                    each(row, position, sink, room));
        }
    }

    private Rows twists(Axis row, Axis column) {
        long length = row.length() * column.length();
        return stored(
                "twists",
                List.of(),
                List.of(row, column),
                UnitRoots.of(row.index().times(column.index()), length));
    }

    private Pass.Output each(Axis element, Expr position, Sink sink, Room room) {
        Complex value = Complex.fresh(graph);
        Expr place = room.isSorted ? place(element.length(), element.index()) : element.index();
        return new Pass.Output(element, List.of(place), List.of(value), sink.at(position, value));
    }

    private void add(
            List<Axis> rows,
            Axis element,
            boolean isAcross,
            Complex input,
            Pass.Way way,
            @Nullable Complex filter,
            Pass.Output output) {
        Butterflies butterflies = butterflies(element.length());
        Rows table = turns.computeIfAbsent(
                butterflies.length(),
                _ -> stored("turns", List.of(), List.of(element), butterflies.turn(element.index())));
        // Neighbours that share the filter load it once.
        Axis last = isAcross
                ? rows.getLast()
                : rows.stream()
                        .max(Comparator.comparing((Axis axis) ->
                                        axis.length() >= ENOUGH_NEIGHBOURS && (filter == null || !filter.uses(axis)))
                                .thenComparingLong(Axis::length))
                        .orElseGet(() -> Axis.of(graph, "row", 1));
        pipeline.add(List.of(kernels.launch(new Pass(
                pipeline.named("fft"),
                StrideAnalysis.withLast(rows, last),
                element,
                isAcross,
                butterflies,
                table.at(element.index()),
                input,
                way,
                filter,
                output))));
    }

    void finish(List<Axis> axes, List<Finish> finishes) {
        String name = pipeline.named("finish");
        List<Write> writes =
                finishes.stream().flatMap(finish -> finish.writes().stream()).toList();
        pipeline.add(List.of(Launch.of(
                new Stage(name, axes, null, writes, graph.integer(0)),
                kernels.finishing(name, axes, finishes),
                Schedule.of("each point by itself"))));
    }

    private Butterflies butterflies(long length) {
        return new Butterflies((int) length, kernels.radix());
    }

    /** Its length is part of the kernels' text. */
    Axis fixed(String name, long length) {
        return new Axis(graph.index(name, graph.integer(length)), graph.integer(length));
    }
}
