package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Carry;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.schedule.AxisSplit;
import org.tailfold.compiler.schedule.Level;
import org.tailfold.compiler.schedule.Schedule;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/**
 * A CPU's register tile. A group has a block of rows by a strip of lanes. For each slab of terms it packs the operands
 * into scratch arrays, and a short kernel then keeps a few rows of a few vectors in registers through the slab.
 */
final class PackedFold {
    /** Rows of a power of two would share a few sets of the cache. */
    private static final long PADDING = 16;

    /** It divides any number of lanes. */
    private static final int TURNED_TOGETHER = 4;

    /** In operations. */
    private static final int LONGEST_TURNED = 24;

    /** Some operands in scratch arrays, by term and place, or by place and term. */
    private record Panel(List<Expr> operands, StructOfArrays memory, boolean isAlongTerms, boolean isByPlace) {
        Expr[] subscripts(Expr term, Expr place) {
            return isByPlace ? new Expr[] {place, term} : new Expr[] {term, place};
        }
    }

    private final Code code;
    private final Graph graph;
    private final Strip strip;
    private final Accumulation folds;
    private final AxisSplit lanes;
    private final AxisSplit rows;
    private final int depth;
    private final Carry carry;
    private final List<Panel> ofLanes;
    private final List<Panel> ofRows;
    /** What follows both sides and is the same for all terms. Vectors could not read it at the tile's clamped places. */
    private final List<Expr> ofPairs;

    private final StructOfArrays pairValues;

    /** What each pair's total and run come to in one slab. */
    private final StructOfArrays slab;
    /** Null if there is only one slab. */
    private final @Nullable StructOfArrays states;

    PackedFold(Code code, Schedule schedule, Strip strip, Accumulation folds) {
        this.code = code;
        this.graph = code.graph();
        this.strip = strip;
        this.folds = folds;
        this.lanes = schedule.splitWith(Level.LANES).orElseThrow();
        this.rows = schedule.splits().stream()
                .filter(split -> split.has(Level.REGISTERS) && !split.has(Level.LANES))
                .findFirst()
                .orElseThrow();
        this.depth = (int) schedule.splitOf(folds.index()).orElseThrow().blockSize();
        this.carry = folds.carry(depth);
        Map<Boolean, List<Expr>> byLanes = schedule.shared().stream()
                .collect(Collectors.partitioningBy(
                        operand -> operand.uses(strip.axis().variable())));
        this.ofLanes = panels(Objects.requireNonNull(byLanes.get(true)), lanes);
        this.ofRows = panels(Objects.requireNonNull(byLanes.get(false)), rows);
        long pairs = rows.blockSize() * lanes.blockSize();
        this.ofPairs = Invariants.of(folds.inputs(), folds.variable()).stream()
                .filter(value -> value.type().isReal()
                        && !value.hasFold()
                        && value.uses(rows.axis().variable())
                        && value.uses(strip.axis().variable()))
                .toList();
        this.pairValues = StructOfArrays.local("of_pair", ofPairs, pairs);
        this.slab = StructOfArrays.ofSlots(
                "slab",
                Buffer.Role.LOCAL,
                Stream.concat(carry.slots().stream(), folds.runSlots().stream()).toList(),
                pairs);
        boolean isOneSlab = folds.count().isKnown() && folds.count().value().bits() <= depth;
        this.states = isOneSlab ? null : StructOfArrays.ofSlots("state", Buffer.Role.LOCAL, folds.stateSlots(), pairs);
    }

    /** Operands that lie alike in memory are packed together. Lanes must be neighbours; rows may lie either way. */
    private List<Panel> panels(List<Expr> operands, AxisSplit side) {
        List<Panel> panels = new ArrayList<>();
        for (boolean isAlongTerms : List.of(false, true)) {
            List<Expr> some = operands.stream()
                    .filter(operand -> isAlongTerms
                            != StrideAnalysis.isContiguous(operand, side.axis().variable()))
                    .toList();
            boolean isByPlace = isAlongTerms && !side.has(Level.LANES);
            List<Long> shape = isByPlace
                    ? List.of(side.blockSize(), depth + PADDING)
                    : List.of((long) depth, side.blockSize() + PADDING);
            if (!some.isEmpty()) {
                panels.add(new Panel(
                        some, StructOfArrays.of("panel", Buffer.Role.LOCAL, some, shape), isAlongTerms, isByPlace));
            }
        }
        return panels;
    }

    /** For a stage whose axes are the rows and the lanes. */
    void write(Stage stage, ThreadBinding binding) {
        Strip block = Strip.of(code, rows.axis(), binding.first(rows), rows.blockSize());
        packLanesOnce();
        List<Expr> state = accumulate(block);
        code.loop("row", block.count(), row -> {
            code.define(block.lane(), row);
            strip.finish(block.inLanes(strip.inLanes(stage.replacing(folds.results(state)))));
        });
    }

    /** For a stage that reduces the rows. */
    void writeInside(Stage stage, AxisSplit reduced) {
        Expr first = graph.index("first_row", rows.axis().count());
        List<Expr> state = stateAt(pair(rows.axis().index().minus(first), strip.lane()));
        LaneFold outer = new LaneFold(code, strip, 1, strip.inLanes(stage.replacing(folds.results(state))), reduced);
        packLanesOnce();
        code.loop("block", graph.integer(0), outer.count(), graph.integer(rows.blockSize()), 0, position -> {
            code.define(first, position);
            Strip block = Strip.of(code, rows.axis(), first, rows.blockSize());
            accumulate(block);
            outer.add(first, first.plus(block.count()));
        });
        outer.finish();
    }

    private void packLanesOnce() {
        if (states == null) {
            pack(ofLanes, strip, lanes, graph.integer(0), folds.count());
        }
    }

    /** Returns the state for the block's and the strip's lanes. */
    private List<Expr> accumulate(Strip block) {
        if (!ofPairs.isEmpty()) {
            code.loop(
                    "row",
                    block.count(),
                    row -> code.lanes(
                            strip.count(),
                            lane -> code.store(pairValues.set(
                                    Walk.replace(
                                            ofPairs,
                                            Map.of(
                                                    block.axis().index(),
                                                    block.first().plus(row),
                                                    strip.axis().index(),
                                                    strip.first().plus(lane))),
                                    pair(row, lane)))));
        }
        StructOfArrays all = states;
        if (all == null) {
            addSlab(block, graph.integer(0), folds.count());
        } else {
            Expr pairs = code.let("pairs", block.count().times(lanes.blockSize()));
            Expr count = code.let("count", folds.count());
            code.lanes(pairs, pair -> code.store(all.set(folds.emptyState(), pair)));
            code.loop("start", graph.integer(0), count, graph.integer(depth), 0, start -> {
                Expr length = code.declare(
                        "length", new Interval(1, depth), count.minus(start).min(depth));
                pack(ofLanes, strip, lanes, start, length);
                addSlab(block, start, length);
                code.lanes(pairs, pair -> code.store(all.set(folds.merge(all.at(pair), slabState(pair)), pair)));
            });
        }
        return stateAt(pair(block.lane(), strip.lane()));
    }

    private Expr pair(Expr row, Expr lane) {
        return row.times(lanes.blockSize()).plus(lane);
    }

    private List<Expr> stateAt(Expr pair) {
        return states == null ? slabState(pair) : states.at(pair);
    }

    private List<Expr> slabState(Expr pair) {
        List<Expr> held = slab.at(pair);
        int size = carry.slots().size();
        Carry.Taken taken = carry.justTaken(held.subList(0, size), held.subList(size, held.size()));
        return carry.state(taken.total(), taken.run());
    }

    /** Places past the side's end repeat the last, up to a whole number of register tiles. */
    private void pack(List<Panel> panels, Strip side, AxisSplit split, Expr start, Expr length) {
        long tile = split.size(Level.REGISTERS, Level.LANES);
        Expr end = side.count().plus(tile - 1).over(tile).times(tile);
        for (Panel whole : panels) {
            Panel panel = whole.isAlongTerms ? withTermsKept(whole, side.axis(), start, length) : whole;
            if (!panel.isAlongTerms) {
                code.loop(
                        "term",
                        length,
                        term -> code.lanes(
                                side.count(),
                                place -> code.store(
                                        stores(panel, side.axis(), side.first().plus(place), place, start, term))));
            }
            int together = panel.isAlongTerms && !panel.isByPlace ? placesTogether(panel) : 1;
            Expr from = panel.isAlongTerms ? graph.integer(0) : side.count();
            code.loop("place", from, end, graph.integer(together), 0, first -> {
                Expr term = graph.index("term", length);
                List<Write> writes = new ArrayList<>();
                for (int at = 0; at < together; at++) {
                    Expr place = first.plus(at);
                    writes.addAll(stores(
                            panel,
                            side.axis(),
                            code.let(side.axis().name(), clamped(side, place)),
                            place,
                            start,
                            term));
                }
                List<Expr> parts = LoopFission.hoisted(code, Write.parts(writes), term);
                code.lanes(length, own -> code.store(Write.withParts(writes, Walk.replace(parts, Map.of(term, own)))));
            });
        }
    }

    /** Scalar code turns such a panel, and would wait for one row's memory at a time. */
    private static int placesTogether(Panel panel) {
        return LoopFission.size(panel.operands) > LONGEST_TURNED ? 1 : TURNED_TOGETHER;
    }

    /** What all places share is worked out once, which also makes it contiguous. */
    private Panel withTermsKept(Panel panel, Axis side, Expr start, Expr length) {
        List<Expr> shared = Invariants.of(panel.operands, side.variable()).stream()
                .filter(part -> part.uses(folds.variable()) && !panel.operands.contains(part))
                .toList();
        if (shared.size() > LoopFission.MOST_HOISTED) {
            return panel;
        }
        Expr term = graph.index("term", graph.integer(depth));
        List<Expr> values = Walk.replace(shared, Map.of(folds.index(), start.plus(term)));
        List<Expr> loads = Walk.replace(
                values,
                LoopFission.kept(code, "of_term", values.stream().distinct().toList(), term, length));
        List<Expr> kept = Walk.replace(loads, Map.of(term, folds.index().minus(start)));
        return new Panel(Walk.replace(panel.operands, Walk.zip(shared, kept)), panel.memory, true, panel.isByPlace);
    }

    private List<Write> stores(Panel panel, Axis axis, Expr index, Expr place, Expr start, Expr term) {
        List<Expr> values = Walk.replace(panel.operands, Map.of(axis.index(), index, folds.index(), start.plus(term)));
        return panel.memory.set(values, panel.subscripts(term, place));
    }

    private static Expr clamped(Strip side, Expr place) {
        return side.first().plus(place).min(side.axis().count().minus(1)).max(0);
    }

    private void addSlab(Strip block, Expr start, Expr length) {
        pack(ofRows, block, rows, start, length);
        int height = rows.size(Level.REGISTERS);
        int width = lanes.size(Level.LANES);
        int vectors = lanes.size(Level.REGISTERS);
        code.loop(
                "panel",
                graph.integer(0),
                strip.count(),
                graph.integer((long) vectors * width),
                0,
                panel -> code.loop(
                        "rows",
                        graph.integer(0),
                        block.count(),
                        graph.integer(height),
                        0,
                        top -> code.lanes(graph.integer(width), lane -> {
                            List<List<Expr>> tile = new ArrayList<>();
                            for (int at = 0; at < height * vectors; at++) {
                                tile.add(List.of(
                                        top.plus(at / vectors), panel.plus(lane).plus((long) (at % vectors) * width)));
                            }
                            addTile(tile, block, start, length);
                        })));
    }

    /** Each of the tile's points is a row and a lane. */
    private void addTile(List<List<Expr>> tile, Strip block, Expr start, Expr length) {
        Registers registers = new Registers(code, folds, carry, tile.size());
        Consumer<Expr> step = term -> code.assign(
                registers.runs(),
                registers.stepped(Registers.flat(tile.stream()
                        .map(point -> inputs(block, point.getFirst(), point.getLast(), start, term))
                        .toList())));
        // One loop with a branch: HotSpot repeats all its bounds checks on each entry to an inner one.
        code.loop("term", length, term -> {
            step.accept(term);
            if (carry.interval() < depth) {
                code.when(term.remainder(carry.interval()).equalTo(carry.interval() - 1), registers::carry);
            }
        });
        registers.carry();
        List<Write> writes = new ArrayList<>();
        for (int at = 0; at < tile.size(); at++) {
            Carry.Taken held = registers.at(at, true);
            slab
                    .set(
                            Registers.flat(List.of(held.total(), held.run())),
                            pair(tile.get(at).getFirst(), tile.get(at).getLast()))
                    .stream()
                    .filter(write -> !write.value().isConstant())
                    .forEach(writes::add);
        }
        code.store(writes);
    }

    private List<Expr> inputs(Strip block, Expr row, Expr lane, Expr start, Expr term) {
        Map<Expr, Expr> here = new HashMap<>(Map.of(
                block.axis().index(), clamped(block, row),
                strip.axis().index(), clamped(strip, lane),
                folds.index(), start.plus(term)));
        ofRows.forEach(panel -> here.putAll(Walk.zip(panel.operands, panel.memory.at(panel.subscripts(term, row)))));
        ofLanes.forEach(panel -> here.putAll(Walk.zip(panel.operands, panel.memory.at(panel.subscripts(term, lane)))));
        here.putAll(Walk.zip(ofPairs, pairValues.at(pair(row, lane))));
        return Walk.replace(folds.inputs(), here);
    }
}
