package org.tailfold.cpu.schedule;

import org.tailfold.compiler.stage.Balancing;

/**
 * The figures by which the CPU's schedules are chosen. None depends on the threads or the vectors' width, so that the
 * bits do not. Each measurement is on 2 EPYC cores, unless it says otherwise.
 */
final class CpuTuning {
    /** Groups enough to balance the threads of a large machine. */
    static final long ENOUGH_GROUPS = 256;
    /** Operations; a longer group would delay a cancel. */
    static final double LONGEST_GROUP = 1 << 28;
    /** The widest vector's f32s. Fewer outputs than this leave most of it idle. */
    static final int LANES = 16;
    /** The terms in a lane's run. */
    static final int RUN = 32;
    /** The same two for f64s. */
    static final int F64_LANES = 8;

    static final int F64_RUN = 256;
    /** Operations in a step so light that memory limits its speed. */
    static final int CHEAP_STEP = 8;

    // Maps, and the tasks of searches and tables.

    static final int STRIP = 1024;
    /** On one core, 4096 x 8192 floats take 175 ms to transpose in strips, 84 in tiles of 64 x 64, and 44 in 256 x 256. */
    static final int TURNED_BYTES = 256 << 10;

    /** Short rows that each vector of lanes passes over. */
    static final int PASSED_ROWS = 64;

    static final double OPERATIONS_PER_STRIP = 1 << 20;
    /** A small stage takes narrower strips until it has so many, or they have so few operations. */
    static final int ENOUGH_STRIPS = 32;

    static final double FEWEST_OPERATIONS_PER_STRIP = 1 << 14;
    static final double OPERATIONS_PER_TASK_GROUP = 1 << 16;

    // Groups.

    static final long ENOUGH_TABLES = 64;
    /** For a large machine's threads, even where clearing and merging them then takes a large share of the time. */
    static final long FEWEST_TABLES = 16;
    /** With so many, that share is small. */
    static final long TERMS_PER_ENTRY = 32;

    /** Terms of no group take turns at so many, so that none waits for the one before. */
    static final int SPARE_ENTRIES = 8;

    /** Shorter rows cost more in calls than their divisions do. */
    static final int FEWEST_COLUMNS = 16;

    /** HotSpot checks an array's bounds more cheaply than a segment's. 6.4e7 pairs are counted in 66 ms, not 98. */
    static final long MOST_SCRATCH_ENTRIES = 1 << 15;

    /** Each vector of lanes passes over these rows, unless one pass adds them whole. */
    static final int STRIP_OF_VECTORS = 64;

    /** Longer ones are added a row at a time: rows of 500 floats take 18 ms so, and 33 in passes. */
    static final int LONGEST_PASSED_VECTOR = 64;

    /** Vector instructions for one row, in a pass that adds all of it. */
    static final int LONGEST_PASS = 120;

    static final int SHORTEST_ADDED_VECTOR = 8;
    static final int WIDEST_SLICE = 256;

    // Lanes along the reduced index.

    /** A shorter fold costs less than merging the lanes at its end. */
    static final int LONG_FOLD = 96;

    static final long FEWEST_TERMS_ALONG = 1 << 14;
    /**
     * A core's prefetcher fetches too little ahead in one stream, and starts slowly, so a long fold reads several long
     * ones. 2^28 floats take 47 ms in neighbouring pages, and 40, 39 and 41 in 4, 8 and 16 distant streams.
     */
    static final int STREAMS = 8;

    static final int STREAMED_LANES = 1024;
    static final long FEWEST_STREAMED = 1 << 17;
    /** On 2 Xeon cores, 160000 rows of 5000 floats take 327 ms one at a time, and 243 four at a time. */
    static final int ROWS_TOGETHER = 4;

    static final int FEWEST_ROWS_TOGETHER = 1024;

    // Lanes across the outputs.

    /** Of a shared factor's axis. HotSpot would not keep more sums in vectors, so a tile takes a longer one. */
    static final int MOST_POINTS_IN_A_LANE = 7;

    static final long FEWEST_TERMS_ACROSS = 512;

    /** Vectors that take a term of overlapping windows together. */
    static final int MOST_STRETCHES = 4;
    /** On one core, 3e7 terms of logsumexp take 50 ms across rows of 100, and 80 along; in rows of 256, 45 and 29. */
    static final int LONGEST_TURNED_ROW = 128;

    static final int TURNED_ROWS = 128;
    /** The columns of 5000 x 160000 floats take 137 ms in strips of 1024, 115 in 4096, and 100 in 8192. */
    static final int STREAMED_STRIP = 8192;
    /** Even where that leaves threads idle. */
    static final int NARROWEST_STREAMED = 2048;
    /** With runs of 32 rows, the same loops in C take 86 ms in strips of 8192, and 74 in 32768, when memory is quick. */
    static final int WIDEST_STRIP = 32768;
    /** Terms that make 32 groups of such strips. */
    static final double FEWEST_FOR_WIDEST = 1 << 29;

    // Ragged rows and triangles.

    static final Balancing BALANCING = new Balancing(
            /* shortestPiece= */ 1 << 12,
            /* fewestSlots= */ 1 << 10,
            /* mostSlots= */ 1 << 12,
            /* fanIn= */ 1 << 12,
            /* shortestStep= */ 256);

    /** Operations in a step, most of them on subscripts and their checks. */
    static final int LONGEST_GATHER = 100;

    // Register tiles.

    /** Vectors of runs. HotSpot loads a step's operands first, so 12 spill from the 16 registers of AVX2. */
    static final int TILE_VECTORS = 8;
    /** AVX-512 has 32 registers. A product of 4096 x 4096 by 4096 x 64 takes 20 ms on one core, and 27 with 8. */
    static final int WIDE_TILE_VECTORS = 12;
    /** Vector instructions in one step of the tile. */
    static final int LONGEST_TILE_STEP = 96;

    static final int BLOCK_ROWS = 192;
    static final int BLOCK_LANES = 256;
    /** The most terms whose runs a plain f32 total may add up. */
    static final int TILE_DEPTH = 256;
    /** Fewer leave 16 threads unevenly loaded. Smaller blocks, or parts of the terms, cost more packing or merging. */
    static final int ENOUGH_BLOCKS = 64;

    static final int FEWEST_TILE_TERMS = 1024;

    // Windows.

    static final int LONGEST_STRETCH = 256;
    /** Each lane has its own core to merge. xcov takes 222 ms in stretches of 256, and 176 in 512. */
    static final int LONGEST_STRETCH_ACROSS = 512;
    /** A lane goes down the rows, each a stream. On one core, 8192 x 4096 totals take 105 ms in 512 rows, and 60 in 32. */
    static final int LONGEST_TOTAL_ACROSS = 32;
    /** In elements. Shorter rows share their pages. */
    static final int LONG_ROW = 256;
    /** Threads that stored the same rows would share cache lines. */
    static final int WINDOW_STRIP = 512;
    /** A row-major xcov takes 259 ms in strips of 128, 238 in 32, and 246 in 16. */
    static final int TRANSPOSED_STRIP = 32;

    // Recurrences.

    static final int STEPS_IN_A_SLAB = 128;
    static final int FEWEST_SERIES_IN_LANES = 8;
    static final int SERIES_IN_A_STRIP = 256;
    /** In a tile that is turned, each series is a stream of its own. */
    static final int TURNED_SERIES = 32;
    /** Strips are narrowed until there are so many. */
    static final int GROUPS_OF_SERIES = 32;

    // Sorts.

    /** The items that one task of a radix sort takes. */
    static final int SORTED_TILE = 1 << 16;

    static final int LONGEST_ROW_IN_A_LANE = 128;
    static final int SORTED_STRIP = 32;
    static final int STRIP_OF_DESCENTS = 1024;

    // Transforms.
    /** Eight of them take half a core's second cache. */
    static final int LONGEST_TRANSFORM = 4096;

    static final int LONGEST_TRANSFORM_ACROSS = 256;
    static final int TRANSFORMS_ACROSS = 64;

    /** Operations: a few milliseconds. Less would not repay compiling a guarded method's kernels. */
    static final double FEWEST_GUARDED_OPERATIONS = 1 << 29;

    // Scans of linear recurrences.

    static final int FEWEST_SCANNED_STEPS = 1 << 16;
    static final int MOST_SCANNED_SERIES = 32;

    /** Chunks of a power of two would share a few sets of the cache. */
    static final int CHUNK = 1040;

    static final int CHUNKS_TOGETHER = 4;

    /** For all the chunks that take turns. */
    static final int MOST_CARRIED = 40;

    private CpuTuning() {}
}
