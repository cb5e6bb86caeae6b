package org.tailfold.compiler.search;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.tailfold.compiler.backend.Monitor;
import org.tailfold.compiler.data.Type;
import org.tailfold.compiler.expr.Buffer;
import org.tailfold.compiler.expr.Expr;
import org.tailfold.compiler.expr.Graph;
import org.tailfold.compiler.expr.Interval;
import org.tailfold.compiler.expr.Op;
import org.tailfold.compiler.loop.Code;

/**
 * A hash table from pairs of residues to the points that have them. Each bucket has a word of filter bits, so that
 * nearly every probe ends after one load.
 */
final class ResidueTable {
    /** What building takes of the heap for each entry. */
    static final int HEAP_BYTES_EACH = 7 * Integer.BYTES;

    /** With more buckets, too few of the first residue's bits are left for the filter, and the second gives them. */
    private static final int MOST_BUCKETS_FOR_ONE_RESIDUE = 1 << 21;

    private static final int POINTS_AT_A_TIME = 1 << 13;

    /** Where in a residue the numbers of its three filter bits lie. */
    private static final int[] BIT_FIELDS = {25, 20, 15};

    private final int buckets;
    private final boolean filtersBySecond;
    private final Buffer filter;
    private final Buffer starts;
    private final Buffer entries;

    ResidueTable(int size) {
        this.buckets = Integer.highestOneBit(size);
        this.filtersBySecond = buckets > Integer.getInteger("tailfold.search.buckets", MOST_BUCKETS_FOR_ONE_RESIDUE);
        this.filter = ints("filter", Interval.INT32, List.of((long) buckets));
        this.starts = ints("bucket_start", new Interval(0, size), List.of(buckets + 1L));
        this.entries = ints("entry", new Interval(0, Integer.MAX_VALUE), List.of((long) size, 3L));
    }

    private static Buffer ints(String name, Interval range, List<Long> shape) {
        return Buffer.holding(name, Buffer.Role.TEMPORARY, Type.INT, range, shape);
    }

    /** An entry is both residues and the point, for so many leading points. */
    Map<Buffer, MemorySegment> build(int[] first, int[] second, int points, Monitor monitor) {
        int[] filtered = filtersBySecond ? second : first;
        int[] words = new int[buckets];
        int[] ends = new int[buckets + 1];
        forEachPoint(first, points, monitor, point -> {
            int bucket = first[point] & (buckets - 1);
            ends[bucket]++;
            for (int field : BIT_FIELDS) {
                words[bucket] |= 1 << (filtered[point] >> field & 31);
            }
        });
        Arrays.parallelPrefix(ends, Integer::sum);
        int[] sorted = new int[3 * first.length];
        forEachPoint(first, points, monitor, point -> {
            int at = 3 * --ends[first[point] & (buckets - 1)];
            sorted[at] = first[point];
            sorted[at + 1] = second[point];
            sorted[at + 2] = point;
        });
        return Map.of(
                filter,
                MemorySegment.ofArray(words),
                starts,
                MemorySegment.ofArray(ends),
                entries,
                MemorySegment.ofArray(sorted));
    }

    /** The most entries that one probe can meet. */
    int fullestBucket(int[] first, int points) {
        int[] sizes = new int[buckets];
        for (int point = 0; point < points; point++) {
            sizes[first[point] & (buckets - 1)]++;
        }
        return Arrays.stream(sizes).max().orElseThrow();
    }

    /** In a large table each point misses the caches, so threads take a range of buckets each, and skip the others' points. */
    private void forEachPoint(int[] first, int points, Monitor monitor, IntConsumer action) {
        int threads = filtersBySecond
                ? Math.min(buckets, Integer.highestOneBit(Runtime.getRuntime().availableProcessors()))
                : 1;
        int rangeBits = buckets - buckets / threads;
        IntStream.range(0, threads).parallel().forEach(thread -> {
            int range = thread * (buckets / threads);
            int[] own = new int[POINTS_AT_A_TIME + 1];
            for (int start = 0; start < points && !monitor.isCancelled(); start += POINTS_AT_A_TIME) {
                // Listed first, so that no mispredicted branch keeps the misses from overlapping.
                int count = 0;
                for (int point = start; point < Math.min(points, start + POINTS_AT_A_TIME); point++) {
                    own[count] = point;
                    count += (first[point] & rangeBits) == range ? 1 : 0;
                }
                for (int at = 0; at < count; at++) {
                    action.accept(own[at]);
                }
            }
        });
        monitor.stopIfCancelled();
    }

    /** Seldom true unless some point has these residues. */
    Expr mayHold(Expr first, Expr second) {
        Expr filtered = filtersBySecond ? second : first;
        Graph graph = first.graph();
        Expr word = graph.load(filter, List.of(bucket(first)));
        return Arrays.stream(BIT_FIELDS)
                .mapToObj(field ->
                        word.apply(Op.SHIFT_RIGHT, filtered.shiftRight(field).and(31)))
                .reduce(graph.integer(1), (all, bit) -> bit.and(all))
                .to(Type.BOOL);
    }

    /** Runs the action for each point that has both residues. */
    void forEachMatch(Code code, Expr first, Expr second, Consumer<Expr> action) {
        Graph graph = code.graph();
        Expr bucket = bucket(first);
        code.loop(
                "entry",
                graph.load(starts, List.of(bucket)),
                graph.load(starts, List.of(bucket.plus(1))),
                graph.integer(1),
                1,
                entry -> {
                    IntFunction<Expr> field = at -> graph.load(entries, List.of(entry, graph.integer(at)));
                    code.when(
                            field.apply(0).equalTo(first),
                            () -> code.when(field.apply(1).equalTo(second), () -> action.accept(field.apply(2))));
                });
    }

    private Expr bucket(Expr first) {
        return first.and(first.graph().argument("bucket_mask", buckets - 1L));
    }
}
