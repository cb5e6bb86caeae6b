package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Carry;
import org.tailfold.compiler.expr.Conditions;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Linear;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.loop.Statement;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;

/**
 * A GPU's register tile. The group takes the terms a slab at a time, and puts their operands in shared memory. Each
 * thread then steps all its points through the slab, while its share of the next slab is on its way from memory.
 */
final class StagedFold {
    private static final int LONGEST_RUN = 32;

    private final Code code;
    private final Graph graph;
    private final Schedule schedule;
    private final ThreadBinding binding;
    private final Accumulation folds;
    private final Target target;
    private final int depth;
    private final int unroll;
    private final int run;
    private final Carry carry;
    private final boolean isOnTensorCores;
    /** Which of each panel's two copies is in use. */
    private final Expr copy;

    StagedFold(Code code, Schedule schedule, ThreadBinding binding, Accumulation folds, Target target) {
        this.code = code;
        this.graph = code.graph();
        this.schedule = schedule;
        this.binding = binding;
        this.folds = folds;
        this.target = target;
        AxisSplit staged = schedule.splitOf(folds.index()).orElseThrow();
        this.depth = (int) staged.blockSize();
        this.unroll = staged.size(Level.UNROLLED);
        this.isOnTensorCores = staged.has(Level.TENSOR_CORES);
        int longest = Math.min(depth, LONGEST_RUN);
        this.carry =
                schedule.hasNarrowTotals() ? folds.carry(folds.count().range().high()) : folds.wideCarry(longest);
        this.run = (int) Math.min(longest, carry.interval());
        this.copy = code.declare("copy", new Interval(0, 1), graph.integer(0));
    }

    /** Returns the state of each of this thread's points. */
    List<List<Expr>> write(List<AxisSplit> outputs, List<Map<Expr, Expr>> points) {
        return write(blocks(outputs), points, places(blocks(outputs)));
    }

    /** The same for folds whose terms hold these. The group goes through their index a block at a time. */
    List<List<Expr>> writeInside(Accumulation outer, List<AxisSplit> outputs, List<Map<Expr, Expr>> rows) {
        AxisSplit columns = schedule.splitOf(outer.index()).orElseThrow();
        int each = columns.size(Level.REGISTERS);
        Expr count = code.let("count", outer.count());
        List<List<Expr>> states = rows.stream()
                .map(_ -> code.declare(outer.stateSlots(), outer.emptyState()))
                .toList();
        code.loop("first", graph.integer(0), count, graph.integer(columns.blockSize()), 1, first -> {
            List<SharedPanel.Block> blocks = new ArrayList<>(blocks(outputs));
            blocks.add(new SharedPanel.Block(columns, first));
            List<Expr> positions = IntStream.range(0, each)
                    .mapToObj(at -> first.plus(binding.inBlock(columns, at)))
                    .toList();
            List<Map<Expr, Expr>> pairs = rows.stream()
                    .flatMap(row -> positions.stream()
                            .map(position -> ThreadBinding.joined(
                                    row,
                                    Map.of(
                                            outer.index(),
                                            position.min(count.minus(1)).max(0)))))
                    .toList();
            List<List<Expr>> inner = write(blocks, pairs, places(blocks));
            List<Map<Expr, Expr>> results = RareFolds.settled(
                    code, outer.inputs(), inner.stream().map(folds::results).toList(), pairs);
            List<Expr> after = new ArrayList<>();
            for (int row = 0; row < rows.size(); row++) {
                List<Expr> terms = outer.emptyRun();
                for (int at = 0; at < each; at++) {
                    int pair = row * each + at;
                    List<Expr> inputs = Walk.replace(Walk.replace(outer.inputs(), results.get(pair)), pairs.get(pair));
                    // Named first, or each would be worked out behind a branch of its own.
                    terms = Accumulation.select(
                            positions.get(at).less(count), code.let("stepped", outer.step(terms, inputs)), terms);
                }
                after.addAll(outer.flush(states.get(row), terms));
            }
            code.assign(Registers.flat(states), after);
        });
        return states;
    }

    private List<SharedPanel.Block> blocks(List<AxisSplit> outputs) {
        return outputs.stream()
                .filter(split -> split.has(Level.THREADS))
                .map(split -> new SharedPanel.Block(split, binding.first(split)))
                .toList();
    }

    /** Where each point lies in the blocks, the last one's registers fastest. */
    private List<Map<AxisSplit, Expr>> places(List<SharedPanel.Block> blocks) {
        List<Map<AxisSplit, Expr>> all = List.of(Map.of());
        for (SharedPanel.Block block : blocks) {
            List<Map<AxisSplit, Expr>> longer = new ArrayList<>();
            for (Map<AxisSplit, Expr> earlier : all) {
                for (int register = 0; register < block.split().size(Level.REGISTERS); register++) {
                    longer.add(new HashMap<>(earlier));
                    longer.getLast().put(block.split(), binding.inBlock(block.split(), register));
                }
            }
            all = longer;
        }
        return all;
    }

    private List<List<Expr>> write(
            List<SharedPanel.Block> blocks, List<Map<Expr, Expr>> points, List<Map<AxisSplit, Expr>> places) {
        List<SharedPanel> panels = schedule.shared().stream()
                .map(operand -> new SharedPanel(
                        code,
                        operand,
                        folds.axis(),
                        depth,
                        blocks.stream()
                                .filter(block -> operand.uses(block.axis().variable()))
                                .findFirst()
                                .orElse(null),
                        binding,
                        isOnTensorCores))
                .toList();
        Expr start = graph.index("start", folds.count());
        Expr term = graph.index("term", graph.integer(depth));
        List<Expr> terms = new ArrayList<>();
        for (int point = 0; point < points.size() && !isOnTensorCores; point++) {
            Map<Expr, Expr> here = ThreadBinding.joined(points.get(point), Map.of(folds.index(), start.plus(term)));
            for (int at = 0; at < panels.size(); at++) {
                here.put(schedule.shared().get(at), panels.get(at).at(copy, term, places.get(point)));
            }
            terms.addAll(Walk.replace(folds.inputs(), here));
        }
        List<Expr> inputs = Invariants.hoisted(code, terms, start.asVariable(), term.asVariable());
        // Without its least value, on which the kernel's text must not hang.
        Expr count = folds.count().isKnown()
                ? folds.count()
                : code.declare("count", new Interval(0, folds.count().range().high()), folds.count());
        Registers registers = new Registers(code, folds, carry, points.size());
        Prefetch next = new Prefetch(panels, count);
        next.fetch(graph.integer(0));
        boolean carriesApart = carry.interval() > 2L * depth && carry.interval() < Long.MAX_VALUE;
        Consumer<Expr> addSlab = slab -> {
            code.define(start, slab);
            next.store(start);
            next.fetch(start.plus(depth));
            Expr length = Linear.isMultiple(folds.count(), depth)
                    ? graph.integer(depth)
                    : code.declare(
                            "length", new Interval(1, depth), count.minus(start).min(depth));
            Consumer<Expr> addRun = from -> {
                if (isOnTensorCores) {
                    new TensorSlab(
                                    code,
                                    binding,
                                    blocks.getFirst().split(),
                                    blocks.getLast().split(),
                                    target)
                            .write(
                                    folds,
                                    operand -> panels.get(schedule.shared().indexOf(operand)),
                                    registers.runs(),
                                    copy,
                                    depth);
                } else {
                    add(registers, length.minus(from), at -> Walk.replace(inputs, Map.of(term, from.plus(at))));
                }
                if (carry.interval() <= 2L * depth) {
                    code.when(
                            start.plus(from)
                                    .plus(run)
                                    .remainder(carry.interval())
                                    .equalTo(0)
                                    .or(graph.bool(carriesEachRun())),
                            registers::carry);
                }
            };
            if (run == depth) {
                addRun.accept(graph.integer(0));
            } else {
                code.loop("from", graph.integer(0), length, graph.integer(run), 1, addRun);
            }
            code.assign(copy, graph.integer(1).minus(copy));
        };
        if (carriesApart) {
            Expr interval = graph.integer(carry.interval());
            code.loop("stretch", graph.integer(0), count, interval, 1, first -> {
                code.loop("slab", first, count.min(first.plus(interval)), graph.integer(depth), 1, addSlab);
                registers.carry();
            });
        } else {
            code.loop("slab", graph.integer(0), count, graph.integer(depth), slabsUnrolled(), addSlab);
        }
        return IntStream.range(0, points.size())
                .mapToObj(point -> registers.at(point, carriesEachRun()))
                .map(held -> carry.state(held.total(), held.run()))
                .toList();
    }

    /** A carry between slabs would be a branch, around which the card's compiler copies each register. */
    private int slabsUnrolled() {
        return carry.interval() == 2L * depth ? 2 : 1;
    }

    private boolean carriesEachRun() {
        return carry.interval() == run;
    }

    /**
     * A whole run has a fixed length and no branch. Where it starts empty, it takes rare arguments on trust. A short one, or
     * one whose trust was misplaced, takes the careful loop.
     */
    private void add(Registers registers, Expr left, Function<Expr, List<Expr>> inputsAt) {
        Function<Expr, List<Expr>> stepped =
                at -> registers.stepped(WideLoads.gather(code, inputsAt.apply(at), target));
        boolean trusts = !schedule.hasNarrowTotals();
        Expr isWhole = Linear.isMultiple(folds.count(), depth)
                ? graph.bool(true)
                : left.less(run).not();
        Expr isDone = trusts ? code.declare("done", Interval.ANY, isWhole) : isWhole;
        code.when(
                isDone,
                () -> code.loop(
                        "k", graph.integer(0), graph.integer(run), graph.integer(1), Math.min(unroll, run), at -> {
                            if (trusts) {
                                assignOnTrust(registers.runs(), stepped.apply(at), isDone);
                            } else {
                                code.assign(registers.runs(), stepped.apply(at));
                            }
                        }));
        code.when(isDone.not(), () -> {
            if (trusts) {
                registers.emptyRuns();
            }
            code.loop(
                    "k",
                    graph.integer(0),
                    left.min(run),
                    graph.integer(1),
                    1,
                    at -> code.assign(registers.runs(), stepped.apply(at)));
        });
    }

    private void assignOnTrust(List<Expr> variables, List<Expr> values, Expr isDone) {
        List<Expr> trusted = new ArrayList<>();
        List<Expr> usual = Walk.rewrite(code.prepare(values), node -> {
            if (node.is(Op.SPECULATE)) {
                trusted.addAll(Conditions.conjuncts(node.operand(0)));
            }
            return node.is(Op.SPECULATE) ? node.operand(1) : node;
        });
        code.assign(
                Registers.flat(List.of(variables, List.of(isDone))),
                Registers.flat(List.of(usual, List.of(Conditions.all(graph, joined(isDone, trusted))))));
    }

    /** Several limits on one value become one, the least, which the card's compiler takes out of the loop. */
    private List<Expr> joined(Expr first, List<Expr> tests) {
        List<Expr> all = new ArrayList<>(List.of(first));
        Map<Expr, Expr> limits = new LinkedHashMap<>();
        for (Expr test : new LinkedHashSet<>(tests)) {
            if (test.is(Op.LESS_OR_EQUAL)) {
                limits.merge(test.operand(0), test.operand(1), (a, b) -> a == b ? a : a.min(b));
            } else {
                all.add(test);
            }
        }
        // Named first, or each load would wait for the test before it.
        limits.forEach((value, limit) -> all.add(code.let("tested", value).atMost(code.let("limit", limit))));
        return all;
    }

    /** This thread's share of the next slab, in registers. */
    private final class Prefetch {
        private final List<SharedPanel> panels;
        private final Expr count;
        private final List<List<Expr>> held = new ArrayList<>();

        Prefetch(List<SharedPanel> panels, Expr count) {
            this.panels = panels;
            this.count = count;
            for (SharedPanel panel : panels) {
                held.add(panel.sources().stream()
                        .map(source -> code.declare("next", source.range(), nothing(source)))
                        .toList());
            }
        }

        private Expr nothing(Expr like) {
            return graph.integer(like.type() == Type.INT ? like.range().low() : 0)
                    .to(like.type());
        }

        void fetch(Expr firstTerm) {
            code.when(firstTerm.less(count).and(graph.bool(!panels.isEmpty())), () -> {
                List<Expr> values = Registers.flat(panels.stream()
                        .map(panel -> panel.fetch(firstTerm, count))
                        .toList());
                code.assign(Registers.flat(held), WideLoads.gather(code, values, target));
            });
        }

        /** No thread gets two slabs ahead of another, so one barrier for each is enough. */
        void store(Expr firstTerm) {
            for (int at = 0; at < panels.size(); at++) {
                panels.get(at).store(held.get(at), copy, firstTerm, count);
            }
            if (!panels.isEmpty()) {
                code.add(new Statement.Barrier());
            }
        }
    }
}
