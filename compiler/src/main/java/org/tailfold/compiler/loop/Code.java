package org.tailfold.compiler.loop;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.FoldNode;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.expr.Reducer;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.reduce.Headroom;
import org.tailfold.compiler.stage.Accumulation;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.Write;

/** Writes loop code. A fold inside an expression becomes a loop before its statement. */
public final class Code {
    private static final int SIFTED = 2048;

    private final Graph graph;
    private final UnaryOperator<Expr> expansion;
    private final Buffer faults;
    private final boolean hasLanes;
    private List<Statement> current = new ArrayList<>();

    /** Loops in a rare branch are not worth the time that a card's compiler takes to unroll them. */
    private int rareDepth;

    /**
     * @param expansion a rule for each node, applied last: the back end's polynomials
     * @param faults the one element that a failing run sets
     * @param hasLanes whether it is for the CPU
     */
    public Code(Graph graph, UnaryOperator<Expr> expansion, Buffer faults, boolean hasLanes) {
        this.hasLanes = hasLanes;
        this.graph = graph;
        this.expansion = expansion;
        this.faults = faults;
    }

    public Graph graph() {
        return graph;
    }

    public List<Statement> statements() {
        return current;
    }

    public void add(Statement statement) {
        current.add(statement);
    }

    public void comment(String text) {
        add(new Statement.Comment(text));
    }

    /** The values as they will be written, after the loops that they need. */
    public List<Expr> prepare(List<Expr> values) {
        return Walk.rewrite(
                withLoopsDone(values), node -> node.is(Op.EXPECT) ? node.operand(0) : expansion.apply(node));
    }

    private List<Expr> withLoopsDone(List<Expr> values) {
        if (values.stream().noneMatch(Expr::hasFold)) {
            return values;
        }
        List<Expr> ready = withLoopsDone(values, fold -> !fold.count().is(Op.SPECULATE));
        Map<Expr, Expr> replayed = new HashMap<>();
        for (Expr node : Walk.nodes(ready, part -> part.hasFold() && !Walk.isFold(part))) {
            if (Headroom.isChoice(node) && node.operand(2).hasFold()) {
                replayed.put(node, behindBranch(Walk.replace(node.operands(), replayed)));
            }
        }
        return withLoopsDone(Walk.replace(ready, replayed), _ -> true);
    }

    /** A choice whose rare arm takes a loop. The CPU's lanes can pass the branch together. */
    private Expr behindBranch(List<Expr> choice) {
        Expr value = declare("value", Interval.ANY, choice.get(1));
        rarely(
                Walk.replace(choice.getFirst(), Map.of(choice.get(1), value)).not(),
                () -> assign(value, choice.getLast()));
        return value;
    }

    private List<Expr> withLoopsDone(List<Expr> given, Predicate<FoldNode> isDue) {
        List<Expr> values =
                Walk.replace(given, new Accumulation(Walk.outermostFolds(given)).resultsBy(Headroom::spared));
        Map<Expr, Expr> results = new HashMap<>();
        Map<Object, List<Expr>> folds = new LinkedHashMap<>();
        Walk.outermostFolds(values).stream()
                .filter(fold -> isDue.test(FoldNode.of(fold)))
                .forEach(fold -> folds.computeIfAbsent(loopOf(FoldNode.of(fold)), _ -> new ArrayList<>())
                        .add(fold));
        for (List<Expr> nodes : folds.values()) {
            Accumulation fold = new Accumulation(nodes);
            results.putAll(fold.results(SerialFold.write(this, fold)));
        }
        return Walk.replace(values, results);
    }

    /** Ragged folds over one index share a loop, since starting one costs as much as a short row's terms. */
    private static Object loopOf(FoldNode fold) {
        return fold.count().is(Op.EXPECT) && !fold.staysLoop() ? List.of(fold.index(), fold.count()) : fold;
    }

    private Expr prepare(Expr value) {
        return prepare(List.of(value)).getFirst();
    }

    /** A name for a value as it is now. */
    public Expr let(String name, Expr value) {
        return let(name, List.of(value)).getFirst();
    }

    public List<Expr> let(String name, List<Expr> values) {
        List<Expr> pending =
                values.stream().filter(value -> !value.isKnown()).distinct().toList();
        List<Expr> variables = pending.stream()
                .map(value -> graph.variable(name, value.type(), value.range()))
                .toList();
        if (!pending.isEmpty()) {
            add(new Statement.Declare(variables, prepare(pending)));
        }
        Map<Expr, Expr> named = Walk.zip(pending, variables);
        return values.stream().map(value -> named.getOrDefault(value, value)).toList();
    }

    public Expr declare(String name, Interval range, Expr initial) {
        Expr variable = graph.variable(name, initial.type(), range);
        define(variable, initial);
        return variable;
    }

    public List<Expr> declare(List<Reducer.Slot> slots, List<Expr> initial) {
        List<Expr> variables = graph.fresh(slots);
        add(new Statement.Declare(variables, prepare(initial)));
        return variables;
    }

    /** Gives a variable that exists already, such as a stage's index, its value. */
    public void define(Expr variable, Expr value) {
        add(new Statement.Declare(List.of(variable), List.of(prepare(value))));
    }

    /** Defines the axes' indices from a point's number, the last axis varying fastest. */
    public void defineIndices(List<Axis> axes, Expr point) {
        Map<Expr, Expr> values = Axis.indicesOf(axes, point);
        if (!axes.isEmpty()) {
            add(new Statement.Declare(List.copyOf(values.keySet()), List.copyOf(values.values())));
        }
    }

    public void assign(List<Expr> variables, List<Expr> values) {
        add(new Statement.Assign(variables, prepare(values)));
    }

    public void assign(Expr variable, Expr value) {
        assign(List.of(variable), List.of(value));
    }

    public void store(List<Write> writes) {
        if (!writes.isEmpty()) {
            add(new Statement.Store(Write.withParts(writes, prepare(Write.parts(writes)))));
        }
    }

    public void store(Buffer buffer, Expr at, Expr value) {
        store(List.of(new Write(buffer, List.of(at), value)));
    }

    /** Does a stage's writes, and reports its fault. */
    public void finish(Stage stage) {
        Stage ready = stage.fault().hasFold() ? stage.withRoots(withLoopsDone(stage.roots())) : stage;
        raise(ready.fault());
        store(ready.writes());
    }

    /** Reports a fault code unless it is 0. Threads that race here all leave a true fault. */
    public void raise(Expr code) {
        if (!code.isConstant(0)) {
            Expr fault = let("fault", code);
            Expr first = graph.integer(0);
            rarely(
                    fault.to(Type.BOOL),
                    () -> when(graph.load(faults, List.of(first)).less(fault), () -> store(faults, first, fault)));
        }
    }

    /** Code that assigns no outer variable. On the CPU it is a method of its own, which keeps the caller short. */
    public void apart(Runnable body) {
        if (hasLanes) {
            lanes(graph.integer(1), _ -> body.run());
        } else {
            body.run();
        }
    }

    public void loop(String name, Expr below, Consumer<Expr> body) {
        loop(name, graph.integer(0), below, graph.integer(1), 0, body);
    }

    public void loop(String name, Expr from, Expr below, Expr step, int unroll, Consumer<Expr> body) {
        List<Expr> bounds = prepare(List.of(from, below, step));
        long low = from.range().low();
        Expr counter = graph.variable(
                name,
                Type.INT,
                new Interval(low, Math.max(low + 1, below.range().high()) - 1));
        int times = rareDepth > 0 ? 1 : unroll;
        add(new Statement.For(
                counter, bounds.get(0), bounds.get(1), bounds.get(2), times, nested(() -> body.accept(counter))));
    }

    /**
     * A loop that acts on the few values that pass a test. On the CPU it first lists them, in a
     * loop with no call, out of which HotSpot can hoist its checks.
     */
    public void sift(Expr from, Expr below, int step, UnaryOperator<Expr> test, Consumer<Expr> action) {
        if (!hasLanes) {
            loop("at", from, below, graph.integer(step), 0, at -> when(test.apply(at), () -> action.accept(at)));
            return;
        }
        Expr zero = graph.integer(0);
        Expr span = graph.integer((long) SIFTED * step);
        StructOfArrays kept = StructOfArrays.local("kept", List.of(graph.index("at", below)), SIFTED);
        StructOfArrays keptCount =
                StructOfArrays.local("kept_count", List.of(graph.index("count", graph.integer(SIFTED + 1))), 1);
        loop("start", from, below, span, 0, start -> {
            apart(() -> {
                Expr count = declare("count", new Interval(0, SIFTED), zero);
                loop(
                        "at",
                        start,
                        start.plus(span).min(below),
                        graph.integer(step),
                        0,
                        at -> when(test.apply(at), () -> {
                            store(kept.set(List.of(at), count));
                            assign(count, count.plus(1));
                        }));
                store(keptCount.set(List.of(count), zero));
            });
            apart(() -> loop(
                    "kept",
                    keptCount.at(zero).getFirst(),
                    number -> action.accept(let("at", kept.at(number).getFirst()))));
        });
    }

    public void whileTrue(Expr test, Runnable body) {
        add(new Statement.While(prepare(test), nested(body)));
    }

    public void when(Expr test, Runnable body) {
        branch(test, false, body);
    }

    public void rarely(Expr test, Runnable body) {
        rareDepth++;
        branch(test, true, body);
        rareDepth--;
    }

    private void branch(Expr test, boolean isRare, Runnable body) {
        if (test.isTrue()) {
            body.run();
        } else if (!test.isFalse()) {
            add(new Statement.If(prepare(test), isRare, nested(body)));
        }
    }

    public void lanes(Expr count, Consumer<Expr> body) {
        Expr lane = graph.index("lane", count);
        add(new Statement.Lanes(lane, prepare(count), nested(() -> body.accept(lane))));
    }

    private List<Statement> nested(Runnable body) {
        List<Statement> outer = current;
        List<Statement> inner = new ArrayList<>();
        current = inner;
        body.run();
        current = outer;
        return inner;
    }
}
