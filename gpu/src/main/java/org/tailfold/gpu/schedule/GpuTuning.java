package org.tailfold.gpu.schedule;

import org.tailfold.compiler.stage.Balancing;

/** The figures by which a card's schedules are chosen. Each measurement is on an H200, unless it says otherwise. */
public final class GpuTuning {
    // The card.

    /** Threads that a unit keeps in flight. */
    static final int THREADS_PER_UNIT = 2048;

    static final int WARP = 32;
    static final int LINE_BYTES = 128;
    /** NVIDIA's and AMD's drivers hold a kernel to this, whatever the device allows. */
    static final int LARGEST_OPENCL_GROUP = 256;
    /** Operations; a group with more would hold a cancel up, or trip a display's watchdog. */
    static final double LONGEST_GROUP = 1 << 28;

    /** For maps, teams, and the tasks of searches and tables. */
    public static final int GROUP_SIZE = 256;

    // Maps.

    /** Instructions. A thread takes several such points, so that enough loads are in flight. */
    static final int CHEAP_POINT = 80;

    static final int CHEAP_POINTS_EACH = 4;

    /** Instructions, for all the points that one thread has written out. */
    static final int LONGEST_MAP_BODY = 4096;

    /** A transposed tile of f32s is then 64 by 64. */
    static final int TRANSPOSED_POINTS_EACH = 16;

    // Stencils.

    static final int STENCIL_GROUP_SIZE = 128;

    /** A group's threads along the contiguous axis. */
    static final int STENCIL_WIDTH = 64;

    /** The neighbours that one thread takes. */
    static final int STENCIL_HEIGHT = 8;

    /** Neighbours that keep a larger share of their loads are not worth their registers. */
    static final double MOST_LOADS_LEFT = 0.75;

    // Rows held in registers.

    static final int ROW_GROUP_SIZE = 128;

    /** A thread of a larger group has too few registers. */
    static final int LARGEST_ROW_TEAM = 512;

    /** Its loads of f32s still fill a sector of 32 bytes. */
    static final int SMALLEST_ROW_TEAM = 8;

    /** Of a thread's registers, for its share of a row. The largest team may take twice as many. */
    static final int HELD_WORDS = 32;

    static final int FEWEST_HELD = 4;

    /** More might pass the limit on a kernel's parameters. */
    static final int MOST_ROW_BUFFERS = 40;

    // One thread's share of a fold.

    /** Instructions; a longer loop body gains nothing and spills. */
    static final int LONGEST_BODY = 320;
    /** For each thread, to hide the memory's latency. 2^28 floats take 241 us with 64, and 247 with 128. */
    static final int BYTES_IN_FLIGHT = 64;

    static final int LONGEST_RUN = 32;

    // One output.

    static final int WHOLE_GROUP_SIZE = 512;
    /** 2^25 floats take 33.4 us in one wave of groups and 39.8 in eight; 2^31 take 1.97 and 1.87 ms. */
    static final double TERMS_PER_WAVE = 1 << 28;

    static final int MOST_WHOLE_WAVES = 8;

    // Teams.

    /** The columns of 2e8 x 3 floats take 628 us in 8 waves of groups, and 564 in 32. */
    static final int TEAM_WAVES = 32;
    /** The columns of 5000 x 160000 floats take 718 us with 64, and 729 with 32. */
    static final int FEWEST_TERMS_EACH = 64;
    /** The overlapping windows that one thread takes, so that it loads each element once for all of them. */
    static final int OVERLAPPING_WIDTH = 4;

    // Ragged rows and triangles.

    /** On an H100, sparse_product takes 0.39 ms with pieces of 256 or 512, 0.45 with 128, and 0.48 with 64. */
    static final Balancing BALANCING = new Balancing(
            /* shortestPiece= */ 256,
            /* fewestSlots= */ 1 << 14,
            /* mostSlots= */ 1 << 18,
            /* fanIn= */ 64,
            /* shortestStep= */ 2048);

    // All pairs.

    static final int PAIRS_GROUP_SIZE = 128;
    static final int FEWEST_PAIRED_OUTPUTS = 96;
    static final int MOST_SHARED_WORDS = 32;
    /** Operations in an unrolled loop over shared operands. The sweep takes 12.8 ms with 400, 12.6 with 800, and 12.3 with 1600. */
    static final int LONGEST_STAGED_BODY = 1600;

    static final int FEWEST_STAGED_TERMS = 512;

    // Register tiles.

    static final int TILE_GROUP_SIZE = 256;
    /** For a thread's runs and totals, so that two groups share a unit. On an H100, nearest_d128 takes 20.9 ms; with 128, 21.7. */
    static final int TILE_REGISTERS = 64;
    /** Of a thread's 255, for a plain product. */
    static final int PRODUCT_REGISTERS = 128;
    /** On an H100, matmul takes 3.59 ms; with 16, 3.99. */
    static final int PRODUCT_DEPTH = 8;

    static final int MOST_TILE_POINTS = 64;
    static final int TILE_DEPTH = 16;
    /** Operations in one step of all of a thread's points, and in what follows their folds. */
    static final int LONGEST_TILE_STEP = 512;

    static final int LONGEST_TILE_EPILOGUE = 4096;
    /** Operations in the unrolled loop. On an H100, min_plus takes 0.70 ms; with 2048, 0.73. */
    static final int LONGEST_TILE_BODY = 1024;
    /** A tile does several operations for each that it loads, so its groups may be longer. */
    static final double LONGEST_TILE_GROUP = 8 * LONGEST_GROUP;
    /** Groups for each unit, where cutting a second reduction costs almost nothing. */
    static final int TILE_WAVES = 32;

    // Tensor cores.

    static final int TENSOR_WARPS = 4;
    /** So that three groups share a unit. On an H100, nearest_d128 takes 10.9 ms, and 13.4 with 64. */
    static final int TENSOR_POINTS = 32;
    /** A thread's columns. */
    static final int TENSOR_WIDTH = 16;

    /** Of one row in a slab. Each of its four threads then reads its terms with one load. */
    static final int TENSOR_SLAB_BYTES = 64;

    static final int SHORTEST_TENSOR_SIDE = 16;
    static final int MOST_TENSOR_FOLDS = 4;
    /** More slots for each row of a second reduction would not fit beside the tile. */
    static final int MOST_TENSOR_STATES = 4;
    /** For each unit. Fewer do not repay the launches for the norms. */
    static final int FEWEST_EXPANDED_TERMS = 1 << 18;

    // Groups.

    /** On an H100, 2^26 terms took 0.8 ms in private tables of 10 sums and 5.8 ms in those of 100; in blocks' tables, 3.5 to 4.8. */
    static final int MOST_PRIVATE_BINS = 32;

    /** Instructions that take as long as a term does beyond its own work, in one pass of atomics. */
    static final int ATOMIC_TERM_COST = 32;
    /** The same for each slot of a private table, and for a block's table. */
    static final int PRIVATE_SLOT_COST = 128;

    static final int BLOCK_TERM_COST = 1024;

    /** More might pass the limit on a kernel's parameters. */
    static final int MOST_ATOMIC_TABLES = 48;

    /** The sums of 4e6 x 32 floats in 1000 groups take 0.77 ms; with 256, 0.86. */
    static final int ATOMIC_GROUP_SIZE = 512;
    /** With 16, they take 0.83. */
    static final int ATOMIC_WAVES = 4;
    /** The terms that a thread takes at each step. With 2, those sums take 0.84 ms; with 8, 0.88. */
    static final int COLUMNS_HELD = 4;

    static final int FEWEST_ATOMIC_STEPS = 2;
    static final int MOST_ATOMIC_STEPS = 256;
    /** Shorter rows would leave most of a block idle. */
    static final int FEWEST_COLUMNS = 256;
    /** Of a vector, for one block. Their exponents take 0.26 ms in such slices, and 0.35 in whole rows. */
    static final int NARROWEST_SLICE = 8;

    static final int TABLE_CACHE_BYTES = 40 << 10;
    static final int MOST_TAGGED_LINES = 1024;
    /** A round costs each thread a look at every other's key, so a smaller block does less, but hides less latency. */
    static final int TABLE_GROUP_SIZE = 128;

    static final int BINS_PER_TERM = 8;

    // Windows.

    static final int WINDOW_GROUP_SIZE = 128;
    /** For 401 lags: 1.29 ms; with batches of 4, 1.40; with stretches of 64 too, 1.47. */
    static final int LONGEST_STRETCH = 128;

    static final int WINDOW_BATCH = 8;
    static final int EDGE_BATCH = 4;
    static final int SHORTEST_STRETCH = 16;
    /** For the 1.2 million cores of windows of 16384: 858 us in all; with 16, 882; with 32, 969. */
    static final int SHORTEST_ON_A_FULL_CARD = 8;
    /** One in so many groups is taken from the axis's far end to start first. */
    static final int EARLY_SHARE = 16;

    // Running totals by whole groups.

    static final int SCAN_GROUP_SIZE = 128;
    /** running_sum takes 5% longer with 16. */
    static final int MOST_SCANNED_EACH = 8;

    static final int FEWEST_SCANNED_EACH = 4;

    /** Instructions. A group merges several times for each thread, which a costly merge would not repay. */
    static final int CHEAP_MERGE = 16;

    /** A shorter row would leave most of the smallest tile empty. */
    static final int SHORTEST_SCANNED_ROW = 256;

    /** So many rows for each unit keep the memory busy with a group each, if none is so long as to hold a cancel up. */
    static final int SCANS_PER_UNIT = 8;

    static final int LONGEST_SCANNED_ROW = 1 << 20;

    // Sorts.

    /** A thread's items in a tile of a radix sort. */
    static final int MOST_SORTED_EACH = 15;

    /** A thread's items in a merge sort. With 17, a row of 2^n items takes half as many threads as with 15. */
    static final int MOST_MERGED_EACH = 17;

    static final int SORTING_GROUP_SIZE = 128;
    static final int LARGEST_SORTING_TEAM = 512;

    // Recurrences.

    /** A warp loads them at once, and they make one run of a sum. */
    static final int STEPS_IN_A_SLAB = 32;

    static final int SERIES_IN_A_GROUP = 128;

    /** In operations. So many such steps are written out, so that their loads are in flight together. */
    static final int CHEAP_STEP = 40;

    static final int UNROLLED_STEPS = 8;

    /** What one thread does in a launch: about 40 ms. */
    static final double SERIAL_OPERATIONS = 1 << 23;

    // Scans of linear recurrences.

    static final int FEWEST_SCANNED_STEPS = 2048;

    /** With so many, a thread for each keeps the memory busy. */
    static final int SERIES_PER_UNIT = 256;

    static final int CHUNK_GROUP_SIZE = 128;
    static final int SHORTEST_CHUNK = 32;
    static final int LONGEST_CHUNK = 128;

    /** The steps that pass through shared memory at once. The narrowest still fills a sector with f32s. */
    static final int WIDEST_SLAB = 32;

    static final int NARROWEST_SLAB = 8;
    static final int SLAB_BYTES = 36 << 10;

    /** Steps of one thread. More would hold a cancel up, or trip a display's watchdog. */
    static final int LONGEST_REPAIR = 1 << 23;

    // Transforms.
    /** In 32 KiB of shared memory. */
    static final int LONGEST_TRANSFORM = 2048;

    /** Their elements fill a cache line. */
    static final int FEWEST_TRANSFORMS_ACROSS = 16;

    /** Operations: a few times what a guarded method's launches take, however little they do. */
    static final double FEWEST_GUARDED_OPERATIONS = 1L << 33;

    private GpuTuning() {}
}
