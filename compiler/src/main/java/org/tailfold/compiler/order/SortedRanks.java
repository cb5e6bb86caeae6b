package org.tailfold.compiler.order;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.tailfold.compiler.data.Layout;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Walk;
import org.tailfold.compiler.passes.Passes;
import org.tailfold.compiler.plan.Launch;
import org.tailfold.compiler.reduce.IntegerSum;
import org.tailfold.compiler.reduce.Rank;
import org.tailfold.compiler.runtime.Partition;
import org.tailfold.compiler.stage.Assignment;
import org.tailfold.compiler.stage.Axis;
import org.tailfold.compiler.stage.Grouping;
import org.tailfold.compiler.stage.Population;
import org.tailfold.compiler.stage.Ranked;
import org.tailfold.compiler.stage.Stage;
import org.tailfold.compiler.stage.StrideAnalysis;
import org.tailfold.compiler.stage.Write;

/** Works out a stage's ranks by sorting each row of its terms, or each row's groups. */
public final class SortedRanks {
    private final Ranked node;
    private final Stage stage;
    private final Population terms;
    private final Graph graph;
    private final long bytes;
    private final Function<Sorting, List<Launch>> sorter;
    private final Function<Stage, List<Launch>> compiler;
    private final @Nullable Grouping grouping;
    private final List<Axis> rows;
    private final List<Launch> launches = new ArrayList<>();

    private SortedRanks(
            Ranked node, long bytes, Function<Sorting, List<Launch>> sorter, Function<Stage, List<Launch>> compiler) {
        this.node = node;
        this.stage = node.stage();
        this.terms = node.terms().inBox();
        this.graph = stage.graph();
        this.bytes = bytes;
        this.sorter = sorter;
        this.compiler = compiler;
        this.grouping = terms.grouping(stage.axes()).orElse(null);
        this.rows = node.rows();
    }

    /** As many rows at a time as fit in so many bytes. A longer row may take all the memory that a run has. */
    public static List<Launch> launches(
            Ranked node,
            long bytes,
            long memoryBytes,
            Function<Sorting, List<Launch>> sorter,
            Function<Stage, List<Launch>> compiler) {
        Stage stage = node.stage();
        SortedRanks ranks = new SortedRanks(node, bytes, sorter, compiler);
        double needed = ranks.bytesPerTerm() * (double) ranks.terms.length();
        node.requireMemory(needed, memoryBytes);
        Axis outer =
                ranks.rows.stream().filter(row -> row.length() > 1).findFirst().orElse(null);
        double all = needed * (double) Axis.points(ranks.rows);
        if (outer == null || all <= (double) bytes) {
            return ranks.written();
        }
        long each = Math.max(1, (long) ((double) outer.length() * (double) bytes / all));
        return Launch.ofAll(Partition.along(stage, outer, each), compiler);
    }

    /** A sort holds its keys and places twice. */
    private double bytesPerTerm() {
        int places = terms.index().isNarrow() ? Integer.BYTES : Long.BYTES;
        int keys = terms.key().isNarrow() ? Integer.BYTES : Long.BYTES;
        return 2.0 * (keys + (grouping != null ? 3 * places : node.wants(true) ? places : 0));
    }

    private List<Launch> written() {
        Expr key = terms.keyOrLast().orElse(null);
        if (grouping != null) {
            Population own = terms.replacing(Map.of(grouping.axis().index(), grouping.bin()));
            inGroups(
                    own.key(),
                    own.filter().select(grouping.bin(), grouping.axis().count()),
                    grouping.axis());
        } else if (key == null && node.wants(true)) {
            inGroups(terms.key(), terms.filter().not().to(Type.INT), null);
        } else {
            inRows(key != null ? key : terms.filter().select(terms.key(), graph.integer(Long.MAX_VALUE)));
        }
        return launches;
    }

    private void inRows(Expr key) {
        Write only = stage.writes().getFirst();
        Expr rank = Population.rankIn(only.value());
        Axis last = stage.axes().isEmpty() ? terms.axis() : stage.axes().getLast();
        boolean isWhole = stage.writes().size() == 1
                && terms.filter().isTrue()
                && rank == last.index()
                && last.length() == terms.length()
                && only.subscripts().equals(Axis.indices(StrideAnalysis.withLast(rows, last)))
                && only.buffer().layout().equals(Layout.rowMajor(only.buffer().element(), Axis.shape(stage.axes())));
        Buffer keys = !node.wants(false) ? null : isWhole ? only.buffer() : array("keys", key.range());
        Buffer places = !node.wants(true)
                ? null
                : isWhole ? only.buffer() : array("places", terms.index().range());
        sort(key.hasFold() ? stored("key", terms.axis(), key) : key, keys, places);
        if (!isWhole) {
            finish((place, givesPosition) -> at(Objects.requireNonNull(givesPosition ? places : keys), place));
        }
    }

    /** Sorts by key, and then by group. With no axis, the ranks are those of group 0. */
    private void inGroups(Expr key, Expr groupOfTerm, @Nullable Axis groups) {
        Expr group = stored("group", terms.axis(), groupOfTerm);
        Buffer keys = array("keys", key.range());
        Buffer byKey = array("places", terms.index().range());
        Buffer byGroup = array("places", terms.index().range());
        sort(key.hasFold() ? stored("key", terms.axis(), key) : key, keys, byKey);
        sort(Walk.replace(group, Map.of(terms.index(), at(byKey, terms.index()))), null, byGroup);
        Expr start = groups == null ? graph.integer(0) : starts(group, groups);
        finish((rank, givesPosition) -> at(
                givesPosition ? byKey : keys,
                at(byGroup, start.plus(rank).min(terms.count().minus(1)))));
    }

    private Expr starts(Expr group, Axis groups) {
        Interval totals = new Interval(0, terms.length());
        Expr size = graph.fold(
                        new IntegerSum(new Interval(0, 1), totals),
                        terms.index().asVariable(),
                        terms.count(),
                        group.equalTo(groups.index()),
                        List.of(graph.integer(1)))
                .getFirst();
        Expr earlier = graph.index(groups.name(), groups.index());
        Expr sizes = Walk.replace(stored("sizes", groups, size), Map.of(groups.index(), earlier));
        return stored(
                "starts",
                groups,
                graph.fold(
                                new IntegerSum(totals, totals),
                                earlier.asVariable(),
                                groups.index(),
                                graph.bool(true),
                                List.of(sizes))
                        .getFirst());
    }

    private void sort(Expr key, @Nullable Buffer keys, @Nullable Buffer places) {
        launches.addAll(sorter.apply(new Sorting(stage.name(), rows, terms.axis(), key, keys, places)));
    }

    /** Does the stage's writes, given the result for each rank. */
    private void finish(BiFunction<Expr, Boolean, Expr> ofRank) {
        Map<Expr, Expr> results = new HashMap<>();
        for (Write write : stage.writes()) {
            Expr fold = write.value();
            Expr rank = Population.rankIn(fold).min(terms.count().minus(1));
            results.put(fold, Rank.within(ofRank.apply(rank, Population.givesPosition(fold)), fold.range()));
        }
        launches.addAll(compiler.apply(stage.replacing(results)));
    }

    private Expr stored(String name, Axis last, Expr value) {
        List<Axis> axes = StrideAnalysis.withLast(rows, last);
        Buffer buffer = Buffer.holding(name, Buffer.Role.TEMPORARY, Type.INT, value.range(), Axis.shape(axes));
        launches.addAll(Launch.ofAll(Passes.whole(List.of(Assignment.to(buffer, axes, value)), bytes), compiler));
        return at(buffer, last.index());
    }

    private Buffer array(String name, Interval range) {
        return Buffer.holding(
                name, Buffer.Role.TEMPORARY, Type.INT, range, Axis.shape(StrideAnalysis.withLast(rows, terms.axis())));
    }

    private Expr at(Buffer array, Expr place) {
        return graph.load(
                array,
                Stream.concat(Axis.indices(rows).stream(), Stream.of(place)).toList());
    }
}
