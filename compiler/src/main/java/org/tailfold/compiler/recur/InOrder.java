package org.tailfold.compiler.recur;

import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.loop.Code;
import org.tailfold.compiler.loop.StructOfArrays;
import org.tailfold.compiler.recur.Precision.Wide;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StateSpace;
import org.tailfold.compiler.stage.Write;

/**
 * The steps of a scan that a thread for each series takes as written: the head, the tail, and the chunks that the scan
 * got wrong. After such a chunk it goes on until it meets the scan's start of another.
 */
final class InOrder {
    /** The bounds of a sum, which a step is. */
    private static final double F32_TOLERANCE = 2e-6;

    private static final double F64_TOLERANCE = 1e-13;

    /** Of the least normal number. A decaying value may stop at one that is smaller. */
    private static final double NEGLIGIBLE = 0x1p-10;

    private static final double LARGEST_START = 0x1p62;
    private static final int UNROLL = 8;

    /** So many sound chunks are passed over at once. */
    private static final int STRETCH = 64;

    private final Graph graph;
    private final StateSpace space;
    private final Type type;
    private final long chunks;
    private final int length;
    private final Launches launches;
    private final Totals totals;

    /** The state after the steps that are settled. */
    private final StructOfArrays settled;

    private final StructOfArrays isSound;
    private final StructOfArrays stretchHasUnsound;
    private final StructOfArrays hasUnsound;
    private final StructOfArrays isUnstable;

    InOrder(StateSpace space, long chunks, int length, Launches launches) {
        this.graph = space.end().graph();
        this.space = space;
        this.type = space.state().getFirst().type();
        this.chunks = chunks;
        this.length = length;
        this.launches = launches;
        // The tail counts as one more chunk, and the head comes first.
        this.totals = new Totals(space.end(), chunks + 2);
        this.settled = table("settled", space.state(), 1);
        this.isSound = table("is_sound", List.of(graph.bool(true)), chunks);
        this.stretchHasUnsound = table("stretch_has_unsound", List.of(graph.bool(true)), Math.ceilDiv(chunks, STRETCH));
        this.hasUnsound = table("has_unsound", List.of(graph.bool(true)), 1);
        this.isUnstable = table("is_unstable", List.of(graph.bool(true)), 1);
    }

    Totals totals() {
        return totals;
    }

    double tolerance() {
        return type == Type.F32 ? F32_TOLERANCE : F64_TOLERANCE;
    }

    /** In the recurrence's own type. An integer that is wrong still lies in its range, on which the steps may rest. */
    List<Expr> rounded(List<Wide> state) {
        return IntStream.range(0, state.size())
                .mapToObj(at -> {
                    Expr value = state.get(at).high();
                    Interval range = space.state().get(at).range();
                    return type.isReal()
                            ? value.to(type)
                            : value.abs()
                                    .less(value.constant(LARGEST_START))
                                    .select(value, value.constant(0))
                                    .to(type)
                                    .max(range.low())
                                    .min(range.high());
                })
                .toList();
    }

    List<Wide> state() {
        return settled.at(own()).stream().map(Wide::of).toList();
    }

    /** Whether the scan's start of a chunk may stand for the state that the steps before it have reached. */
    Expr meets(List<Expr> reached, List<Wide> start) {
        if (type.isReal()) {
            return agree(reached.stream().map(Wide::of).toList(), start);
        }
        List<Expr> whole = rounded(start);
        return IntStream.range(0, whole.size())
                .mapToObj(at -> reached.get(at).equalTo(whole.get(at)))
                .reduce(Expr::and)
                .orElseThrow();
    }

    /** The same for reals in the scan's precision. */
    Expr agree(List<Wide> reached, List<Wide> start) {
        double floor = NEGLIGIBLE * (type == Type.F32 ? Float.MIN_NORMAL : Double.MIN_NORMAL);
        return IntStream.range(0, reached.size())
                .mapToObj(at -> {
                    Expr value = reached.get(at).high();
                    Expr other = start.get(at).high();
                    Expr allowed = size(reached, at).fma(value.constant(tolerance()), value.constant(floor));
                    return value.minus(other)
                            .abs()
                            .less(allowed)
                            .and(allowed.isFinite())
                            .or(value.isNan().and(other.isNan()));
                })
                .reduce(Expr::and)
                .orElseThrow();
    }

    /** The greatest of a component's latest values, any one of which may be near 0 by chance. */
    private Expr size(List<Wide> state, int slot) {
        IntPredicate isOlder = at -> at > 0
                && at < state.size()
                && space.next().get(at) == space.state().get(at - 1);
        int at = slot;
        while (isOlder.test(at)) {
            at--;
        }
        Expr size = state.get(at).high().abs();
        while (isOlder.test(++at)) {
            size = size.max(state.get(at).high().abs());
        }
        return size;
    }

    /** Each chunk does this in a pass before the one that judges it. */
    void presumeSound(Code code, Expr chunk) {
        code.store(stretchHasUnsound.set(List.of(graph.bool(false)), own(chunk.over(STRETCH))));
    }

    /** The flags that chunks share are only ever raised, so they may race for them. */
    void judge(Code code, Expr chunk, Expr verdict) {
        Expr sound = code.let("sound", verdict);
        code.store(isSound.set(List.of(sound), own(chunk)));
        code.when(sound.not(), () -> {
            code.store(stretchHasUnsound.set(List.of(graph.bool(true)), own(chunk.over(STRETCH))));
            code.store(hasUnsound.set(List.of(graph.bool(true)), own()));
        });
    }

    /** Has all the steps taken in order. */
    List<Write> distrustAll() {
        return isUnstable.set(List.of(graph.bool(true)), own());
    }

    void head() {
        launches.add("first steps in order", List.of(), LinearScan.HEAD * Walk.cost(space.next()), code -> {
            List<Expr> state = code.declare(space.slots(), graph.initial(space.slots()));
            steps(code, state, graph.integer(0), graph.integer(LinearScan.HEAD), graph.integer(0));
            code.store(settled.set(state, own()));
            code.store(hasUnsound.set(List.of(graph.bool(false)), own()));
            code.store(isUnstable.set(List.of(graph.bool(false)), own()));
        });
    }

    /** Each launch settles at most so many steps, and the last takes the tail. */
    void repair(StateTable starts, long longest) {
        long most = Math.max(1, longest / length / STRETCH) * STRETCH;
        for (long first = 0; first < chunks; first += most) {
            Expr from = graph.argument("from", first);
            Expr below = graph.argument("below", chunks - first <= most ? chunks + 1 : first + most);
            launches.add(
                    "repairs and last steps in order",
                    List.of(),
                    length * Walk.cost(space.next()),
                    code -> repair(code, starts, from, below));
        }
    }

    private void repair(Code code, StateTable starts, Expr from, Expr below) {
        Expr tail = graph.argument("tail", chunks);
        Expr isTrusted = code.let("trusted", isUnstable.at(own()).getFirst().not());
        List<Expr> state = code.declare(space.slots(), settled.at(own()));
        // Passes over chunks that are sound, if the first has the right start, and gives the one to go on from.
        Skip skip = (first, end, areSound) -> {
            Expr next = code.let("next", end.min(tail));
            Expr skips = code.let(
                    "skips", isTrusted.and(first.less(tail)).and(areSound).and(meets(state, starts.at(first))));
            code.when(skips, () -> code.assign(state, rounded(starts.at(next))));
            return code.let("resumed", skips.select(next, first));
        };
        Expr resumed = skip.over(from, below, hasUnsound.at(own()).getFirst().not());
        code.loop("stretch", resumed, below, graph.integer(STRETCH), 1, stretch -> {
            Expr end = code.let("end", stretch.plus(STRETCH).min(below));
            Expr areSound = stretchHasUnsound
                    .at(own(stretch.min(tail.minus(1)).over(STRETCH)))
                    .getFirst()
                    .not();
            code.loop("chunk", skip.over(stretch, end, areSound), end, graph.integer(1), 1, chunk -> {
                Expr next = skip.over(
                        chunk,
                        chunk.plus(1),
                        isSound.at(own(chunk.min(tail.minus(1)))).getFirst());
                Expr first = chunk.times(length).plus(LinearScan.HEAD);
                Expr count = chunk.less(tail).select(graph.integer(length), graph.argument("rest", rest()));
                code.when(next.equalTo(chunk), () -> steps(code, state, first, count, chunk.plus(1)));
            });
        });
        code.store(settled.set(state, own()));
    }

    private interface Skip {
        Expr over(Expr first, Expr end, Expr areSound);
    }

    private long rest() {
        return space.steps().length() - LinearScan.HEAD - chunks * length;
    }

    /** What is left to write once all steps are settled. */
    Stage ending() {
        return totals.merging().replacing(Walk.zip(space.state(), settled.at(own())));
    }

    private void steps(Code code, List<Expr> state, Expr first, Expr count, Expr part) {
        List<Expr> total = totals.declare(code);
        code.loop("step", graph.integer(0), count, graph.integer(1), UNROLL, step -> {
            Expr index = space.steps().index();
            Map<Expr, Expr> here = Walk.zip(space.state(), state);
            here.put(index, code.declare(space.steps().name(), index.range(), first.plus(step)));
            code.assign(
                    Stream.concat(state.stream(), total.stream()).toList(),
                    Walk.replace(
                            Stream.concat(space.next().stream(), totals.after(total).stream())
                                    .toList(),
                            here));
            code.finish(space.each().replacing(here));
        });
        code.store(totals.set(part, total));
    }

    private StructOfArrays table(String name, List<Expr> samples, long entries) {
        return StructOfArrays.of(
                name,
                Buffer.Role.TEMPORARY,
                samples,
                Stream.concat(Axis.shape(space.across()).stream(), Stream.of(entries))
                        .toList());
    }

    private Expr[] own() {
        return own(graph.integer(0));
    }

    private Expr[] own(Expr entry) {
        return Stream.concat(Axis.indices(space.across()).stream(), Stream.of(entry))
                .toArray(Expr[]::new);
    }
}
