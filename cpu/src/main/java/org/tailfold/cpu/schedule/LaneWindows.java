package org.tailfold.cpu.schedule;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.codegen.LoopFission;
import org.tailfold.compiler.codegen.Strip;
import org.tailfold.compiler.codegen.ThreadBinding;
import org.tailfold.compiler.codegen.Vectorizable;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.slide.Sides;
import org.tailfold.compiler.slide.Stretches;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/**
 * Windows along one axis, with lanes across another, so that the chains of margins are vectors too. A group is one
 * stretch of a few lanes. Chosen when the terms are contiguous along that other axis, and are short vector code.
 */
final class LaneWindows {

    /** Rows of a power of two would share a few sets of the cache. */
    private static final long PADDING = 16;

    private final Code code;
    private final Graph graph;
    private final Stretches stretches;
    private final Axis across;
    private final ThreadBinding binding;
    private final Strip strip;

    private LaneWindows(Code code, Stretches stretches, Axis across) {
        this.code = code;
        this.graph = code.graph();
        this.stretches = stretches;
        this.across = across;
        this.binding = new ThreadBinding(
                code,
                LaneSchedules.inStrips(
                        stretches.schedule(),
                        stretches.threads(),
                        across,
                        storesVectors(stretches, across) ? CpuTuning.WINDOW_STRIP : CpuTuning.TRANSPOSED_STRIP));
        this.strip = binding.strip();
    }

    static Optional<Launch> launch(Stretches stretches, Code code) {
        Axis across = stretches.threads().getLast();
        if (across.equals(stretches.stretch()) || across.length() < CpuTuning.LANES) {
            return Optional.empty();
        }
        List<Stretches.Way> ways = stretches.ways(stretches.core());
        Sides usual = ways.getFirst().sides();
        List<Expr> margin = code.graph().fresh(usual.slots());
        Expr number = code.graph().index("number", usual.outputs());
        Stage ending = usual.ending(number, margin, margin);
        List<Expr> values = new ArrayList<>(usual.step(margin, usual.right(number)));
        ending.writes().forEach(write -> values.add(write.value()));
        if (!ending.fault().isConstant(0) || !LoopFission.areShortVectors(values, across.index())) {
            return Optional.empty();
        }
        return Optional.of(new LaneWindows(code, stretches, across).write(ways.getFirst()));
    }

    private static boolean storesVectors(Stretches stretches, Axis across) {
        return stretches.stage().writes().stream()
                .allMatch(write -> Vectorizable.isVectorAccess(write.place(), across.variable()));
    }

    private Launch write(Stretches.Way usual) {
        Expr zero = graph.integer(0);
        StructOfArrays verdict = StructOfArrays.local("usual", List.of(usual.isTaken()), 1);
        code.apart(() -> {
            Expr isUsual = code.declare("usual", new Interval(0, 1), graph.integer(1));
            eachLane(() -> code.assign(isUsual, isUsual.min(usual.isTaken().to(Type.INT))));
            code.store(verdict.set(List.of(isUsual), zero));
        });
        Expr isUsual = code.let("usual", verdict.at(zero).getFirst());
        code.when(isUsual, () -> walk(usual.sides()));
        code.when(isUsual.not(), () -> eachLane(() -> WindowKernels.oneStretch(code, stretches)));
        return binding.launch(stretches.stage());
    }

    private void eachLane(Runnable body) {
        code.loop("lane", strip.count(), lane -> {
            code.define(across.index(), strip.first().plus(lane));
            body.run();
        });
    }

    private void walk(Sides sides) {
        List<Write> writes = stretches.stage().writes();
        if (storesVectors(stretches, across)) {
            chains(sides, (ending, _) -> ending);
            return;
        }
        StructOfArrays turned = StructOfArrays.of(
                "turned",
                Buffer.Role.LOCAL,
                writes.stream().map(Write::value).toList(),
                List.of((long) stretches.size(), CpuTuning.TRANSPOSED_STRIP + PADDING));
        chains(
                sides,
                (ending, number) -> turned.set(ending.stream().map(Write::value).toList(), number, strip.lane()));
        code.lanes(
                strip.count(),
                lane -> code.loop("number", graph.integer(stretches.size()), number -> {
                    Map<Expr, Expr> here = Map.of(
                            across.index(),
                            strip.first().plus(lane),
                            stretches.axis().index(),
                            stretches.indexOf(sides.first().plus(number)));
                    List<Expr> values = turned.at(number, lane);
                    code.store(IntStream.range(0, writes.size())
                            .mapToObj(at -> new Write(
                                    writes.get(at).buffer(),
                                    Walk.replace(writes.get(at).subscripts(), here),
                                    values.get(at)))
                            .toList());
                }));
    }

    /** Each lane goes backwards through its left terms, keeping the margins, and then forwards through its outputs. */
    private void chains(Sides sides, BiFunction<List<Write>, Expr, List<Write>> diversion) {
        Expr number = graph.index("number", graph.integer(stretches.size()));
        Expr back = graph.integer(stretches.size() - 1L).minus(number);
        List<Expr> margin = graph.fresh(sides.slots());
        StructOfArrays lefts = StructOfArrays.perLane("left", margin, stretches.size(), CpuTuning.WINDOW_STRIP);
        List<Expr> left = sides.hasLeft() ? shared(sides.step(margin, sides.left(back)), margin, number) : List.of();
        List<Expr> right = shared(sides.step(margin, sides.right(number)), margin, number);
        Stage ending = sides.ending(number, sides.hasLeft() ? lefts.at(back, strip.lane()) : sides.empty(), margin);
        code.lanes(strip.count(), lane -> {
            if (sides.hasLeft()) {
                new Chain(lane, number, margin).write(sides.empty(), left, lefts.set(left, number, strip.lane()));
            }
            new Chain(lane, number, margin).write(sides.core(), right, diversion.apply(ending.writes(), number));
        });
    }

    /** A step, reading what all lanes share from scratch arrays. */
    private List<Expr> shared(List<Expr> step, List<Expr> margin, Expr number) {
        List<Expr> parts = Invariants.of(step, variables(margin, across.index()));
        return Walk.replace(step, LoopFission.kept(code, "of_term", parts, number, graph.integer(stretches.size())));
    }

    private static Variable[] variables(List<Expr> margin, Expr other) {
        return Stream.concat(margin.stream(), Stream.of(other))
                .map(Expr::asVariable)
                .toArray(Variable[]::new);
    }

    /** A loop that takes one lane's margin through all its steps. */
    private final class Chain {
        private final Map<Expr, Expr> inLane;
        private final Expr number;
        private final List<Expr> margin;

        Chain(Expr lane, Expr number, List<Expr> margin) {
            this.inLane = Map.of(across.index(), strip.first().plus(lane), strip.lane(), lane);
            this.number = number;
            this.margin = margin;
        }

        /** The writes may use the margin before a step, and after it. */
        void write(List<Expr> start, List<Expr> after, List<Write> writes) {
            Variable[] changing = variables(margin, number);
            List<Expr> all =
                    Stream.concat(after.stream(), Write.parts(writes).stream()).toList();
            List<Expr> roots = Invariants.hoisted(code, Walk.replace(all, inLane), changing);
            List<Expr> state = margin.stream()
                    .map(slot -> graph.variable("margin", slot.type(), slot.range()))
                    .toList();
            code.add(new Statement.Declare(state, code.prepare(Walk.replace(start, inLane))));
            code.loop("number", graph.integer(stretches.size()), at -> {
                Map<Expr, Expr> here = Walk.zip(margin, state);
                here.put(number, at);
                List<Expr> now = Walk.replace(roots, here);
                List<Expr> stepped = now.subList(0, state.size());
                List<Expr> next = code.let("next", stepped);
                code.store(Write.withParts(
                        writes, Walk.replace(now.subList(state.size(), now.size()), Walk.zip(stepped, next))));
                code.assign(state, next);
            });
        }
    }
}
