package org.tailfold.compiler.codegen;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Head;
import org.tailfold.compiler.expr.LoadNode;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Variable;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.Invariants;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.polynomial.Polynomials;
import org.tailfold.compiler.stage.Write;

/**
 * Cuts expressions into several loops over the same lanes, which pass values through scratch arrays. HotSpot compiles
 * only short methods well, and one operation that vectors lack should not make the rest scalar. No value changes.
 */
public final class LoopFission {
    public static final int MOST_HOISTED = 24;

    /** In vector instructions. Past about 250, HotSpot stops inlining, and vectors become objects. */
    private static final int LONGEST = 120;

    /** Products of 64 bits wait for each other, and a processor overlaps only a short loop's turns. */
    private static final int LONGEST_WIDE = 50;

    /** Into a step and out of it. With many more, as in a sorting network, its method is too long to be compiled at all. */
    private static final int MOST_PASSED = 48;

    /** The vector work that pays for passing values through scratch arrays. */
    private static final int WORTH_CUTTING = 10;

    /** More, with little vector work in each, are a chain of gathers such as a bisection. That is cut by length alone. */
    private static final int MOST_PHASES = 8;

    private final Variable lane;
    private final List<List<Expr>> steps = new ArrayList<>();
    private final List<Expr> roots;

    private LoopFission(List<Expr> roots, Expr lane, boolean userIsVector) {
        this.lane = lane.asVariable();
        this.roots = roots;
        boolean isLong = isLong(roots);
        Predicate<Expr> isCut = node -> !node.isKnown() && (isLong || node.uses(this.lane)) && !isCheapToRepeat(node);
        List<Expr> nodes = Walk.usualNodes(roots, node -> isCut.test(node) && !Walk.isFold(node)).stream()
                .filter(isCut)
                .toList();
        int vectorSize = nodes.stream()
                .filter(this::isVector)
                .mapToInt(LoopFission::size)
                .sum();
        boolean isMixed = !userIsVector || !nodes.stream().allMatch(this::isVector);
        if (isLong || (isMixed && vectorSize >= WORTH_CUTTING)) {
            cut(nodes, vectorSize, userIsVector);
        }
    }

    public static boolean isLong(List<Expr> roots) {
        return size(roots) > LONGEST;
    }

    /** In vector instructions, without inner loops. */
    public static int size(List<Expr> roots) {
        return Walk.usualNodes(roots).stream()
                .mapToInt(node -> node.isKnown() || Walk.isFold(node) ? 0 : size(node))
                .sum();
    }

    public static boolean isNeeded(List<Expr> roots, Expr lane) {
        return !new LoopFission(roots, lane, true).steps.isEmpty();
    }

    public static boolean areShortVectors(List<Expr> roots, Expr lane) {
        LoopFission steps = new LoopFission(List.of(), lane, true);
        return !isLong(roots)
                && Walk.usualNodes(roots).stream().allMatch(node -> !Walk.isFold(node) && steps.isVector(node));
    }

    /** The same, where inner loops may be among them. */
    public static boolean areOneVectorLoop(List<Expr> roots, Expr lane) {
        LoopFission steps = new LoopFission(List.of(), lane, true);
        return !isLong(roots) && Walk.usualNodes(roots).stream().allMatch(steps::isVector);
    }

    /** The roots, with what does not use a variable worked out now, unless that is too much for one method. */
    public static List<Expr> hoisted(Code code, List<Expr> roots, Expr variable) {
        List<Expr> parts = Invariants.of(roots, variable.asVariable());
        return parts.size() > MOST_HOISTED || isLong(parts)
                ? roots
                : Invariants.hoisted(code, roots, variable.asVariable());
    }

    /** Writes the earlier steps, and returns what is left of the roots for the caller's own loop. */
    static List<Expr> before(Code code, List<Expr> roots, Expr lane, Expr count, boolean userIsVector) {
        return new LoopFission(roots, lane, userIsVector)
                .write(code, count, lane, count.range().high(), Map.of());
    }

    /** Works values out for each lane, into scratch arrays, and returns the load for each. */
    public static Map<Expr, Expr> kept(Code code, String name, List<Expr> values, Expr lane, Expr count) {
        if (values.isEmpty()) {
            return Map.of();
        }
        StructOfArrays kept = StructOfArrays.local(name, values, lane.range().size());
        List<Expr> ready = before(code, values, lane, count, true);
        code.lanes(count, own -> code.store(kept.set(Walk.replace(ready, Map.of(lane, own)), own)));
        return Walk.zip(values, kept.at(lane));
    }

    /** As {@link #before}, for several rows of lanes. */
    static List<Expr> beforeRows(Code code, List<Expr> roots, Expr row, Expr rows, Expr lane, Expr count) {
        LoopFission steps = new LoopFission(roots, lane, true);
        if (steps.steps.isEmpty()) {
            return roots;
        }
        long width = count.range().high();
        List<Expr> rest = new ArrayList<>();
        code.loop(
                "row",
                rows,
                own -> rest.addAll(steps.write(
                        code, count, row.times(width).plus(lane), rows.range().high() * width, Map.of(row, own))));
        return rest;
    }

    /** Scalar nodes get even phases and vector nodes odd ones, each the earliest that its operands allow. */
    private void cut(List<Expr> nodes, int vectorSize, boolean userIsVector) {
        Map<Expr, Integer> phases = new HashMap<>();
        TreeMap<Integer, List<Expr>> byPhase = new TreeMap<>();
        for (Expr node : nodes) {
            int earliest = node.operands().stream()
                    .mapToInt(operand -> phases.getOrDefault(operand, 0))
                    .max()
                    .orElse(0);
            int phase = earliest % 2 == (isVector(node) ? 1 : 0) ? earliest : earliest + 1;
            phases.put(node, phase);
            byPhase.computeIfAbsent(phase, _ -> new ArrayList<>()).add(node);
        }
        boolean isChain = byPhase.size() > MOST_PHASES && vectorSize < WORTH_CUTTING * (byPhase.size() / 2);
        Map<Expr, Integer> usersLeft = new HashMap<>();
        nodes.forEach(node -> node.operands().stream()
                .filter(phases::containsKey)
                .forEach(operand -> usersLeft.merge(operand, 1, Integer::sum)));

        for (List<Expr> phase : isChain ? List.of(nodes) : byPhase.values()) {
            List<Expr> wide = wideStart(phase);
            addSteps(wide, LONGEST_WIDE, usersLeft);
            addSteps(
                    wide.isEmpty()
                            ? phase
                            : phase.stream()
                                    .filter(Predicate.not(Set.copyOf(wide)::contains))
                                    .toList(),
                    LONGEST,
                    usersLeft);
        }
        if (!steps.isEmpty()
                && isVector(steps.getLast().getFirst()) == userIsVector
                && steps.getLast().stream().mapToInt(LoopFission::size).sum() <= LONGEST / 2) {
            steps.removeLast();
        }
    }

    private void addSteps(List<Expr> nodes, int longest, Map<Expr, Integer> usersLeft) {
        int size = longest;
        Set<Expr> passed = new HashSet<>();
        for (Expr node : nodes) {
            size += size(node)
                    + (int) node.operands().stream()
                            .filter(operand -> operand.head() instanceof Head.Load)
                            .count();
            if (size > longest || passed.size() >= MOST_PASSED) {
                steps.add(new ArrayList<>());
                size = size(node);
                passed.clear();
            }
            steps.getLast().add(node);
            passed.add(node);
            for (Expr operand : node.operands()) {
                if (!usersLeft.containsKey(operand)) {
                    continue;
                }
                if (usersLeft.merge(operand, -1, Integer::sum) == 0
                        && steps.getLast().contains(operand)) {
                    passed.remove(operand);
                } else {
                    passed.add(operand);
                }
            }
        }
    }

    /** Long work on 64-bit integers, such as a random number's, if enough follows that has twice the lanes without it. */
    private List<Expr> wideStart(List<Expr> phase) {
        Set<Expr> needed = new HashSet<>(Walk.usualNodes(phase.stream()
                .filter(node -> isWide(node) || node.operands().stream().anyMatch(this::isWide))
                .toList()));
        List<Expr> start = phase.stream().filter(needed::contains).toList();
        int size = start.stream().mapToInt(LoopFission::size).sum();
        int rest = phase.stream().mapToInt(LoopFission::size).sum() - size;
        return size >= LONGEST_WIDE && rest >= 2 * WORTH_CUTTING ? start : List.of();
    }

    private boolean isWide(Expr node) {
        return node.type() == Type.INT && !node.isNarrow() && node.uses(lane) && !isCheapToRepeat(node);
    }

    private List<Expr> write(Code code, Expr count, Expr slot, long slots, Map<Expr, Expr> outer) {
        Map<Expr, Integer> stepOf = new HashMap<>();
        for (int at = 0; at < steps.size(); at++) {
            for (Expr node : steps.get(at)) {
                stepOf.put(node, at);
            }
        }
        Set<Expr> passedOn = new HashSet<>(roots);
        Set<Expr> usual = new HashSet<>(Walk.usualNodes(roots));
        for (Expr user : Walk.nodes(roots)) {
            // A rare arm works its operands out again, unless they take a loop.
            user.operands().stream()
                    .filter(operand -> usual.contains(user) || operand.hasFold())
                    .filter(operand -> !Objects.equals(stepOf.get(operand), stepOf.get(user)))
                    .forEach(passedOn::add);
        }
        Map<Expr, Expr> stored = new HashMap<>();
        for (List<Expr> step : steps) {
            List<Expr> results = step.stream().filter(passedOn::contains).toList();
            StructOfArrays scratch = StructOfArrays.local("step", results, slots);
            List<Write> writes = scratch.set(Walk.replace(results, stored), slot);
            code.lanes(count, own -> {
                Map<Expr, Expr> here = new HashMap<>(outer);
                here.put(code.graph().of(lane), own);
                code.store(Write.withParts(writes, Walk.replace(Write.parts(writes), here)));
            });
            stored.putAll(Walk.zip(results, scratch.at(slot)));
        }
        return Walk.replace(roots, stored);
    }

    private boolean isCheapToRepeat(Expr node) {
        if (node.head() instanceof Head.Load) {
            LoadNode load = LoadNode.of(node);
            return (!node.uses(lane) || Vectorizable.isVectorLoad(load, lane))
                    && node.operands().stream().allMatch(LoopFission::isIndexArithmetic);
        }
        return node.head() instanceof Variable || isIndexArithmetic(node);
    }

    private static boolean isIndexArithmetic(Expr root) {
        return isIndexArithmetic(root, 7);
    }

    private static boolean isIndexArithmetic(Expr node, int depth) {
        if (node.isKnown() || node.head() instanceof Variable) {
            return true;
        }
        boolean isPlain = Stream.of(Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.LESS, Op.NOT, Op.AND)
                .anyMatch(node::is);
        return isPlain
                && depth > 0
                && node.operands().stream()
                        .allMatch(part -> !part.type().isReal() && isIndexArithmetic(part, depth - 1));
    }

    private boolean isVector(Expr node) {
        return Walk.isFold(node)
                ? !FoldNode.of(node).count().uses(lane)
                        && Walk.usualNodes(node.operands()).stream().allMatch(this::isVector)
                : !node.uses(lane) || Vectorizable.isVector(node, lane) || Vectorizable.hasPolynomial(node);
    }

    private static int size(Expr node) {
        if (Walk.isFold(node)) {
            return 10
                    + Walk.usualNodes(node.operands()).stream()
                            .mapToInt(part -> Walk.isFold(part) ? 10 : size(part))
                            .sum();
        }
        return Vectorizable.hasPolynomial(node)
                ? (node.is(Op.MIN) || node.is(Op.MAX) || node.is(Op.CONGRUENT_SUM) ? 5 : Polynomials.length(node))
                : node.isKnown() || node.head() instanceof Variable ? 0 : 1;
    }
}
