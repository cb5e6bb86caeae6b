package org.tailfold.compiler.lower;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.formula.Definition;
import org.tailfold.compiler.formula.Earlier;
import org.tailfold.compiler.formula.Formula;
import org.tailfold.compiler.formula.Index;
import org.tailfold.compiler.formula.Term;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Sliding;

/**
 * Decides which definitions are stored. One is inlined, unless that would repeat costly work: a reducer, or a long
 * expression, that is read at several subscripts. A stored one keeps its faults beside it, since only those of the
 * elements that are read count.
 */
final class Definitions {
    /** Nodes; a longer expression is not written out a second time. */
    private static final int LONGEST_REPEATED = 120;

    /** A scalar with more reducers is stored, or a chain of them would be written out again in every stage. */
    private static final int MOST_REPEATED_FOLDS = 8;

    /** Storing must win by this much, since it takes memory and more passes. */
    private static final int SHARED_COST = 2;

    private static final long CACHED_BYTES = 4 << 20;
    private static final int FEW_READS = 3;

    private record Reading(Definition definition, List<Expr> subscripts) {}

    private record Sharing(Term.Shared term, List<Expr> indices) {}

    private record Written(Checked value, Set<Definition> readInPlace) {}

    private record Place(int position, long count) {}

    private record Stored(Buffer values, @Nullable Buffer faults) {}

    private final Context context;
    private final Graph graph;
    private final BiFunction<Term, Map<Index, Expr>, Checked> lowering;
    private final Uses uses;
    private final Recurrences recurrences;
    private final long mostGatheredBytes;
    private final Map<Reading, Checked> inlined = new HashMap<>();
    private final Map<Sharing, Written> shared = new HashMap<>();
    private final Map<Definition, Checked> firstInlined = new HashMap<>();
    private final Map<Definition, Stored> stored = new HashMap<>();
    private final Map<Place, Expr> sharedIndices = new HashMap<>();
    private final List<Assignment> assignments = new ArrayList<>();

    /** What the body that is being lowered has read in place. */
    private Set<Definition> readInPlace = new HashSet<>();

    /** A definition whose gather would otherwise take quadratic time may take up to {@code mostGatheredBytes}. */
    Definitions(
            Context context,
            Formula formula,
            long mostGatheredBytes,
            BiFunction<Term, Map<Index, Expr>, Checked> lowering) {
        this.context = context;
        this.graph = context.graph();
        this.lowering = lowering;
        this.mostGatheredBytes = mostGatheredBytes;
        this.uses = new Uses(formula);
        this.recurrences = new Recurrences(context, this);
    }

    List<Assignment> assignments() {
        return assignments;
    }

    void assign(Definition output, Buffer buffer) {
        if (output.body() instanceof Term.Recurrent body) {
            recurrences.assign(output, body, buffer);
            return;
        }
        List<Axis> axes = axes(output);
        Checked body = inline(output, values(output, axes));
        assignments.add(Assignment.to(buffer, axes, body.value()));
        if (!body.faults().isNone()) {
            assignments.add(
                    Assignment.raising(output.name(), axes, body.faults().code(graph)));
        }
        if (body.value().hasFold() || isLong(body)) {
            stored.put(output, new Stored(buffer, null));
        }
    }

    Checked read(Earlier array, Term.Read read, Access access) {
        return recurrences.earlier(array, read, access);
    }

    Checked read(Definition definition, Access access) {
        if (definition.body() instanceof Term.Recurrent body) {
            return recurrences.read(definition, body, access);
        }
        if (!stored.containsKey(definition) && isWorthStoring(definition, access)) {
            store(definition);
        }
        Stored array = stored.get(definition);
        if (array == null) {
            if (!definition.isOutput() && !definition.axes().isEmpty()) {
                context.notes().add(definition.name() + " is worked out where it is read.");
            }
            readInPlace.add(definition);
            Checked element = inline(definition, access.subscripts());
            return definition.isOutput() ? Checked.safe(element.value()) : element;
        }
        Expr value = graph.load(array.values, access.isInside(), access.positions())
                .to(definition.body().type());
        return array.faults == null
                ? Checked.safe(value)
                : new Checked(
                        value, FaultTests.ofCode(graph.load(array.faults, access.isInside(), access.positions())));
    }

    /** A shared term is lowered once for each set of values of its indices. */
    Checked shared(Term.Shared term, Map<Index, Expr> scope) {
        Sharing sharing = new Sharing(
                term,
                term.indices().stream()
                        .map(index -> Objects.requireNonNull(scope.get(index)))
                        .toList());
        Written written = shared.get(sharing);
        if (written == null || written.readInPlace().stream().anyMatch(stored::containsKey)) {
            written = write(term.term(), scope);
            shared.put(sharing, written);
        }
        readInPlace.addAll(written.readInPlace());
        return written.value();
    }

    private boolean isWorthStoring(Definition definition, Access access) {
        if (definition.axes().isEmpty()) {
            Checked earlier = firstInlined.get(definition);
            return earlier != null
                    && Walk.outermostFolds(List.of(earlier.value())).size() > MOST_REPEATED_FOLDS;
        }
        long count = definition.shape().stream().reduce(1L, Layout::saturatedProduct);
        long bytes = Layout.saturatedProduct(
                count, definition.body().type().element().bytes());
        if (bytes > mostGatheredBytes || inlined.containsKey(new Reading(definition, access.subscripts()))) {
            return false;
        }
        long pointsRead = access.subscripts().stream()
                .flatMap(subscript -> subscript.variables().stream())
                .distinct()
                .mapToLong(variable -> variable.range().size())
                .reduce(1, Layout::saturatedProduct);
        boolean isRepeated = uses.reduces(definition) && (uses.readCount(definition) > 1 || pointsRead > count);
        if (isRepeated && pointsRead <= count && isQuickerAgain(definition, bytes)) {
            graph.departFromVersion1();
            isRepeated = false;
        }
        Checked earlier = firstInlined.get(definition);
        boolean savesWork = isRepeated ? pointsRead >= count / 4 : earlier != null && isLong(earlier);
        if (savesWork && bytes <= context.storageBytes()) {
            return true;
        }
        boolean sharesMore = uses.reduces(definition) && sharesMoreWhole(definition, access, pointsRead);
        if (sharesMore) {
            graph.departFromVersion1();
        }
        return sharesMore;
    }

    /** As the distances of all pairs are, which would pass through memory. */
    private boolean isQuickerAgain(Definition definition, long bytes) {
        return bytes > CACHED_BYTES
                && bytes <= context.storageBytes()
                && !uses.reducesLong(definition)
                && uses.readCount(definition) <= FEW_READS;
    }

    /** A running total, a window or a group shares work among its elements, which a gather of them cannot. */
    private boolean sharesMoreWhole(Definition definition, Access access, long pointsRead) {
        if (access.subscripts().stream().allMatch(Definitions::keepsNeighbours)) {
            return false;
        }
        List<Axis> axes = axes(definition);
        List<Expr> element =
                List.of(inline(definition, values(definition, axes)).value());
        return SHARED_COST * SharedWork.cost(element, axes) < (double) pointsRead * Walk.cost(element);
    }

    private static boolean keepsNeighbours(Expr subscript) {
        return Sliding.isLinear(subscript)
                && subscript.variables().stream()
                        .allMatch(index ->
                                Math.abs(Sliding.knownSlope(subscript, index).orElseThrow()) <= 1);
    }

    private boolean isLong(Checked element) {
        return Walk.nodes(List.of(element.value(), element.faults().code(graph)))
                        .size()
                > LONGEST_REPEATED;
    }

    private void store(Definition definition) {
        List<Axis> axes = axes(definition);
        Checked body = inline(definition, values(definition, axes));
        Buffer values = keep(definition.name(), axes, body.value());
        Buffer faults = body.faults().isNone()
                ? null
                : keep(definition.name() + "_fault", axes, body.faults().code(graph));
        stored.put(definition, new Stored(values, faults));
        context.notes().remove(definition.name() + " is worked out where it is read.");
        context.notes().add(definition.name() + " is stored, since working it out at each read would repeat work.");
    }

    private Buffer keep(String name, List<Axis> axes, Expr value) {
        Buffer buffer = Buffer.holding(name, Buffer.Role.TEMPORARY, value.type(), value.range(), Axis.shape(axes));
        assignments.add(Assignment.to(buffer, axes, value));
        return buffer;
    }

    private Checked inline(Definition definition, List<Expr> subscripts) {
        Reading reading = new Reading(definition, subscripts);
        Checked element = inlined.get(reading);
        if (element == null) {
            element = lowered(definition.body(), scopeOf(definition, subscripts));
            inlined.put(reading, element);
            firstInlined.putIfAbsent(definition, element);
        }
        return element;
    }

    Checked lowered(Term term, Map<Index, Expr> scope) {
        return write(term, scope).value();
    }

    /** A later read may store what an earlier one wrote out. Both then load it, which keeps a chain of lets linear. */
    private Written write(Term term, Map<Index, Expr> scope) {
        Set<Definition> outer = readInPlace;
        Checked element;
        do {
            readInPlace = new HashSet<>();
            element = lowering.apply(term, scope);
        } while (readInPlace.stream().anyMatch(stored::containsKey));
        Written written = new Written(element, readInPlace);
        readInPlace = outer;
        return written;
    }

    /** Definitions of one shape share their indices, so that what they have in common is the same node. */
    List<Axis> axes(Definition definition) {
        List<Axis> axes = new ArrayList<>();
        for (Definition.Axis axis : definition.axes()) {
            Expr count = Access.Values.of(graph, definition, axes.size()).count();
            Place place = new Place(axes.size(), axis.count());
            axes.add(new Axis(
                    sharedIndices.computeIfAbsent(
                            place, _ -> graph.index(axis.index().name(), count)),
                    count));
        }
        return axes;
    }

    List<Expr> values(Definition definition, List<Axis> axes) {
        return IntStream.range(0, axes.size())
                .mapToObj(axis -> Access.Values.of(graph, definition, axis)
                        .at(axes.get(axis).index()))
                .toList();
    }

    static Map<Index, Expr> scopeOf(Definition definition, List<Expr> subscripts) {
        Map<Index, Expr> scope = new HashMap<>();
        for (int axis = 0; axis < subscripts.size(); axis++) {
            scope.put(definition.axes().get(axis).index(), subscripts.get(axis));
        }
        return scope;
    }
}
